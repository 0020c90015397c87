"""The page that sums up a finished game: the count, the scores by turn, the best lift and the worst fall."""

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
from sim.games.dexterity.view.count import Count
from sim.games.dexterity.view.sides import SEAT_COLOURS
from sim.view.input.play_controls import PlayContext
from sim.view.ui.layout import Button, Column, Drawing, Icon, Page, Row, Text, heading
from sim.view.ui.outlines import Rect
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import ALERT, BAD, BUTTON, CARD, DARK, FAINT, GOLD, GOOD, INK, Label, panel

PAGE_WIDTH = 1.16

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
    turns, costly = [], [name for name in game.book.costly if name in game.book.others]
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


class FinalPage(Page):
    """A sheet at the side of the table, which counts the scores up and then gives the verdict."""

    def __init__(
        self, context: PlayContext, game: Dexterity, state: State, choices: Buttons, counts: bool
    ) -> None:
        """Draw the page. Unless it `counts`, it has the scores and the verdict at once."""
        super().__init__(context.window, half_height=1, shaded=False)
        book, turns = game.book, turns_of(game, context.history())
        self._book, self._state, self._speaker = book, state, context.speaker
        self.count = Count(book, state)
        self._verdict = heading(
            "And the winner is" if len(state.seats) > 1 else "And the score is", 0.11, "centre"
        )
        self._sums = [Text("", 0.036, FAINT) for _ in state.seats]
        self._scores = [Text("", 0.085, align="right", bold=True, width=0.17) for _ in state.seats]
        self._trophies = [Icon("trophy", 0.06) for _ in state.seats]
        moment, fall = partial(_moment, book, state, context.replay), worst_fall(book, turns)
        fouls = [turn for turn in turns if turn.attempt.ending is Ending.FOUL]
        chart_height = min(0.72 - 0.115 * len(state.seats), 0.46)
        self.show(
            self._verdict,
            Text(wording.why_over(book, state), 0.036, FAINT, align="centre"),
            Column(*map(self._score_row, range(len(state.seats))), gap=0.008),
            Drawing(partial(_draw_chart, book, turns), height=chart_height) if turns else None,
            moment("Best lift", GOOD, best_lift(book, turns)),
            moment("Last foul", BAD, fouls[-1]) if fouls and not fall else moment("Worst fall", BAD, fall),
            Button(*choices[0], main=True),
            Row(*(Button(*choice, grow=1) for choice in choices[1:])),
            width=PAGE_WIDTH,
            gap=0.018,
            x=-PAGE_WIDTH / 2 - 0.02,
            side=1,
        )
        if not counts:
            self.count.advance(math.inf)
        self._show_count()

    @property
    def is_open(self) -> bool:
        """Whether the page is still in the window."""
        return not self.root.is_empty()

    def advance(self, seconds: float) -> None:
        """Count on for some seconds, with a click for each piece and a chime for the verdict."""
        was_done, counted = self.count.is_done, self.count.advance(seconds)
        if self.count.is_done and not was_done:
            self._speaker.play("find", 0.6)
        elif not counted:
            return
        elif any(counted[-1] in seat.taken for seat in self._state.seats):
            most = max(len(seat.taken) for seat in self.count.seats)
            self._speaker.play("plastic", 0.5, min(0.8 + 0.04 * most, 1.6))
        else:
            self._speaker.play("wood", 0.7)
        self._show_count()

    def _score_row(self, seat: int) -> Row:
        name = Text(self._state.seats[seat].name, 0.046, SEAT_COLOURS[seat], bold=True)
        told = Column(name, self._sums[seat], gap=0, grow=1)
        return Row(told, self._trophies[seat], self._scores[seat], padding=(0.03, 0.006), colour=CARD)

    def _show_count(self) -> None:
        state, is_done = self._state, self.count.is_done
        for seat, so_far in enumerate(self.count.seats):
            has_won = is_done and state.seats[seat] in state.winners
            self._sums[seat].say(wording.arithmetic(self._book, so_far))
            self._scores[seat].say(str(so_far.score), GOLD if has_won else INK)
            self._trophies[seat].show(has_won and len(state.seats) > 1)
        if is_done:
            self._verdict.say(wording.verdict(state))


def _moment(
    book: Rulebook,
    state: State,
    replay: Callable[[int], object],
    title: str,
    colour: str,
    turn: PlayedTurn | None,
) -> Row:
    """Return a row that says what happened in a turn, with a button that shows it again."""
    if turn is None:
        return Row(Text(title, 0.038, colour, bold=True), Text("None in this game.", 0.036, FAINT, grow=1))
    name = Text(f"{title}, in turn {turn.number}", 0.038, colour, bold=True)
    told = Text(wording.outcome(book, state.seats[turn.seat].name, turn.attempt, turn.near), 0.035, wrap=True)
    watch = Button("Watch", partial(replay, turn.move), 0.24, name=f"Watch: {title}")
    return Row(Column(name, told, gap=0, grow=1), watch)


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
    costly = set(book.costly)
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
