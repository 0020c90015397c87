"""What a player can see of a pile: how high it is where, and what lies on what."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, transform
from sim.engine.limbs import Beads, beads_of
from sim.engine.world import World

COVER_MM = 40.0  # Whatever a piece would meet in this much lift lies on it or hooks it.

_SKY_MM = 400.0


class PileGeometry:
    """The pieces of a world at one tick, each approximated by spheres, which are called beads."""

    def __init__(self, world: World, target_kind: str, floor_mm: float = 0) -> None:
        """Measure the pile as it lies.

        Pieces of `target_kind` are there to be lifted. `floor_mm` is the top of what the pile lies on.
        """
        layout = world.layout
        self.world = world
        self.names = world.present
        self._floor_mm = floor_mm
        pieces = [layout.by_name[name] for name in self.names]
        rows = np.array([layout.rows[name] for name in self.names], dtype=int)
        self.is_target = np.array([piece.kind == target_kind for piece in pieces], dtype=bool)
        self.places = world.poses[rows, :3]
        by_shape = {key: beads_of(layout.shapes[key]) for key in {piece.shape for piece in pieces}}
        beads = [by_shape[piece.shape] for piece in pieces]
        self.owner = np.repeat(np.arange(len(beads)), [len(string.radii) for string in beads])
        local = np.vstack([np.empty((0, 3))] + [string.centres for string in beads])
        self.radii: Array = np.concatenate([np.empty(0)] + [string.radii for string in beads])
        self.centres = transform(world.poses[rows[self.owner]], local)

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
        return np.flatnonzero(np.hypot(*(self.centres[:, :2] - point[:2]).T) < distance + self.radii)

    def lift_to_clear(self, beads: Beads) -> float:
        """Return how far beads must rise to rest on the pieces, or minus infinity if none is in line."""
        _, above, reach = self._in_line(beads)
        return float((above + reach).max(initial=-np.inf))

    def in_the_way(self, name: str, rise_mm: float) -> NDArray[np.bool_]:
        """Return a mask of the pieces that this one would meet if it were raised straight up by so much."""
        index = self.names.index(name)
        own = self.owner == index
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
        (x, y, _), radii = beads.centres.T, beads.radii
        # One matrix product tests every pair for overlap. Its rounding varies by processor, so it serves only
        # as a broad phase, and the pairs that pass are tested again exactly.
        rough = (
            np.column_stack([2 * x, 2 * y, 2 * radii, radii**2 - x**2 - y**2, np.ones_like(x)]) @ self._terms
        )
        given, others = np.divmod(np.flatnonzero(rough > -1e-6), len(self.radii))
        offset = self.centres[others] - beads.centres[given]
        room = (self.radii[others] + radii[given]) ** 2 - offset[:, 0] ** 2 - offset[:, 1] ** 2
        overlap = room > 0
        return others[overlap], offset[overlap, 2], np.sqrt(room[overlap])

    @cached_property
    def _terms(self) -> Array:
        x, y, _ = self.centres.T
        return np.array([x, y, self.radii, np.ones_like(x), self.radii**2 - x**2 - y**2])
