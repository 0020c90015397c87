"""Conan's pieces, as the controls of a free table see them. Needs no Panda3D."""

from sim.core.records import Checkpoint
from sim.core.spares import grouped
from sim.engine.geometry import IDENTITY, Array, from_degrees, rotate
from sim.engine.layout import Layout, Piece
from sim.games.conan.rules.roster import Roster
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.table.laid_scene import laid_scene
from sim.games.conan.table.pieces import CHEST, DIE, GEM, ITEM, MODEL, SECOND_DRAGON, TILE, TOKEN, key_of
from sim.games.conan.table.spares import original, sort_of
from sim.games.conan.view.free_slots import FreeSlots
from sim.view.input.table_kit import Slot, Sort

_KINDS = (MODEL, CHEST, TOKEN, GEM, DIE, ITEM, TILE)  # in the tray's order
_DICE = {"R": "Red die", "O": "Orange die", "Y": "Yellow die"}
_SWATCHES = {CHEST: "#8a5a2b", TOKEN: "#ffcf5c", TILE: "#c9bba6"}
_FACING_THE_PLAYERS = from_degrees(0, 0, -90)


class ConanKit:
    """The `TableKit` of free mode."""

    def __init__(self, scene: ConanScene, layout: Layout) -> None:
        self._scene, self._layout, self._roster = scene, layout, Roster(scene)
        self._slots = FreeSlots(self._roster, layout)
        pieces = sorted(layout.moving, key=lambda piece: _KINDS.index(piece.kind))
        self.sorts = [
            self._sort(sort) for sort in grouped(pieces, lambda each: sort_of(self._roster, each.name))
        ]

    def title(self, piece: str, poses: Array) -> str:
        """Return a piece's name, unless it is a card that lies face down. Fixed pieces have none."""
        if piece not in self._layout.rows:
            return ""
        kind, key = self._layout.by_name[piece].kind, key_of(piece)
        if kind == ITEM and rotate(poses[self._layout.rows[piece], 3:], (0, 0, 1))[2] < 0:
            return "A card, face down"
        return self._roster.names[key] if kind == MODEL and original(piece) == piece else self._title(piece)

    def place(self, x: float, y: float) -> str:
        """Return the name and number of the area at a point, or nothing."""
        area = self._scene.board.area_at(x, y)
        return self._roster.names[area] if area else ""

    def slot(self, piece: str, spot: Array, poses: Array) -> Slot | None:
        """Return the nearest free slot for a piece, in the area or the printed zone at a spot."""
        return self._slots.nearest(piece, spot, poses)

    def scene(self, checkpoint: Checkpoint) -> tuple[ConanScene, list[str]]:
        """Return the refereed scene that starts as the table lies, and some sentences on it."""
        return laid_scene(self._scene, self._layout, checkpoint)

    def _sort(self, pieces: list[Piece]) -> Sort:
        first = pieces[0]
        colour = _SWATCHES.get(first.kind) or (first.look.colour if first.look else "#ffffff")
        rotation = IDENTITY
        if first.kind == MODEL:
            colour, rotation = self._roster.profiles[key_of(first.name)].colour, _FACING_THE_PLAYERS
        return Sort(self._title(first.name), colour, [piece.name for piece in pieces], rotation)

    def _title(self, piece: str) -> str:
        """Return the name of a piece's sort."""
        (kind, key), names = sort_of(self._roster, piece), self._roster.names
        if kind == MODEL and key in self._scene.tiles:
            return self._scene.tiles[key].model_name or names[key]
        if kind in (MODEL, ITEM):
            return names[key]
        if kind == TILE:
            return "Second Dragon tile" if key == SECOND_DRAGON else f"{names[key]} tile"
        if kind == GEM:
            return "Overlord’s gem" if key else "Hero’s gem"
        return _DICE[key] if kind == DIE else f"{key} {kind}".strip().capitalize()
