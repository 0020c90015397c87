"""Where everything but the board lies on the Conan table: sheets, the Book, the track and the tray."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.games.conan.rules.state import HERO_BOXES, OVERLORD_BOXES
from sim.games.conan.schema import RIVER_SLOTS, ConanScene

OVERLORD = "overlord"
BOARD_MM = (840, 720)
CARD_THICKNESS_MM = 2.0  # of the sheets, the Book and the track
DIE_MM = 22.0
GEM_PITCH_MM = (12.0, 12.5)
TILE_MM = (60.0, 88.0, 3.0)
ITEM_MM = (21.0, 15.0, 2.0)
TOKEN_MM = (18.0, 3.0)
TRAY_WALL_MM = (10.0, 30.0)  # The wall's thickness and height.

_SHEET_MM = (272, 176)
_PAD_MM = 5.0
_HEADING_MM = 10.0  # at the top of a zone, for its name


class Zone(NamedTuple):
    """A rectangle on the table, in mm. Its near edge has the lower y."""

    left: float
    right: float
    near: float
    far: float

    @classmethod
    def around(cls, x: float, y: float, width: float, depth: float) -> "Zone":
        """Return the zone of this size whose middle is at a point."""
        return cls(x - width / 2, x + width / 2, y - depth / 2, y + depth / 2)

    @property
    def middle(self) -> tuple[float, float]:
        """The x and y of the zone's centre."""
        return (self.left + self.right) / 2, (self.near + self.far) / 2

    @property
    def size(self) -> tuple[float, float]:
        """The zone's width and depth."""
        return self.right - self.left, self.far - self.near

    def holds(self, x: float, y: float) -> bool:
        """Say whether a point is in the zone or on its edge."""
        return self.left <= x <= self.right and self.near <= y <= self.far

    def inset(self, margin: float) -> "Zone":
        """Return the zone shrunk by a margin on every side. A negative margin grows it."""
        return Zone(self.left + margin, self.right - margin, self.near + margin, self.far - margin)

    def columns(self, count: int) -> list["Zone"]:
        """Split the zone into equal columns, from the left."""
        width = self.size[0] / count
        return [
            self._replace(left=self.left + width * n, right=self.left + width * (n + 1)) for n in range(count)
        ]

    def rows(self, count: int) -> list["Zone"]:
        """Split the zone into equal rows, from the far side."""
        depth = self.size[1] / count
        return [
            self._replace(near=self.far - depth * (n + 1), far=self.far - depth * n) for n in range(count)
        ]

    def slot(self, number: int, pitch: tuple[float, float]) -> tuple[float, float, int]:
        """Return the x, y and layer of a thing in a grid under the zone's heading, which stacks when full."""
        width, depth = self.size
        across, down = max(int(width // pitch[0]), 1), max(int((depth - _HEADING_MM) // pitch[1]), 1)
        layer, place = divmod(number, across * down)
        row, column = divmod(place, across)
        x = self.middle[0] + (column - (across - 1) / 2) * pitch[0]
        return x, self.far - _HEADING_MM - (row + 0.5) * pitch[1], layer


BOOK = Zone(-420, 420, 386, 518)
RIVER = Zone(-414, 134, 391, 513).columns(RIVER_SLOTS)
SECOND_TILE = Zone.around(-475, 452, *TILE_MM[:2])
SPARE_TOKENS = Zone(-630, -520, 385, 495)
TRACK = Zone(-630, -434, 164, 360)
SPACES = [space for row in TRACK.inset(4).rows(4) for space in row.columns(4)]
TRAY = Zone(-622, -444, -110, 140)  # inside its walls
RACK = Zone(-636, -432, -290, -122)
# The game's box is beyond the play area. Pieces that leave the game go there, and cards come from it.
BOX = (-560.0, 560.0, 90.0)


def sheet(scene: ConanScene, hero: str) -> Zone:
    """Return where a hero's sheet lies, along the near edge of the board."""
    heroes = sorted(scene.heroes, key=lambda key: (scene.heroes[key].figure != "conan", key))
    pitch = _SHEET_MM[0] + 12
    x = pitch * ((min(len(heroes), 3) - 1) / 2 - (len(heroes) - 1 - heroes.index(hero)))
    return Zone.around(x, -372 - _SHEET_MM[1] / 2, *_SHEET_MM)


def zones(scene: ConanScene, owner: str) -> dict[str, Zone]:
    """Return the zones of a hero's sheet or the Overlord's panel, by name.

    There is one for each gem zone, action box and spell, and for the portrait, items or recovery token.
    """
    if owner == OVERLORD:
        spells = sorted({spell for tile in scene.tiles.values() for spell in tile.spells})
        return _panel(BOOK._replace(left=BOOK.right - _SHEET_MM[0]), "recovery", (*OVERLORD_BOXES, *spells))
    whole = sheet(scene, owner)
    found = _panel(whole, "portrait", HERO_BOXES)
    last = whole.inset(_PAD_MM)._replace(far=found["melee"].near)
    spells = list(dict.fromkeys(scene.heroes[owner].spells))
    cells = last.columns(len(HERO_BOXES))
    return (
        found
        | dict(zip(spells, cells, strict=False))
        | {"items": last._replace(left=cells[len(spells)].left)}
    )


def _panel(whole: Zone, corner: str, boxes: Sequence[str]) -> dict[str, Zone]:
    inside = whole.inset(_PAD_MM)
    top = inside._replace(near=inside.far - 64)
    below = inside._replace(far=top.near, near=top.near - 54)
    return dict(zip((corner, "reserve", "fatigue", "wounds"), top.columns(4), strict=True)) | dict(
        zip(boxes, below.columns(max(len(boxes), 5)), strict=False)
    )
