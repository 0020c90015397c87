"""A small chart of each player's score, turn by turn."""

import math
from collections.abc import Sequence
from itertools import pairwise

from panda3d.core import NodePath

from sim.games.dreaming_dragon.view.sides import SEAT_COLOURS
from sim.games.dreaming_dragon.view.story import Turn
from sim.view.ui.widgets import ALERT, BUTTON, DARK, FAINT, Label, Rect, panel

_HALF_LINE = 0.004
_DOT = 0.012
_SMALL = 0.03


def score_chart(page: NodePath, box: Rect, turns: Sequence[Turn]) -> None:
    """Draw a stepped line for each seat, with a red dot on each turn in which it dropped an egg."""
    left, right, bottom, top = box
    highest, seats = max(1, *(max(turn.scores) for turn in turns)), len(turns[0].scores)

    def x_of(turn: float) -> float:
        return left + (right - left) * turn / (len(turns) + 0.5)

    def y_of(score: int, seat: float = (seats - 1) / 2) -> float:
        # Equal scores run side by side.
        return bottom + (top - bottom) * score / highest + ((seats - 1) / 2 - seat) * 2.2 * _HALF_LINE

    for score in _round_numbers(highest, 4):
        panel(page, (left, right, y_of(score) - 0.0015, y_of(score) + 0.0015), BUTTON)
        Label(page, str(score), (left - 0.02, y_of(score) - 0.01), _SMALL, FAINT, align="right")
    for number in _round_numbers(len(turns), 10)[1:]:
        Label(page, str(number), (x_of(number), bottom - 0.055), _SMALL, FAINT, align="centre")
    Label(page, "Turn", (left - 0.02, bottom - 0.055), _SMALL, FAINT, align="right")
    for seat in range(seats):
        scores = [0, *(turn.scores[seat] for turn in turns)]
        corners = [(x_of(0), y_of(0, seat))]
        for number, (before, after) in enumerate(pairwise(scores), 1):
            corners += [(x_of(number), y_of(score, seat)) for score in (before, after) if before != after]
        for (x0, y0), (x1, y1) in pairwise([*corners, (right, corners[-1][1])]):
            _patch(page, (x0, x1, min(y0, y1), max(y0, y1)), _HALF_LINE, SEAT_COLOURS[seat])
    for turn in turns:
        if turn.attempt.fallen_eggs:
            _dot(page, x_of(turn.number), y_of(turn.scores[turn.seat], turn.seat))
    Label(page, "Score by turn", (left, top + 0.035), _SMALL, FAINT)
    key = Label(page, "An egg fell", (right, top + 0.035), _SMALL, FAINT, align="right")
    _dot(page, right - key.width - 0.03, top + 0.045)


def _round_numbers(largest: int, most: int) -> range:
    """Return evenly spaced round numbers from 0 up to the largest, in no more than so many steps."""
    step = next((step for step in (1, 2, 5, 10, 20) if largest <= step * most), math.ceil(largest / most))
    return range(0, largest + 1, step)


def _dot(page: NodePath, x: float, y: float) -> None:
    _patch(page, (x, x, y, y), _DOT + _HALF_LINE, DARK)
    _patch(page, (x, x, y, y), _DOT, ALERT)


def _patch(page: NodePath, box: Rect, margin: float, colour: str) -> None:
    left, right, bottom, top = box
    panel(page, (left - margin, right + margin, bottom - margin, top + margin), colour, margin)
