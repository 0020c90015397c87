"""The card in the side panel that asks a question, with the odds of whatever is pointed at on it.

Lengths are in half window heights.
"""

from collections.abc import Callable, Sequence
from functools import partial

from panda3d.core import NodePath
from PIL import Image

from sim.games.conan.rules import ConanAction, Kind, Rules, State
from sim.games.conan.view.hud.pixel_layer import INNER_WIDTH, MARGIN, PROMPT_TOP, PixelLayer, holds
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.offers import CardButton, CardOffer, ClickPlan
from sim.games.conan.view.prints import artwork, cards
from sim.games.conan.wording import options
from sim.view.ui.layout import Column, Icon, Row, Text, Tile, Widget, heading, spring
from sim.view.ui.outlines import grown
from sim.view.ui.widgets import BRASS, BUTTON, CARD, DARK, FAINT, GOLD, GOOD, INK, panel
from sim.view.window import Window

WIDTH = INNER_WIDTH
_PAD, _GAP, _RIM = 0.022, 0.008, 0.004
_INNER = WIDTH - 2 * _PAD
_PICTURE, _OPTION, _GEMS, _DIE = 0.3, 0.07, 0.108, 0.105
_GEMS_IN_A_LINE, _DICE_IN_A_LINE = 6, 7
_TEXT, _SMALL = 0.036, 0.032
_LOWEST = 1.5  # A card whose buttons would reach lower than this in the window is moved up.


class CardFace:
    """The widgets of a card's title, picture, dice and options. A click on a button calls `press`."""

    def __init__(
        self,
        rules: Rules,
        state: State,
        offer: CardOffer,
        picture: Callable[[Image.Image, float], Widget],
        press: Callable[[CardButton], object],
    ) -> None:
        self.tiles: dict[CardButton, Widget] = {}
        self._rules, self._state, self._offer = rules, state, offer
        self._picture, self._press = picture, press
        buttons, cross = offers.buttons(offer), Row(Icon("xmark", 0.044, FAINT), padding=0.006)
        close = self._tile(CardButton("close"), cross, CARD) if offer.closable else None
        rows: list[Widget] = [Row(heading(offer.title, 0.046, grow=1), close, gap=0, height=0.068)]
        if offer.item:
            rows.append(picture(cards.face_of(rules, offer.item).image, _PICTURE))
        across = _DICE_IN_A_LINE * (1 + (len(offer.dice) > 3 * _DICE_IN_A_LINE))
        rows += _grid(
            [self._die(b, _DIE * _DICE_IN_A_LINE / across) for b in buttons if b.kind == "die"], across
        )
        for button in (button for button in buttons if button.kind == "option"):
            rows.append(self._option(button))
            if button.number == offers.opened(offer):
                what = self._figure(offer.options[button.number].plans[0])[1]
                rows.append(Text(f"Spend how many gems? Each shows the {what}.", 0.03, FAINT))
                rows += _grid(
                    [self._gems(b, b.plan) for b in buttons if b.kind == "gems" and b.plan], _GEMS_IN_A_LINE
                )
        self.column = Column(*rows, gap=_GAP, padding=(_PAD, _GAP), width=WIDTH)

    def _tile(self, button: CardButton, face: Widget, colour: str = BUTTON) -> Widget:
        self.tiles[button] = Tile(button.name, face, partial(self._press, button), colour, by_keys=False)
        return self.tiles[button]

    def _die(self, button: CardButton, side: float) -> Widget:
        die = self._offer.dice[button.number]
        face = self._picture(artwork.die_face(die.colour, die.successes).image, side)
        if not die.reroll:
            return Column(face)
        cost = _cost(die.reroll.gems, _SMALL) if die.reroll.gems else Text("free", 0.03, GOLD, align="centre")
        return Column(self._tile(button, face, DARK), cost, gap=0.005, width=side)

    def _option(self, button: CardButton) -> Widget:
        is_open, end = button.number == offers.opened(self._offer), "›"
        gems = 0
        if button.plan:
            gems, (figure, what) = button.plan.action.gems, self._figure(button.plan)
            figure += " wounds" if what.startswith("wounds") else what.removeprefix("chance")
            end = figure + " each" * bool(button.plan.together)
        face = Row(
            Text(self._offer.options[button.number].text, _TEXT, bold=is_open, grow=1),
            Text(end, _SMALL, GOLD) if end and not is_open else None,
            _cost(gems, _TEXT) if gems else None,
            padding=(0.015, 0),
            height=_OPTION,
        )
        return self._tile(button, face, DARK if is_open else BUTTON)

    def _gems(self, button: CardButton, plan: ClickPlan) -> Widget:
        face = Column(
            _cost(plan.action.gems, 0.042),
            Text(self._figure(plan)[0], _SMALL, align="centre"),
            gap=0.002,
            padding=(0.005, 0.008),
            width=(_INNER + _GAP) / _GEMS_IN_A_LINE - _GAP,
            height=_GEMS,
        )
        return self._tile(button, face)

    def _figure(self, plan: ClickPlan) -> tuple[str, str]:
        return options.figure(self._rules, plan.start(self._rules, self._state), plan.action)


def _cost(gems: int, size: float) -> Row:
    count = Text(str(gems), size, GOLD, bold=True)
    return Row(spring(), count, Icon("gem", 0.75 * size), spring(), gap=0.002)


def _grid(cells: Sequence[Widget], across: int) -> list[Row]:
    """Return rows of equally wide cells, spaced so that `across` of them fill the card."""
    gap = (_INNER - across * cells[0].natural_width()) / (across - 1) if cells else 0
    return [Row(*cells[n : n + across], gap=gap) for n in range(0, len(cells), across)]


class ChoiceCard:
    """One card at a time, where it can cover nothing on the board. A click on a button calls `press`."""

    def __init__(self, window: Window, rules: Rules, press: Callable[[CardButton], object]) -> None:
        self.foot = 0.0  # The card reaches so far down the window. It is 0 while there is none.
        self._window, self._rules, self._press = window, rules, press
        self._layer = PixelLayer(window, "card")
        self._tiles: dict[CardButton, Widget] = {}
        self._sheet: Widget | None = None
        self._edges: list[NodePath] = []
        self._face_height = self._height = 0.0
        self._drawn: object = None
        self._lit: object = None

    def destroy(self) -> None:
        """Remove the card from the window."""
        self._layer.destroy()

    def button_at(self, pixel: Sequence[float]) -> CardButton | None:
        """Return the button that is at a pixel, if any."""
        return next((each for each, tile in self._tiles.items() if holds(self._window, tile, pixel)), None)

    def show(
        self,
        state: State,
        offer: CardOffer | None,
        pointed: CardButton | None = None,
        advised: ConanAction | None = None,
    ) -> None:
        """Show an offer, or nothing for None. The advised action has a green edge."""
        drawn = (offer, id(state), self._layer.pixels, self._layer.room)
        if drawn != self._drawn:
            self._drawn, self._lit, self._sheet, self._tiles = drawn, None, None, {}
            self._layer.destroy()
            self._layer = PixelLayer(self._window, "card")
            self._layer.root.set_bin("background", 5)  # This keeps it under any page that is open.
            if offer:
                face = CardFace(self._rules, state, offer, self._layer.picture, self._press)
                self._tiles, self._face_height = face.tiles, self._layer.draw(face.column)[1]
        self.foot = 0
        if offer:
            pointed = pointed if pointed in self._tiles else None
            if (pointed, advised) != self._lit:
                self._lit = (pointed, advised)
                self._draw_edges(pointed, advised)
                self._draw_sheet(state, offer, pointed)
            top = min(PROMPT_TOP, max(_LOWEST - self._face_height, MARGIN))
            self._layer.move(self._layer.root, self._layer.room[0] + MARGIN, top)
            self.foot = top + self._height

    def _draw_edges(self, pointed: CardButton | None, advised: ConanAction | None) -> None:
        while self._edges:
            self._edges.pop().remove_node()
        for button, tile in self._tiles.items():
            is_advised = bool(advised and button.plan == ClickPlan(advised))
            if is_advised or (button.plan and button == pointed):
                self._edges.append(panel(None, grown(tile.box, 0.007), GOOD if is_advised else FAINT))
                self._edges[-1].reparent_to(tile.node, -1)

    def _draw_sheet(self, state: State, offer: CardOffer, pointed: CardButton | None) -> None:
        """Draw the sheet behind the buttons, with the notes and what the plan that is pointed at would do."""
        detail, notes = "", ""
        plan = pointed and pointed.plan
        if plan and plan.action.kind != Kind.ACCEPT:
            detail, notes = offers.describe(self._rules, state, plan)
        elif offer.closable and offer.options and not offer.note:
            index = pointed.number if pointed else offers.opened(offer) or 0
            notes = offers.describe(self._rules, state, offer.options[index].plans[0])[1]
        texts = (
            (offer.note, INK),
            (detail * (detail != offer.note), INK),
            (notes * (notes != offer.note), GOLD),
        )
        inside = Column(
            Widget(height=self._face_height - 0.02),
            *(Text(text, _SMALL, colour, wrap=True) for text, colour in texts if text),
            gap=0.012,
            padding=(_PAD, 0.016),
            width=WIDTH,
            colour=CARD,
        )
        if self._sheet:
            self._sheet.node.remove_node()
        self._sheet = Column(inside, padding=_RIM, colour=BRASS, radius=0.026)
        self._height = self._layer.draw(self._sheet)[1]
        self._sheet.node.reparent_to(self._layer.root, -1)
        self._sheet.node.set_pos(-_RIM, 0, _RIM)
