"""The places to which pieces snap in free mode. Needs no Panda3D."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.conan.rules.roster import Roster
from sim.games.conan.schema.board import Area, Point
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import OVERLORD, Zone
from sim.games.conan.table.pieces import (
    CHEST,
    DIE,
    GEM,
    ITEM,
    MODEL,
    RECOVERY,
    TILE,
    TOKEN,
    key_of,
    named,
)
from sim.games.conan.table.spares import REINFORCEMENT_TOKEN, original
from sim.view.input.table_kit import Slot

# A slot is taken if another piece of the same kind is this near to it.
_TAKEN_MM = {MODEL: 18.0, CHEST: 15.0, GEM: 8.0, TILE: 30.0, ITEM: 15.0, TOKEN: 12.0, DIE: 18.0}
_MOST_IN_A_ZONE = 40
_ITEM_PITCH_MM, _TOKEN_PITCH_MM, _DIE_PITCH_MM = (25.0, 18.0), (20.0, 20.0), (29.0, 29.0)


class FreeSlots:
    """Finds the nearest free slot for a piece in the area or the printed zone that it is over."""

    def __init__(self, roster: Roster, layout: Layout) -> None:
        self._roster, self._layout = roster, layout
        self._rows = {kind: [layout.rows[name] for name in layout.names(kind)] for kind in _TAKEN_MM}
        self._zones: dict[str, list[tuple[Zone, Sequence[Point]]]] = {}
        for kind, zone, points in _printed_slots(roster):
            self._zones.setdefault(kind, []).append((zone, points))

    def nearest(self, piece: str, spot: Array, poses: Array) -> Slot | None:
        """Return the slot for a piece that is carried over a spot, or None if there is no free one."""
        kind, (x, y, _) = self._layout.by_name[piece].kind, spot
        points = next((points for zone, points in self._zones.get(kind, ()) if zone.holds(x, y)), ())
        if number := self._roster.scene.board.area_at(x, y):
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

    def _clear_of_the_dragon(self, area: Area, poses: Array) -> list[Point]:
        dragon = poses[self._layout.rows[named(MODEL, self._roster.dragon)], :2]
        is_here = area.dragon_spot and math.dist(dragon, area.dragon_spot[:2]) < _TAKEN_MM[MODEL]
        return [at for spot, at in enumerate(area.spots_mm) if not (is_here and spot in area.dragon_covers)]


def _printed_slots(roster: Roster) -> Iterator[tuple[str, Zone, Sequence[Point]]]:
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
