"""The engine against closed-form results, and against faults that other simulators are known for."""

import gc
import math
import sys

import numpy as np
import psutil
import pytest
from helpers import FLOOR_MM, arranged, at, run, sandbox, started

from sim.core.definition import lay_out
from sim.engine.geometry import from_degrees, rotate, transform
from sim.engine.world import World
from sim.scene.load import load_scene

G = 9810


def test_free_fall_follows_half_g_t_squared():
    heights = run(started(sandbox({"sphere_mm": 20, "position_mm": [0, 0, 2000]})), 0.5)[:, 0, 2]
    assert 2000 - heights[-1] == pytest.approx(G * 0.5**2 / 2, rel=0.01)


@pytest.mark.parametrize("restitution", [0.5, 0.8])
def test_a_ball_bounces_to_restitution_squared_of_its_drop(restitution):
    # The error depends on where in a step the ball lands, so one height could be a lucky one.
    for drop in range(200, 401, 10):
        scene = sandbox({"sphere_mm": 20, "position_mm": [0, 0, drop + 10]}, restitution=restitution)
        heights = run(started(scene), 0.6)[:, 0, 2] - 10
        landing = np.argmax(np.diff(heights) > 0)
        assert 0.95 < heights[landing:].max() / (drop * restitution**2) < 1.05


def on_a_slope(degrees, size, materials=None, **material):
    """How far a block on a slope has slid and turned after a second."""
    turn = [0, degrees, 0]
    centre = rotate(from_degrees(*turn), [0, 0, 5 + size[2] / 2]) + np.array([0, 0, 500])
    slope = {"box_mm": [900, 200, 10], "position_mm": [0, 0, 500], "rotation_deg": turn, "fixed": True}
    block = {"box_mm": size, "position_mm": centre.tolist(), "rotation_deg": turn}
    scene = sandbox(slope, block, restitution=0, **material)
    if materials:
        other = {"other": scene.materials["table"].replace(**materials)}
        scene = scene.replace(
            materials=scene.materials | other,
            pieces=(scene.pieces[0], scene.pieces[1].replace(material="other")),
        )
    frames = run(started(scene), 1)[:, 0]
    turned = np.degrees(2 * np.arccos(np.minimum(np.abs(frames[:, 3:] @ from_degrees(*turn)), 1))).max()
    return math.dist(frames[-1, :3], centre), turned


@pytest.mark.parametrize(("slope", "block"), [(0.3, 0.3), (0.7, 0.7), (0.2, 0.8)])
def test_a_block_slips_at_the_arctangent_of_the_geometric_mean_friction(slope, block):
    limit = math.degrees(math.atan(math.sqrt(slope * block)))
    assert on_a_slope(limit - 1, [60, 40, 8], {"friction": block}, friction=slope)[0] < 1
    assert on_a_slope(limit + 1, [60, 40, 8], {"friction": block}, friction=slope)[0] > 40


@pytest.mark.parametrize("height", [40, 80])
def test_a_block_tips_at_the_arctangent_of_its_width_over_its_height(height):
    limit = math.degrees(math.atan(20 / height))
    assert on_a_slope(limit - 1, [20, 40, height], friction=2)[1] < 2
    assert on_a_slope(limit + 1, [20, 40, height], friction=2)[1] > 45


@pytest.mark.parametrize(
    ("shape", "turn", "share"),
    [({"sphere_mm": 20}, [0, 0, 0], 5 / 7), ({"cylinder_mm": [20, 40]}, [90, 0, 0], 2 / 3)],
)
def test_round_pieces_roll_with_their_true_inertia(shape, turn, share):
    centre = rotate(from_degrees(0, 10, 0), [0, 0, 15]) + np.array([0, 0, 200])
    slope = {"box_mm": [900, 200, 10], "position_mm": [0, 0, 200], "rotation_deg": [0, 10, 0], "fixed": True}
    world = started(
        sandbox(slope, shape | {"position_mm": centre.tolist(), "rotation_deg": turn}, restitution=0)
    )
    rolled = math.dist(run(world, 0.5)[-1, 0, :3], centre)
    assert rolled == pytest.approx(share * G * math.sin(math.radians(10)) * 0.5**2 / 2, rel=0.03)


@pytest.mark.parametrize("shape", [{"box_mm": [16, 16, 16]}, {"sphere_mm": 16}, {"cylinder_mm": [20, 16]}])
def test_a_piece_set_down_stays_put_with_no_gap(shape):
    world = started(sandbox(shape | {"position_mm": [3, 4, 8]}, physics={"sleeping": False}))
    assert np.abs(run(world, 60)[:, 0] - at(3, 4, 8)).max() < 0.1


@pytest.mark.parametrize("height", [100, 200, 320])
def test_nothing_dropped_ends_inside_the_table_or_the_dragon(height):
    pieces = {
        "lizard-01": at(0, 0, height, 40, 20),
        "egg-01": at(30, 20, height),
        "lizard-02": at(250, 0, height, 0, 70),
    }
    world = arranged(pieces)
    run(world, 6)
    for name in world.present:
        assert min(contact.gap_mm for contact in world.contacts(name)) > -0.3
        assert world.pose_of(name)[2] > 1


@pytest.mark.parametrize("heading", [0, 30, 45, 90, 200])
def test_a_rolled_egg_stops_whatever_its_heading(heading):
    world = arranged({"egg-01": at(300, 0, 7.5, yaw=heading)}, "physics.sleeping=false")
    along = rotate(from_degrees(0, 0, heading), [1, 0, 0])
    world.set_velocity("egg-01", np.cross(along, [0, 0, 150]), along * 20 + (0, 0, 15))
    frames = run(world, 4)[:, 1]
    assert math.dist(frames[0, :3], frames[-1, :3]) > 30
    assert np.abs(frames[-1] - frames[-30]).max() < 0.02


def test_taking_a_support_away_wakes_what_lay_on_it():
    world = arranged({"lizard-01": at(0, 0, FLOOR_MM + 4)})
    loop = np.mean([part.b for part in world.layout.shapes["lizard"].parts[2:7]], axis=0)
    x, y, z = transform(world.pose_of("lizard-01"), loop)
    world.place("egg-01", at(x, y, z + 6))
    run(world, 30)
    assert world.asleep
    before = world.pose_of("egg-01")[2]
    world.remove("lizard-01")
    run(world, 0.1)
    assert world.pose_of("egg-01")[2] < before - 1


def test_200_rebuilds_add_under_20_mb():
    layout = lay_out(load_scene())
    pieces = {
        piece.name: at(70 * (n % 7) - 200, 200 + 35 * (n // 7), 8) for n, piece in enumerate(layout.moving)
    }

    def memory_after(rebuilds):
        for _ in range(rebuilds):
            with World(layout, pieces) as world:
                world.tick()
        gc.collect()
        return psutil.Process().memory_info().rss

    before, blocks = memory_after(5), sys.getallocatedblocks()
    assert memory_after(200) - before < 20e6
    assert sys.getallocatedblocks() - blocks < 200 * 50  # one kept list for each hull would be 200 * 260


def test_a_closed_world_cannot_reach_the_one_that_took_its_place():
    scene = sandbox({"sphere_mm": 20, "position_mm": [0, 0, 100]})
    old = started(scene)
    old.close()
    with started(scene), pytest.raises(RuntimeError, match="closed"):
        old.tick()


def test_one_pieces_contact_forces_are_those_of_the_world_that_it_has_a_part_in():
    blocks = ({"box_mm": [20, 20, 20], "position_mm": [x, 0, 10]} for x in (0, 100))
    world = started(sandbox(*blocks))
    run(world, 0.1)
    name = world.present[0]
    own = [each.force_n[2] for each in world.contact_forces() if name in each[:2]]
    assert 0 < len(own) < len(world.contact_forces())
    assert [abs(each.force_n[2]) for each in world.contact_forces(name)] == pytest.approx(np.abs(own))
