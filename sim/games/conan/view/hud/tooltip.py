"""The tooltip: it says what the pointer is on, and shows it large if it is printed."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from sim.games.conan import wording
from sim.games.conan.rules import ConanAction, Kind, Rules, State
from sim.games.conan.rules.roster import plural
from sim.games.conan.table import pieces as kinds
from sim.games.conan.table.pieces import key_of
from sim.games.conan.view.hud.pixel_layer import RIVER_HEIGHT, PixelLayer
from sim.games.conan.view.input.clicks import Chosen, Clicks
from sim.games.conan.view.input.things import AREA, SPELL, TRACK, ZONE, kind_of, owner_of
from sim.games.conan.view.prints import cards
from sim.games.conan.wording import reasons
from sim.view.input.play_controls import PlayContext
from sim.view.ui.layout import Column, Text
from sim.view.ui.widgets import DARK, GOLD, GOOD, INK

_SIZE, _WIDTH, _PAD, _ASIDE = 0.034, 0.85, 0.025, 0.14

_ZONES = {
    "reserve": "Reserve\nGems that can be spent now.",
    "fatigue": "Fatigue\nSpent gems. Some come back to the Reserve at the start of each turn.",
    "wounds": "Lost gems\nEach wound takes a gem for good, and a hero with none left is dead.",
    "recovery": "Recovery\nSo many of the Overlord's gems come back from Fatigue each turn.",
}
_POISON = (
    "Poison\nEach token on the second Dragon tile takes a die from the Dragon's attack. "
    "One wears off whenever the turn token reaches a token on the track."
)
_BOX = "\nGems spent on this lie here until the turn ends, and then go to Fatigue."
_LINGER_S = 0.7  # The pointer crosses things on its way to every click, so each waits to be explained.

_STILL_PIXELS = 4


class Tip(NamedTuple):
    """What a tooltip shows."""

    text: str = ""  # its first line is the title
    click: str = ""  # what a click would do
    picture: Image.Image | None = None
    height: float = 0  # of the picture, in half window heights


class Tooltip:
    """A titled note beside the pointer, kept within the table's part of the window.

    It names a thing at once, and explains it in full when the pointer has stayed on it.
    """

    def __init__(self, context: PlayContext) -> None:
        self._keys, self._hushed_at = context.keys, context.keys.pixel()
        self._layer = PixelLayer(context.window, "tooltip")
        self._layer.root.set_bin("gui-popup", 0)
        self._about: ConanAction | str | None = None
        self._seconds = 0.0
        self._asked: object = None
        self._tip: Tip | None = None  # for what was last asked
        self._drawn: Tip | None = None
        self._size = (0.0, 0.0)

    def destroy(self) -> None:
        """Remove the tooltip from the window."""
        self._layer.destroy()

    def hide(self) -> None:
        """Hide the tooltip."""
        self._about = None
        self._show(None)

    def hush(self) -> None:
        """Explain nothing until the pointer moves, so that what follows a click can be seen."""
        self._hushed_at = self._keys.pixel()

    def explain(
        self,
        clicks: Clicks,
        focus: Chosen,
        about: ConanAction | str | None,
        seconds: float,
    ) -> None:
        """Explain a thing or an action of the panel, `seconds` after the last call."""
        if math.dist(self._keys.pixel(), self._hushed_at) < _STILL_PIXELS * self._keys.display_scale:
            about = None
        else:
            self._hushed_at = np.full(2, math.inf)
        self._seconds, self._about = (self._seconds + seconds if about == self._about else 0), about
        in_full = isinstance(about, str) and self._seconds > _LINGER_S
        if (asked := (clicks, focus, about, in_full)) != self._asked:
            self._asked, self._tip = asked, _tip(clicks, focus, about, in_full)
        self._show(self._tip)

    def _show(self, tip: Tip | None) -> None:
        """Show a tip, or nothing, clear of what the pointer is on."""
        if tip is not self._drawn:
            self._drawn = tip
            self._layer.root.get_children().detach()
            if tip:
                self._draw(tip)
        if tip:
            (x, y), (right, low) = self._layer.place_of(self._keys.pixel().tolist()), self._layer.room
            width, height = self._size
            if x > right:
                x = right - width - 0.02
            elif y < RIVER_HEIGHT:
                x, y = x - width / 2, RIVER_HEIGHT + _PAD
            else:
                x = x + _ASIDE if x + _ASIDE + width < right else x - width - _ASIDE
            x, y = max(min(x, right - width - 0.02), 0), max(min(y, low - height - 0.02), 0)
            self._layer.move(self._layer.root, x, y)

    def _draw(self, tip: Tip) -> None:
        picture = self._layer.picture(tip.picture, tip.height) if tip.picture else None
        widest = picture.natural_width() if picture else _WIDTH
        title, _, body = tip.text.partition("\n")
        parts = [(text, colour) for text, colour in ((title, GOLD), (body, INK), (tip.click, GOOD)) if text]
        lines = [Text(text, _SIZE, colour, bold=colour == GOLD, wrap=True) for text, colour in parts]
        unwrapped = (Text(text, _SIZE, bold=colour == GOLD).natural_width() for text, colour in parts)
        words = Column(*lines, gap=0.008, width=min(max(unwrapped) + 0.002, widest)) if lines else None
        self._size = self._layer.draw(
            Column(picture, words, gap=_PAD / 2, padding=_PAD, align="start", colour=DARK + "f6")
        )


def explanation(rules: Rules, state: State, thing: str) -> str:
    """Return a tooltip's text for a thing, with its title on the first line, or nothing."""
    kind, key = kind_of(thing), key_of(thing)
    if kind == kinds.CHEST:
        needs = rules.scenario.chest_difficulty
        return (
            f"A chest\nIt holds a card. A hero in its area opens it with {needs} successes of Manipulation."
        )
    if kind in (kinds.MODEL, kinds.TILE, kinds.ITEM, SPELL, AREA):
        return wording.explain(rules, state, rules.dragon if key == kinds.SECOND_DRAGON else key)
    if kind == kinds.TOKEN and key != kinds.TURN:
        return _POISON if key.startswith(kinds.POISON) else _ZONES[key]
    if thing == TRACK or kind == kinds.TOKEN:
        return f"The turn track\nThe heroes must kill the Dragon by round {rules.scenario.last_turn}."
    if kind != ZONE:
        return ""
    name = key.partition(" ")[2]
    if name in ("portrait", "items"):
        return wording.explain(rules, state, owner_of(thing))
    return _ZONES.get(name) or name.capitalize() + _BOX


def click_hint(clicks: Clicks, focus: Chosen, thing: str) -> str:
    """Return what a click on a thing would do, or nothing."""
    rules, state, outcome = clicks.rules, clicks.state, clicks.click(focus, thing)
    if plan := outcome.plan:
        action = plan.action
        costs = [f"{action.mp} MP"] * (action.kind == Kind.MOVE) + [plural(action.gems, "gem")] * bool(
            action.gems
        )
        cost = f", for {' and '.join(costs)}" * bool(costs)
        why = reasons.why_action(rules, state, action)
        return f"Click: {wording.label(rules, state, action)}{cost}. {why}".strip()
    if outcome.offer and kind_of(thing) == kinds.ITEM and outcome.focus.using:
        return "Click to use it, or drag it to a friend or an enemy."
    if outcome.offer:
        verbs = {SPELL: "cast it", kinds.CHEST: "open it", kinds.MODEL: "attack"}
        enemy = kind_of(thing) != kinds.MODEL or rules.side(key_of(thing)) != state.side
        return f"Click to {verbs.get(kind_of(thing), 'choose') if enemy else 'activate its tile'}."
    chooses = outcome.focus.actor != focus.actor
    return f"Click to play {wording.name(rules, outcome.focus.actor)}." * chooses


def tip(rules: Rules, state: State, thing: str, click: str, in_full: bool) -> Tip | None:
    """Return the tooltip for a thing. Until it is due in full, it has only the name and the click."""
    text, kind, key = explanation(rules, state, thing), kind_of(thing), key_of(thing)
    if not in_full:
        brief = text.partition("\n")[0] if kind in (kinds.MODEL, kinds.CHEST) else ""
        return Tip(brief, click) if brief or (click and kind == AREA) else None
    if kind in (kinds.ITEM, SPELL):
        return Tip(text, click, cards.face_of(rules, key).image, 0.5)
    return Tip(text, click) if text or click else None


def _tip(clicks: Clicks, focus: Chosen, about: ConanAction | str | None, in_full: bool) -> Tip | None:
    rules, state = clicks.rules, clicks.state
    if isinstance(about, ConanAction):
        title = wording.label(rules, state, about) + f" ({plural(about.gems, 'gem')})" * bool(about.gems)
        why = reasons.why_action(rules, state, about)
        return Tip(f"{title}\n{wording.detail(rules, state, about)} {why}")
    if about is None:
        return None
    click = click_hint(clicks, focus, about) if clicks.legal else ""
    return tip(rules, state, about, click, in_full)
