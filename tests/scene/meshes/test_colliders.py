"""A model's colliders: primitives where it is one, and otherwise hulls that leave its hollows open."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import trimesh
from helpers import TABLETOP, bots, run, sandbox, started
from manifold3d import Manifold
from model_helpers import ASKEW, block, inverted, mesh_of, piece, shape_of, stl, surface_of

from sim.core.definition import lay_out
from sim.engine.geometry import rotate
from sim.engine.shapes import Box, Capsule, Cylinder, Hull
from sim.errors import SceneError
from sim.scene.load import load_scene
from sim.scene.meshes import coacd_process, hulls
from sim.scene.meshes.booleans import arrays_of
from sim.scene.meshes.model_shapes import model_shape
from sim.scene.schema import ModelSource
from sim.session.headless import play_out, simulate

needs_coacd = pytest.mark.skipif(not coacd_process.has_coacd(), reason="CoACD has no build for this computer")
CUP = trimesh.creation.revolve([(0, 0), (30, 0), (45, 110), (44, 110), (29.2, 2), (0, 2)], sections=20)
ELBOW = Manifold.cube((30, 10, 10)) + Manifold.cube((10, 30, 10))


def disc(radius, height, sides=32):
    return trimesh.creation.cylinder(radius, height, sections=sides)


def pipped():
    return mesh_of(Manifold.cube((16, 16, 16), True) - Manifold.sphere(2, 12).translate((3, 3, 9)))


PRIMITIVES = {
    "block": (block((25, 75, 15)), Box, (75, 25, 15)),
    "finely divided block": (block((25, 75, 15)).subdivide().subdivide(), Box, (75, 25, 15)),
    "cube": (block((16, 16, 16)), Box, (16, 16, 16)),
    "square rod": (block((8, 8, 60)), Box, (60, 8, 8)),
    "card": (block((63, 88, 0.3)), Box, (88, 63, 0.3)),
    "chip": (disc(20, 3), Cylinder, (40, 40, 3)),
    "rod": (disc(4, 90, 24), Cylinder, (8, 8, 90)),
    "drum with equal moments": (disc(10, 17.265), Cylinder, (20, 20, 17.265)),
    "ball of triangles": (trimesh.creation.icosphere(2, 9), Capsule, (18, 18, 18)),
    "ball of rings": (trimesh.creation.uv_sphere(9, (16, 16)), Capsule, (18, 18, 18)),
}


@pytest.mark.parametrize("placing", [np.eye(4), ASKEW], ids=["square", "askew"])
@pytest.mark.parametrize("name", PRIMITIVES)
def test_a_model_that_is_a_primitive_gets_it_as_its_collider(tmp_path, name, placing):
    mesh, kind, size = PRIMITIVES[name]
    path = stl(tmp_path, placed := mesh.copy().apply_transform(placing))
    shape, drawn = shape_of(path), surface_of(path).arrays()[0]
    assert [type(part) for part in shape.parts] == [kind]
    assert np.ptp(shape.corners(), axis=0) == pytest.approx(size, abs=0.01)
    assert np.ptp(drawn, axis=0) == pytest.approx(size, rel=0.02)
    as_written = rotate(shape.axes, drawn) + shape.centre_mm
    assert [as_written.min(axis=0), as_written.max(axis=0)] == pytest.approx(placed.bounds, abs=0.01)


@pytest.mark.parametrize("inside", [block((9, 9, 9), (5, 8, 3)), block((16, 36, 36), (10, 0, 0))])
def test_a_box_with_a_cavity_keeps_its_place_round_its_centre_of_mass(tmp_path, inside):
    shape = shape_of(stl(tmp_path, block((40, 40, 40)), inverted(inside)))
    assert isinstance(shape.parts[0], Box)
    assert np.abs(rotate(shape.axes, shape.corners()) + shape.centre_mm) == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize("side", [6, 36])
def test_a_cavity_is_hollow_to_the_collider_if_a_piece_starts_in_it(tmp_path, side):
    source = ModelSource(model=str(stl(tmp_path, block((40,) * 3), inverted(block((side,) * 3)))))
    inside, beside = (
        model_shape(source, (2, 99), neighbours=[np.array([at])])[0] for at in ((1.0, 1, 1), (30.0, 0, 0))
    )
    assert hulls.filled_by(inside.parts).volume() == pytest.approx(40**3 - side**3, rel=0.003)
    assert not any(hulls.filled_by(inside.parts).winding_number(np.zeros((1, 3))))
    assert [type(part) for part in beside.parts] == [Box]


def test_a_ball_stays_inside_a_sealed_box(tmp_path):
    path = stl(tmp_path, block((90, 40, 40)), inverted(block((30, 30, 30), (25, 0, 0))))
    box = piece(path, (0, 0, 20), rotation_deg=(0, 0, 90))
    world = started(sandbox(box, {"sphere_mm": 10, "position_mm": (0, 31, 20)}, restitution=0))
    assert run(world, 0.5)[-1, 1, :3] == pytest.approx((0, 31, 10), abs=0.3)


def test_a_model_that_cannot_be_split_does_not_become_one_hull(tmp_path, monkeypatch):
    monkeypatch.setattr(hulls, "_MANY_PARTS", 2)
    monkeypatch.setattr(hulls, "has_coacd", lambda: False)
    with pytest.raises(SceneError, match="too many loose parts"):
        shape_of(stl(tmp_path, *(block((5, 5, 5), (20 * n, 0, 0)) for n in range(3))))


def test_a_dies_pips_are_filled_in_unless_hulls_are_asked_for(tmp_path):
    path = stl(tmp_path, pipped())
    assert [type(part) for part in shape_of(path).parts] == [Box]
    assert len(shape_of(path, hulls=12).parts) > 1


@pytest.mark.parametrize(
    ("mesh", "points"),
    [
        (disc(10, 5, 12).subdivide(), 24),
        (trimesh.creation.icosahedron().apply_scale(10).subdivide(), 12),
        (trimesh.creation.cone(10, 30, 32), 33),
        (mesh_of(Manifold.cube((20, 20, 20), True).trim_by_plane((1, 1, 1), -16.5)).subdivide(), 10),
        (disc(10, 5, 32).apply_scale((1, 1.05, 1)), 64),
        (trimesh.creation.icosphere(1, 9), 42),
    ],
)
def test_any_other_convex_model_is_a_hull_of_just_its_corners(tmp_path, mesh, points):
    (part,) = shape_of(stl(tmp_path, mesh.copy().apply_transform(ASKEW))).parts
    assert isinstance(part, Hull)
    assert len(part.points) == points


@pytest.mark.parametrize("sides", [4, 48])
def test_a_ball_falls_through_a_small_hole_in_a_board(tmp_path, sides):
    hole = Manifold.cylinder(9, 9, 9, sides, True)
    board = piece(stl(tmp_path, mesh_of(Manifold.cube((200, 200, 6), True) - hole)), fixed=True)
    balls = [{"sphere_mm": 10, "position_mm": (x, 0, 60)} for x in (0, 20)]
    assert run(started(sandbox(board, *balls, restitution=0)), 1)[-1, :, 2] == pytest.approx([5, 58], abs=0.2)


def test_a_pocket_in_a_board_stays_open(tmp_path):
    pocket = Manifold.cube((14, 14, 10), True).translate((0, 0, 5))
    board = piece(stl(tmp_path, mesh_of(Manifold.cube((200, 200, 10), True) - pocket)), (0, 0, 5))
    world = started(sandbox(board, {"sphere_mm": 10, "position_mm": (0, 0, 20)}))
    assert run(world, 1)[-1, 1, 2] == pytest.approx(10, abs=0.2)


def test_cups_get_enough_hulls_to_nest(tmp_path):
    path, centre = stl(tmp_path, CUP), CUP.center_mass[2]
    assert "hulls = 48" in surface_of(path, hulls=12).notes[0]
    assert len(shape_of(path, hulls=1).parts) == 1
    assert (len(shape_of(path).parts), surface_of(path).notes) == (21, ())
    world = started(sandbox(*(piece(path, (0, 0, centre + rise)) for rise in (0, 20))))
    seat = np.interp(30, (29.2, 44), (2, 110))  # the height at which the inside is as wide as the base
    assert run(world, 1)[-1, 1, 2] - centre == pytest.approx(seat, abs=0.5)


@pytest.mark.parametrize(
    ("lizard", "egg"),
    [(disc(3, 40), trimesh.creation.icosphere(2, 6)), (block((30, 7, 7)), disc(4, 14))],
    ids=["rods and balls", "bars and rods"],
)
def test_primitives_serve_as_lizards_and_eggs_at_any_scale(tmp_path, lizard, egg):
    models = [f"lizards.model={stl(tmp_path, lizard)}", f"eggs.model={stl(tmp_path, egg, name='egg.stl')}"]
    scene = load_scene(
        overrides=[*models, "dragon.back=flat", "lizards.count=2", "eggs.count=1", "lizards.scale=1.2"]
    )
    shape = lay_out(scene).shapes["lizard"]
    assert np.ptp(shape.corners(), axis=0) == pytest.approx(lizard.extents * 1.2, abs=0.01)
    assert all(each["start_mm"][2] < 70 and not each["fallen"] for each in simulate(scene, 0.1)["pieces"])
    assert play_out(scene, bots("careful"))["players"][0]["lizards"] == 2


def split_elbow(counts):
    counts.put(len(coacd_process.run_coacd(*arrays_of(ELBOW), 4, 0.2)))


@needs_coacd
def test_coacd_runs_from_a_daemon_process():
    context = multiprocessing.get_context("spawn")
    context.Process(target=split_elbow, args=(counts := context.Queue(),), daemon=True).start()
    assert 2 <= counts.get(timeout=120) <= 4


@pytest.mark.parametrize(
    ("script", "cause"),
    [("import os; os.abort()", "CoACD failed"), ("import time; time.sleep(99)", "took over")],
)
def test_coacds_abort_or_hang_gives_a_short_message(tmp_path, monkeypatch, script, cause):
    monkeypatch.chdir(tmp_path)  # for the core file, where there is one
    monkeypatch.setattr(hulls, "_FEW_FACES", 0)
    monkeypatch.setattr(hulls, "has_coacd", lambda: True)
    monkeypatch.setattr("sim.processes._COMMAND", [sys.executable, "-c", script])
    monkeypatch.setattr(coacd_process, "TIME_LIMIT_S", 60 if "abort" in script else 0.2)
    before = set(psutil.Process().children())
    with pytest.raises(SceneError, match=f"piece.stl .*{cause}.*hulls = 1"):
        shape_of(stl(tmp_path, mesh_of(ELBOW)))
    assert set(psutil.Process().children()) <= before


def test_a_concave_model_is_split_without_coacd_too(tmp_path, monkeypatch):
    monkeypatch.setattr(hulls, "_FEW_FACES", 0)
    monkeypatch.setattr(hulls, "has_coacd", lambda: False)
    assert len(shape_of(stl(tmp_path, mesh_of(ELBOW))).parts) == 2


@needs_coacd
@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopping_a_command_ends_coacd_at_once(tmp_path, stop):
    # With so many loose parts, only CoACD is tried.
    crumbs = [block((9, 9, 9), 20 * np.array(at)) for at in np.ndindex(9, 9, 8)]
    words = [*TABLETOP, "check", "--set", f"dragon.model={stl(tmp_path, *crumbs)}"]
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True) as command:
        try:
            while not (busy := [child for child in command.children() if child.cpu_times().user > 1]):
                assert command.poll() is None, command.stderr.read()
                time.sleep(0.05)
            command.send_signal(getattr(signal, stop))
            assert "Traceback" not in command.communicate(timeout=5)[1]
            alive = psutil.wait_procs(busy, timeout=3)[1]
            assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
        finally:
            if command.poll() is None:
                command.kill()
