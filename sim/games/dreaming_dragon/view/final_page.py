"""The page that tells a finished game."""

from collections.abc import Callable, Sequence
from functools import partial

from sim.games.dreaming_dragon import wording
from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.view.score_chart import score_chart
from sim.games.dreaming_dragon.view.sides import SEAT_COLOURS
from sim.games.dreaming_dragon.view.story import Turn, best_lift, worst_fall
from sim.view.ui.pages import Buttons, result_page
from sim.view.ui.widgets import BAD, FAINT, GOLD, GOOD, INK, Label, Layer
from sim.view.window import Window

_EDGE = 0.88


def final_page(
    window: Window, state: State, turns: Sequence[Turn], replay: Callable[[int], object], choices: Buttons
) -> Layer:
    """Draw the verdict, how each score was made and grew, and the best lift and the worst fall.

    `replay` is given the move of the turn that the player asks to see again.
    """
    layer = result_page(window, wording.verdict(state), wording.why_over(state), 6, choices, top=0.72)
    page = layer.anchor()
    ranked = sorted(enumerate(state.seats), key=lambda entry: -entry[1].score)
    for row, (seat, player) in enumerate(ranked):
        y, colour = 0.385 - 0.065 * row, GOLD if player in state.winners else INK
        Label(page, player.name, (-_EDGE, y), 0.048, SEAT_COLOURS[seat], bold=True, fit=0.6)
        Label(page, wording.arithmetic(player), (_EDGE, y), 0.048, colour, align="right", fit=1.08)
    if turns:
        score_chart(page, (0.09 - _EDGE, _EDGE, -0.17, 0.3 - 0.065 * len(ranked)), turns)
    _moment(layer, -0.325, ("Best lift", GOOD), state, best_lift(turns), replay)
    _moment(layer, -0.43, ("Worst fall", BAD), state, worst_fall(turns), replay)
    return layer


def _moment(
    layer: Layer,
    y: float,
    title: tuple[str, str],
    state: State,
    turn: Turn | None,
    replay: Callable[[int], object],
) -> None:
    """Draw a title in its colour, what happened in a turn, and a button that shows it again."""
    page, (words, colour) = layer.anchor(), title
    Label(page, words, (-_EDGE, y - 0.015), 0.042, colour, bold=True)
    if turn is None:
        Label(page, "None in this game.", (0.29 - _EDGE, y - 0.015), 0.04, FAINT)
        return
    told = wording.outcome(state.seats[turn.seat].name, turn.attempt, turn.eggs_near)
    line = Label(page, f"Turn {turn.number}: {told}", (0.29 - _EDGE, 0), 0.038, wrap=1.2)
    line.node.set_z(y - 0.015 + 0.022 * (line.rows - 1))
    layer.button(page, "Watch", (_EDGE - 0.12, y), 0.24, partial(replay, turn.move))
