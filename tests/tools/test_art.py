"""The committed models are what the physics collides with, and weigh what their colliders say."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

ASSETS = Path(__file__).resolve().parents[2] / "assets"
TRIANGLE_BUDGETS = {
    "curled-dragon": (60_000, 8500),
    "flat-back": (16_000, 1700),
    "crowned-back": (21_000, 2900),
    "lizard": (2000, 420),
    "egg": (1200, 168),
    "jaw": (1200, 200),
}
# In mm: the mismatch that 99% of a surface must stay within, and that all of it must.
USUAL_MISMATCH = 1.0
WORST_MISMATCH = 1.5
SAMPLES = 6000

every_mesh = pytest.mark.parametrize(
    ("name", "suffix"), [(name, suffix) for name in TRIANGLE_BUDGETS for suffix in ("", "-light")]
)


@cache
def drawn(name, suffix=""):
    """The model in the colliders' frame: mm, with Z up."""
    (mesh,) = trimesh.load(ASSETS / "models" / f"{name}{suffix}.glb", process=False).geometry.values()
    x, up, toward_viewer = mesh.vertices.T * 1000
    return trimesh.Trimesh(np.column_stack([x, -toward_viewer, up]), mesh.faces, process=False)


@cache
def collider(name):
    return json.loads((ASSETS / "colliders" / f"{name}.json").read_text())


def corners(part):
    if part["kind"] == "capsule":
        sphere = trimesh.creation.icosphere(3, part["radius"]).vertices
        return np.vstack([sphere + part["a"], sphere + part["b"]])
    if part["kind"] == "box":
        box = trimesh.creation.box(part["size"]).vertices
        return Rotation.from_quat(part["rotation"]).apply(np.array(box)) + part["centre"]
    return np.array(part["points"])


@cache
def hulls(name):
    return [ConvexHull(corners(part)) for part in collider(name)["parts"]]


def height_above_collider(name, points):
    """Negative inside. Outside, it is the distance to the nearest part's furthest face plane."""
    heights = np.full(len(points), np.inf)
    for hull in hulls(name):
        near = ((points > hull.min_bound - 3) & (points < hull.max_bound + 3)).all(axis=1)
        above = (points[near] @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1)
        heights[near] = np.minimum(heights[near], above)
    return heights


def unburied(name, points):
    """Nothing can touch where the dragon's limbs sink into the table, or where its back meets its trunk."""
    if name == "curled-dragon":
        under_the_back = (points[:, 2] > 49.5) & (np.linalg.norm(points[:, :2] / (83, 70), axis=1) < 1)
        return points[(points[:, 2] > 0.5) & ~under_the_back]
    return points[points[:, 2] > 50] if name.endswith("-back") else points


@cache
def touchable_points(name):
    """Points on the collider, less those buried in another part or hidden against the table."""
    app = trimesh.util.concatenate([trimesh.convex.convex_hull(hull.points) for hull in hulls(name)])
    points, faces = trimesh.sample.sample_surface(
        app, SAMPLES * (8 if name == "curled-dragon" else 1), seed=0
    )
    exposed = height_above_collider(name, points + 0.5 * app.face_normals[faces]) > 0.4
    return unburied(name, points[exposed])


def distance_to_mesh(mesh, points):
    samples, faces = trimesh.sample.sample_surface(mesh, 40 * SAMPLES, seed=0)
    candidates = faces[KDTree(samples).query(points, k=12)[1]]
    repeated = np.repeat(points, candidates.shape[1], axis=0)
    nearest = trimesh.triangles.closest_point(mesh.triangles[candidates.ravel()], repeated)
    return np.linalg.norm(nearest - repeated, axis=1).reshape(candidates.shape).min(axis=1)


def protrusions(name, suffix):
    points, _ = trimesh.sample.sample_surface(drawn(name, suffix), 4 * SAMPLES, seed=0)
    return height_above_collider(name, unburied(name, points))


def assert_close_fit(mismatches):
    assert np.quantile(mismatches, 0.99) < USUAL_MISMATCH
    assert mismatches.max() < WORST_MISMATCH


@every_mesh
def test_nothing_sinks_into_the_drawn_surface(name, suffix):
    assert_close_fit(protrusions(name, suffix))


@every_mesh
def test_the_collider_is_no_invisible_wall(name, suffix):
    assert_close_fit(distance_to_mesh(drawn(name, suffix), touchable_points(name)))


@every_mesh
def test_meshes_keep_to_their_triangle_budget(name, suffix):
    assert len(drawn(name, suffix).faces) <= TRIANGLE_BUDGETS[name][bool(suffix)]


@pytest.mark.parametrize("name", ["lizard", "egg", "jaw"])
def test_stored_mass_figures_are_those_of_the_mesh(name):
    mesh = drawn(name)
    inertia = mesh.moment_inertia_frame(np.eye(4)) / mesh.volume
    assert mesh.is_volume
    assert collider(name)["volume_mm3"] == pytest.approx(mesh.volume, rel=1e-4)
    assert collider(name)["inertia_mm2"] == pytest.approx(np.diag(inertia), rel=1e-4)


@pytest.mark.parametrize("name", ["lizard", "egg"])
def test_free_pieces_sit_on_their_centre_of_mass_and_principal_axes(name):
    mesh = drawn(name)
    inertia = mesh.moment_inertia / mesh.volume
    assert mesh.center_mass == pytest.approx([0, 0, 0], abs=1e-3)
    assert inertia == pytest.approx(np.diag(np.diag(inertia)), abs=1e-2)


def test_the_rim_has_no_gap_and_the_floor_is_flat():
    back = collider("flat-back")["back"]
    angles = np.linspace(0, 2 * np.pi, 720)
    crest = np.column_stack([back["width_mm"] * np.cos(angles), back["breadth_mm"] * np.sin(angles)]) / 2
    rim = np.column_stack([crest, np.full(len(crest), back["floor_mm"] + back["depth_mm"])])
    floor = np.column_stack([crest * np.linspace(0, 0.8, len(crest))[:, None], rim[:, 2] - back["depth_mm"]])
    assert height_above_collider("flat-back", rim) == pytest.approx(0, abs=0.1)
    assert height_above_collider("flat-back", floor) == pytest.approx(0, abs=0.01)


def test_only_the_back_reaches_the_pile():
    parts = collider("curled-dragon")["parts"]
    assert len(parts) <= 109
    assert all(len(part["points"]) <= 60 for part in parts)
    points = np.vstack([corners(part) for part in parts])
    near_the_back = np.linalg.norm(points[:, :2] / (75 + 30, 62 + 30), axis=1) < 1
    assert points[near_the_back, 2].max() <= 50


def test_assets_stay_small():
    assert sum(path.stat().st_size for path in ASSETS.rglob("*") if path.is_file()) < 12_500_000


def test_the_eggs_collider_tapers_as_it_is_drawn():
    assert np.abs(height_above_collider("egg", drawn("egg").vertices)).max() < 0.2
