"""Shows the dice as they tumble in the tray, which is out of the first view, and what a chest held."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.games.conan.rules import Rules
from sim.games.conan.view.hud.pixel_layer import RIVER_HEIGHT, PixelLayer
from sim.games.conan.view.input.offers import ShownDie
from sim.games.conan.view.prints import artwork, cards
from sim.view.ui.layout import Column, Row, Text, spring
from sim.view.ui.outlines import Point
from sim.view.ui.widgets import GOLD, PANEL
from sim.view.window import Window

_DIE, _WIDEST, _MARGIN = 0.105, 1.3, 0.03  # in half window heights


class Report(NamedTuple):
    """A title, with some dice or a card that has been found."""

    title: str
    dice: tuple[ShownDie, ...] = ()
    card: str | None = None


class ReportStrip:
    """Draws one report at a time, at the top or the foot of the board, away from whoever it is about."""

    def __init__(self, window: Window, rules: Rules) -> None:
        self._rules, self._layer = rules, PixelLayer(window, "report")
        self._layer.root.set_bin("background", 4)  # under any page that is open
        self._drawn: Report | None = None
        self._size = (0.0, 0.0)

    def destroy(self) -> None:
        """Remove the strip from the window."""
        self._layer.destroy()

    def show(self, report: Report | None, about: Sequence[Point]) -> None:
        """Show a report clear of some pixels, or nothing for None."""
        layer = self._layer
        if report != self._drawn:
            self._drawn = report
            layer.root.get_children().detach()
            if report:
                self._draw(report)
        if report:
            (width, height), (right, low) = self._size, layer.room
            downs = [layer.place_of(pixel)[1] for pixel in about]
            top, foot = RIVER_HEIGHT + _MARGIN, low - _MARGIN - height
            room_above, room_below = min(downs, default=0) - top - height, foot - max(downs, default=0)
            is_above = room_below < 0.2 and room_above > room_below
            layer.move(layer.root, (right - width) / 2, top if is_above else foot)

    def _draw(self, report: Report) -> None:
        side = min(_DIE, _WIDEST / max(len(report.dice), 1))
        shown = [self._layer.picture(artwork.die_face(*die[:2]).image, side) for die in report.dice]
        if report.card:
            shown.append(self._layer.picture(cards.face_of(self._rules, report.card).image, 0.33))
        title = Text(report.title, 0.042, GOLD, align="centre", bold=True)
        row = Row(spring(), *shown, spring(), gap=0.12 * side)
        self._size = self._layer.draw(Column(title, row, gap=0.012, padding=(0.03, 0.018), colour=PANEL))
