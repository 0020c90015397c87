"""Designers' own pieces."""

import shutil

import numpy as np
import pytest
import trimesh
from helpers import bots, run, started

import sim
from sim.core.definition import lay_out
from sim.engine.geometry import transform
from sim.errors import SceneError
from sim.files.locations import SCENES, cache_folder
from sim.replay.verify import verify
from sim.scene.load import load_scene, save_scene
from sim.scene.meshes import hulls
from sim.scene.meshes.formats.triangles import MAX_TRIANGLES
from sim.session.headless import play_out, simulate

SIZE = (20, 40, 10)


def scene_with(tmp_path, mesh, name="piece.stl", keys=""):
    (tmp_path / name).write_bytes(mesh if isinstance(mesh, bytes) else _exported(mesh, name))
    piece = f'name = "mine"\nmodel = "{name}"\nmaterial = "table"\nposition_mm = [0, 0, 5]\n{keys}'
    (tmp_path / "s.toml").write_text(f'format = 1\nname = "Own"\ngame = "sandbox"\n[[pieces]]\n{piece}')
    return load_scene(tmp_path / "s.toml")


def _exported(mesh, name):
    data = mesh.export(file_type=name[-3:].lower())
    return data.encode() if isinstance(data, str) else data


def box(size=SIZE):
    return trimesh.creation.box(size).apply_translation(np.array(size) * 3)


def shape_in(scene):
    return lay_out(scene).shape_of("mine")


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [
        ("a.stl", SIZE, ""),
        ("a.STL", (2, 4, 1), 'units = "cm"'),
        ("a.obj", (20, 10, 40), 'up = "y"'),
        ("a.ply", np.array((10, 20, 40)) / 25.4, 'units = "in"\nup = "x"'),
        ("a.glb", (0.02, 0.01, 0.04), ""),
    ],
)
def test_every_format_unit_and_up_axis_gives_the_same_block_lying_as_drawn(tmp_path, name, size, keys):
    scene = scene_with(tmp_path, box(size), name, keys)
    shape, world = shape_in(scene), started(scene)
    assert shape.volume_mm3 == pytest.approx(8000, rel=1e-3)
    assert shape.inertia_mm2 == pytest.approx((500 / 12, 1700 / 12, 2000 / 12), rel=1e-3)
    run(world, 1)
    corners = transform(world.pose_of("mine"), shape.corners())
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([-10, -20, 0, 10, 20, 10], abs=0.15)


def test_small_holes_and_flipped_faces_are_repaired(tmp_path):
    ball = trimesh.creation.icosphere(2, radius=10)
    faces = np.delete(ball.faces, np.flatnonzero((ball.faces == 0).any(axis=1)), axis=0)
    faces[::3] = faces[::3, ::-1]
    for spoiled in (faces, ball.faces[:, ::-1]):
        scene = scene_with(tmp_path, trimesh.Trimesh(ball.vertices, spoiled, process=False))
        assert shape_in(scene).volume_mm3 == pytest.approx(ball.volume, rel=0.01)


def half_ball():
    ball = trimesh.creation.icosphere(2, radius=10)
    return trimesh.Trimesh(ball.vertices, ball.faces[ball.triangles_center[:, 2] > 0])


@pytest.mark.parametrize(
    ("mesh", "name", "cause"),
    [
        (b"", "a.stl", "empty"),
        (b"v 0 0 0\nv 1 0 0\n", "a.obj", "empty"),
        (b"not a model", "a.glb", "line 1, column 1 of its JSON"),
        (b"v 0 0 0\nv 9 0 0\nv 0 9 0\nv 9 9 0\nf 1 2 3\nf 2 4 3\n", "a.obj", "flat"),
        (b"v 0 0 0\nv nan 0 0\nv 0 9 0\nf 1 2 3\n", "a.obj", "line 2, .v nan 0 0."),
        (b"x", "a.fbx", "not an STL"),
        (box((0.02, 0.04, 0.01)), "a.stl", 'too small.*units = "m"'),
        (box(), "a.glb", 'too large.*units = "mm"'),
        (half_ball(), "a.stl", "hole"),
    ],
)
def test_a_bad_model_names_its_fault(tmp_path, mesh, name, cause):
    with pytest.raises(SceneError, match=cause):
        shape_in(scene_with(tmp_path, mesh, name))


def test_a_missing_model_and_one_past_the_triangle_limit_are_refused(tmp_path):
    scene = scene_with(tmp_path, b"v 0 0 0\n" + b"f 1 1 1\n" * (MAX_TRIANGLES + 1), "a.obj")
    with pytest.raises(SceneError, match="2,000,001 triangles; the limit is 2,000,000"):
        shape_in(scene)
    (tmp_path / "a.obj").unlink()
    with pytest.raises(SceneError, match=r"a\.obj is missing"):
        shape_in(scene)


def test_a_concave_model_keeps_its_hole_and_is_decomposed_once(tmp_path, monkeypatch):
    scene = scene_with(tmp_path, trimesh.creation.annulus(12, 18, 10, sections=12))
    first = shape_in(scene)
    rays = started(scene).backend.solver.client.rayTestBatch(
        [(0, 0, 5), (1.4, 0, 5)], [(0, 0, -1), (1.4, 0, -1)]
    )
    assert [10 * hit[3][2] for hit in rays] == pytest.approx([0, 10], abs=0.5)
    monkeypatch.setattr(hulls, "_decomposed", lambda *_: pytest.fail("decomposed again"))
    assert shape_in(scene) == first
    monkeypatch.setattr(hulls, "_decomposed", lambda *_: first.parts[:2])
    (entry,) = (cache_folder() / "hulls").iterdir()
    entry.write_text("damaged")
    assert len(shape_in(scene).parts) == 2


def test_the_worked_example_is_played_and_its_recording_outlives_its_models(tmp_path):
    folder = shutil.copytree(SCENES / "examples", tmp_path / "mine")
    scene = load_scene(folder / "snakes.toml", ["lizards.count=3", "eggs.count=1"])
    save_scene(scene, tmp_path / "saved.toml", "")
    assert 'model = "mine/snake.stl"' in (tmp_path / "saved.toml").read_text()
    game = play_out(load_scene(tmp_path / "saved.toml"), bots("careful"), record=tmp_path / "g.mcap")
    assert game["players"][0]["lizards"] == 3
    shutil.rmtree(folder)
    recording = sim.open_recording(tmp_path / "g.mcap")
    assert recording.setup.layout.surfaces.keys() == {"lizard", "egg"}
    assert verify(recording).ok


def test_a_dish_can_stand_in_for_the_dragon(tmp_path):
    outline = [(0, 0), (60, 0), (70, 50), (62, 50), (56, 40), (0, 40)]
    trimesh.creation.revolve(outline, sections=12).apply_translation((500, 0, -90)).export(
        tmp_path / "dish.stl"
    )
    scene = load_scene(overrides=[f"dragon.model={tmp_path / 'dish.stl'}", "lizards.count=3", "eggs.count=1"])
    pieces = simulate(scene, 1)["pieces"]
    assert all(42 < piece["end_mm"][2] < 70 and not piece["fallen"] for piece in pieces)
    assert play_out(scene, bots("careful"))["players"][0]["lizards"] == 3
