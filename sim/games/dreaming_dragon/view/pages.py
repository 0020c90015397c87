"""Dreaming Dragon's help, and its final score."""

from sim.games.dreaming_dragon import wording
from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.view.sides import SEAT_COLOURS
from sim.view.input.pincher_controls import PINCHER_KEYS
from sim.view.ui.pages import Buttons, Help, result_page
from sim.view.ui.widgets import GOLD, INK, Label, Layer
from sim.view.window import Window

_RULES = (
    "Take turns to lift a lizard off the dragon. Each is a point, and so is any that comes hooked to it.",
    "Whatever falls ends your turn. Each fallen egg costs you a point; a fallen lizard goes to the box.",
    "Letting go ends your turn too, and so does closing on nothing three times.",
    "When the last lizard is off, the best score wins.",
)
HELP = Help(_RULES, (*PINCHER_KEYS, ("{hint}", "Hint: tint the lizards by risk")))


def final_page(window: Window, state: State, choices: Buttons) -> Layer:
    """Draw the verdict, and each player's score with how it was made, the best first."""
    layer = result_page(window, wording.verdict(state), wording.why_over(state), len(state.seats), choices)
    page = layer.anchor()
    ranked = sorted(enumerate(state.seats), key=lambda entry: -entry[1].score)
    for row, (seat, player) in enumerate(ranked):
        y, won = 0.11 - 0.1 * row, player in state.winners
        Label(page, player.name, (-0.86, y), 0.056, SEAT_COLOURS[seat], bold=True, fit=0.6)
        Label(
            page, wording.arithmetic(player), (0.86, y), 0.056, GOLD if won else INK, align="right", fit=1.08
        )
    return layer
