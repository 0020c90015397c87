"""How many steps a pile's tick takes, how near it comes to closed forms, and when a piece is still."""

import math

import numpy as np
import pytest
from helpers import FLOOR_MM, arranged, at, run

from sim.core.definition import lay_out
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Material, PincherBuild, ticks
from sim.engine.rest import RestDetector
from sim.engine.shapes import box, sphere
from sim.engine.world import World
from sim.scene.load import load_scene
from tools.stacks import WOOD, Block, column, laid_out

G = 9810

AWAKE = "physics.sleeping=false"
CROSSED = {"lizard-01": at(0, 0, FLOOR_MM + 4), "lizard-02": at(0, 0, FLOOR_MM + 12, yaw=90)}


def steps_taken(world, seconds, command=None):
    steps = []
    for _ in range(ticks(seconds)):
        world.tick(command)
        steps.append(world.steps)
    return steps


@pytest.mark.parametrize(("settings", "steps"), [([], 0), ([AWAKE], 1), ([AWAKE, "physics.stride_mm=0"], 20)])
def test_calm_pieces_take_one_step_a_tick_unless_the_scene_has_no_stride(settings, steps):
    assert set(steps_taken(arranged(CROSSED, *settings), 1)) == {steps}


def test_a_falling_piece_takes_more_steps_as_it_gathers_speed():
    world = arranged(CROSSED, AWAKE)
    world.place("lizard-02", at(300, 0, 300))
    steps = steps_taken(world, 0.2)
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (3, 20)
    assert steps_taken(world, 3)[-1] == 1


def test_a_pincher_that_has_touched_takes_two_steps_however_slowly_it_moves():
    world = arranged(CROSSED, AWAKE)
    above = PincherCommand(0, 0, 110, 0, 0)
    world.add_pincher(above)
    assert set(steps_taken(world, 0.5, above)) == {1}
    run(world, 1, above._replace(z=FLOOR_MM))
    assert world.touched
    assert steps_taken(world, 3, above)[-1] == 2


def test_an_egg_that_starts_to_roll_unannounced_still_stops():
    world = arranged({"egg-01": at(300, 0, 7.5)}, AWAKE)
    assert world.steps == 1
    world._solver.client.resetBaseVelocity(world._solver.bodies["egg-01"], (0, -6, 0), (8, 0, 0))
    start = world.pose_of("egg-01")
    assert steps_taken(world, 0.1)[-1] == 3
    frames = run(world, 4)[:, 1]
    assert math.dist(start[:3], frames[-1, :3]) > 5
    assert np.abs(frames[-1] - frames[-30]).max() < 0.02


def test_taking_away_a_piece_that_touches_no_other_wakes_nothing():
    world = arranged(CROSSED | {"lizard-03": at(300, 0, 4)})
    before = world.snapshot(without=["lizard-03"])
    world.remove("lizard-03", "lizard-03", wake=False)
    run(world, 0.5)
    assert world.asleep
    assert world.snapshot() == before


def as_a_pile(blocks, table=WOOD):
    """A world of these blocks that is solved as the dragon's pile is."""
    layout, poses = laid_out(blocks, table, load_scene(overrides=[AWAKE]).physics)
    world = World(layout.replace(pincher=PincherBuild(shape="0", material="0")), poses)
    world.add_pincher(PincherCommand(-390, -390, 300, 0, 0))
    return world


def test_in_a_pile_a_ball_falls_and_rolls_downhill_as_it_should():
    falling = run(as_a_pile([Block(sphere(20), (0, 0, 2000))]), 0.5)
    assert 2000 - falling[-1, 0, 2] == pytest.approx(G * 0.5**2 / 2, rel=0.01)
    world = as_a_pile([Block(sphere(20), (0, 0, 10))])
    world.tilt((-1, 0, 0), 10)
    rolled = run(world, 0.5)[-1, 0, 0]
    assert rolled == pytest.approx(5 / 7 * G * math.sin(math.radians(10)) * 0.5**2 / 2, rel=0.03)


@pytest.mark.parametrize(("size", "friction", "tangent"), [((20, 20, 60), 1, 1 / 3), ((40, 40, 8), 0.5, 0.5)])
def test_in_a_pile_a_block_tips_and_slips_within_a_degree(size, friction, tangent):
    def moved(degrees):
        material = WOOD.replace(friction=friction)
        world = as_a_pile(column(box(size), 1, material), material)
        for fraction in (1 - np.cos(np.linspace(0, math.pi, ticks(2)))) / 2:
            world.tilt((-1, 0, 0), degrees * fraction)
            world.tick()
        return run(world, 1)[-1, 0, 0]

    limit = math.degrees(math.atan(tangent))
    assert moved(limit - 1) < 1 < 20 < moved(limit + 1)


@pytest.mark.parametrize("bearing", [0, 22.5, 45])
def test_in_a_pile_a_ball_rolls_over_half_as_far_as_it_should_and_strays_under_15_degrees(bearing):
    world = as_a_pile([Block(sphere(16), (0, 0, 8))], Material(rolling_friction_mm=0.13))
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


def restless_after(poses):
    stillness = RestDetector(lay_out(load_scene(overrides=["lizards.count=1", "eggs.count=0"])))
    stillness.disturb(np.array([poses[0]]))
    for pose in poses:
        stillness.watch(np.array([pose]))
    return list(stillness.restless(ticks(0.25)))


@pytest.mark.parametrize(
    ("motion", "seconds", "restless"),
    [
        (lambda tick: at(0.2 * (tick % 2), 0, 0), 0.3, False),
        (lambda tick: at(0, 0, 0), 0.2, True),
        (lambda tick: at(0.1 * tick, 0, 0), 3, True),
        (lambda tick: at(0, 0, 0, yaw=0.2 * tick), 3, True),
        (lambda tick: at(tick % 2, 0, 0), 0.5, True),
        (lambda tick: at(tick % 2, 0, 0), 1.5, False),
    ],
    ids=["buzzing", "too soon", "sliding", "turning", "shaking", "trembling on the spot"],
)
def test_stillness_is_judged_by_distance_and_not_by_speed(motion, seconds, restless):
    assert bool(restless_after([motion(tick) for tick in range(ticks(seconds))])) == restless
