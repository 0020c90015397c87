"""Draws over the table what can be done and what is happening."""

from collections.abc import Callable
from typing import NamedTuple

from sim.games.conan.rules import Action
from sim.games.conan.table.pieces import named
from sim.games.conan.view.board import highlights
from sim.games.conan.view.board.commentary import Commentary
from sim.games.conan.view.board.highlights import ADVISED, POINTED, AreaHighlights, ClickMarks
from sim.games.conan.view.board.overlay import ConanOverlay
from sim.games.conan.view.hud.choice_card import ChoiceCard
from sim.games.conan.view.hud.tooltip import Explainer
from sim.games.conan.view.input.choosing import Choosing
from sim.games.conan.view.input.clicks import subject
from sim.games.conan.view.input.offers import CardButton, CardOffer
from sim.games.conan.view.input.things import AREA, Things, kind_of
from sim.live.protocol import Frame
from sim.view.input.play_controls import PlayContext
from sim.view.render.orbit import Orbit


class Attention(NamedTuple):
    """What the player is pointing at, and what the lesson is."""

    thing: str | None  # on the table
    action: Action | None  # in the panel
    dragging: bool
    landing: int | None  # the area under a model that is being carried
    taught: str | None


class TableDisplay:
    """The card, the marks, the lit areas, the commentary and the tooltip."""

    def __init__(
        self,
        context: PlayContext,
        overlay: ConanOverlay,
        things: Things,
        press: Callable[[CardButton], object],
    ) -> None:
        renderer, rules = context.table_view.renderer, overlay.rules
        self.card, self.explainer = ChoiceCard(context.window, rules, press), Explainer(context)
        self.commentary = Commentary(renderer, rules, things)
        self._keys, self._overlay, self._things = context.keys, overlay, things
        self._highlights, self._marks = AreaHighlights(renderer, rules), ClickMarks(renderer, things)
        self._start: Frame | None = None  # The last frame before the move got under way.

    def destroy(self) -> None:
        """Remove what does not go with the table."""
        for part in (self.card, self.explainer, self.commentary):
            part.destroy()

    def hide(self, choosing: Choosing) -> None:
        """Hide the card and the tooltip."""
        self.explainer.hide()
        self.card.show(choosing.clicks.state, None, ())

    def show(
        self, choosing: Choosing, attention: Attention, frame: Frame, orbit: Orbit, seconds: float, card: bool
    ) -> None:
        """Bring all of it up to date. Without `card`, none is shown."""
        clicks, focus, (thing, action, dragging, landing, taught) = choosing.clicks, choosing.focus, attention
        self.commentary.update(frame.poses, orbit, seconds, choosing.aim())
        offer = (None if frame.under_way else choosing.offer) or self.commentary.report
        going = self._show_card(choosing, offer if card else None, frame, orbit)

        advised = subject(clicks.state, choosing.advised) if choosing.advised else taught
        pointed = subject(clicks.state, action) if action else thing
        marks = highlights.clickable(clicks, focus) | self.commentary.marks
        if pointed and (action or pointed in marks) and kind_of(pointed) != AREA and not landing:
            marks[pointed] = POINTED
        if advised and clicks.legal:
            marks[advised] = ADVISED
        self._marks.show(marks, frame.poses)

        areas = clicks.areas(focus)
        bright = {area for area in areas if named(AREA, area) in (pointed, advised)}
        bright.update(filter(None, [landing, going]))
        self._highlights.show(areas, bright, frame.poses, orbit)
        self._overlay.opened = {*areas, *bright}

        in_the_way = offer and offer.options and (thing in offer.beside or kind_of(thing) == AREA)
        about = action or (None if dragging or in_the_way else thing)
        self.explainer.explain(clicks, focus, about, seconds, self.card.extent)

    def _show_card(
        self, choosing: Choosing, offer: CardOffer | None, frame: Frame, orbit: Orbit
    ) -> int | None:
        """Show a card, and return the area to which the plan that is pointed at on it would lead."""
        # The card must not follow a model through the air.
        if self._start is None or self._start.move != frame.move or not frame.under_way:
            self._start = frame
        things = offer.beside if offer else ()
        beside = (self._things.pixel(thing, self._start.poses, orbit, self._keys.size) for thing in things)
        button = self.card.button_at(self._keys.pixel().tolist())
        self.card.show(choosing.clicks.state, offer, [*filter(None, beside)], button, choosing.advised)
        return (button.plan.move or button.plan.action).area if button and button.plan else None
