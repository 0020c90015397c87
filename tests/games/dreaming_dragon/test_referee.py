"""Each way that an attempt can go, played out on a few pieces placed by hand."""

import numpy as np
import pytest
from helpers import FLOOR_MM, arranged, at, best_grip, glide, run

from sim.engine.geometry import transform
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.games.dexterity.referee import CLEAR_TICKS, Load, Referee
from sim.games.dexterity.rules import SET_DOWN_S, Ending
from sim.games.dreaming_dragon.pile import DragonArena, DragonContacts

TWO = {"lizard-01": at(0, 25, FLOOR_MM + 4), "lizard-02": at(0, -30, FLOOR_MM + 4)}


class Try:
    def __init__(self, world):
        self.world = world
        self.command = PincherCommand(0, 0, 110, 0, 10)
        world.add_pincher(self.command)
        self.referee = Referee(DragonArena(world.layout), world)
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

    def outcome(self, seconds=10):
        self.move(seconds)
        return self.referee.attempt

    def said(self, kind):
        return [event.text for event in self.events if event.kind == kind]


def test_a_lizard_is_removed_after_half_a_second_clear():
    attempt = Try(arranged(TWO)).grip().move(0.2, z=90)
    assert "lizard-01" in attempt.world.present
    attempt.move((CLEAR_TICKS + 2) / ticks(1))
    assert "lizard-01" not in attempt.world.present
    outcome = attempt.outcome()
    assert (outcome.ending, outcome.removed, outcome.fallen) == (Ending.REMOVAL, ("lizard-01",), ())


def test_a_lizard_is_not_won_until_it_is_15_mm_clear():
    attempt = Try(arranged(TWO)).grip()
    gripped_at = attempt.command.z
    attempt.move(0.3, z=gripped_at + 12).move(2)
    assert DragonContacts(attempt.world).carried() == {"lizard-01"}
    assert attempt.referee.ending is None
    assert attempt.move(0.3, z=gripped_at + 35).outcome().removed == ("lizard-01",)


def test_a_lizard_that_has_risen_is_not_won_while_it_is_close_to_another_piece():
    attempt = Try(arranged(TWO)).grip()
    x, y, z = attempt.world.pose_of("lizard-01")[:3]
    attempt.world.place("lizard-02", at(x, y - 32, z + 30))
    attempt.world.lock("lizard-02")
    attempt.move(0.5, z=attempt.command.z + 30).move(2)
    assert DragonContacts(attempt.world).carried() == {"lizard-01"}
    assert attempt.referee.ending is None
    assert attempt.move(0.5, z=150).outcome().removed == ("lizard-01",)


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
    assert (outcome.removed, outcome.fallen) == (("lizard-01",), ("egg-01", "lizard-02"))
    assert abs(attempt.world.pincher.state.x) < 20


def with_an_egg_aboard():
    # A full-weight egg on the tail is about as much as the grip bears before the lizard swivels.
    world = arranged(TWO, "materials.egg.density_g_cm3=0.5")
    attempt = Try(world).grip().move(0.4, z=FLOOR_MM + 27).move(0.1)
    loop = np.mean([part.b for part in world.layout.shapes["lizard"].parts[2:7]], axis=0)
    x, y, z = transform(world.pose_of("lizard-01"), loop)
    world.place("egg-01", at(x, y, z + 8))
    return attempt


def test_an_egg_that_rides_off_on_a_lizard_has_fallen_after_a_count_and_nobody_is_cheered():
    attempt = with_an_egg_aboard()
    outcome = attempt.outcome()
    assert "egg-01" not in attempt.world.present
    assert (outcome.removed, outcome.fallen) == (("lizard-01",), ("egg-01",))
    assert [text.split("within ")[1][0] for text in attempt.said("riding")] == list("4321")
    assert attempt.said("removed") == attempt.said("fell") == [attempt.events[-1].text]
    assert "counts as dropped" in attempt.events[-1].text


def warnings_of(touches):
    """Return the tick and text of each warning, given what an egg on a held lizard touches at each tick."""
    attempt = Try(arranged(TWO | {"egg-01": at(40, 0, 62)}))
    load, said = Load(DragonArena(attempt.world.layout).book, attempt.world), []
    attempt.world.place("egg-01", at(0, 0, 90))
    for tick, others in enumerate(touches):
        graph = DragonContacts(attempt.world)
        graph.at_jaws = {"lizard-01"}
        graph.touching = {"lizard-01": {"egg-01"} if others else set(), "egg-01": set(others)}.get
        load.watch(graph)
        said += [(tick, event.text) for event in load.warnings(graph, {"lizard-01"})]
    return said


def test_an_egg_that_is_only_flung_is_not_said_to_ride():
    assert warnings_of([["lizard-01"]] * ticks(0.1) + [[]] * ticks(1)) == []
    assert warnings_of([["lizard-01"]] * ticks(0.2))


def test_the_warning_does_not_flicker_while_a_load_grazes_the_pile():
    said = warnings_of(([["lizard-01", "back"]] * 10 + [["lizard-01"]] * 4) * 12)
    (first, advice), (second, count) = said
    assert ("ease" in advice, "within 4 s" in count) == (True, True)
    assert second - first >= ticks(0.5)


def test_a_riding_egg_is_flagged_at_once_and_can_be_set_down_for_nothing():
    attempt = with_an_egg_aboard().move(0.2)
    assert (attempt.events[-1].kind, attempt.events[-1].pieces) == ("riding", ("egg-01",))
    attempt.move(1.5, z=FLOOR_MM + 45).move(SET_DOWN_S - 2.2)
    attempt.move(2, z=FLOOR_MM + 1).move(0.5)  # the time would run out on the way, were it counted
    assert (attempt.referee.ending, attempt.events[-1].kind) == (None, "unloaded")
    outcome = attempt.move(0.3, gap_mm=10).outcome()
    assert (outcome.ending, outcome.removed, outcome.fallen) == (Ending.LET_GO, (), ())


def test_a_lizard_that_comes_away_after_a_fall_is_not_cheered():
    attempt = Try(arranged(TWO)).grip()
    attempt.world.place("egg-01", at(200, 0, 20))
    assert attempt.outcome().removed == ("lizard-01",)
    assert attempt.said("removed") == ["A lizard came away, but an egg fell and counts against it."]


def test_brushing_a_lizard_aside_with_open_jaws_costs_no_try():
    attempt = Try(arranged(TWO))
    before = attempt.world.pose_of("lizard-01")
    for reach in range(4):  # more often than the jaws may close on nothing
        attempt.move(0.4, y=0).move(0.6, z=FLOOR_MM + 2).move(0.6, y=22 + 3 * reach).move(0.2, y=10)
        attempt.move(0.4, z=90)
    assert attempt.world.pose_of("lizard-01")[1] > before[1] + 3
    assert (attempt.events, attempt.referee.ending) == ([], None)
    assert attempt.grip().move(1, z=110).outcome().removed == ("lizard-01",)


def test_a_tilted_pincher_is_withdrawn_along_its_own_axis():
    attempt = Try(arranged(TWO))
    astride = best_grip(attempt.world, "body", tilt_deg=40)
    attempt.move(0.6, astride.drawn_back(90)).move(0.6, astride).move(0.2).move(0.5, gap_mm=0)
    start = attempt.world.pincher.state
    assert attempt.move(0.1, gap_mm=10).outcome().ending is Ending.LET_GO
    way = np.subtract(attempt.world.pincher.state.tip, start.tip)
    assert way[2] > 20
    assert way / np.linalg.norm(way) == pytest.approx(start.axis, abs=0.05)


def test_the_finish_waits_for_the_slowest_pincher_to_lift_its_lizard_clear():
    attempt = Try(arranged(TWO, "pincher.speed_mm_s=20", "pincher.acceleration_mm_s2=100"))
    astride = best_grip(attempt.world, "body")
    attempt.move(3, astride, z=75).move(2, astride).move(0.5).move(0.5, gap_mm=0)
    attempt.world.place("egg-01", at(200, 0, 20))
    while not attempt.said("removed") and not attempt.referee.attempt:
        attempt.move(0.05)
    taken_at = attempt.world.pincher.state.z
    assert attempt.outcome().removed == ("lizard-01",)
    assert attempt.world.pincher.state.z > taken_at + 20


def test_a_piece_that_leaves_the_table_is_counted_once_and_blocks_nothing():
    attempt = Try(arranged(TWO)).grip()
    attempt.world.place("egg-01", at(900, 0, 20))
    assert attempt.outcome().fallen == ("egg-01",)
    assert sum(event.kind == "fell" for event in attempt.events) == 1


def test_on_the_table_is_fallen_even_against_the_dragon_and_so_is_lodged_on_its_head():
    world = arranged({"lizard-01": at(0, 84, 6), "lizard-02": at(-124, -28, 62), "egg-01": at(0, 0, 62)})
    world.add_pincher(PincherCommand(0, 125, 1, 0, 0))
    run(world, 0.1, PincherCommand(0, 125, 1, 0, 0))
    for command in glide(PincherCommand(0, 125, 1, 0, 0), PincherCommand(0, 76, 1, 0, 0), 1.5):
        world.tick(command)
    assert {"table", "dragon"} <= DragonContacts(world).touching("lizard-01")
    assert DragonContacts(world).touching("lizard-02") == {"dragon"}
    assert DragonContacts(world).fallen() == {"lizard-01", "lizard-02"}


def test_a_piece_that_bounces_from_the_body_onto_the_back_has_not_fallen():
    attempt = Try(arranged(TWO | {"egg-01": at(40, 0, 62)})).grip()
    attempt.world.place("lizard-02", at(-124, -28, 62))
    while not attempt.said("fell"):
        attempt.move(0.05)
    attempt.world.place("lizard-02", TWO["lizard-02"])
    assert attempt.outcome().fallen == ()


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
    assert Touching("a+table", "a+b", "b+dragon").contacts.fallen() == {"a", "b"}
    assert Touching("a+table", "a+b").contacts.fallen(held={"b"}) == set()
