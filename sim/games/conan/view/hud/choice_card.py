"""The card that opens beside a piece, with the odds of whatever is pointed at on it.

Lengths are in half window heights.
"""

from collections.abc import Callable, Sequence
from functools import partial

from panda3d.core import NodePath
from PIL import Image

from sim.games.conan.rules import ConanAction, Kind, Rules, State
from sim.games.conan.view.hud.pixel_layer import PixelLayer, holds
from sim.games.conan.view.hud.side_panel import FACE
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.offers import CardButton, CardOffer, ClickPlan
from sim.games.conan.view.prints import artwork
from sim.games.conan.wording import options
from sim.view.ui.layout import Column, Row, Text, Tile, Widget, heading
from sim.view.ui.outlines import Point, Rect, grown
from sim.view.ui.widgets import CARD, DARK, FAINT, GOLD, GOOD, INK, panel
from sim.view.window import Window

WIDTH = 0.84
_PAD, _GAP, _RIM = 0.022, 0.008, 0.004
_INNER = WIDTH - 2 * _PAD
_PICTURE, _OPTION, _GEMS, _DIE = 0.338, 0.062, 0.104, 0.098
_GEMS_IN_A_LINE, _DICE_IN_A_LINE = 6, 7
_TEXT, _SMALL = 0.036, 0.032
_EDGE = "#a8864f"
_TEXT_HEIGHT = 0.3  # This is kept free under the buttons, so that a longer text does not move them.
_CLEARANCE, _NEAR, _MARGIN = 0.13, 0.3, 0.02
_TOP, _BOTTOM = 0.11, 0.14  # The window's caption and the buttons at its foot need this room.
_OVER_THE_TRAY = 0.36  # The first view shows the dice tray at this fraction of the window's height.


def corner(offer: CardOffer, height: float, things: Sequence[Point], room: Point) -> Point:
    """Return the place of a card's top left corner, beside its things and within the table's room.

    `height` leaves out the text under the buttons. Places count rightwards and downwards from the window's
    top left corner.
    """
    lowest = max(room[1] - _BOTTOM - height - _TEXT_HEIGHT, _MARGIN)
    if offer.off_the_board:
        return _MARGIN, min(_OVER_THE_TRAY * room[1], lowest)
    if not things:
        return room[0] - WIDTH - _MARGIN, lowest
    (x, y), *others = things
    near = [x, *(other[0] for other in others if abs(other[0] - x) < _NEAR)]
    right, left = max(near) + _CLEARANCE, min(near) - _CLEARANCE - WIDTH
    hides = any(right - _MARGIN < other[0] < right + WIDTH for other in others)
    goes_left = right + WIDTH + _MARGIN > room[0] or (hides and left > _MARGIN)
    across = min(max(left if goes_left else right, _MARGIN), max(room[0] - WIDTH - _MARGIN, _MARGIN))
    return across, min(max(y - 0.25, _TOP), lowest)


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
        buttons, cross = offers.buttons(offer), Text("×", 0.055, FAINT, align="centre", width=0.06)
        close = self._tile(CardButton("close"), cross, DARK) if offer.closable else None
        rows: list[Widget] = [Row(heading(offer.title, 0.039, grow=1), close, gap=0, height=0.068)]
        if offer.item:
            rows.append(picture(artwork.item(rules.cards[offer.item]).image, _PICTURE))
        across = _DICE_IN_A_LINE * (1 + (len(offer.dice) > 3 * _DICE_IN_A_LINE))
        rows += _grid(
            [self._die(b, _DIE * _DICE_IN_A_LINE / across) for b in buttons if b.kind == "die"], across
        )
        for button in (button for button in buttons if button.kind == "option"):
            rows.append(self._option(button))
            if button.number == offers.opened(offer):
                what = self._figure(offer.options[button.number].plans[0])[1]
                rows.append(Text(f"Click the gems to spend: {what}", 0.03, FAINT))
                rows += _grid(
                    [self._gems(b, b.plan) for b in buttons if b.kind == "gems" and b.plan], _GEMS_IN_A_LINE
                )
        self.column = Column(*rows, gap=_GAP, padding=(_PAD, _GAP), width=WIDTH)

    def _tile(self, button: CardButton, face: Widget, colour: str = FACE) -> Widget:
        self.tiles[button] = Tile(button.name, face, partial(self._press, button), colour, by_keys=False)
        return self.tiles[button]

    def _die(self, button: CardButton, side: float) -> Widget:
        die = self._offer.dice[button.number]
        face = self._picture(artwork.die_face(die.colour, die.successes).image, side)
        if not die.reroll:
            return Column(face)
        cost = Text(f"{die.reroll.gems}◆" if die.reroll.gems else "free", 0.03, GOLD, align="centre")
        return Column(self._tile(button, face, DARK), cost, gap=0.005, width=side)

    def _option(self, button: CardButton) -> Widget:
        is_open, end = button.number == offers.opened(self._offer), "›"
        if button.plan:
            gems, (figure, what) = button.plan.action.gems, self._figure(button.plan)
            figure += " wounds" if what.startswith("wounds") else what.removeprefix("chance")
            end = " · ".join(filter(None, [figure, f"{gems}◆" * bool(gems)]))
        face = Row(
            Text(self._offer.options[button.number].text, _TEXT, bold=is_open, grow=1),
            Text(end, _SMALL, GOLD) if end and not is_open else None,
            padding=(0.015, 0),
            height=_OPTION,
        )
        return self._tile(button, face, CARD if is_open else FACE)

    def _gems(self, button: CardButton, plan: ClickPlan) -> Widget:
        face = Column(
            heading(f"{plan.action.gems}◆", 0.04, "centre"),
            Text(self._figure(plan)[0], _SMALL, align="centre"),
            gap=0.002,
            padding=(0.005, 0.008),
            width=(_INNER + _GAP) / _GEMS_IN_A_LINE - _GAP,
            height=_GEMS,
        )
        return self._tile(button, face)

    def _figure(self, plan: ClickPlan) -> tuple[str, str]:
        return options.figure(self._rules, plan.start(self._rules, self._state), plan.action)


def _grid(cells: Sequence[Widget], across: int) -> list[Row]:
    """Return rows of equally wide cells, spaced so that `across` of them fill the card."""
    gap = (_INNER - across * cells[0].natural_width()) / (across - 1) if cells else 0
    return [Row(*cells[n : n + across], gap=gap) for n in range(0, len(cells), across)]


class ChoiceCard:
    """One card at a time, kept beside the things that it is about. A click on a button calls `press`."""

    def __init__(self, window: Window, rules: Rules, press: Callable[[CardButton], object]) -> None:
        self._window, self._rules, self._press = window, rules, press
        self._layer = PixelLayer(window, "card")
        self._tiles: dict[CardButton, Widget] = {}
        self._sheet: Widget | None = None
        self._edges: list[NodePath] = []
        self._corner, self._face_height, self._height = (0.0, 0.0), 0.0, 0.0
        self._drawn: object = None
        self._lit: object = None

    def destroy(self) -> None:
        """Remove the card from the window."""
        self._layer.destroy()

    @property
    def extent(self) -> Rect | None:
        """The card's left, right, top and bottom in the window, or None if it is not shown."""
        x, y = self._corner
        return (x, x + WIDTH, y, y + self._height) if self._sheet else None

    def covers(self, pixel: Sequence[float]) -> bool:
        """Say whether a pixel is on the card."""
        return bool(self._sheet and holds(self._window, self._sheet, pixel))

    def button_at(self, pixel: Sequence[float]) -> CardButton | None:
        """Return the button that is at a pixel, if any."""
        return next((each for each, tile in self._tiles.items() if holds(self._window, tile, pixel)), None)

    def show(
        self,
        state: State,
        offer: CardOffer | None,
        beside: Sequence[Point],
        pointed: CardButton | None = None,
        advised: ConanAction | None = None,
    ) -> None:
        """Show an offer beside some pixels, or nothing for None. The advised action has a green edge."""
        drawn = (offer, id(state), self._layer.pixels)
        if drawn != self._drawn:
            self._drawn, self._lit, self._sheet, self._tiles = drawn, None, None, {}
            self._layer.destroy()
            self._layer = PixelLayer(self._window, "card")
            self._layer.root.set_bin("background", 5)  # This keeps it under any page that is open.
            if offer:
                face = CardFace(self._rules, state, offer, self._layer.picture, self._press)
                self._tiles, self._face_height = face.tiles, self._layer.draw(face.column)[1]
        if offer:
            pointed = pointed if pointed in self._tiles else None
            if (pointed, advised) != self._lit:
                self._lit = (pointed, advised)
                self._draw_edges(pointed, advised)
                self._draw_sheet(state, offer, pointed)
            places = [self._layer.place_of(pixel) for pixel in beside]
            self._corner = corner(offer, self._face_height, places, self._layer.room)
            self._layer.move(self._layer.root, *self._corner)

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
            colour=DARK,
        )
        if self._sheet:
            self._sheet.node.remove_node()
        self._sheet = Column(inside, padding=_RIM, colour=_EDGE, radius=0.026)
        self._height = self._layer.draw(self._sheet)[1]
        self._sheet.node.reparent_to(self._layer.root, -1)
        self._sheet.node.set_pos(-_RIM, 0, _RIM)
