"""Conan's help, its log and its result."""

from collections.abc import Sequence

from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, Rules
from sim.view.ui.layout import Button, Callback, Column, Page, Text, heading
from sim.view.ui.pages import Buttons, Help, result_page
from sim.view.ui.widgets import Layer
from sim.view.window import Window

HELP = Help(
    (
        "The heroes have seven rounds to kill the Dragon. The Overlord wins by stopping them.",
        "Gems are energy and life. Spend them to move farther and roll more dice; some return each turn.",
        "The Dragon's armour is thick. The chests hold two Javelins that ignore it.",
        "The Overlord activates two tiles a turn. Each costs its place in the River, then goes to the back.",
    ),
    (
        ("Click a model", "Choose it"),
        ("Then a lit area", "Move there"),
        ("Then an enemy", "Attack: pick the weapon and gems"),
        ("Click a chest or tile", "Open or activate it"),
        ("Click a card or spell", "Use it; drag a card to give it"),
        ("Point at anything", "See it large, and what it does"),
        ("{hint}", "A hint, with its reason"),
        ("{log}", "The log"),
    ),
)


def log_page(window: Window, log: Sequence[str], close: Callback) -> Layer:
    """Draw the log's lines on a page of their own."""
    page = Page(window, half_height=0.98)
    page.show(
        heading("The latest events", 0.06, "centre"),
        Column(*(Text(line, 0.033) for line in log), gap=0, grow=1),
        Button("Close", close, 0.5, main=True),
        width=2.3,
        height=1.94,
    )
    return page


def final_page(window: Window, rules: Rules, position: Position, choices: Buttons) -> Layer | None:
    """Draw which side has won and why, or return None if neither has."""
    state = position.state
    if not state.winner:
        return None
    life = state.model(rules.dragon).life
    if state.winner == HEROES:
        side, reason = "The heroes win!", f"The Dragon fell in round {state.round}."
    elif any(hero.gems.alive for hero in state.heroes):
        side, reason = "The Overlord wins!", f"Time ran out, and the Dragon still has {life} life."
    else:
        side, reason = "The Overlord wins!", "Every hero is dead."
    reason += f" Well played, {position.seat(state.winner).name}."
    return result_page(window, side, reason, (), choices, x=-0.33)  # clear of the panel
