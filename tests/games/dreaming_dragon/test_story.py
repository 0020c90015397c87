"""What the final page tells of a game."""

from sim import open_recording
from sim.games.dexterity.rules import Attempt, Ending
from sim.games.dexterity.view.final_page import PlayedTurn, best_lift, turns_of, worst_fall
from sim.games.dreaming_dragon.pile import rulebook
from sim.games.dreaming_dragon.state import state_of

LIZARDS, EGGS = (tuple(f"{kind}-{n}" for n in range(9)) for kind in ("lizard", "egg"))
BOOK = rulebook(LIZARDS, EGGS)


def turn(taken=0, eggs=0, lizards=0, near=0):
    ending = Ending.FALL if eggs or lizards else Ending.REMOVAL if taken else Ending.MISSED
    attempt = Attempt(ending=ending, removed=LIZARDS[:taken], fallen=EGGS[:eggs] + LIZARDS[5 : 5 + lizards])
    return PlayedTurn(1, 0, 0, attempt, (0,), EGGS[:near])


def test_a_recorded_game_is_told_turn_by_turn_up_to_its_final_scores(small_game):
    recording = open_recording(small_game[0])
    turns = turns_of(recording.game, recording.history)
    assert [(each.number, each.move, each.seat) for each in turns] == [
        (count + 1, count, count % 2) for count in range(recording.turns)
    ]
    assert turns[-1].scores == tuple(seat.score for seat in state_of(recording.history[-1]).seats)


def test_the_best_lift_gains_the_most_and_then_is_the_cleanest_and_the_boldest():
    ranked = [turn(1, near=0), turn(1, near=3), turn(3, eggs=1), turn(2)]
    assert [best_lift(BOOK, ranked[:count]) for count in range(1, 5)] == ranked
    assert best_lift(BOOK, [turn(2, eggs=1, near=5), turn(1)]) == turn(1)
    assert best_lift(BOOK, [turn(), turn(1, eggs=1)]) is None


def test_the_worst_fall_drops_the_most_eggs_and_then_the_most_lizards():
    ranked = [turn(lizards=3), turn(eggs=1), turn(eggs=1, lizards=1), turn(1, eggs=2)]
    assert [worst_fall(BOOK, ranked[:count]) for count in range(1, 5)] == ranked
    assert worst_fall(BOOK, [turn(1), turn()]) is None
