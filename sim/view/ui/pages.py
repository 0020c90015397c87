"""The pages that open over the table: help, the pause menu and the result."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim.view.ui.widgets import DARK, FAINT, GOLD, Label, Layer, panel
from sim.view.window import Window

Callback = Callable[[], object]
Buttons = Sequence[tuple[str, Callback]]

_COMMON_KEYS = (
    ("Right drag, {circle_left} {circle_right} {circle_up} {circle_down}", "Circle the table"),
    ("Middle drag, {pan_up}{pan_left}{pan_down}{pan_right}", "Pan"),
    ("Wheel, {zoom_in} {zoom_out}", "Zoom to the pointer"),
    ("{reset_view}", "Reset the view"),
    ("{replay}", "Slow motion; again for earlier moves"),
    ("{undo}", "Undo"),
    ("Esc", "Menu and settings"),
)


class Help(NamedTuple):
    """A game's text for the help page. It goes through `Settings.spell`."""

    rules: Sequence[str]
    keys: Sequence[tuple[str, str]]
    common_keys: Sequence[tuple[str, str]] = _COMMON_KEYS  # listed last; by default those of every game


def help_page(window: Window, text: Help, close: Callback, title: str = "How to play") -> Layer:
    """Draw a few paragraphs beside a list of keys."""
    layer = Layer(window)
    layer.shade()
    page = layer.anchor()
    panel(page, (-1.27, 1.27, -0.72, 0.72), DARK, 0.04)
    Label(page, title, (-1.19, 0.57), 0.07, GOLD, bold=True)
    y = 0.45
    for rule in text.rules:
        y -= Label(page, window.settings.spell(rule), (-1.19, y), 0.046, wrap=1.02).rows * 0.054 + 0.045
    Label(page, "Controls", (-0.02, 0.57), 0.07, GOLD, bold=True)
    rows = (*text.keys, *text.common_keys)
    for row, (keys, does) in enumerate(rows):
        y = 0.47 - min(0.075, 1 / len(rows)) * row
        Label(page, window.settings.spell(keys), (-0.02, y), 0.038, bold=True, fit=0.47)
        Label(page, does, (0.49, y), 0.038, FAINT, fit=0.72)
    layer.button(page, "Got it", (0, -0.6), 0.5, close, main=True)
    layer.focus.start()
    return layer


def pause_page(window: Window, note: str, choices: Buttons, title: str = "Paused") -> Layer:
    """Draw the pause menu: a note, and a button for each choice."""
    layer = Layer(window)
    layer.shade()
    page = layer.anchor()
    first = 0.11 * len(choices) - 0.42
    panel(page, (-0.5, 0.5, -0.43, first + 0.33), DARK, 0.04)
    Label(page, title, (0, first + 0.2), 0.07, GOLD, align="centre", bold=True)
    Label(page, note, (0, first + 0.12), 0.036, FAINT, align="centre", fit=0.9)
    for row, (text, act) in enumerate(choices):
        layer.button(page, text, (0, first - 0.11 * row), 0.8, act, main=row == 0)
    layer.focus.start()
    return layer


def result_page(
    window: Window, verdict: str, reason: str, rows: int, choices: Buttons, x: float = 0, top: float = 0.5
) -> Layer:
    """Draw the frame of a game's result: its verdict, its reason and a button for each choice.

    It leaves room for so many rows, 0.1 apart from 0.11 down, and for more above them if `top` is raised.
    """
    layer = Layer(window)
    page = layer.anchor().attach_new_node("result")
    page.set_x(x)
    bottom = -0.1 - 0.1 * rows
    panel(page, (-0.98, 0.98, bottom, top), DARK + "f0", 0.04)
    Label(page, verdict, (0, top - 0.15), 0.095, GOLD, align="centre", bold=True, fit=1.8)
    Label(page, reason, (0, top - 0.24), 0.04, FAINT, align="centre", fit=1.8)
    for column, (text, act) in enumerate(choices):
        across = 0.58 * (column - (len(choices) - 1) / 2)
        layer.button(page, text, (across, bottom + 0.11), 0.54, act, main=column == 0)
    layer.focus.start()
    return layer
