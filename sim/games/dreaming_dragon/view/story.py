"""What the final page tells of a game: the scores by turn, the best lift and the worst fall."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sim.core.records import Checkpoint
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.rules import Attempt
from sim.games.dreaming_dragon.schema import EGG, LIZARD


class Turn(NamedTuple):
    """One finished turn, and the scores that it left."""

    number: int  # counted from 1
    move: int  # how many moves came before it
    seat: int
    attempt: Attempt
    scores: tuple[int, ...]
    eggs_near: int  # that lay within reach of the lizards that it took


def turns_of(history: Sequence[Checkpoint], layout: Layout) -> list[Turn]:
    """Return a game's turns, given the start of each of its moves. Placing an egg is no turn."""
    turns, reach = [], layout.shapes[LIZARD].reach()
    for (start, before), (_, after) in pairwise((each, state_of(each)) for each in history):
        if after.last and after.turns > before.turns:
            taken = [start.pieces[name][:3] for name in after.last.removed if name in start.pieces]
            eggs = [start.pieces[name][:3] for name in layout.names(EGG) if name in start.pieces]
            near = sum(any(math.dist(egg, lizard) < reach for lizard in taken) for egg in eggs)
            scores = tuple(seat.score for seat in after.seats)
            turns.append(Turn(after.turns, start.moves, before.mover, after.last, scores, near))
    return turns


def best_lift(turns: Sequence[Turn]) -> Turn | None:
    """Return the turn that gained the most, or None if no turn gained anything.

    Of equal gains, the one with the least falling wins, and then the one made among the most eggs.
    """

    def merit(turn: Turn) -> tuple[int, int, int]:
        eggs, lizards = len(turn.attempt.fallen_eggs), len(turn.attempt.fallen_lizards)
        return len(turn.attempt.removed) - eggs, -eggs - lizards, turn.eggs_near

    return max((turn for turn in turns if merit(turn)[0] > 0), key=merit, default=None)


def worst_fall(turns: Sequence[Turn]) -> Turn | None:
    """Return the turn in which the most eggs fell, and then the most lizards, or None if nothing fell."""

    def harm(turn: Turn) -> tuple[int, int]:
        return len(turn.attempt.fallen_eggs), len(turn.attempt.fallen_lizards)

    return max((turn for turn in turns if any(harm(turn))), key=harm, default=None)
