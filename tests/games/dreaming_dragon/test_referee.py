"""Each way that an attempt can go, played out on a few pieces placed by hand."""

import numpy as np
from helpers import FLOOR_MM, arranged, at, best_grip, glide, run

from sim.engine.geometry import transform
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.games.dreaming_dragon.pile.contacts import DragonContacts
from sim.games.dreaming_dragon.referee import CLEAR_TICKS, Referee
from sim.games.dreaming_dragon.rules import Ending

TWO = {"lizard-01": at(0, 25, FLOOR_MM + 4), "lizard-02": at(0, -30, FLOOR_MM + 4)}


class Try:
    def __init__(self, world):
        self.world = world
        self.command = PincherCommand(0, 0, 110, 0, 10)
        world.add_pincher(self.command)
        self.referee = Referee(world)
        self.events = []

    def move(self, seconds, goal=None, **changes):
        goal = (goal or self.command)._replace(**changes)
        for command in glide(self.command._replace(gap_mm=goal.gap_mm), goal, seconds):
            if not self.referee.attempt:
                self.events += self.referee.tick(command)
        self.command = goal
        return self

    def grip(self, limb="body"):
        astride = best_grip(self.world, limb)
        return self.move(0.5, astride, z=90).move(0.6, astride).move(0.2).move(0.5, gap_mm=0)

    def outcome(self):
        self.move(10)
        return self.referee.attempt


def test_a_lizard_is_removed_after_half_a_second_clear():
    attempt = Try(arranged(TWO)).grip().move(0.2, z=90)
    assert "lizard-01" in attempt.world.present
    attempt.move((CLEAR_TICKS + 2) / ticks(1))
    assert "lizard-01" not in attempt.world.present
    outcome = attempt.outcome()
    assert (outcome.ending, outcome.removed, outcome.fallen_lizards) == (Ending.REMOVAL, ("lizard-01",), ())


def test_nothing_starts_until_the_pincher_touches():
    attempt = Try(arranged(TWO))
    for _ in range(4):
        attempt.move(1, gap_mm=0).move(0.5, gap_mm=10)
    assert (attempt.world.asleep, attempt.events, attempt.referee.ending) == (True, [], None)


def test_letting_go_ends_the_attempt():
    outcome = Try(arranged(TWO)).grip().move(0.3, gap_mm=10).outcome()
    assert (outcome.ending, outcome.removed) == (Ending.LET_GO, ())


def test_a_lizard_that_slips_ends_the_attempt():
    outcome = Try(arranged(TWO, "pincher.grip_force_n=0.004")).grip().move(1, z=110).outcome()
    assert (outcome.ending, outcome.removed) == (Ending.SLIPPED, ())


def test_the_third_empty_closing_ends_the_attempt_however_brief_the_closings():
    attempt = Try(arranged(TWO)).move(0.5, x=50).move(1, z=FLOOR_MM - 1)
    for seconds in (2, 0.1):
        attempt.move(seconds, gap_mm=0).move(0.4, gap_mm=10)
    assert [event.text[-13:] for event in attempt.events] == ["2 tries left.", "One try left."]
    assert attempt.referee.ending is None
    assert attempt.move(1, gap_mm=0).outcome().ending is Ending.MISSED


def test_a_fall_takes_control_away_but_the_lizard_in_the_grip_is_kept():
    attempt = Try(arranged(TWO)).grip()
    attempt.world.place("egg-01", at(200, 0, 20))
    attempt.move(0.3)
    assert attempt.referee.ending is Ending.FALL
    attempt.world.place("lizard-02", at(-250, 0, 60))  # whatever falls later is this player's too
    outcome = attempt.move(1, x=300, gap_mm=20).outcome()
    assert (outcome.removed, outcome.fallen_eggs, outcome.fallen_lizards) == (
        ("lizard-01",),
        ("egg-01",),
        ("lizard-02",),
    )
    assert abs(attempt.world.pincher.state.x) < 20


def test_an_egg_that_rides_off_on_a_lizard_has_fallen():
    # A full-weight egg on the tail is about as much as the grip bears before the lizard swivels.
    world = arranged(TWO, "materials.egg.density_g_cm3=0.5")
    attempt = Try(world).grip().move(0.2, z=FLOOR_MM + 12).move(0.1)
    loop = np.mean([part.b for part in world.layout.shapes["lizard"].parts[2:7]], axis=0)
    x, y, z = transform(world.pose_of("lizard-01"), loop)
    world.place("egg-01", at(x, y, z + 6))
    outcome = attempt.outcome()
    assert "egg-01" not in world.present
    assert (outcome.removed, outcome.fallen_eggs) == (("lizard-01",), ("egg-01",))


def test_a_piece_that_leaves_the_table_is_counted_once_and_blocks_nothing():
    attempt = Try(arranged(TWO)).grip()
    attempt.world.place("egg-01", at(900, 0, 20))
    assert attempt.outcome().fallen_eggs == ("egg-01",)
    assert sum(event.kind == "fell" for event in attempt.events) == 1


def test_on_the_table_is_fallen_even_against_the_dragon_but_lodged_on_it_is_not():
    world = arranged({"lizard-01": at(0, 84, 6), "lizard-02": at(-45, -95, 75), "egg-01": at(0, 0, 62)})
    world.add_pincher(PincherCommand(0, 125, 1, 0, 0))
    run(world, 0.1, PincherCommand(0, 125, 1, 0, 0))
    for command in glide(PincherCommand(0, 125, 1, 0, 0), PincherCommand(0, 76, 1, 0, 0), 1.5):
        world.tick(command)
    assert {"table", "dragon"} <= DragonContacts(world).touching("lizard-01")
    assert DragonContacts(world).touching("lizard-02") == {"dragon"}
    assert DragonContacts(world).fallen() == {"lizard-01"}


class Touching:
    """A world of contacts alone."""

    def __init__(self, *pairs):
        world = arranged({"lizard-01": at(0, 25, 56), "lizard-02": at(0, -30, 56)})
        self.contacts = DragonContacts(world)
        links = [pair.split("+") for pair in pairs]
        self.contacts.touching = lambda name: {
            b for link in links for a, b in (link, link[::-1]) if a == name
        }


def test_a_chain_of_contacts_to_the_back_keeps_a_piece_on_the_dragon():
    assert Touching("a+table", "a+b", "b+back").contacts.fallen() == set()
    assert Touching("a+table", "a+b", "b+c").contacts.fallen() == {"a", "b", "c"}
    assert Touching("a+table", "a+b", "b+dragon").contacts.fallen() == {"a"}
    assert Touching("a+table", "a+b").contacts.fallen(held={"b"}) == set()
