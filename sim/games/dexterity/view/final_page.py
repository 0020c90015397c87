"""The page that sums up a finished game: the scores by turn, the best lift and the worst fall."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from panda3d.core import NodePath

from sim.core.records import Checkpoint
from sim.games.dexterity import wording
from sim.games.dexterity.game import Dexterity
from sim.games.dexterity.rules import Attempt, Ending, Rulebook, State
from sim.games.dexterity.view.sides import SEAT_COLOURS
from sim.view.ui.layout import CONTROL_HEIGHT, Button, Column, Drawing, Page, Row, Text
from sim.view.ui.outlines import Rect
from sim.view.ui.pages import Buttons, result_page
from sim.view.ui.widgets import ALERT, BAD, BUTTON, DARK, FAINT, GOLD, GOOD, INK, Label, panel
from sim.view.window import Window

_HALF_LINE = 0.004
_DOT = 0.012
_SMALL = 0.03


class PlayedTurn(NamedTuple):
    """One finished turn, and the scores that it left."""

    number: int  # counted from 1
    move: int  # how many moves came before it
    seat: int
    attempt: Attempt
    scores: tuple[int, ...]
    near: tuple[str, ...]  # These costly pieces lay within reach of those that were taken.


def turns_of(game: Dexterity, history: Sequence[Checkpoint]) -> list[PlayedTurn]:
    """Return a game's turns, given the start of each of its moves. Not every move is a turn."""
    turns, costly = [], [name for name in wording.costly(game.book) if name in game.book.others]
    for (start, before), (_, after) in pairwise((each, game.state_of(each)) for each in history):
        if after.last and after.turns > before.turns:
            places = {name: at[:3] for name, at in start.pieces.items()}
            taken = [name for name in after.last.removed if name in places]
            near = tuple(
                name
                for name in costly
                if name in places
                and any(
                    math.dist(places[name], places[each]) < game.layout.shape_of(each).reach()
                    for each in taken
                )
            )
            scores = tuple(seat.score for seat in after.seats)
            turns.append(PlayedTurn(after.turns, start.moves, before.mover, after.last, scores, near))
    return turns


def best_lift(book: Rulebook, turns: Sequence[PlayedTurn]) -> PlayedTurn | None:
    """Return the turn that gained the most, or None if no turn gained anything.

    Of equal gains, the one with the least falling wins, and then the one made among the most costly pieces.
    """

    def merit(turn: PlayedTurn) -> tuple[int, int, int]:
        return book.worth(turn.attempt), -len(turn.attempt.fallen), len(turn.near)

    return max((turn for turn in turns if merit(turn)[0] > 0), key=merit, default=None)


def worst_fall(book: Rulebook, turns: Sequence[PlayedTurn]) -> PlayedTurn | None:
    """Return the turn whose falls cost the most, and then were the most, or None if nothing fell."""

    def harm(turn: PlayedTurn) -> tuple[int, int]:
        return -book.points(fallen=turn.attempt.fallen), len(turn.attempt.fallen)

    return max((turn for turn in turns if turn.attempt.fallen), key=harm, default=None)


def final_page(
    window: Window,
    book: Rulebook,
    state: State,
    turns: Sequence[PlayedTurn],
    replay: Callable[[int], object],
    choices: Buttons,
) -> Page:
    """Draw the verdict, how each score was made and grew, and the best lift and the worst fall.

    `replay` is given the move of the turn that the player asks to see again.
    """
    scores = (
        Row(
            Text(player.name, 0.048, SEAT_COLOURS[seat], bold=True, width=0.6),
            Text(
                wording.arithmetic(book, player),
                0.048,
                GOLD if player in state.winners else INK,
                align="right",
                grow=1,
            ),
        )
        for seat, player in sorted(enumerate(state.seats), key=lambda entry: -entry[1].score)
    )
    moment, fall = partial(_moment, book, state, replay), worst_fall(book, turns)
    fouls = [turn for turn in turns if turn.attempt.ending is Ending.FOUL]
    details = Column(
        Column(*scores, gap=0.009),
        Drawing(partial(_draw_chart, book, turns), height=0.69 - 0.065 * len(state.seats)) if turns else None,
        moment("Best lift", GOOD, best_lift(book, turns)),
        moment("Last foul", BAD, fouls[-1]) if fouls and not fall else moment("Worst fall", BAD, fall),
        padding=(0.03, 0),
    )
    return result_page(window, wording.verdict(state), wording.why_over(book, state), [details], choices)


def _moment(
    book: Rulebook,
    state: State,
    replay: Callable[[int], object],
    title: str,
    colour: str,
    turn: PlayedTurn | None,
) -> Row:
    """Return a row that says what happened in a turn, with a button that shows it again."""
    name = Text(title, colour=colour, bold=True, width=0.27, height=CONTROL_HEIGHT)
    if turn is None:
        return Row(name, Text("None in this game.", 0.04, FAINT))
    told = wording.outcome(book, state.seats[turn.seat].name, turn.attempt, turn.near)
    watch = Button("Watch", partial(replay, turn.move), 0.24, name=f"Watch: {title}")
    return Row(name, Text(f"Turn {turn.number}: {told}", 0.038, wrap=True, grow=1), watch)


def _draw_chart(book: Rulebook, turns: Sequence[PlayedTurn], page: NodePath, box: Rect) -> None:
    """Draw a stepped line for each seat, with a red dot on each turn that had a foul or a costly fall."""
    left, right, bottom, top = box[0] + 0.09, box[1], box[2] + 0.07, box[3] - 0.085  # The labels go outside.
    highest, seats = max(1, *(max(turn.scores) for turn in turns)), len(turns[0].scores)
    lowest = min(0, *(min(turn.scores) for turn in turns))

    def x_of(turn: float) -> float:
        return left + (right - left) * turn / (len(turns) + 0.5)

    def y_of(score: int, seat: float = (seats - 1) / 2) -> float:
        # Equal scores run side by side.
        share = (score - lowest) / (highest - lowest)
        return bottom + (top - bottom) * share + ((seats - 1) / 2 - seat) * 2.2 * _HALF_LINE

    for score in _round_numbers(lowest, highest, 4):
        panel(page, (left, right, y_of(score) - 0.0015, y_of(score) + 0.0015), BUTTON)
        Label(page, str(score), (left - 0.02, y_of(score) - 0.01), _SMALL, FAINT, align="right")
    for number in _round_numbers(0, len(turns), 10)[1:]:
        Label(page, str(number), (x_of(number), bottom - 0.055), _SMALL, FAINT, align="centre")
    Label(page, "Turn", (left - 0.02, bottom - 0.055), _SMALL, FAINT, align="right")
    for seat in range(seats):
        scores = [0, *(turn.scores[seat] for turn in turns)]
        corners = [(x_of(0), y_of(0, seat))]
        for number, (before, after) in enumerate(pairwise(scores), 1):
            corners += [(x_of(number), y_of(score, seat)) for score in (before, after) if before != after]
        for (x0, y0), (x1, y1) in pairwise([*corners, (right, corners[-1][1])]):
            _patch(page, (x0, x1, min(y0, y1), max(y0, y1)), _HALF_LINE, SEAT_COLOURS[seat])
    costly = set(wording.costly(book))
    for turn in turns:
        if turn.attempt.ending is Ending.FOUL or costly.intersection(turn.attempt.fallen):
            _dot(page, x_of(turn.number), y_of(turn.scores[turn.seat], turn.seat))
    Label(page, "Score by turn", (left, top + 0.035), _SMALL, FAINT)
    fell = f"{wording.some(1, wording.noun_for(book, costly))} fell"
    if meanings := ["a foul"] * bool(book.keys.foul_moved_mm) + [fell] * bool(costly):
        meaning = wording.opening(", or ".join(meanings))
        key = Label(page, meaning, (right, top + 0.035), _SMALL, FAINT, align="right")
        _dot(page, right - key.width - 0.03, top + 0.045)


def _round_numbers(least: int, largest: int, most: int) -> range:
    """Return evenly spaced round numbers between two, in no more than so many steps."""
    span = largest - least
    step = next((step for step in (1, 2, 5, 10, 20, 50) if span <= step * most), math.ceil(span / most))
    return range(-(-least // step) * step, largest + 1, step)


def _dot(page: NodePath, x: float, y: float) -> None:
    _patch(page, (x, x, y, y), _DOT + _HALF_LINE, DARK)
    _patch(page, (x, x, y, y), _DOT, ALERT)


def _patch(page: NodePath, box: Rect, margin: float, colour: str) -> None:
    left, right, bottom, top = box
    panel(page, (left - margin, right + margin, bottom - margin, top + margin), colour, margin)
