"""A picture that is drawn in millimetres, with the interface's typefaces and icons."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from sim.files.locations import ASSETS
from sim.games.conan.table.floor_plan import Zone
from sim.games.conan.table.pieces import DIE_COLOURS
from sim.view.ui import fonts
from sim.view.ui.fonts import Face
from sim.view.ui.widgets import plain

INK, PALE = "#2b1c12", "#fff3d6"

# Each kind of action or figure has the same icon wherever it is shown.
ICONS = {
    "melee": "hand-fist",
    "ranged": "bullseye",
    "guard": "shield-halved",
    "move": "shoe-prints",
    "manipulation": "hand",
    "reroll": "rotate",
    "armour": "shirt",
    "load": "weight-hanging",
    "life": "heart",
    "poison": "skull",
    "gem": "gem",
}


@cache
def _font(file: Path, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, max(pixels, 1))


@cache
def built_in_picture(name: str) -> Image.Image:
    """Load a picture from the built-in textures, such as "portraits/conan"."""
    with Image.open(ASSETS / "textures" / f"{name}.webp") as picture:
        picture.load()
        return picture


def portrait(figure: str) -> Image.Image:
    """Load the built-in picture of a figure."""
    return built_in_picture(f"portraits/{figure}")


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
        width = round(min(0.7, min(zone.size) / 14, min(self.zone.size) / 40) * self._scale)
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
        face: Face = Face.BOLD,
    ) -> None:
        """Write text centred on a point, and shrunk to fit a width."""
        text, pixels = plain(text), size * self._scale
        # The theme's faces have only the letters of western Europe.
        file = face.file if all(letter <= "\xff" for letter in text) else fonts.dejavu_file("Sans-Bold")
        widest = max(_font(file, round(pixels)).getlength(line) for line in text.split("\n"))
        font = _font(file, round(pixels * min(fit * self._scale / max(widest, 1), 1)))
        self._pen.text(self._pixel(*at), text, colour, font, "mm", align="center", spacing=pixels / 8)

    def icon(self, name: str, at: Sequence[float], size: float, colour: str = INK) -> None:
        """Draw one of `ICONS`, or any other icon by its own name, centred on a point."""
        font = _font(fonts.ICON_FILE, round(size * self._scale))
        self._pen.text(self._pixel(*at), fonts.icon_letter(ICONS.get(name, name)), colour, font, "mm")

    def paste(self, picture: Image.Image, at: Sequence[float], side: float) -> None:
        """Paste a picture with transparency as a square, centred on a point."""
        small = picture.resize((round(side * self._scale),) * 2, Image.Resampling.LANCZOS)
        left, top = self._pixel(at[0] - side / 2, at[1] + side / 2)
        self.image.paste(small, (round(left), round(top)), small)

    def dice(self, dice: str, at: Sequence[float], side: float, room: float = 50) -> None:
        """Draw some dice in a row round a point, with arrows on each that brings a free reroll."""
        each = dice.split()
        for number, die in enumerate(each):
            x = at[0] + (number - (len(each) - 1) / 2) * min(side * 1.12, room / len(each))
            self.box(Zone.around(x, at[1], side, side), DIE_COLOURS[die[0]], INK, side / 6)
            if "*" in die:
                self.icon("reroll", (x, at[1]), side * 0.66, PALE if die[0] == "R" else INK)

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.zone.left) * self._scale, (self.zone.far - y) * self._scale
