"""Draws the card that opens beside a piece, with the odds of whatever is pointed at on it."""

from collections.abc import Sequence

from sim.games.conan.rules import Action, Kind, Rules, State
from sim.games.conan.view.hud import card_layout
from sim.games.conan.view.hud.card_layout import PAD, PICTURE_HEIGHT, WIDTH, Box, Button, Point
from sim.games.conan.view.hud.pixel_layer import PixelLayer
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.offers import CardOffer, ClickPlan
from sim.games.conan.view.prints import artwork, cards
from sim.games.conan.wording import options
from sim.view.ui.widgets import DARK, FAINT, GOLD, GOOD, INK, Label, panel
from sim.view.window import Window

_FACE, _LIT, _OPENED, _EDGE = "#5c4450", "#8a6878", "#33242b", "#a8864f"
_TEXT, _SMALL = 0.036, 0.032
_INNER = WIDTH - 2 * PAD


class ChoiceCard:
    """One card at a time, kept beside the things that it is about."""

    def __init__(self, window: Window, rules: Rules) -> None:
        self._rules = rules
        self._layer = PixelLayer(window, "card")
        self._layer.root.set_bin("background", 5)  # under any page that is open
        self._back, self._faces, self._front, self._text = (
            self._layer.root.attach_new_node(name) for name in ("back", "faces", "front", "text")
        )
        for order, node in enumerate((self._back, self._faces, self._front, self._text)):
            node.set_bin("background", 5 + order)
        self._buttons: list[Button] = []
        self._corner, self._height = (0.0, 0.0), 0.0
        self._drawn: object = None
        self._lit: object = None

    def destroy(self) -> None:
        """Remove the card from the window."""
        self._layer.destroy()

    @property
    def extent(self) -> Box | None:
        """The card's left, right, top and bottom in the window, or None if it is not shown."""
        x, y = self._corner
        return (x, x + WIDTH, y, y + self._height) if self._height else None

    def covers(self, pixel: Sequence[float]) -> bool:
        """Say whether a pixel is on the card."""
        x, y = self._local(pixel)
        return bool(self._height) and 0 <= x <= WIDTH and -self._height <= y <= 0

    def button_at(self, pixel: Sequence[float]) -> Button | None:
        """Return the part of the card that is at a pixel, if any."""
        return next((button for button in self._buttons if button.holds(*self._local(pixel))), None)

    def show(
        self,
        state: State,
        offer: CardOffer | None,
        beside: Sequence[Point],
        pointed: Button | None = None,
        advised: Action | None = None,
    ) -> None:
        """Show an offer beside some pixels, or nothing for None. The advised action has a green edge."""
        drawn = (offer, id(state), self._layer.pixels)
        if drawn != self._drawn:
            self._drawn, self._lit, self._height = drawn, None, 0
            self._buttons = card_layout.buttons(offer) if offer else []
            for node in (self._back, self._faces, self._front, self._text):
                node.get_children().detach()
            if offer:
                self._draw(state, offer)
        if offer:
            pointed = pointed if pointed in self._buttons else None
            if (pointed, advised) != self._lit:
                self._lit = (pointed, advised)
                self._draw_faces(offer, pointed, advised)
                self._draw_text(state, offer, pointed)
            places = [self._layer.place_of(pixel) for pixel in beside]
            self._corner = card_layout.corner(offer, places, self._layer.room)
            self._layer.move(self._layer.root, *self._corner)

    def _local(self, pixel: Sequence[float]) -> Point:
        x, y = self._layer.place_of(pixel)
        return x - self._corner[0], self._corner[1] - y

    def _draw(self, state: State, offer: CardOffer) -> None:
        front, rules = self._front, self._rules
        Label(front, offer.title, (PAD, -0.056), 0.039, GOLD, bold=True, fit=_INNER - 0.06 * offer.closable)
        if offer.item:
            image = cards.item(rules.cards[offer.item]).image
            left = (WIDTH - (PICTURE_HEIGHT - PAD) * image.width / image.height) / 2
            self._layer.picture(front, image, left, -0.085, PICTURE_HEIGHT - PAD)
        for button in self._buttons:
            left, right, low, high = button.box
            middle = (left + right) / 2
            if button.kind == "close":
                Label(front, "×", (middle, low + 0.022), 0.055, FAINT, align="centre")
            elif button.kind == "die":
                die = offer.dice[button.number]
                self._layer.picture(front, artwork.die_face(*die[:2]).image, left, high, high - low)
                cost = "" if not die.reroll else f"{die.reroll.gems}◆" if die.reroll.gems else "free"
                Label(front, cost, (middle, low - 0.033), 0.03, GOLD, align="centre", fit=right - left)
            elif button.kind == "option":
                self._draw_option(state, offer, button)
            elif button.kind == "heading":
                what = self._figure(state, offer.options[button.number].plans[0])[1]
                Label(front, f"Click the gems to spend: {what}", (left, low + 0.014), 0.03, FAINT, fit=_INNER)
            elif button.plan:
                gems, figure = f"{button.plan.action.gems}◆", self._figure(state, button.plan)[0]
                Label(front, gems, (middle, high - 0.045), 0.04, GOLD, align="centre", bold=True)
                Label(front, figure, (middle, low + 0.017), _SMALL, align="centre", fit=right - left - 0.01)

    def _draw_option(self, state: State, offer: CardOffer, button: Button) -> None:
        left, right, low, _ = button.box
        is_open, end = button.number == card_layout.opened(offer), "›"
        if button.plan:
            gems, (figure, what) = button.plan.action.gems, self._figure(state, button.plan)
            figure += " wounds" if what.startswith("wounds") else what.removeprefix("chance")
            end = " · ".join(filter(None, [figure, f"{gems}◆" * bool(gems)]))
        end, taken = "" if is_open else end, 0.0
        if end:  # an empty label has no meaningful width
            taken = Label(self._front, end, (right - 0.015, low + 0.019), _SMALL, GOLD, align="right").width
        text, fit = offer.options[button.number].text, right - left - taken - 0.045
        Label(self._front, text, (left + 0.015, low + 0.019), _TEXT, bold=is_open, fit=fit)

    def _figure(self, state: State, plan: ClickPlan) -> tuple[str, str]:
        return options.figure(self._rules, plan.start(self._rules, state), plan.action)

    def _draw_faces(self, offer: CardOffer, pointed: Button | None, advised: Action | None) -> None:
        self._faces.get_children().detach()
        for button in self._buttons:
            left, right, low, high = button.box
            is_advised = bool(button.plan and (button.plan.action, button.plan.move) == (advised, None))
            if is_advised or (button.kind == "die" and button.plan and button == pointed):
                edge = (left - 0.007, right + 0.007, low - 0.007, high + 0.007)
                panel(self._faces, edge, GOOD if is_advised else INK, 0.018)
            if button.kind == "option" and button.number == card_layout.opened(offer):
                panel(self._faces, button.box, _OPENED, 0.014)
            elif button.kind in ("option", "gems"):
                panel(self._faces, button.box, _LIT if button == pointed else _FACE, 0.014)

    def _draw_text(self, state: State, offer: CardOffer, pointed: Button | None) -> None:
        """Write what the plan that is pointed at would do, and the notes, and fit the card to them."""
        self._text.get_children().detach()
        self._back.get_children().detach()
        detail, notes = "", ""
        plan = pointed and pointed.plan
        if plan and plan.action.kind != Kind.ACCEPT:
            detail, notes = offers.describe(self._rules, state, plan)
        elif offer.closable and offer.options and not offer.note:
            index = pointed.number if pointed else card_layout.opened(offer) or 0
            notes = offers.describe(self._rules, state, offer.options[index].plans[0])[1]
        y = card_layout.bottom(offer, self._buttons)
        for text, colour in (
            (offer.note, INK),
            (detail * (detail != offer.note), INK),
            (notes * (notes != offer.note), GOLD),
        ):
            if text:
                label = Label(self._text, text, (PAD, y - 0.036), _SMALL, colour, wrap=_INNER)
                y -= 1.17 * _SMALL * label.rows + 0.012
        self._height = 0.016 - y
        panel(self._back, (-0.004, WIDTH + 0.004, -self._height - 0.004, 0.004), _EDGE, 0.026)
        panel(self._back, (0, WIDTH, -self._height, 0), DARK)
