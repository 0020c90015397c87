"""How near a heap comes to closed forms."""

import math

import numpy as np
import pytest
from engine_helpers import CROSSED
from helpers import arranged, at, run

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
def test_in_a_heap_a_ball_rolls_over_half_as_far_as_it_should_and_strays_under_15_degrees(bearing):
    world = as_a_heap([Block(sphere(16), (0, 0, 8))], Material(rolling_friction_mm=0.13))
    way = np.array([math.cos(math.radians(bearing)), math.sin(math.radians(bearing)), 0])
    world.set_velocity("0", 200 * way, np.cross((0, 0, 1), way) * 200 / 8)
    x, y = run(world, 3)[-1, 0, :2]
    assert 0.55 < math.hypot(x, y) / (200**2 * 8 * 1.4 / (2 * 0.13 * G)) < 1
    assert math.degrees(math.atan2(y, x)) == pytest.approx(bearing, abs=15)


@pytest.mark.parametrize("scene", ["dreaming-dragon", "conan-dragon", "toy-blocks"])
def test_no_built_in_scene_damps_spin(scene):
    assert not any(material.spin_damping_per_s for material in load_scene(scene).materials.values())


def test_an_egg_keeps_its_spin_in_the_air():
    world = arranged({"egg-01": at(300, 0, 8)}, "physics.gravity_mm_s2=0")
    world.place("egg-01", at(300, 0, 100))
    world.set_velocity("egg-01", (0, 0, 0), (0, 0, math.pi / 2))
    run(world, 2)
    assert abs(world.pose_of("egg-01")[5]) == pytest.approx(1, abs=1e-4)  # half a turn
