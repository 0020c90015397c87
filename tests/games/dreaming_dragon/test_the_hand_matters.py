"""What a fast hand, a slow one, a side grip and a brush each do to the pile."""

import numpy as np
import pytest
from helpers import FLOOR_MM, arranged, at, best_grip, bots, glide, run

from sim.engine.inputs import PincherCommand
from sim.games.dexterity.bots import BOTS
from sim.games.dreaming_dragon.pile import DragonContacts, dragon_pile
from sim.pincher.grips import grips_on, handiest_grips
from sim.scene.load import load_scene
from sim.session.headless import play_out

LONE = {"lizard-01": at(0, 0, FLOOR_MM + 4)}
CROSSED = LONE | {"lizard-02": at(0, 0, FLOOR_MM + 12, yaw=90)}


def close_on(world, astride):
    above = astride.drawn_back(130)
    world.add_pincher(above)
    for command in glide(above, astride, 1):
        world.tick(command)
    run(world, 0.2, astride)
    run(world, 0.4, astride._replace(gap_mm=0))
    return astride._replace(gap_mm=0)


def test_the_pincher_follows_a_flick_of_the_mouse_within_a_fifth_of_a_second():
    world = arranged(LONE)
    pincher = world.add_pincher(PincherCommand(0, 0, 200, 0, 5))
    run(world, 0.2, PincherCommand(0, 0, 300, 0, 5))
    assert pincher.state.z == pytest.approx(300, abs=8)


def test_a_jerk_flings_what_lies_on_a_lizard_and_a_slow_lift_lets_it_slide():
    def fastest_rise(bot):
        world = arranged(CROSSED)
        start = close_on(world, best_grip(world, "tail"))
        end = start._replace(z=start.z + 90)
        heights = []
        for command in glide(start, end, 90 / BOTS[bot].lift_mm_s) + [end] * 30:
            world.tick(command)
            heights.append(world.pose_of("lizard-02")[2])
        assert "lizard-01" in DragonContacts(world).carried()
        return np.diff(heights).max() * 60

    assert fastest_rise("careful") < 100 < 250 < fastest_rise("hasty") < 1200


def test_a_tilted_pincher_grips_and_lifts():
    world = arranged(LONE)
    grips = [grip for grip in grips_on(dragon_pile(world), "lizard-01", 50) if grip.limb == "body"]
    grip = min(grips, key=lambda grip: grip.awkwardness)
    start = close_on(world, grip.command())
    assert abs(world.pincher.state.tilt_deg) == pytest.approx(50, abs=2)
    for command in glide(start, start._replace(z=140), 1.5):
        world.tick(command)
    assert DragonContacts(world).carried() == {"lizard-01"}


def test_a_side_grip_is_offered_only_where_the_top_is_blocked():
    geometry = dragon_pile(arranged(CROSSED))
    upright, handiest = grips_on(geometry, "lizard-01"), handiest_grips(geometry, "lizard-01")
    blocked = {tuple(grip.centre) for grip in upright if not grip.reachable}
    from_the_side = {tuple(grip.centre) for grip in handiest if grip.tilt_deg and grip.reachable}
    assert from_the_side
    assert from_the_side <= blocked


@pytest.mark.parametrize(
    "limits",
    [
        ["pincher.speed_mm_s=20"],
        ["pincher.acceleration_mm_s2=100"],
        ["pincher.speed_mm_s=1200", "pincher.acceleration_mm_s2=40000", "pincher.push_force_n=5"],
    ],
    ids=["slowest", "most sluggish", "fastest"],
)
@pytest.mark.parametrize("players", [("careful", "careless"), ("hasty", "expert")], ids="-".join)
def test_every_bot_takes_its_lizards_with_any_pincher(limits, players):
    game = play_out(load_scene(overrides=["lizards.count=2", "eggs.count=0", *limits]), bots(*players))
    assert [seat["lizards"] for seat in game["players"]] == [1, 1]
