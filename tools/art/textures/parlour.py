"""The walls and the floor of the room round the table, painted with their lamplight and a little blurred.

Places are in mm: across from the middle, and up from the floor or away along it.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

from sim.view.render.room import HALF_WIDTH_MM, HEIGHT_MM
from tools.art.colour import linear, srgb
from tools.art.geometry import Floats, floats

_MM_PER_PIXEL = 2 * HALF_WIDTH_MM / 1024
_FINER = 2  # A picture is drawn this many times as large, and then reduced.
_LAMPLIGHT = linear("#ffd6a8")
_FIRELIGHT = linear("#ff9040")
_DARK_WOOD, _WOOD, _PALE_WOOD = "#3f2618", "#6a4226", "#85582f"
_BRASS = "#c59a45"
_BOOKS = ("#8c3a2c", "#2f5a52", "#b88a3c", "#394a70", "#6b3550", "#c9b48a", "#55652f")


class _Painting:
    """A surface's colours, the parts of it that shine, and the light that falls on it."""

    def __init__(self, colour: str, bottom: float, top: float, ambient: float) -> None:
        self._top = top
        size = (round(2 * HALF_WIDTH_MM / _MM_PER_PIXEL), round((top - bottom) / _MM_PER_PIXEL))
        fine = (size[0] * _FINER, size[1] * _FINER)
        self._colours, self._shining = Image.new("RGB", fine, colour), Image.new("RGB", fine)
        self.x, self.y = np.meshgrid(
            np.linspace(-HALF_WIDTH_MM, HALF_WIDTH_MM, size[0]), np.linspace(top, bottom, size[1])
        )
        self.light = np.ones((size[1], size[0], 3)) * ambient * floats((1, 0.95, 0.9))

    def shape(self, points: list[tuple[float, float]], colour: str, shines: bool = False) -> None:
        """Paint a polygon over whatever is there."""
        scale = _FINER / _MM_PER_PIXEL
        pixels = [((x + HALF_WIDTH_MM) * scale, (self._top - y) * scale) for x, y in points]
        ImageDraw.Draw(self._colours).polygon(pixels, "black" if shines else colour)
        ImageDraw.Draw(self._shining).polygon(pixels, colour if shines else "black")

    def box(self, x: float, half: float, low: float, high: float, colour: str, shines: bool = False) -> None:
        """Paint a rectangle whose middle is `x` across."""
        self.shape([(x - half, low), (x + half, low), (x + half, high), (x - half, high)], colour, shines)

    def oval(self, x: float, y: float, across: float, up: float, colour: str, shines: bool = False) -> None:
        """Paint an ellipse with these radii."""
        angles = np.linspace(0, 2 * np.pi, 32)
        self.shape([(x + across * np.cos(at), y + up * np.sin(at)) for at in angles], colour, shines)

    def glow(self, x: float, y: float, reach: float, light: Floats) -> None:
        """Add the pool of light from a lamp that is `reach` from the surface."""
        self.light += light * (1 + ((self.x - x) ** 2 + (self.y - y) ** 2) / reach**2)[..., None] ** -1.5

    def finished(self, blur_mm: float) -> Image.Image:
        """Return the lit picture, out of focus, with a halo round whatever shines."""

        def blurred(light: Floats, mm: float) -> Floats:
            return floats(gaussian_filter(light, (mm / _MM_PER_PIXEL, mm / _MM_PER_PIXEL, 0)))

        colours, shining = (
            (np.asarray(image.reduce(_FINER)) / 255) ** 2.2 for image in (self._colours, self._shining)
        )
        corners = 1 - 0.55 * np.exp((np.abs(self.x) - HALF_WIDTH_MM) / 260)[..., None]
        light = blurred(colours * self.light * corners + 1.6 * shining, blur_mm) + 0.4 * blurred(shining, 70)
        return Image.fromarray(np.round(srgb(1 - np.exp(-1.2 * light)) * 255).astype(np.uint8))


def write_walls(path: Path) -> None:
    """Write the four walls one above another: the far one first, and then anticlockwise."""
    random = np.random.default_rng(5)
    walls = [_hearth_wall(random), _window_wall(), _door_wall(random), _window_wall()]
    Image.fromarray(np.vstack([np.asarray(wall.finished(9)) for wall in walls])).save(
        path, quality=72, optimize=True
    )


def write_floor(path: Path) -> None:
    """Write the boards and the rug, with the table's shadow and the light of the fire."""
    random = np.random.default_rng(6)
    floor = _Painting("#241409", -HALF_WIDTH_MM, HALF_WIDTH_MM, 0.55)
    for x in range(-HALF_WIDTH_MM + 65, HALF_WIDTH_MM, 130):
        for y in np.arange(-HALF_WIDTH_MM - random.uniform(0, 1400), HALF_WIDTH_MM, 1400):
            floor.box(x, 62, y, y + 1394, random.choice(["#5d3a21", "#663f23", "#54331d", "#6b4527"]))
    for inset, colour in enumerate(("#b79a68", "#26393f", "#26393f", "#26393f", "#a5763a", "#6e3028")):
        floor.box(0, 1900 - 55 * inset, 55 * inset - 1700, 1700 - 55 * inset, colour)

    def diamond(x: float, y: float, size: float, colour: str) -> None:
        floor.shape([(x - size, y), (x, y - size), (x + size, y), (x, y + size)], colour)

    for side in -1, 1:
        for along in np.linspace(-1, 1, 21):
            diamond(1762 * along, 1562 * side, 55, "#a5763a")
            diamond(1762 * side, 1562 * along, 55, "#a5763a")
    for x in np.linspace(-1400, 1400, 9):
        for y in np.linspace(-1200, 1200, 8):
            for size, colour in (135, "#572420"), (90, "#96552c"), (50, "#26393f"):
                diamond(x, y, size, colour)
    floor.box(0, 760, HALF_WIDTH_MM - 420, HALF_WIDTH_MM, "#6e6256")
    floor.glow(0, 0, 2000, 0.5 * _LAMPLIGHT)
    floor.glow(0, HALF_WIDTH_MM, 800, 2.2 * _FIRELIGHT)
    floor.light *= 1 - 0.75 * np.exp(-((floor.x / 720) ** 4) - (floor.y / 570) ** 4)[..., None]
    floor.light *= 1 - 0.5 * np.exp((np.abs(floor.y) - HALF_WIDTH_MM) / 200)[..., None]
    floor.finished(8).save(path, quality=72, optimize=True)


def _wall() -> _Painting:
    """Return a papered wall with panelling up to the waist."""
    wall = _Painting("#a8763f", 0, HEIGHT_MM, 0.42)
    for x in range(-HALF_WIDTH_MM, HALF_WIDTH_MM, 160):
        wall.box(x, 35, 0, HEIGHT_MM, "#9e6c39")
    wall.box(0, HALF_WIDTH_MM, 0, 900, _WOOD)
    for x in range(-HALF_WIDTH_MM + 260, HALF_WIDTH_MM, 520):
        wall.box(x, 205, 220, 780, _DARK_WOOD)
        wall.box(x + 4, 185, 234, 756, "#714829")
    wall.box(0, HALF_WIDTH_MM, 0, 130, _DARK_WOOD)
    wall.box(0, HALF_WIDTH_MM, 870, 920, _PALE_WOOD)
    wall.box(0, HALF_WIDTH_MM, HEIGHT_MM - 120, HEIGHT_MM, _DARK_WOOD)
    wall.light *= 1 - 0.35 * np.exp(-wall.y / 160)[..., None]
    return wall


def _lamp(wall: _Painting, x: float, y: float) -> None:
    wall.box(x, 12, y - 190, y, _BRASS)
    wall.oval(x, y - 190, 40, 40, _BRASS)
    wall.shape([(x - 110, y - 40), (x + 110, y - 40), (x + 60, y + 130), (x - 60, y + 130)], "#ffd698", True)
    wall.glow(x, y, 520, 1.5 * _LAMPLIGHT)


def _bookcase(wall: _Painting, x: float, random: np.random.Generator) -> None:
    wall.box(x, 520, 0, 2060, _WOOD)
    for shelf in range(110, 1900, 320):
        wall.box(x, 470, shelf, shelf + 285, "#1e110a")
        at = x - 465
        while (width := random.uniform(28, 62)) + at < x + 465:
            if random.random() > 0.1:
                top = shelf + random.uniform(180, 260)
                wall.box(at + width / 2, width / 2 - 3, shelf, top, random.choice(_BOOKS))
                wall.box(at + width / 2, width / 2 - 8, top - 50, top - 38, _BRASS)
            at += width


def _picture(wall: _Painting, x: float, y: float) -> None:
    """Hang a picture of hills."""
    wall.box(x, 400, y - 280, y + 280, _BRASS)
    wall.box(x, 355, y - 235, y + 235, "#d8b57c")
    across = np.linspace(-355, 355, 30)
    for rise, phase, colour in (40, 0, "#7d8a70"), (-70, 2, "#46583c"):
        ridge = [(x + step, y + rise + 55 * np.sin(step / 130 + phase)) for step in across]
        wall.shape([(x - 355, y - 235), *ridge, (x + 355, y - 235)], colour)


def _hearth_wall(random: np.random.Generator) -> _Painting:
    wall = _wall()
    wall.box(0, 680, 0, 1130, "#4e4238")
    for course, y in enumerate(range(0, 1120, 140)):
        edges = np.clip(np.arange(-680 - 113 * (course % 2), 900, 227), -680, 680)
        for left, right in pairwise(edges):
            if right - left > 20:
                stone = random.choice(["#94806a", "#86735f", "#a08b72"])
                wall.box((left + right) / 2, (right - left) / 2 - 7, y + 7, y + 133, stone)
    wall.oval(0, 660, 420, 190, "#1c0d07")
    wall.box(0, 420, 0, 660, "#1c0d07")
    for height, spread, colour in (600, 270, "#d9480f"), (450, 210, "#ff9424"), (270, 140, "#ffdf8a"):
        for x in np.linspace(-spread, spread, 7):
            tall, lean = height * random.uniform(0.7, 1) * (1 - 0.5 * (x / spread) ** 2), random.normal(0, 30)
            flame = [
                (x - 55, 130),
                (x - 62, 130 + tall / 3),
                (x + lean, 130 + tall),
                (x + 62, 130 + tall / 3),
            ]
            wall.shape([*flame, (x + 55, 130)], colour, True)
    for x, y in (-130, 90), (140, 95), (0, 150):
        wall.oval(x, y, 210, 48, "#2e170c")
    wall.box(0, 760, 1120, 1200, _WOOD)
    _picture(wall, 0, 1700)
    for side in -1, 1:
        _bookcase(wall, 1640 * side, random)
        _lamp(wall, 900 * side, 1500)
        wall.box(560 * side, 20, 1200, 1370, "#f2e3c2")
        wall.oval(560 * side, 1400, 14, 30, "#ffe2a0", True)
    wall.glow(0, 300, 850, 1.3 * _FIRELIGHT)
    return wall


def _window_wall() -> _Painting:
    wall = _wall()
    for x in -1150, 1150:
        wall.box(x, 470, 900, 2160, "#cdb48c")
        for pane in -215, 215:
            for low, colour in (960, "#4a4460"), (1350, "#333a58"), (1740, "#252d4a"):
                wall.box(x + pane, 195, low, low + 360, colour, True)
        for side in -1, 1:
            for fold in range(6):
                wall.box(x + side * (400 + 52 * fold), 27, 60, 2260, ("#8e2e24", "#651d19")[fold % 2])
        wall.box(x, 740, 2250, 2285, _BRASS)
    _lamp(wall, 0, 1400)
    for x in -2200, 2200:
        _lamp(wall, x, 1400)
    return wall


def _door_wall(random: np.random.Generator) -> _Painting:
    wall = _wall()
    wall.box(1300, 520, 0, 2120, _DARK_WOOD)
    wall.box(1300, 440, 0, 2040, _PALE_WOOD)
    for x in 1100, 1500:
        for low, high in (200, 850), (1050, 1880):
            wall.box(x, 140, low, high, _WOOD)
    wall.oval(930, 960, 30, 30, _BRASS)
    _bookcase(wall, -1700, random)
    _picture(wall, -200, 1450)
    for x in -900, 500:
        _lamp(wall, x, 1500)
    return wall
