"""Names and finds what the pointer can be on. Needs no Panda3D.

A thing is a piece, or something printed and named like one: `area:16`, `spell:withering`, `zone:conan melee`.
"""

import math
from collections.abc import Mapping

import numpy as np

from sim.engine.geometry import Array, vector
from sim.engine.layout import Layout
from sim.games.conan.rules import Rules
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import OVERLORD, Zone
from sim.games.conan.table.pieces import CHEST, DIE, ITEM, MODEL, TILE, TOKEN, key_of, named
from sim.view.input.picking import Boxes, on_table
from sim.view.render.orbit import Orbit

AREA, SPELL, ZONE = "area", "spell", "zone"
TRACK = named(ZONE, "track")

FIGURE_SCALE = 1.15  # The figures are drawn as much larger as the spots of an area leave room for.
_LARGEST_CARD = 2.35  # A card on a sheet is drawn at up to this multiple of its size.
_CARD_GAP_MM = 1.5
_SHEETS_Y_MM = (-480.0, -372.0)  # a card grows as it comes from the board's edge to the items' row
_SMALL_MM = 15.0  # a chest, a die or a card on the ground is picked from this far


def kind_of(thing: str | None) -> str:
    """Return the kind in a thing's name, or nothing for None."""
    return (thing or "").partition(":")[0]


def owner_of(zone: str) -> str:
    """Return the hero, or the Overlord, on whose sheet a zone is."""
    return key_of(zone).partition(" ")[0]


def portrait_of(owner: str) -> str:
    """Return the zone whose click chooses a hero, or the Overlord, and shows that one's sheet."""
    return named(ZONE, f"{owner} portrait")


def enlargements(layout: Layout, poses: Array) -> dict[str, float]:
    """Return how much larger each card is drawn: on a sheet, as much as its neighbours leave room for.

    The piece itself is small enough to lie between the models on the board.
    """
    names = [name for name in layout.names(ITEM) if not np.isnan(poses[layout.rows[name], 0])]
    places = poses[[layout.rows[name] for name in names], :2]
    apart = (np.abs(places[:, None] - places) / (np.array(floor_plan.ITEM_MM[:2]) + _CARD_GAP_MM)).max(axis=2)
    np.fill_diagonal(apart, math.inf)
    most = np.interp(places[:, 1], _SHEETS_Y_MM, (_LARGEST_CARD, 1))
    return dict(zip(names, np.clip(apart.min(axis=1, initial=math.inf), 1, most).tolist(), strict=True))


class Things:
    """Where the things of one table are."""

    def __init__(self, rules: Rules, layout: Layout) -> None:
        self._rules, self._layout, self._boxes = rules, layout, Boxes(layout)
        self._small = [name for kind in (CHEST, ITEM, DIE) for name in layout.names(kind)]
        self._solid = {*self._small, *(name for kind in (MODEL, TILE, TOKEN) for name in layout.names(kind))}
        self._printed = [(TRACK, floor_plan.TRACK)] + [
            (named(SPELL, key) if key in rules.spells else named(ZONE, f"{owner} {key}"), zone)
            for owner in (*rules.heroes, OVERLORD)
            for key, zone in floor_plan.zones(rules.scene, owner).items()
        ]

    def at(self, poses: Array, orbit: Orbit, pixel: Array, size: tuple[int, int]) -> str | None:
        """Return the thing that is seen at a pixel, or None for the bare table."""
        eye, sight = orbit.eye, np.array(orbit.sight((pixel[0], pixel[1]), size))

        def aside(piece: str) -> float:
            return float(np.linalg.norm(np.cross(poses[self._layout.rows[piece], :3] - eye, sight)))

        there = (piece for piece in self._small if not np.isnan(poses[self._layout.rows[piece], 0]))
        near = [piece for piece in there if aside(piece) < _SMALL_MM]
        hit = self._boxes.pick(poses, eye, sight, self._solid)
        if near or hit:  # In a pile of cards, the top one is hit.
            first = hit.piece if hit else near[0]
            return min([first, *near], key=lambda piece: aside(piece) - 2 * (piece == first))
        x, y, _ = on_table(eye, sight)
        for thing, zone in (*self._cards(poses).items(), *self._printed):
            if zone.holds(x, y):
                return thing
        area = self._rules.scene.board.area_at(x, y)
        return named(AREA, area) if area else None

    def place(self, thing: str | None, poses: Array) -> Array | None:
        """Return the middle of a thing, or None if it is not on the table."""
        if thing in self._layout.rows:
            at = poses[self._layout.rows[thing], :3]
            return None if np.isnan(at).any() else at
        if thing and kind_of(thing) == AREA:
            return np.array([*self._rules.areas[int(key_of(thing))].dot_mm, 0])
        zone = self.outline(thing, poses) if thing else None
        return np.array([*zone.middle, floor_plan.CARD_THICKNESS_MM]) if zone else None

    def pixel(
        self, thing: str | None, poses: Array, orbit: Orbit, size: tuple[int, int]
    ) -> tuple[float, float] | None:
        """Return the pixel at which the middle of a thing is seen, or None if it is not on the table."""
        at = self.place(thing, poses)
        return None if at is None else orbit.pixel(vector(at), size)

    def outline(self, thing: str, poses: Array) -> Zone | None:
        """Return the rectangle that a card, a tile or something printed covers, and None for the rest."""
        if kind_of(thing) == TILE and (at := self.place(thing, poses)) is not None:
            return Zone.around(at[0], at[1], *floor_plan.TILE_MM[:2])
        if kind_of(thing) == ITEM:
            return self._cards(poses).get(thing)
        return next((zone for name, zone in self._printed if name == thing), None)

    def _cards(self, poses: Array) -> Mapping[str, Zone]:
        (width, depth, _), rows = floor_plan.ITEM_MM, self._layout.rows
        return {
            card: Zone.around(poses[rows[card], 0], poses[rows[card], 1], width * scale, depth * scale)
            for card, scale in enlargements(self._layout, poses).items()
        }
