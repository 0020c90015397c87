"""How near a heap comes to closed forms."""

import math

import numpy as np
import pytest
from engine_helpers import CROSSED
from helpers import arranged, at, run

from sim.engine.geometry import rotate
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Arrangement, Material, PincherBuild, ticks
from sim.engine.shapes import box, sphere
from sim.engine.world import World
from sim.scene.load import load_scene
from tools.stacks import WOOD, Block, column, laid_out

G = 9810

AWAKE = "physics.sleeping=false"


def test_taking_away_a_piece_that_touches_no_other_wakes_nothing():
    world = arranged(CROSSED | {"lizard-03": at(300, 0, 4)})
    before = world.snapshot(without=["lizard-03"])
    world.remove("lizard-03", "lizard-03", wake=False)
    run(world, 0.5)
    assert world.asleep
    assert world.snapshot() == before


def as_a_heap(blocks, table=WOOD):
    """A world of these blocks that is solved as the dragon's pile is."""
    layout, poses = laid_out(blocks, table, load_scene(overrides=[AWAKE]).physics)
    world = World(
        layout.replace(arrangement=Arrangement.HEAP, pincher=PincherBuild(shape="0", material="0")), poses
    )
    world.add_pincher(PincherCommand(-390, -390, 300, 0, 0))
    return world


def test_in_a_heap_a_ball_falls_and_rolls_downhill_as_it_should():
    falling = run(as_a_heap([Block(sphere(20), (0, 0, 2000))]), 0.5)
    assert 2000 - falling[-1, 0, 2] == pytest.approx(G * 0.5**2 / 2, rel=0.01)
    world = as_a_heap([Block(sphere(20), (0, 0, 10))])
    world.tilt((-1, 0, 0), 10)
    rolled = run(world, 0.5)[-1, 0, 0]
    assert rolled == pytest.approx(5 / 7 * G * math.sin(math.radians(10)) * 0.5**2 / 2, rel=0.03)


@pytest.mark.parametrize(("size", "friction", "tangent"), [((20, 20, 60), 1, 1 / 3), ((40, 40, 8), 0.5, 0.5)])
def test_in_a_heap_a_block_tips_and_slips_within_a_degree(size, friction, tangent):
    def moved(degrees):
        material = WOOD.replace(friction=friction)
        world = as_a_heap(column(box(size), 1, material), material)
        for fraction in (1 - np.cos(np.linspace(0, math.pi, ticks(2)))) / 2:
            world.tilt((-1, 0, 0), degrees * fraction)
            world.tick()
        return run(world, 1)[-1, 0, 0]

    limit = math.degrees(math.atan(tangent))
    assert moved(limit - 1) < 1 < 20 < moved(limit + 1)


@pytest.mark.parametrize("bearing", [0, 22.5, 45])
def test_an_egg_rolls_as_far_as_its_rolling_resistance_says_and_keeps_its_bearing(bearing):
    # With no spin about the vertical, an egg rolls round its own axis on its widest part.
    world = arranged({"egg-01": at(300, 0, 7.6, yaw=bearing + 90)}, AWAKE)
    start, inertia = world.pose_of("egg-01"), world.layout.shapes["egg"].inertia_mm2[0]
    axis = rotate(start[3:], (1, 0, 0))
    way = np.cross(axis, (0, 0, 1))
    world.set_velocity("egg-01", 100 * way, axis * 100 / 7.45)
    path = np.vstack([start, run(world, 3)[:, 1]])
    rolled = np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).sum()
    assert rolled == pytest.approx(100**2 * (7.45 + inertia / 7.45) / (2 * 0.13 * G), rel=0.1)
    assert np.dot(path[6, :2] - path[0, :2], way[:2]) > 0.995 * math.dist(path[6, :2], path[0, :2])


@pytest.mark.parametrize("bearing", [0, 22.5, 45])
def test_in_a_heap_a_ball_keeps_its_bearing_and_slows_by_its_rolling_resistance(bearing):
    world = as_a_heap([Block(sphere(16), (0, 0, 8))], Material(rolling_friction_mm=0.13))
    way = np.array([math.cos(math.radians(bearing)), math.sin(math.radians(bearing)), 0])
    world.set_velocity("0", 200 * way, np.cross((0, 0, 1), way) * 200 / 8)
    x, y = run(world, 3)[-1, 0, :2]
    assert math.hypot(x, y) == pytest.approx(200**2 * 8 * 1.4 / (2 * 0.13 * G), rel=0.03)
    assert math.degrees(math.atan2(y, x)) == pytest.approx(bearing, abs=0.5)


@pytest.mark.parametrize("drop", [20, 33, 70, 100, 310])
def test_an_egg_bounces_to_restitution_squared_of_its_drop(drop):
    world = arranged({"egg-01": at(300, 0, 8)})
    lowest = world.layout.shapes["egg"].below(at(0, 0, 0, pitch=-90)[3:])
    world.place("egg-01", at(300, 0, lowest + drop, pitch=-90))  # on its blunt end
    rising = next(speed for _ in range(ticks(1)) if world.tick() or (speed := world.velocities()[1, 2]) > 0)
    apex = world.pose_of("egg-01")[2] - lowest + rising**2 / (2 * G)
    assert apex == pytest.approx(drop * 0.5 * 0.3, rel=0.05)


@pytest.mark.parametrize("scene", ["dreaming-dragon", "conan-dragon", "toy-blocks"])
def test_no_built_in_scene_damps_spin(scene):
    assert not any(material.spin_damping_per_s for material in load_scene(scene).materials.values())


def test_an_egg_keeps_its_spin_in_the_air():
    world = arranged({"egg-01": at(300, 0, 8)}, "physics.gravity_mm_s2=0")
    world.place("egg-01", at(300, 0, 100))
    world.set_velocity("egg-01", (0, 0, 0), (0, 0, math.pi / 2))
    run(world, 2)
    assert abs(world.pose_of("egg-01")[5]) == pytest.approx(1, abs=1e-4)  # half a turn
