import numpy as np
import pytest
from engine_helpers import APART
from helpers import arranged, at, run

from sim.engine.inputs import PincherCommand
from sim.engine.layout import Arrangement, Material, Physics
from sim.engine.shapes import box
from sim.engine.world import World
from tools.stacks import Block, laid_out


def row(world, name):
    return world.layout.rows[name]


def test_a_sleeper_falls_when_its_support_is_taken_away():
    world = arranged(APART)
    world.place("egg-01", at(300, -150, 200))  # it keeps the world awake
    run(world, 0.1)
    before = world.pose_of("lizard-02")[2]
    world.remove("lizard-01", wake=False)
    run(world, 0.3)
    assert world.pose_of("lizard-02")[2] < before - 2


@pytest.mark.parametrize("height_mm", [35, 60, 150])
def test_a_sleeper_is_struck_as_hard_as_a_waking_piece_is(height_mm):
    def knocked(*overrides):
        world = arranged({"egg-01": at(300, 0, 8)}, "eggs.count=2", *overrides)
        start = world.pose_of("egg-01")
        world.place("egg-02", at(start[0], start[1] + 13, height_mm))
        for _ in range(60):
            world.tick()
            if abs(world.pose_of("egg-01")[1] - start[1]) > 0.5:
                break
        before = world.pose_of("egg-01")[1]
        run(world, 0.05)
        return before - world.pose_of("egg-01")[1]

    awake = knocked("physics.sleeping=false")
    assert awake > 2
    assert knocked() == pytest.approx(awake, rel=0.25)


def test_the_pincher_pushes_a_row_of_sleepers_along():
    row_of_lizards = {f"lizard-0{number}": at(300, 30 * number, 5) for number in range(1, 5)}
    world = arranged(row_of_lizards)
    start, last = PincherCommand(300, 0, 2, 0, 0.1), world.pose_of("lizard-04")
    world.add_pincher(start)
    for y in np.linspace(0, 100, 150):
        world.tick(start._replace(y=y))
    assert world.pincher.state.y > 98
    assert np.linalg.norm(np.subtract(world.pose_of("lizard-04"), last)[:2]) > 10


@pytest.mark.parametrize(
    "jolt", [lambda world: world.tilt((-1, 0, 0), 60), lambda world: world.knock((-800, 0, 0))]
)
def test_sleepers_feel_a_tilt_or_a_knock(jolt):
    world = arranged(APART)
    start = world.pose_of("lizard-03")
    jolt(world)
    run(world, 0.2)
    assert world.pose_of("lizard-03")[0] > start[0] + 20


def test_a_piece_that_has_slept_is_not_frozen_while_it_drifts():
    world = arranged({"egg-01": at(300, 0, 50)}, "physics.gravity_mm_s2=0")
    world.knock((-5, 0, 0))
    assert run(world, 4)[-1, row(world, "egg-01"), 0] == pytest.approx(320, abs=0.5)


def test_a_bumped_piece_of_a_laid_table_is_not_frozen_while_it_drifts():
    ice = Material(friction=0, restitution=0)
    blocks = [Block(box((20, 20, 20)), (x, 0, 10), material=ice) for x in (0, 20.5)]
    layout, poses = laid_out(blocks, ice, Physics())
    world = World(layout.replace(arrangement=Arrangement.SPREAD), poses)
    world.set_velocity("0", (12, 0, 0), (0, 0, 0))
    run(world, 0.5)
    world.remove("0")
    places = run(world, 4)[:, 1, 0]
    assert places[-1] - places[-61] == pytest.approx(places[60] - places[0], rel=0.05)
    assert places[60] - places[0] > 3


@pytest.mark.parametrize("by_the_pincher", [True, False])
def test_a_sleeper_does_not_sink_when_it_is_touched(by_the_pincher):
    world = arranged({"lizard-01": at(300, 30, 5)})
    start, rest_mm = PincherCommand(300, -20, 2, 0, 0.1), world.pose_of("lizard-01")[2]
    if by_the_pincher:
        world.add_pincher(start)
    else:
        world.place("egg-01", at(300, -40, 8))
    touched = set()
    for tick in range(70):
        world.wake()  # the world goes on, and only the lizard sleeps
        if not by_the_pincher:
            world.set_velocity("egg-01", (0, 80, 0), (0, 0, 0))
        world.tick(start._replace(y=tick - 20))
        touched |= world.touching("lizard-01")
        assert world.pose_of("lizard-01")[2] > rest_mm - 0.3
    assert touched - {"table"}
