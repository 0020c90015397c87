"""Finds pieces that start inside each other, which the solver would throw apart."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, transform
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World

# An overlap counts if it is deeper than this, or than this fraction of either piece's least side.
_DEEP_MM, _DEEP_FRACTION = 1.0, 0.25


class Overlap(NamedTuple):
    """A moving piece that reaches into another piece, or into the table."""

    piece: str
    other: str
    depth_mm: float


def overlaps(layout: Layout, snapshot: Snapshot) -> Iterator[Overlap]:
    """Yield at most one overlap for each moving piece: with a fixed piece, or else with an earlier one."""
    poses = {piece.name: piece.fixed_at for piece in layout.pieces if piece.fixed_at} | snapshot
    names = list(poses)
    corners = {key: shape.corners() for key, shape in layout.shapes.items()}
    own = [corners[layout.by_name[name].shape] for name in names]
    limits = [min(_DEEP_MM, _DEEP_FRACTION * np.ptp(points, axis=0).min()) for points in own]
    boxes = [_box_corners(points.min(axis=0), points.max(axis=0)) for points in own]
    placed = transform(np.array(list(poses.values()))[:, None], boxes)
    lows, highs = placed.min(axis=1), placed.max(axis=1)
    with World(layout, snapshot) as world:
        for row in range(len(names) - len(snapshot), len(names)):
            near = (lows[:row] < highs[row]).all(axis=1) & (highs[:row] > lows[row]).all(axis=1)
            for other in np.flatnonzero(near):
                depth_mm = world.depth_inside_mm(names[row], names[other])
                if depth_mm > min(limits[row], limits[other]):
                    yield Overlap(names[row], names[other], depth_mm)
                    break


def _box_corners(low: Array, high: Array) -> list[tuple[float, ...]]:
    return list(product(*zip(low, high, strict=True)))
