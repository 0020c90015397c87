"""Draws text and panels, on layers, in the product's one style. Sizes are in half window heights."""

import math
import unicodedata
from collections.abc import Callable
from typing import Literal

from direct.gui.DirectGui import DGG, DirectFrame
from direct.showbase.DirectObject import DirectObject
from panda3d.core import NodePath, PGEntry, TextNode, TransparencyAttrib
from PIL import ImageColor

from sim.view.input import keys
from sim.view.input.keys import is_wheel
from sim.view.settings import CHANGED
from sim.view.ui import fonts, frames, outlines, palette
from sim.view.ui.focus import Focus, Stop
from sim.view.ui.fonts import LINE_HEIGHT, Face
from sim.view.ui.outlines import Rect, Rgba
from sim.view.window import Window

INK = "#fff6e6"
FAINT = "#d9bf9c"
GOLD = "#ffcf5c"
GOOD = "#9be88a"
BAD = "#ff9c85"
ALERT = "#ff4a36"  # of marks on the table
DARK = "#2b1412"  # the leather of pages and cards
PANEL = DARK + "e8"
BUTTON = "#1c6468"
CARD = "#47261d"
CHOSEN = "#77441a"
BRASS = "#c8964a"  # of frames, rules and ornaments
PAPER = "#f3e0b8"
SEPIA = "#5a3a22"  # of small text on paper

_ALIGN: dict[str, Literal[0, 1, 2]] = {
    "left": TextNode.A_left,
    "centre": TextNode.A_center,
    "right": TextNode.A_right,
}
_ICON_MIDDLE = 0.375  # The middle of an icon is this fraction of its size above the baseline.
_DESIGN_HALF_WIDTH = 4 / 3
_NAME_TAG = "control"  # The window tests find a control, and its rectangle, by this tag.


def rgba(colour: str) -> Rgba:
    """Return `#rrggbb` or `#rrggbbaa` as four fractions, in the palette that is in use."""
    red, green, blue, alpha = (value / 255 for value in (*ImageColor.getrgb(palette.seen(colour)), 255)[:4])
    return red, green, blue, alpha


def plain(text: str) -> str:
    """Remove control characters, which Panda3D would read as mark-up, from a user's text."""
    return "".join(c for c in text if c == "\n" or unicodedata.category(c) not in ("Cc", "Cs"))


class Label:
    """A piece of text that can be changed."""

    def __init__(
        self,
        parent: NodePath,
        text: str,
        at: tuple[float, float],
        size: float = 0.045,
        colour: str = INK,
        *,
        align: str = "left",
        bold: bool = False,
        face: Face | None = None,
    ) -> None:
        self._text = TextNode("label")
        self._face = face or (Face.BOLD if bold else Face.BODY)
        self._text.align = _ALIGN[align]
        self._colour = rgba(colour)
        self._text.set_text_color(self._colour)
        self._size = size
        self._fit: float | None = None
        self._said: str | None = None
        self.node = parent.attach_new_node(self._text)
        self.node.set_pos(at[0], 0, at[1])
        self.say(text)

    @property
    def width(self) -> float:
        """The width as drawn, in its parent's units."""
        return self._unscaled_width * self.node.get_sx()

    @property
    def rows(self) -> int:
        """The number of lines, after wrapping. Empty text counts as one."""
        # Panda3D leaves the count and the width uninitialised for empty text.
        return self._text.get_num_rows() if self._text.has_text() else 1

    def wrap(self, width: float) -> None:
        """Break the text into lines that are no wider than this."""
        self._text.wordwrap = width / self._size

    def say(self, text: str, colour: str | None = None) -> None:
        """Change the text, and the colour if one is given."""
        if colour and rgba(colour) != self._colour:
            self._colour = rgba(colour)
            self._text.set_text_color(self._colour)
            self._text.mark_internal_bounds_stale()  # The canvas redraws only where bounds are stale.
        if text != self._said:
            self._said = text
            self._text.text = shown = plain(text)
            self._text.font = fonts.font_for(shown, self._face)
            self.fit(self._fit)

    def fit(self, width: float | None) -> None:
        """Shrink the text whenever it is wider than this."""
        self._fit = width
        self.node.set_scale(min(self._size, (width or math.inf) / max(self._unscaled_width, 1e-6)))

    @property
    def _unscaled_width(self) -> float:
        return self._text.get_width() if self._text.has_text() else 0


def panel(parent: NodePath | None, box: Rect, colour: str = PANEL, radius: float = 0.022) -> NodePath:
    """Draw a rounded rectangle, behind whatever is added to `parent` after it."""
    shape = outlines.filled(box, radius)
    shape.set_color(rgba(colour))
    shape.set_transparency(TransparencyAttrib.M_alpha)
    if parent is not None:
        shape.reparent_to(parent)
    return shape


def framed(parent: NodePath, box: Rect, colour: str = PANEL, radius: float = 0.022) -> NodePath:
    """Draw a panel with a brass edge, behind whatever is added to `parent` after it."""
    shape = frames.card(box, radius, rgba(colour))
    shape.reparent_to(parent)
    return shape


def icon(parent: NodePath, name: str, at: tuple[float, float], size: float, colour: str = INK) -> NodePath:
    """Draw an icon with its middle at a place. Its name is Font Awesome's, such as "rotate-left"."""
    text = TextNode("icon")
    text.font, text.align, text.text = fonts.icon_font(), TextNode.A_center, fonts.icon_letter(name)
    text.set_text_color(rgba(colour))
    node = parent.attach_new_node(text.generate())
    node.set_scale(size)
    node.set_pos(at[0], 0, at[1] - _ICON_MIDDLE * size)
    return node


class Pill:
    """A line or two of centred text on a panel that fits it; nothing while it is empty.

    One that is placed above its parent's origin, as at the foot of the window, grows upwards.
    """

    def __init__(self, parent: NodePath, y: float, size: float, width: float, bold: bool = False) -> None:
        self._root = parent.attach_new_node("pill")
        self._y = y
        self._back = self._root.attach_new_node("back")
        self._label = Label(self._root, "", (0, 0), size, align="centre", bold=bold)
        self._size = size
        self.wrap(width)

    def wrap(self, width: float) -> None:
        """Change the width at which lines break, from the next call of `say`."""
        self._label.wrap(width)
        self._said = ("", "")

    def say(self, text: str, colour: str = INK) -> None:
        """Change the text and its colour, and fit the panel to it."""
        if (text, colour) == self._said:
            return
        self._said = (text, colour)
        self._label.say(text, colour)
        self._root.set_z(self._y + LINE_HEIGHT * self._size * (self._label.rows - 1) * (self._y > 0))
        self._back.get_children().detach()
        if text:
            half, size = self._label.width / 2 + 0.035, self._size
            framed(self._back, (-half, half, size * (0.5 - LINE_HEIGHT * self._label.rows), 1.35 * size))


class Layer:
    """A sheet of widgets that is shown and destroyed as one, with anchors that follow the window's edges."""

    def __init__(self, window: Window, half_height: float = 0.75) -> None:
        """Make an empty layer, which the interface scale enlarges only while `half_height` fits."""
        self._window = window
        self._half_height = half_height
        self._controls: list[DirectFrame] = []
        self._fields: list[PGEntry] = []
        self.focus = Focus(window)  # Only a page starts it.
        self.root = window.aspect2d.attach_new_node("layer")
        self._anchors: dict[tuple[int, int], NodePath] = {}
        self._events = DirectObject()
        self._events.accept("aspectRatioChanged", self._fit)
        self._events.accept(CHANGED, self._fit)
        self._fit()

    @property
    def half_width(self) -> float:
        """How far it is from the middle of the window to its side, in an anchor's units."""
        return self._window.a2dRight / self._scale()

    def keep_under_pages(self) -> None:
        """Have the layer drawn under any page that is open."""
        self.root.set_bin("background", 0)

    def anchor(self, x: int = 0, y: int = 0) -> NodePath:
        """Return a node at the middle, an edge or a corner of the window, given as signs."""
        if (x, y) not in self._anchors:
            self._anchors[x, y] = self.root.attach_new_node("anchor")
            self._fit()
        return self._anchors[x, y]

    def add(self, control: DirectFrame, name: str = "", stop: Stop | None = None) -> None:
        """Keep a control until the layer is destroyed. With a `stop`, the keyboard can reach it."""
        if name:
            control.set_tag(_NAME_TAG, name)
        self._controls.append(control)
        if isinstance(control.guiItem, PGEntry):
            self._fields.append(control.guiItem)
        if stop:
            self.focus.stops.append(stop)
            self._events.accept(DGG.B1PRESS + control.guiId, lambda _: self.focus.clicked(stop))

    def on(self, event: str, act: Callable[[], object]) -> None:
        """Call `act` at a key or a turn of the wheel, even over a button, for as long as the layer lasts."""
        if is_wheel(event):
            act = self._window.page_wheel.limited(act)
            for control in self._controls:  # A control under the pointer swallows the plain event.
                self._events.accept(f"press-{event}-{control.guiId}", lambda _: act())
        for each in keys.events(event):
            self._events.accept(each, act)

    def destroy(self) -> None:
        """Remove the layer and all its widgets from the window."""
        self._events.ignore_all()
        self.focus.stop()
        for field in self._fields:
            # Panda3D keeps sending keys to a destroyed field, and aborts if it is freed during a key's event.
            field.set_focus(False)
        for control in self._controls:
            control.destroy()
        self.root.remove_node()

    def _scale(self) -> float:
        window = self._window
        room = min(window.a2dRight / _DESIGN_HALF_WIDTH, window.a2dTop / self._half_height)
        return min(room, window.settings.interface_scale)

    def _fit(self) -> None:
        for (x, y), anchor in self._anchors.items():
            anchor.set_pos(x * self._window.a2dRight, 0, y * self._window.a2dTop)
            anchor.set_scale(self._scale())
