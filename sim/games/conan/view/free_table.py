"""Conan's controls with no referee: carry any piece, snap it to its place, and throw any dice."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PIL import Image

from sim.core.free_table import grouped
from sim.core.inputs import Throw
from sim.core.records import Checkpoint
from sim.engine.geometry import IDENTITY, Array, from_degrees, rotate
from sim.engine.layout import Layout, Piece
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.schema import Area, ConanScene, Point
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import OVERLORD, Zone
from sim.games.conan.table.free_mode import DICE_OF_A_COLOUR, laid_scene
from sim.games.conan.table.pieces import (
    CHEST,
    DIE,
    DIE_COLOURS,
    GEM,
    ITEM,
    MODEL,
    RECOVERY,
    REINFORCEMENT_TOKEN,
    SECOND_DRAGON,
    TILE,
    TOKEN,
    key_of,
    named,
    original,
    sort_of,
)
from sim.games.conan.view.prints import artwork
from sim.games.conan.view.prints.decals import sides_of
from sim.live.protocol import PlayInput
from sim.view.input.free_table import FreeTableControls
from sim.view.input.play_controls import PlayContext
from sim.view.input.table_kit import Slot, Sort
from sim.view.ui.layout import Button, Column, Row, Text
from sim.view.ui.widgets import DARK, GOLD, PANEL

# A slot is taken if another piece of the same kind is this near to it.
_TAKEN_MM = {MODEL: 18.0, CHEST: 15.0, GEM: 8.0, TILE: 30.0, ITEM: 15.0, TOKEN: 12.0, DIE: 18.0}
_MOST_IN_A_ZONE = 40
_ITEM_PITCH_MM, _TOKEN_PITCH_MM, _DIE_PITCH_MM = (25.0, 18.0), (20.0, 20.0), (29.0, 29.0)

_KINDS = (MODEL, CHEST, TOKEN, GEM, DIE, ITEM, TILE)  # in the tray's order
_DICE = {"R": "Red die", "O": "Orange die", "Y": "Yellow die"}
_FACING_THE_PLAYERS = from_degrees(0, 0, -90)


def _printed_slots(roster: ConanRoster) -> Iterator[tuple[str, Zone, Sequence[Point]]]:
    """Yield each zone beside the board, with the kind of piece that it is for and its slots."""
    for owner in (*roster.heroes, OVERLORD):
        for key, zone in floor_plan.zones(roster.scene, owner).items():
            if key == "items":
                yield ITEM, zone, _grid(zone, _ITEM_PITCH_MM)
            elif key == RECOVERY:
                yield TOKEN, zone, [zone.middle]
            elif key != "portrait":
                yield GEM, zone, _grid(zone, floor_plan.GEM_PITCH_MM)
    for zone in floor_plan.RIVER:
        yield TILE, zone, [(zone.middle[0], zone.middle[1] - 12)]
    for zone in floor_plan.SPACES:
        yield TOKEN, zone, [(zone.middle[0], zone.middle[1] - 8)]
    second = floor_plan.SECOND_TILE
    yield TILE, second, [second.middle]
    yield TOKEN, second, _grid(second._replace(far=second.near + 34), _TOKEN_PITCH_MM)
    yield TOKEN, floor_plan.SPARE_TOKENS, _grid(floor_plan.SPARE_TOKENS, _TOKEN_PITCH_MM)
    yield DIE, floor_plan.RACK, _grid(floor_plan.RACK, _DIE_PITCH_MM)


def _grid(zone: Zone, pitch: tuple[float, float]) -> list[Point]:
    return list(dict.fromkeys(zone.slot(number, pitch)[:2] for number in range(_MOST_IN_A_ZONE)))


class ConanKit:
    """The `TableKit` of free mode."""

    def __init__(self, scene: ConanScene, layout: Layout) -> None:
        self._scene, self._layout, self._roster = scene, layout, ConanRoster(scene)
        self._rows = {kind: [layout.rows[name] for name in layout.names(kind)] for kind in _TAKEN_MM}
        self._zones: dict[str, list[tuple[Zone, Sequence[Point]]]] = {}
        for kind, zone, points in _printed_slots(self._roster):
            self._zones.setdefault(kind, []).append((zone, points))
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
        """Return the nearest free slot for a piece, in the area or the printed zone at a spot, if any."""
        kind, (x, y, _) = self._layout.by_name[piece].kind, spot
        points = next((points for zone, points in self._zones.get(kind, ()) if zone.holds(x, y)), ())
        if number := self._scene.board.area_at(x, y):
            area = self._roster.areas[number]
            if kind == MODEL and key_of(original(piece)) == self._roster.dragon:
                return Slot(*area.dragon_spot) if area.dragon_spot else None
            if kind == MODEL:
                points = self._clear_of_the_dragon(area, poses)
            elif kind == CHEST or original(piece) == REINFORCEMENT_TOKEN:
                points = [area.cache_mm]
        others = poses[[row for row in self._rows[kind] if row != self._layout.rows[piece]], :2]
        free = (at for at in points if not (np.linalg.norm(others - at, axis=1) < _TAKEN_MM[kind]).any())
        nearest = min(free, key=lambda at: math.dist(at, (x, y)), default=None)
        return Slot(*nearest) if nearest else None

    def scene(self, checkpoint: Checkpoint) -> tuple[ConanScene, list[str]]:
        """Return the refereed scene that starts as the table lies, and some sentences on it."""
        return laid_scene(self._scene, self._layout, checkpoint)

    def _clear_of_the_dragon(self, area: Area, poses: Array) -> list[Point]:
        dragon = poses[self._layout.rows[named(MODEL, self._roster.dragon)], :2]
        is_here = area.dragon_spot and math.dist(dragon, area.dragon_spot[:2]) < _TAKEN_MM[MODEL]
        return [at for spot, at in enumerate(area.spots_mm) if not (is_here and spot in area.dragon_covers)]

    def _sort(self, pieces: list[Piece]) -> Sort:
        first = pieces[0]
        rotation = _FACING_THE_PLAYERS if first.kind == MODEL else IDENTITY
        picture = None if first.kind in (CHEST, GEM) else partial(self._picture, first)
        return Sort(self._title(first.name), [piece.name for piece in pieces], rotation, picture)

    def _picture(self, piece: Piece) -> Image.Image:
        name = original(piece.name)
        if piece.kind == MODEL:
            profile = self._roster.profiles[key_of(name)]
            return artwork.medallion(profile.figure, profile.colour)
        if piece.kind == DIE:
            return artwork.die_face(key_of(name)[0], 2).image
        return sides_of(self._roster, piece.replace(name=name))[0][0].image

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


class FreeConanControls(FreeTableControls):
    """Adds a panel for choosing and throwing dice to the free table's controls."""

    def __init__(self, context: PlayContext) -> None:
        scene, layout = context.match.scene, context.table_view.renderer.layout
        assert isinstance(scene, ConanScene), "these are Conan's controls"
        super().__init__(context, ConanKit(scene, layout))
        self.carrier.upright = layout.names(MODEL)
        self._counts = dict.fromkeys(DIE_COLOURS, 1)
        self._labels = {
            colour: Text("1", 0.052, DARK, align="centre", bold=True, grow=1) for colour in DIE_COLOURS
        }
        rows = (
            Row(
                Button("−", partial(self._count, colour, -1), 0.11, name=f"{colour} dice: −"),
                Row(self._labels[colour], height=0.09, grow=1, colour=paint, radius=0.014),
                Button("+", partial(self._count, colour, 1), 0.11, name=f"{colour} dice: +"),
                gap=0.03,
            )
            for colour, paint in DIE_COLOURS.items()
        )
        dice = Column(
            *rows, Button("Throw", self._throw, main=True), gap=0.022, padding=0.025, width=0.42, colour=PANEL
        )
        self.place_for_players(dice, (1, 0))

    def _count(self, colour: str, change: int) -> None:
        self._counts[colour] = min(max(self._counts[colour] + change, 0), DICE_OF_A_COLOUR)
        self._labels[colour].say(str(self._counts[colour]))

    def _throw(self) -> None:
        if self.frame:
            free = self.selection.loose(self.frame.poses)
            dice = [
                name
                for colour, count in self._counts.items()
                for name in [each for each in free if each.startswith(named(DIE, colour))][:count]
            ]
            if len(dice) < sum(self._counts.values()):
                self.context.say("Too few dice are loose on the table. Add or unlock some.", GOLD)
            else:
                self.context.send(PlayInput(self.frame.move, Throw(dice=tuple(dice))))
