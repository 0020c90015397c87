"""The pages that open over the table: help, the pause menu and the final score."""

from collections.abc import Callable, Sequence
from typing import Any

from sim.games.dreaming_dragon import messages
from sim.games.dreaming_dragon.rules import State
from sim.view.sides import SEAT_COLOURS
from sim.view.widgets import DARK, FAINT, GOLD, INK, Label, Layer, panel

Action = Callable[[], object]
Choices = Sequence[tuple[str, Action]]

_RULES = (
    "Take turns to lift a lizard off the dragon. Each is a point, and so is any that comes hooked to it.",
    "Whatever falls ends your turn. Each fallen egg costs you a point; a fallen lizard goes to the box.",
    "Letting go ends your turn too, and so does closing on nothing three times.",
    "When the last lizard is off, the best score wins.",
)
PLAY_KEYS = (
    ("Hold left button", "Lower the pincher and grip"),
    ("… and drag up", "Lift, until the lizard hangs clear"),
    ("… and wheel, + −", "Move it farther or nearer"),
    ("… and Shift", "Move slowly"),
    ("Q  E", "Turn the pincher"),
    ("Right drag, arrows", "Circle the table"),
    ("Middle drag, WASD", "Pan"),
    ("Wheel, + −", "Zoom"),
    ("Space", "Reset the view"),
    ("H", "Hint: tint the lizards by risk"),
    ("R", "Last attempt in slow motion"),
    ("Ctrl+Z", "Undo"),
    ("Esc", "Menu"),
)


def help_page(base: Any, close: Action) -> Layer:
    layer = Layer(base)
    layer.shade()
    page = layer.anchor()
    panel(page, (-1.27, 1.27, -0.72, 0.72), DARK, 0.04)
    Label(page, "How to play", (-1.19, 0.57), 0.07, GOLD, bold=True)
    y = 0.45
    for rule in _RULES:
        y -= Label(page, rule, (-1.19, y), 0.046, wrap=1.02).rows * 0.054 + 0.045
    Label(page, "Controls", (-0.02, 0.57), 0.07, GOLD, bold=True)
    for row, (keys, does) in enumerate(PLAY_KEYS):
        Label(page, keys, (-0.02, 0.45 - 0.075 * row), 0.04, bold=True, fit=0.47)
        Label(page, does, (0.49, 0.45 - 0.075 * row), 0.04, FAINT, fit=0.72)
    layer.button(page, "Got it", (0, -0.6), 0.5, close, main=True)
    return layer


def pause_page(base: Any, note: str, choices: Choices) -> Layer:
    layer = Layer(base)
    layer.shade()
    page = layer.anchor()
    bottom = 0.1 - 0.11 * len(choices)
    panel(page, (-0.5, 0.5, bottom, 0.46), DARK, 0.04)
    Label(page, "Paused", (0, 0.33), 0.07, GOLD, align="centre", bold=True)
    Label(page, note, (0, 0.25), 0.036, FAINT, align="centre", fit=0.9)
    for row, (text, act) in enumerate(choices):
        layer.button(page, text, (0, 0.13 - 0.11 * row), 0.8, act, main=row == 0)
    return layer


def final_page(base: Any, state: State, choices: Choices) -> Layer:
    layer = Layer(base)
    page = layer.anchor()
    bottom = -0.1 - 0.1 * len(state.seats)
    panel(page, (-0.98, 0.98, bottom, 0.5), DARK + "f0", 0.04)
    Label(page, messages.verdict(state), (0, 0.35), 0.095, GOLD, align="centre", bold=True, fit=1.8)
    Label(page, messages.why_over(state), (0, 0.26), 0.04, FAINT, align="centre", fit=1.8)
    ranked = sorted(enumerate(state.seats), key=lambda entry: -entry[1].score)
    for row, (seat, player) in enumerate(ranked):
        y, won = 0.11 - 0.1 * row, player in state.winners
        Label(page, player.name, (-0.86, y), 0.056, SEAT_COLOURS[seat], bold=True, fit=0.6)
        Label(
            page, messages.arithmetic(player), (0.86, y), 0.056, GOLD if won else INK, align="right", fit=1.08
        )
    for column, (text, act) in enumerate(choices):
        x = 0.58 * (column - (len(choices) - 1) / 2)
        layer.button(page, text, (x, bottom + 0.11), 0.54, act, main=column == 0)
    return layer
