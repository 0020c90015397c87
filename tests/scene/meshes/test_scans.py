"""A model with very many triangles is simplified, and keeps its size, its mass and its look."""

import io
import sys

import numpy as np
import pytest
import trimesh
from model_helpers import BLUE, RED, block, encoded, layout_of, shape_of, stl, surface_of
from PIL import Image

from sim.cli import output
from sim.engine.geometry import rotate
from sim.errors import SceneError
from sim.files.locations import cache_folder
from sim.scene.meshes import hulls, scans, solids
from sim.scene.meshes.booleans import manifold_of
from sim.stages import stages_shown_by


@pytest.fixture
def low_limits(monkeypatch):
    """Have a few thousand triangles count as very many."""
    monkeypatch.setattr(solids, "MAX_KEPT", 3000)
    monkeypatch.setattr(scans, "MAX_KEPT", 3000)
    monkeypatch.setattr(scans, "SIMPLIFIED_TO", 2400)


def knobbly(subdivisions):
    ball = trimesh.creation.icosphere(subdivisions)
    x, y, z = ball.vertices.T
    ball.vertices *= (20 + 14 * x**6 + 9 * y**6 + 0.3 * np.sin(9 * x) * np.sin(11 * z))[:, None]
    return ball


def drawn(path):
    """Return a model's visual mesh, and the corners of its triangles in the axes of its file."""
    layout = layout_of(path, hulls=1)
    (surface,), shape = layout.surfaces.values(), layout.shape_of("piece 0")
    points, triangles = surface.arrays()
    return surface, (rotate(shape.axes, points) + shape.centre_mm)[triangles]


def test_a_scan_keeps_its_size_mass_and_colours_and_is_simplified_once(tmp_path, low_limits, monkeypatch):
    scan = knobbly(5)
    scan.visual.vertex_colors = np.where(scan.vertices[:, 2:] > 0, RED, BLUE).astype("u1")
    scan.export(path := tmp_path / "scan.ply")
    surface, corners = drawn(path)
    assert surface.notes == ("The model scan.ply was simplified from 20,480 triangles to 2,400.",)
    assert np.ptp(corners, axis=(0, 1)) == pytest.approx(scan.extents, rel=0.005)
    assert shape_of(path, hulls=1).volume_mm3 == pytest.approx(scan.volume, rel=0.01)
    z = corners.reshape(-1, 3)[:, 2:]
    clear = np.abs(z[:, 0]) > 2
    assert surface.corner_colours()[clear] * 255 == pytest.approx(np.where(z[clear] > 0, RED, BLUE))
    with monkeypatch.context() as patch:
        patch.setattr(scans, "decimated", lambda *_: pytest.fail("simplified again"))
        assert drawn(path)[0] == surface
    (entry,) = (cache_folder() / "scans").iterdir()
    entry.write_bytes(entry.read_bytes()[:99])
    assert drawn(path)[0] == surface


def test_no_triangle_of_a_simplified_scan_spans_a_seam_in_its_image(tmp_path, low_limits):
    scan = knobbly(5)
    # The top and the bottom are two patches, at either side of the image.
    patches = np.where(scan.triangles_center[:, 2] > 0, 0.15, 0.85)
    uvs = scan.triangles[..., :2] / 400 + np.column_stack([patches, np.full(len(patches), 0.5)])[:, None]
    lines = [
        "mtllib scan.mtl\nusemtl skin",
        *(f"v {x} {y} {z}" for x, y, z in scan.vertices.tolist()),
        *(f"vt {u} {v}" for u, v in uvs.reshape(-1, 2).tolist()),
        *(f"f {a}/{3 * n + 1} {b}/{3 * n + 2} {c}/{3 * n + 3}" for n, (a, b, c) in enumerate(scan.faces + 1)),
    ]
    (tmp_path / "scan.obj").write_text("\n".join(lines))
    (tmp_path / "scan.mtl").write_text("newmtl skin\nmap_Kd skin.png")
    (tmp_path / "skin.png").write_bytes(encoded(Image.new("RGB", (4, 4), RED)))
    surface, corners = drawn(tmp_path / "scan.obj")
    patch = surface.corner_uvs().reshape(-1, 3, 2) - corners[..., :2] / 400
    assert np.ptp(patch, axis=1).max() < 0.02
    top, bottom = (side * corners[..., 2].mean(axis=1) > 3 for side in (1, -1))
    assert np.abs(patch[top] - (0.15, 0.5)).max() < 0.001
    assert np.abs(patch[bottom] - (0.85, 0.5)).max() < 0.001


def test_a_scan_may_have_holes_an_open_base_and_a_stray_speck(tmp_path, low_limits):
    whole = knobbly(5)
    kept = (whole.triangles_center[:, 2] > -15) & (np.arange(len(whole.faces)) % 2000 > 0)
    path = stl(tmp_path, whole.submesh([np.flatnonzero(kept)])[0], block((0.01,) * 3, (60, 0, 0)))
    true = manifold_of(np.array(whole.vertices), whole.faces).trim_by_plane((0, 0, 1), -15)
    assert shape_of(path, hulls=1).volume_mm3 == pytest.approx(true.volume(), rel=0.01)


def test_a_model_that_would_lose_its_shape_is_refused(tmp_path, low_limits):
    crumbs = [block((1, 1, 1), 3 * np.array(at)) for at in np.ndindex(7, 7, 7)]
    with pytest.raises(SceneError, match=r"cannot be simplified from 4,116 triangles .* keep its shape"):
        surface_of(stl(tmp_path, *crumbs), hulls=1)


def test_a_scans_hulls_fit_it_without_coacd(tmp_path, monkeypatch):
    monkeypatch.setattr(hulls, "run_coacd", lambda *_: pytest.fail("CoACD was run"))
    monkeypatch.setattr(hulls, "_CLOSE_ENOUGH", 0)
    monkeypatch.setattr(hulls, "_SCAN_FACES", 1000)
    scan = knobbly(4)
    scan.vertices[:, 1] += scan.vertices[:, 0] ** 2 / 30
    parts = shape_of(stl(tmp_path, scan), hulls=4).parts
    assert hulls.filled_by(parts).volume() == pytest.approx(scan.volume, rel=0.1)
    assert scan.convex_hull.volume > 1.2 * scan.volume


def test_each_stage_is_shown_on_a_terminal(tmp_path, low_limits, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    path = stl(tmp_path, knobbly(4), name="[red].stl")
    for showing in (
        output.progress("Setting up", None),
        stages_shown_by(lambda doing: output.progress(doing, None)),
    ):
        terminal.truncate(0)
        with showing:
            shape_of(path, hulls=1)
        for words in ("Reading [red].stl", "Simplifying the 5,120 triangles", "Splitting [red].stl"):
            assert words in terminal.getvalue()
    assert not capsys.readouterr().out
