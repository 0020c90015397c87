import math

import numpy as np
import pytest
from helpers import FLOOR_MM, arranged, at, best_grip, glide, run

from sim.engine.geometry import transform
from sim.engine.inputs import PincherCommand
from sim.games.dreaming_dragon.pile import DragonContacts
from tools.lifts import lift_lone_lizard

LONE = {"lizard-01": at(0, 0, FLOOR_MM + 4)}


def pick_up(world, astride, height=130):
    above = astride._replace(z=height)
    world.add_pincher(above)
    for command in glide(above, astride, 0.8):
        world.tick(command)
    run(world, 0.2, astride)
    run(world, 0.4, astride._replace(gap_mm=0))
    for command in glide(astride._replace(gap_mm=0), above._replace(gap_mm=0), 1.5):
        world.tick(command)
    return above._replace(gap_mm=0)


@pytest.mark.parametrize("limb", ["body", "head", "tail", "foot"])
def test_a_lizard_held_by_any_limb_stays_for_ten_seconds_and_drops_with_no_kick(limb):
    world = arranged(LONE)
    holding = pick_up(world, best_grip(world, limb))
    run(world, 10, holding)
    assert DragonContacts(world).carried() == {"lizard-01"}
    start = world.pose_of("lizard-01")
    assert start[2] > 95
    frames = run(world, 0.5, holding._replace(gap_mm=18))[:, 0]
    in_air = frames[frames[:, 2] > FLOOR_MM + world.layout.shapes["lizard"].reach()]
    assert np.linalg.norm(np.diff(in_air[:, :2], axis=0), axis=1).max() * 60 < 150
    assert frames[-1, 2] < FLOOR_MM + 20


@pytest.mark.parametrize("weakness", ["materials.pincher.friction=0", "pincher.grip_force_n=0.004"])
def test_the_grip_is_friction_alone(weakness):
    world = arranged(LONE, weakness)
    run(world, 1, pick_up(world, best_grip(world, "body")))
    assert world.pose_of("lizard-01")[2] < FLOOR_MM + 10


@pytest.mark.parametrize("against_the_rim", [False, True])
def test_a_lone_lizard_can_be_taken_anywhere_on_the_back(against_the_rim):
    assert all(lift_lone_lizard(seed, against_the_rim=against_the_rim) for seed in range(10))


def test_a_bot_keeps_hold_of_a_lizard_that_wobbles_as_the_jaws_close():
    assert lift_lone_lizard(80, against_the_rim=False)  # here one jaw rests on a slope, and bears on and off


def test_a_tail_carries_the_lizard_that_is_hooked_on_it():
    world = arranged({"lizard-01": at(300, 0, 4), "lizard-02": at(400, 100, 4)})
    holding = pick_up(world, best_grip(world, "body"), height=120)
    tail = world.layout.shapes["lizard"].parts[4]
    bend = np.mean([tail.a, tail.b], axis=0)
    # Hang the second head down, with the bend of its tail over the bend of the first's.
    for yaw in range(0, 360, 10):
        hanging = at(0, 0, 0, pitch=90, yaw=yaw)
        place = transform(world.pose_of("lizard-01"), bend) + np.array([0, 0, 4.2]) - transform(hanging, bend)
        world.place("lizard-02", (*place, *hanging[3:]))
        if not world.depth_inside_mm("lizard-01", "lizard-02"):
            break
    run(world, 3, holding)
    assert DragonContacts(world).carried() == {"lizard-01", "lizard-02"}
    assert "lizard-02" not in DragonContacts(world).at_jaws
    assert -0.4 < min(contact.gap_mm for contact in world.contacts("lizard-02")) < 0.1


def test_the_pincher_shoves_what_it_bumps():
    world = arranged(LONE)
    start = PincherCommand(0, -25, FLOOR_MM + 1, 90, 0)
    world.add_pincher(start)
    for command in glide(start, start._replace(y=15), 1):
        world.tick(command)
    assert world.pose_of("lizard-01")[1] > 10


def test_the_dragon_stops_the_pincher():
    world = arranged(LONE)
    pincher = world.add_pincher(PincherCommand(45, 0, 100, 0, 5))
    run(world, 2, PincherCommand(45, 0, -500, 0, 5))
    assert pincher.state.z == pytest.approx(FLOOR_MM, abs=0.5)


def test_a_pointer_that_jumps_about_moves_the_pincher_at_its_capped_speed():
    world = arranged(LONE)
    world.add_pincher(PincherCommand(0, 0, 200, 0, 5))
    frames = np.vstack([run(world, 0.7, PincherCommand(9000 * side, 0, 200, 0, 5)) for side in (1, -1, 1)])
    fastest = np.linalg.norm(np.diff(frames[:, -1, :3], axis=0), axis=1).max() * 60
    assert math.isclose(fastest, world.layout.pincher.speed_mm_s, rel_tol=0.01)
    assert world.asleep
    assert not world.touched
