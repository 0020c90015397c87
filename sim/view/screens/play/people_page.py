"""The page that shows who is at a shared table, and to its host, the invitation."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim.live.protocol import Company, Person
from sim.spelling import shortened
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import BAD, DARK, FAINT, GOLD, GOOD, INK, Label, Layer, panel
from sim.view.window import Window

_EDGE, _ROW = 0.95, 0.1
_MOST_ROWS = 4
_STATUS = {
    "playing": ("Here", GOOD),
    "bot": ("A bot", FAINT),
    "awaited": ("Waiting for a guest…", GOLD),
    "away": ("Away; the seat is kept", BAD),
    "replaced": ("Away; a bot is playing", FAINT),
}


class HostControls(NamedTuple):
    """What only the host sees and may do."""

    invitation: str
    note: str  # on who can reach it, or on how copying went
    copy: Callable[[], object]
    give_to_a_bot: Callable[[int], object]


def people_page(
    window: Window, title: str, company: Company, host: HostControls | None, choices: Buttons
) -> Layer:
    """Draw a row for each player, a line for the watchers, and a button for each choice."""
    layer = Layer(window)
    layer.shade()
    sheet = layer.anchor().attach_new_node("sheet")
    behind, y = sheet.attach_new_node("behind"), -0.13
    Label(sheet, title, (-_EDGE, y), 0.07, GOLD, bold=True, fit=2 * _EDGE)
    if host:
        Label(sheet, "Send this invitation to each guest.", (-_EDGE, y - 0.09), 0.04, FAINT)
        y -= 0.18
        panel(sheet, (-_EDGE, _EDGE - 0.33, y - 0.043, y + 0.043), "#000000")
        Label(sheet, host.invitation, (0.03 - _EDGE, y - 0.016), 0.046, fit=2 * _EDGE - 0.39)
        layer.button(sheet, "Copy", (_EDGE - 0.15, y), 0.3, host.copy, main=not company.started)
        y -= 0.06 + 0.045 * Label(sheet, host.note, (-_EDGE, y - 0.105), 0.036, FAINT, wrap=2 * _EDGE).rows
    y -= 0.03
    for person in [each for each in company.people if each.status != "watching"][:_MOST_ROWS]:
        y -= _ROW
        words, colour = _STATUS[person.status]
        Label(sheet, _name_of(person), (-_EDGE, y - 0.016), 0.048, INK, bold=person.is_you, fit=0.7)
        Label(sheet, words, (-0.2, y - 0.014), 0.042, colour, fit=0.62)
        if host and person.seat is not None and person.status in ("awaited", "away"):
            layer.button(
                sheet, "Give to a bot", (_EDGE - 0.24, y), 0.48, partial(host.give_to_a_bot, person.seat)
            )
    if watchers := [_name_of(each) for each in company.people if each.status == "watching"]:
        y -= _ROW
        line = f"{len(watchers)} watching: {', '.join(watchers)}"
        Label(sheet, shortened(line, 110), (-_EDGE, y - 0.014), 0.038, FAINT, fit=2 * _EDGE)
    y -= 0.15
    for column, (text, act) in enumerate(choices):
        layer.button(sheet, text, (0.22 - _EDGE + 0.48 * column, y), 0.44, act, main=company.started)
    panel(behind, (-_EDGE - 0.07, _EDGE + 0.07, y - 0.1, 0), DARK, 0.04)
    sheet.set_z((0.1 - y) / 2)
    layer.focus.start()
    return layer


def _name_of(person: Person) -> str:
    name = person.name or f"Seat {(person.seat or 0) + 1}"
    return f"{name} (you)" if person.is_you else name
