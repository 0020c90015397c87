"""A picture to print on a part of the table, drawn in the table's own millimetres."""

from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from sim.files.locations import ASSETS
from sim.games.conan.table.floor_plan import Zone
from sim.view.ui.widgets import font_file, plain

PARCHMENT, INK, RUST, LEATHER = "#e6d3a8", "#2b1c12", "#8c2f1f", "#4a2c1e"


@cache
def _font(pixels: int, face: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(face), max(pixels, 1))


@cache
def portrait(figure: str) -> Image.Image:
    """Load the built-in picture of a figure."""
    with Image.open(ASSETS / "textures" / "portraits" / f"{figure}.png") as picture:
        return picture.convert("RGBA")


class Paper:
    """A picture that covers a zone of the table, on a ground of one colour or another picture."""

    def __init__(self, zone: Zone, ground: str | Image.Image, per_mm: float = 4) -> None:
        self.zone = zone
        if isinstance(ground, str):
            ground = Image.new("RGB", (round(zone.size[0] * per_mm), round(zone.size[1] * per_mm)), ground)
        self.image = ground
        self._scale = ground.width / zone.size[0]
        self._pen = ImageDraw.Draw(ground, "RGBA")

    def box(self, zone: Zone, fill: str | None, edge: str | None = None, radius: float = 3) -> None:
        """Draw a rounded rectangle."""
        corners = (self._pixel(zone.left, zone.far), self._pixel(zone.right, zone.near))
        width = round(min(0.7, min(zone.size) / 14) * self._scale)
        self._pen.rounded_rectangle(corners, round(radius * self._scale), fill, edge, width)

    def disc(self, at: Sequence[float], radius: float, fill: str) -> None:
        """Draw a filled circle."""
        x, y = at
        self._pen.ellipse((self._pixel(x - radius, y + radius), self._pixel(x + radius, y - radius)), fill)

    def line(self, points: Sequence[Sequence[float]], colour: str, width: float) -> None:
        """Draw a line through some points."""
        self._pen.line([self._pixel(*point) for point in points], colour, round(width * self._scale), "curve")

    def write(
        self,
        text: str,
        at: Sequence[float],
        size: float,
        colour: str = INK,
        fit: float = 1000,
        face: str = "Serif-Bold",
    ) -> None:
        """Write text centred on a point, and shrunk to fit a width."""
        text, pixels = plain(text), size * self._scale
        widest = max(_font(round(pixels), face).getlength(line) for line in text.split("\n"))
        font = _font(round(pixels * min(fit * self._scale / max(widest, 1), 1)), face)
        self._pen.text(self._pixel(*at), text, colour, font, "mm", align="center", spacing=pixels / 8)

    def paste(self, picture: Image.Image, at: Sequence[float], side: float) -> None:
        """Paste a picture with transparency as a square, centred on a point."""
        small = picture.resize((round(side * self._scale),) * 2, Image.Resampling.LANCZOS)
        left, top = self._pixel(at[0] - side / 2, at[1] + side / 2)
        self.image.paste(small, (round(left), round(top)), small)

    def shape(self, points: Sequence[Sequence[float]], fill: str) -> None:
        """Draw a filled polygon with a thin dark edge."""
        self._pen.polygon([self._pixel(*point) for point in points], fill)
        self.line([*points, *points[:2]], INK, 0.16)

    def part(self, zone: Zone) -> Image.Image:
        """Return the part of the picture that covers a zone."""
        return self.image.crop((*self._pixel(zone.left, zone.far), *self._pixel(zone.right, zone.near)))

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.zone.left) * self._scale, (self.zone.far - y) * self._scale
