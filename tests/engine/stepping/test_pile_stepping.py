"""How many steps a tick takes, and when a piece counts as still."""

import math

import numpy as np
import pytest
from helpers import FLOOR_MM, arranged, at, run

from sim.core.definition import lay_out
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.rest import RestDetector
from sim.scene.load import load_scene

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
