"""A few lines that follow the pointer, with a large picture of what it is on."""

import math
from typing import NamedTuple

from PIL import Image

from sim.games.conan.view.card_layout import Box
from sim.games.conan.view.pixel_layer import PixelLayer
from sim.view.input.play_controls import PlayContext
from sim.view.ui.widgets import GOLD, GOOD, INK, Label, panel

_SIZE, _WIDTH, _PAD, _ASIDE = 0.034, 0.95, 0.025, 0.09


class Tip(NamedTuple):
    """What a tooltip shows."""

    text: str = ""  # its first line is the title
    click: str = ""  # what a click would do
    picture: Image.Image | None = None
    height: float = 0  # of the picture, in half window heights


class Tooltip:
    """A titled note beside the pointer, kept within the table's part of the window."""

    def __init__(self, context: PlayContext) -> None:
        self._keys = context.keys
        self._layer = PixelLayer(context.window, "tooltip")
        self._layer.root.set_bin("gui-popup", 0)
        self._tip: Tip | None = None
        self._size = (0.0, 0.0)

    def destroy(self) -> None:
        """Remove the tooltip from the window."""
        self._layer.destroy()

    def show(self, tip: Tip | None, clear_of: Box | None = None) -> None:
        """Show a tip, or nothing. With the pointer on the side panel, it goes to the foot of the table.

        `clear_of` has the left, right, top and bottom of a card that it should not cover.
        """
        if tip is not self._tip:
            self._tip = tip
            self._layer.root.get_children().detach()
            if tip:
                self._draw(tip)
        if tip:
            (x, y), (right, low) = self._layer.place_of(self._keys.pixel().tolist()), self._layer.room
            width, height = self._size
            if x > right:
                x, y = right - width - 0.02, low
            elif y > 0.75 * low:  # on a sheet, whose neighbours should stay in sight
                x, y = x - width / 2, min(y - _ASIDE, 0.78 * low) - height
            elif y < 0.17 * low:  # on the River
                x, y = x - width / 2, y + 1.5 * _ASIDE
            else:
                x = x + _ASIDE if x + _ASIDE + width < right else x - width - _ASIDE
            x, y = max(min(x, right - width - 0.02), 0), max(min(y, low - height - 0.02), 0)
            self._layer.move(self._layer.root, *self._beside(clear_of, x, y) if clear_of else (x, y))

    def _beside(self, card: Box, x: float, y: float) -> tuple[float, float]:
        """Return the nearest place to another at which the tooltip is off a card and in the window."""
        (left, right, top, bottom), (width, height), room = card, self._size, self._layer.room
        if x + width < left or x > right or y + height < top or y > bottom:
            return x, y
        places = [(left - width - _PAD, y), (right + _PAD, y), (x, top - height - _PAD), (x, bottom + _PAD)]
        inside = [at for at in places if 0 <= at[0] <= room[0] - width and 0 <= at[1] <= room[1] - height]
        return min(inside, key=lambda at: math.dist(at, (x, y)), default=(x, y))

    def _draw(self, tip: Tip) -> None:
        root = self._layer.root
        back = root.attach_new_node("back")
        left, y, wrap, width = _PAD, -_PAD, _WIDTH, 0.0
        if tip.picture:
            width = self._layer.picture(root, tip.picture, _PAD, -_PAD, tip.height)
            if width > tip.height:
                y, wrap = y - tip.height - _PAD / 2, width
            else:
                left, wrap = left + width + _PAD, 0.8 * _WIDTH
        title, _, body = tip.text.partition("\n")
        for text, colour in ((title, GOLD), (body, INK), (tip.click, GOOD)):
            if text:
                label = Label(root, text, (left, y - _SIZE), _SIZE, colour, bold=colour == GOLD, wrap=wrap)
                y -= 1.17 * _SIZE * label.rows + 0.008
                width = max(width, left - _PAD + label.width)
        self._size = (width + 2 * _PAD, max(-y - 0.006, tip.height + _PAD) + _PAD)
        panel(back, (0, self._size[0], -self._size[1], 0), "#120c0ff6")
