"""The pages that open over the table: help, the pause menu and the result."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.view.ui.layout import Button, Callback, Column, Page, Row, Text, Widget, heading, page_title, spring
from sim.view.ui.widgets import FAINT, GOLD
from sim.view.window import Window

Buttons = Sequence[tuple[str, Callback]]

_STRIPE = "#ffffff10"  # Alternate rows are lighter, to lead the eye from a key to what it does.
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

    def without_aids(self) -> "Help":
        """Return the text for a table at which hints and undo are off."""
        keys, common_keys = (
            [(key, does) for key, does in each if key not in ("{hint}", "{undo}")]
            for each in (self.keys, self.common_keys)
        )
        return Help(self.rules, keys, common_keys)


def button_row(choices: Buttons, width: float) -> Row:
    """Return a centred row with a button of this width for each choice. The first is the main one."""
    buttons = (Button(text, act, width, main=number == 0) for number, (text, act) in enumerate(choices))
    return Row(spring(), Row(*buttons, gap=0.04), spring(), gap=0)


def help_page(window: Window, text: Help, close: Callback, title: str = "How to play") -> Page:
    """Draw a few paragraphs beside a list of keys."""
    spell, keys = window.settings.spell, (*text.keys, *text.common_keys)
    rules = (Text(spell(rule), 0.046, wrap=True) for rule in text.rules)
    controls = (
        Row(
            Text(spell(key), 0.04, GOLD, width=0.47),
            Text(does, 0.04, grow=1),
            gap=0.04,
            height=min(0.075, 1.02 / len(keys)),
            padding=(0.014, 0),
            colour=None if number % 2 else _STRIPE,
            radius=0.01,
        )
        for number, (key, does) in enumerate(keys)
    )
    return Page(window).show(
        Row(
            Column(page_title(title, "book-open", 0.085), *rules, gap=0.035, width=1.04),
            Column(
                page_title("Controls", "computer-mouse", 0.085), Column(*controls, gap=0), gap=0.03, grow=1
            ),
            gap=0.1,
            grow=1,
        ),
        Button("Got it", close, 0.5, main=True),
        width=2.54,
        height=1.44,
    )


def pause_page(window: Window, note: str, choices: Buttons, title: str = "Paused") -> Page:
    """Draw the pause menu: a note, and a button for each choice."""
    return Page(window).show(
        page_title(title),
        Text(note, 0.036, FAINT, align="centre"),
        Widget(),
        *(Button(text, act, 0.8, main=number == 0) for number, (text, act) in enumerate(choices)),
        width=1,
    )


def result_page(
    window: Window,
    verdict: str,
    reason: str,
    details: Sequence[Widget],
    choices: Buttons,
    x: float = 0,
    width: float = 1.96,
) -> Page:
    """Draw a game's verdict, its reason, any details and a button for each choice, centred on `x`."""
    return Page(window, shaded=False).show(
        heading(verdict, 0.125, "centre"),
        Text(reason, 0.04, FAINT, align="centre", wrap=True),
        Widget() if details else None,
        *details,
        Widget(),
        button_row(choices, (width - 0.32) / 3),
        width=width,
        x=x,
    )
