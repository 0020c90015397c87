"""Finds pieces by the boxes round them: what the pointer is on, and what a carried piece must clear."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, transform, unrotate
from sim.engine.layout import TABLE, Layout

_SIGNS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_FARTHEST_MM = 5000.0


class Hit(NamedTuple):
    """A piece, and the point at which a line of sight enters its box."""

    piece: str
    point: Array


def on_table(eye: Array, direction: Array) -> Array:
    """Return where a line of sight meets the table's plane, or a point far off if it rises."""
    point: Array = eye + direction * min(eye[2] / max(-direction[2], 1e-6), _FARTHEST_MM)
    return point


class Boxes:
    """The bounding box of each of a layout's pieces, in the piece's own frame."""

    def __init__(self, layout: Layout) -> None:
        fixed = [piece for piece in layout.pieces if piece.fixed_at and piece.name != TABLE]
        pieces = [*layout.moving, *fixed]
        corners = {key: layout.shapes[key].corners() for key in {piece.shape for piece in pieces}}
        self._names = np.array([piece.name for piece in pieces], dtype=object)
        self._low = np.array([corners[piece.shape].min(axis=0) for piece in pieces]).reshape(-1, 3)
        self._high = np.array([corners[piece.shape].max(axis=0) for piece in pieces]).reshape(-1, 3)
        self._fixed = np.array([piece.fixed_at for piece in fixed]).reshape(-1, 7)
        self._moving = len(layout.moving)
        self._airy = [len(layout.shapes[piece.shape].parts) > 1 for piece in pieces]

    def pick(self, poses: Array, eye: Array, direction: Array, among: Collection[str]) -> Hit | None:
        """Return which of these pieces is seen along a line of sight, if any."""
        placed = self._placed(poses)
        start, way = unrotate(placed[:, 3:], eye - placed[:, :3]), unrotate(placed[:, 3:], direction)
        with np.errstate(divide="ignore", invalid="ignore"):
            one, other = (self._low - start) / way, (self._high - start) / way
        enters, leaves = np.minimum(one, other).max(axis=1), np.maximum(one, other).min(axis=1)
        hits = [row for row in np.flatnonzero((enters > 0) & (enters <= leaves)) if self._names[row] in among]
        if not hits:
            return None
        nearest = min(hits, key=lambda row: enters[row])
        if self._airy[nearest]:  # a figure's box is mostly air, through which one behind it is seen
            aside = np.linalg.norm(np.cross(start, way), axis=1)
            nearest = min((row for row in hits if self._airy[row]), key=lambda row: aside[row])
        return Hit(self._names[nearest], eye + direction * enters[nearest])

    def top_along(
        self, poses: Array, start: Array, end: Array, rows: Sequence[int], width_mm: float
    ) -> float:
        """Return the height of the tallest piece, but for some rows, within a width of a line."""
        low, high = self.bounds(poses)
        steps = np.linspace(start[:2], end[:2], int(np.hypot(*(end - start)[:2]) / width_mm) + 2)[:, None]
        near = ((steps > low[:, :2] - width_mm) & (steps < high[:, :2] + width_mm)).all(axis=2).any(axis=0)
        return float(np.delete(np.where(near, high[:, 2], 0), rows).max(initial=0))

    def bounds(self, poses: Array) -> tuple[Array, Array]:
        """Return the lowest and highest x, y and z of each box as it lies. The moving pieces come first."""
        boxes = self._low[:, None] + _SIGNS * (self._high - self._low)[:, None]
        corners = transform(self._placed(poses)[:, None], boxes)
        return corners.min(axis=1), corners.max(axis=1)

    def _placed(self, poses: Array) -> Array:
        return np.vstack([poses[: self._moving], self._fixed])
