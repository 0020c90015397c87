"""A layer of the interface on which things are placed by the window's pixels."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from panda3d.core import CardMaker, NodePath, SamplerState, Texture, TransparencyAttrib
from PIL import Image

from sim.frozen import ByIdentity
from sim.view.render.lighting import texture_of
from sim.view.ui import outlines
from sim.view.ui.layout import Drawing, Widget
from sim.view.ui.widgets import Layer, rgba
from sim.view.window import Window

# The window's plan, in half window heights. The side panel's body has a sheet, a choice card or a list.
PANEL_WIDTH, MARGIN, RIVER_HEIGHT = 1.0, 0.03, 0.272
INNER_WIDTH = PANEL_WIDTH - 2 * MARGIN
PROMPT_TOP, BODY_TOP, BODY_HEIGHT = 0.575, 0.665, 0.935


def holds(window: Window, widget: Widget, pixel: Sequence[float]) -> bool:
    """Say whether a pixel of the window is on a widget that has been drawn."""
    across, down = (2 * at / max(size, 1) - 1 for at, size in zip(pixel, window.size, strict=True))
    x, _, y = widget.node.get_relative_point(window.render2d, (across, 0, -down))
    left, right, bottom, top = widget.box
    return left <= x <= right and bottom <= y <= top


@lru_cache(maxsize=128)
def _resized(image: ByIdentity[Image.Image], size: tuple[int, int]) -> Texture:
    texture = texture_of(image.value.resize(size, Image.Resampling.LANCZOS))
    texture.minfilter = SamplerState.FT_linear
    return texture


class Clickables:
    """Widgets that stand for things on the table: a click on one is a click on its first thing."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._parts: dict[object, list[tuple[Sequence[str], Widget]]] = {}
        self._edges: dict[Widget, tuple[str, NodePath]] = {}

    def add(self, part: object, things: Sequence[str], widget: Widget) -> Widget:
        """Let a widget stand for some things until its part is forgotten, and return it."""
        self._parts.setdefault(part, []).append((things, widget))
        return widget

    def forget(self, part: object) -> None:
        """Forget the widgets of a part that has been removed."""
        for _, widget in self._parts.pop(part, ()):
            self._edges.pop(widget, None)

    def at(self, pixel: Sequence[float]) -> Sequence[str]:
        """Return the things that the widget at a pixel stands for, if there is one."""
        return next((things for things, widget in self._each() if holds(self._window, widget, pixel)), ())

    def pixel_of(self, thing: str) -> tuple[float, float] | None:
        """Return the middle of the widget whose first thing this is, if there is one."""
        for things, widget in self._each():
            if things[0] == thing:
                _, right, bottom, _ = widget.box
                x, _, y = self._window.render2d.get_relative_point(widget.node, (right / 2, 0, bottom / 2))
                return (1 + x) / 2 * self._window.size[0], (1 - y) / 2 * self._window.size[1]
        return None

    def mark(self, colours: Mapping[str, str]) -> None:
        """Give each widget an edge in the colour of the last of these things that it stands for."""
        for things, widget in self._each():
            colour = next((colours[thing] for thing in reversed([*colours]) if thing in things), "")
            was, edge = self._edges.get(widget, ("", NodePath()))
            if colour != was:
                edge.remove_node()
                if colour:
                    edge = outlines.ring(outlines.grown(widget.box, 0.001), 0.012, 0.008)
                    edge.set_color(rgba(colour))
                    edge.reparent_to(widget.node)
                self._edges[widget] = colour, edge

    def _each(self) -> list[tuple[Sequence[str], Widget]]:
        return [each for part in self._parts.values() for each in part]


class PixelLayer:
    """A layer whose places count rightwards and downwards from the window's top left corner."""

    def __init__(self, window: Window, name: str) -> None:
        self._window = window
        self._layer = Layer(window, half_height=1)
        self._corner = self._layer.anchor(-1, 1)
        self.root = self._corner.attach_new_node(name)

    def destroy(self) -> None:
        """Remove the layer from the window."""
        self._layer.destroy()

    @property
    def pixels(self) -> float:
        """The number of pixels to a unit of length."""
        return max(self._window.size[1], 1) / 2 / self._window.a2dTop * self._corner.get_sx()

    @property
    def room(self) -> tuple[float, float]:
        """The width and height of the part of the window that shows the table."""
        width, height = self.place_of(self._window.size)
        return width - PANEL_WIDTH, height

    def place_of(self, pixel: Sequence[float]) -> tuple[float, float]:
        """Return the place at which a pixel is."""
        return pixel[0] / self.pixels, pixel[1] / self.pixels

    def move(self, node: NodePath, x: float, y: float) -> None:
        """Move a node to the whole pixel that is nearest to a place."""
        node.set_pos(round(x * self.pixels) / self.pixels, 0, -round(y * self.pixels) / self.pixels)

    def draw(self, widget: Widget, parent: NodePath | None = None) -> tuple[float, float]:
        """Draw a widget with its top left corner at the origin of `root` or a parent, and return its size."""
        width = widget.natural_width()
        height = widget.height_at(width)
        widget.draw(self._layer, parent or self.root, (0, 0), width, height)
        return width, height

    def picture(self, image: Image.Image, height: float) -> Widget:
        """Return a picture that is drawn with a texel to each pixel, which keeps it sharp."""
        width = height * image.width / image.height
        return Drawing(lambda node, box: self._paint(node, image, height), width, height)

    def _paint(self, parent: NodePath, image: Image.Image, height: float) -> None:
        pixels = self.pixels
        size = max(round(height * pixels * image.width / image.height), 1), max(round(height * pixels), 1)
        left, _, top = parent.get_pos(self.root)
        x, y, maker = round(left * pixels), round(top * pixels), CardMaker("picture")
        maker.set_frame(x / pixels, (x + size[0]) / pixels, (y - size[1]) / pixels, y / pixels)
        card = parent.attach_new_node(maker.generate())
        card.set_pos(-left, 0, -top)
        card.set_texture(_resized(ByIdentity(image), size))
        card.set_transparency(TransparencyAttrib.M_alpha)
