"""The dragon's sleep, the camera that follows the action, and the final count, without a window."""

import numpy as np
import pytest
from helpers import at

from sim import registry
from sim.core.definition import lay_out
from sim.core.records import Checkpoint, Event
from sim.games.dexterity.rules import Seat, State
from sim.games.dexterity.view.camera import Follower, closing_view, zoom_to_fit
from sim.games.dexterity.view.count import Count
from sim.games.dreaming_dragon.pile import DragonArena
from sim.games.dreaming_dragon.view.camera import dragon_view
from sim.games.dreaming_dragon.view.sleep import Sleep
from sim.scene.load import load_scene
from sim.view.sound import cue_of

SIZE = (1280, 720)


@pytest.fixture(scope="module")
def arena():
    return DragonArena(lay_out(load_scene(overrides=["lizards.count=3", "eggs.count=1"])))


def slept(sleep, seconds, speeds_mm_s=(0, 0, 0)):
    """Returns the breath, the stirring and the waking in each frame, while three pieces slide."""
    states = []
    for _ in range(30 * seconds):
        sleep.watch(np.outer(speeds_mm_s, (sleep.clock_s, 0, 0)), np.zeros(3), 1 / 30)
        states.append((sleep.breath, sleep.stirred, sleep.woken))
    return np.array(states).T


def test_the_dragon_breathes_until_it_is_left_alone_and_starts_again_without_a_jump():
    sleep = Sleep()
    assert np.ptp(slept(sleep, 5)[0]) > 0.99
    assert not slept(sleep, 26)[0][-150:].any()
    breath = slept(sleep, 5, (30, 0, 0))[0]
    assert breath.max() > 0.99
    assert np.abs(np.diff(breath, prepend=0)).max() < 0.05


def test_a_clean_lift_does_not_stir_the_dragon_and_a_shifting_pile_does():
    assert not slept(Sleep(), 2, (300, 0, 2))[1].any()
    _, stirred, woken = slept(Sleep(), 2, (300, 60, 60))
    assert (stirred[-1], woken.any()) == (1, False)


def test_a_startled_dragon_wakes_and_goes_back_to_sleep():
    sleep = Sleep()
    sleep.startle()
    woken = slept(sleep, 5)[2]
    assert (woken[30], woken[-1]) == (1, 0)


def test_only_a_fallen_egg_makes_the_sound_of_waking(arena):
    cues = registry.view("dreaming-dragon").cues
    assert cue_of(arena.layout, Event(kind="fell", pieces=("lizard-01", "egg-01")), cues).sound == "waking"
    assert cue_of(arena.layout, Event(kind="fell", pieces=("lizard-01", "unknown")), cues) is None


@pytest.mark.parametrize("closely", [False, True])
@pytest.mark.parametrize(("piece", "place"), [("egg-01", (60, -150, 7)), ("lizard-01", (-30, 40, 175))])
def test_the_camera_brings_a_fall_or_a_catch_back_into_the_picture(arena, piece, place, closely):
    home, follower = dragon_view(arena.layout, SIZE), Follower(arena)
    start = Checkpoint(pieces={each.name: at(0, 0, 100) for each in arena.layout.moving})
    poses = np.array(list(start.pieces.values()), dtype=float)
    follower.watch(poses, start)
    assert follower.shot(home, SIZE, closely) == home
    poses[arena.layout.rows[piece], :3] = place
    follower.watch(poses, start)
    assert not is_seen(home, place)
    assert is_seen(follower.shot(home, SIZE, closely), place)


def is_seen(view, place, right=1):
    across, down = np.divide(view.pixel(place, SIZE), SIZE)
    return 0 < across < right and 0 < down < 1


def test_the_view_draws_back_for_a_lizard_on_the_near_edge_and_for_no_other(arena):
    home, middle, edge = dragon_view(arena.layout, SIZE), (0, 0, 100), (74, -70, 64)
    assert zoom_to_fit(home, np.array([middle]), SIZE, (0.96, 0.92)) == 1
    assert not is_seen(home, edge)
    assert is_seen(home.zoomed(zoom_to_fit(home, np.array([middle, edge]), SIZE, (0.96, 0.92))), edge)


def test_the_closing_view_keeps_the_table_clear_of_the_page(arena):
    points = np.array([(-250, 160, 0), (250, 160, 0), (0, -180, 0)])
    view = closing_view(dragon_view(arena.layout, SIZE), points, SIZE, covered=0.4)
    assert all(is_seen(view, point, right=0.6) for point in points)


def test_the_count_adds_the_lizards_and_then_takes_the_eggs_away(arena):
    ann = Seat(name="Ann", taken=("lizard-01", "lizard-02"), dropped=("egg-01", "lizard-03"), score=1)
    state = State(seats=(ann, Seat(name="Bo")), targets_left=0, others_left=0)
    count, scores = Count(arena.book, state), []
    for _ in range(200):
        scores += [count.seats[0].score for _ in count.advance(0.02)]
    assert (scores, count.is_done, tuple(count.seats)) == ([1, 2, 1], True, state.seats)
