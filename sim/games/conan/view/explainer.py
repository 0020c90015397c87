"""Keeps the tooltip on whatever the pointer is on."""

import math

import numpy as np

from sim.games.conan import wording
from sim.games.conan.rules import Action
from sim.games.conan.view import pointing
from sim.games.conan.view.card_layout import Box
from sim.games.conan.view.clicks import Clicks, Focus
from sim.games.conan.view.tooltip import Tip, Tooltip
from sim.games.conan.wording.surprises import why_action
from sim.view.input.play_controls import PlayContext

_STILL_PIXELS = 4


class Explainer:
    """Names a thing at once, and explains it in full when the pointer has stayed on it."""

    def __init__(self, context: PlayContext) -> None:
        self._tooltip = Tooltip(context)
        self._keys, self._hushed_at = context.keys, context.keys.pixel()
        self._about: Action | str | None = None
        self._seconds = 0.0
        self._asked: object = None
        self._tip: Tip | None = None

    def destroy(self) -> None:
        """Remove the tooltip."""
        self._tooltip.destroy()

    def hide(self) -> None:
        """Hide the tooltip."""
        self._about = None
        self._tooltip.show(None)

    def hush(self) -> None:
        """Explain nothing until the pointer moves, so that what follows a click can be seen."""
        self._hushed_at = self._keys.pixel()

    def explain(
        self, clicks: Clicks, focus: Focus, about: Action | str | None, seconds: float, card: Box | None
    ) -> None:
        """Explain a thing or an action of the panel, clear of a card, `seconds` after the last call."""
        if math.dist(self._keys.pixel(), self._hushed_at) < _STILL_PIXELS * self._keys.display_scale:
            about = None
        else:
            self._hushed_at = np.full(2, math.inf)
        self._seconds, self._about = (self._seconds + seconds if about == self._about else 0), about
        in_full = isinstance(about, str) and self._seconds > pointing.delay_s(about)
        if (asked := (clicks, focus, about, in_full)) != self._asked:
            self._asked, self._tip = asked, _tip(clicks, focus, about, in_full)
        self._tooltip.show(self._tip, card)


def _tip(clicks: Clicks, focus: Focus, about: Action | str | None, in_full: bool) -> Tip | None:
    rules, state = clicks.rules, clicks.state
    if isinstance(about, Action):
        title = wording.label(rules, state, about) + f" ({about.gems}◆)" * bool(about.gems)
        return Tip(f"{title}\n{wording.detail(rules, state, about)} {why_action(rules, state, about)}")
    if about is None:
        return None
    click = pointing.click_hint(clicks, focus, about) if clicks.legal else ""
    return pointing.tip(rules, state, about, click, in_full)
