"""A layer of the interface on which things are placed by the window's pixels."""

from collections.abc import Sequence

from panda3d.core import CardMaker, NodePath, SamplerState, TransparencyAttrib
from PIL import Image

from sim.view.render.lighting import texture_of
from sim.view.ui.layout import Drawing, Widget
from sim.view.ui.widgets import Layer
from sim.view.window import Window

PANEL_WIDTH = 1.0  # The side panel's width, in half window heights.


def holds(window: Window, widget: Widget, pixel: Sequence[float]) -> bool:
    """Say whether a pixel of the window is on a widget that has been drawn."""
    across, down = (2 * at / max(size, 1) - 1 for at, size in zip(pixel, window.size, strict=True))
    x, _, y = widget.node.get_relative_point(window.render2d, (across, 0, -down))
    left, right, bottom, top = widget.box
    return left <= x <= right and bottom <= y <= top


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
        texture = texture_of(image.resize(size, Image.Resampling.LANCZOS))
        texture.minfilter = SamplerState.FT_linear
        left, _, top = parent.get_pos(self.root)
        x, y, maker = round(left * pixels), round(top * pixels), CardMaker("picture")
        maker.set_frame(x / pixels, (x + size[0]) / pixels, (y - size[1]) / pixels, y / pixels)
        card = parent.attach_new_node(maker.generate())
        card.set_pos(-left, 0, -top)
        card.set_texture(texture)
        card.set_transparency(TransparencyAttrib.M_alpha)
