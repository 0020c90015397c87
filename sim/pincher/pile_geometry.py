"""What a player can see of a pile: how high it is where, and what lies on what."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, rotate
from sim.engine.limbs import Beads, beads_of
from sim.engine.world import World

COVER_MM = 40.0  # Whatever a piece would meet in this much lift lies on it or hooks it.

_SKY_MM = 400.0


class PileGeometry:
    """The pieces of a world at one tick, each approximated by spheres, which are called beads."""

    def __init__(self, world: World, target_kinds: Collection[str] = (), floor_mm: float = 0) -> None:
        """Measure the pile as it lies.

        Pieces of `target_kinds` are there to be lifted. `floor_mm` is the top of what the pile lies on.
        """
        layout = world.layout
        self.world = world
        self.names = world.present
        self._floor_mm = floor_mm
        pieces = [layout.by_name[name] for name in self.names]
        rows = np.array([layout.rows[name] for name in self.names], dtype=int)
        self.is_target = np.array([piece.kind in target_kinds for piece in pieces], dtype=bool)
        self.places = world.poses[rows, :3]
        by_shape = {key: beads_of(layout.shapes[key]) for key in {piece.shape for piece in pieces}}
        beads = [by_shape[piece.shape] for piece in pieces]
        counts = np.array([len(string.radii) for string in beads], dtype=int)
        self.owner = np.arange(len(beads)).repeat(counts)
        local = np.concatenate([np.empty((0, 3))] + [string.centres for string in beads])
        self.radii: Array = np.concatenate([np.empty(0)] + [string.radii for string in beads])
        # Each coordinate has a row to itself, which numpy works through several times as fast.
        axes = rotate(world.poses[rows, None, 3:], np.eye(3)).transpose(1, 2, 0).repeat(counts, axis=2)
        self._columns = (axes * local.T[:, None]).sum(axis=0) + self.places.T.repeat(counts, axis=1)
        self.centres: Array = self._columns.T

    @property
    def targets(self) -> list[str]:
        """The pieces that are there to be lifted."""
        return [name for name, is_target in zip(self.names, self.is_target, strict=True) if is_target]

    @cached_property
    def top_mm(self) -> float:
        """The height above which nothing is in the pincher's way."""
        return float((self.centres[:, 2] + self.radii).max(initial=self._floor_mm))

    def ground(self, points: Array, least_mm: float = 0) -> Array:
        """Return the height of the fixed piece or the table under each point, or `least_mm` if more."""
        starts, ends = (
            np.column_stack([points[:, :2], np.full(len(points), z)]) for z in (_SKY_MM, least_mm)
        )
        return self.world.cast_at_fixed(starts, ends)[:, 2]

    def near(self, point: Array, distance: float) -> NDArray[np.intp]:
        """Return the indices of the beads within a distance of a point, as seen from above."""
        x, y = self._columns[0] - point[0], self._columns[1] - point[1]
        return np.flatnonzero(x * x + y * y < (distance + self.radii) ** 2)

    def lift_to_clear(self, beads: Beads) -> float:
        """Return how far beads must rise to rest on the pieces, or minus infinity if none is in line."""
        _, above, reach = self._in_line(beads)
        return float((above + reach).max(initial=-np.inf))

    def in_the_way(self, name: str, rise_mm: float) -> NDArray[np.bool_]:
        """Return a mask of the pieces that this one would meet if it were raised straight up by so much."""
        index = self.names.index(name)
        own = slice(*self.owner.searchsorted((index, index + 1)))
        others, above, reach = self._in_line(Beads(self.centres[own], self.radii[own]))
        blocking = np.zeros(len(self.names), dtype=bool)
        blocking[self.owner[others[(above > 0) & (above - reach < rise_mm)]]] = True
        blocking[index] = False
        return blocking

    def sighted(self, eye: Array, direction: Array, slack_mm: float) -> tuple[str, Array] | None:
        """Return the first piece on a line of sight, and the middle of its limb there.

        If the line hits nothing, return the nearest target within `slack_mm` of it, or else None.
        """
        offset = self.centres - eye
        depth = offset @ direction
        wide_by = np.linalg.norm(offset - depth[:, None] * direction, axis=1) - self.radii
        if (wide_by < 0).any():
            bead = np.argmin(np.where(wide_by < 0, depth - self.radii, np.inf))
        else:
            wide_by[~self.is_target[self.owner]] = np.inf
            if not (wide_by < slack_mm).any():
                return None
            bead = np.argmin(wide_by)
        return self.names[self.owner[bead]], self.centres[bead]

    def _in_line(self, beads: Beads) -> tuple[NDArray[np.intp], Array, Array]:
        """Find each pair of a bead of the pile and a given bead that overlap as seen from above.

        Return the index of the first, how far it is above the second, and how far apart in height they are
        when they touch.
        """
        (x, y, z), radii = beads.centres.T, beads.radii
        west, east, south, north = self._boxes
        near = np.flatnonzero(
            (west < (x + radii).max())
            & (east > (x - radii).min())
            & (south < (y + radii).max())
            & (north > (y - radii).min())
        )
        # One matrix product tests every pair for overlap. Its rounding varies by processor, so it serves only
        # as a broad phase, and the pairs that pass are tested again exactly.
        terms = np.array([2 * x, 2 * y, 2 * radii, radii**2 - x**2 - y**2, np.ones(len(x))])
        given, others = np.divmod(np.flatnonzero(terms.T @ self._terms[:, near] > -1e-6), len(near))
        others = near[others]
        their_x, their_y, their_z = self._columns.take(others, axis=1)
        room = (
            (self.radii[others] + radii[given]) ** 2 - (their_x - x[given]) ** 2 - (their_y - y[given]) ** 2
        )
        overlap = room > 0
        return others[overlap], (their_z - z[given])[overlap], np.sqrt(room[overlap])

    @cached_property
    def _boxes(self) -> tuple[Array, Array, Array, Array]:
        x, y, _ = self._columns
        return x - self.radii, x + self.radii, y - self.radii, y + self.radii

    @cached_property
    def _terms(self) -> Array:
        x, y, _ = self._columns
        return np.array([x, y, self.radii, np.ones_like(x), self.radii**2 - x**2 - y**2])
