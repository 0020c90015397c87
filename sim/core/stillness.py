"""Measures a pile that is left alone: how far its pieces move, and how deeply they overlap."""

import numpy as np

from sim.core.metrics import Metric
from sim.engine.geometry import Array
from sim.engine.layout import Layout, ticks
from sim.engine.world import World

_CREEP_TICKS = ticks(3)

METRICS = {
    "settle_s": Metric("Time to settle (s)", margin=0.5),
    "creep_mm": Metric("Creep in 3 s (mm)", untested="solver error"),
    "height_mm": Metric("Height (mm)", margin=2),
    "overlap_mm": Metric("Deepest overlap (mm)", untested="solver error"),
}


def never_sleeping(layout: Layout) -> Layout:
    """Return a layout whose worlds are stepped however still they are."""
    return layout.replace(physics=layout.physics.replace(sleeping=False))


def creep_mm(world: World) -> float:
    """Run a world for 3 s, and return how far the median piece's centre has moved."""
    before = world.poses
    for _ in range(_CREEP_TICKS):
        world.tick()
    return float(np.median(np.linalg.norm((world.poses - before)[: len(world.layout.moving), :3], axis=1)))


def overlap_mm(world: World) -> float:
    """Return the deepest overlap at any contact."""
    return max([0.0, *(-contact.gap_mm for contact in world.contacts())])


class TravelGauge:
    """Measures how far each moving piece's surface has gone between two sets of poses."""

    def __init__(self, layout: Layout) -> None:
        reach = {key: layout.shapes[key].reach() for key in {piece.shape for piece in layout.moving}}
        self._spans_mm = np.array([2 * reach[piece.shape] for piece in layout.moving])

    def travel_mm(self, before: Array, after: Array) -> Array:
        """Return each piece's shift, plus the most that its rotation can have carried any part of it."""
        before, after = before[: len(self._spans_mm)], after[: len(self._spans_mm)]
        alignment = np.vecdot(before[:, 3:], after[:, 3:])  # the cosine of half the rotation
        swing_mm = self._spans_mm * np.sqrt(np.maximum(1 - alignment**2, 0))
        travel: Array = np.linalg.norm(after[:, :3] - before[:, :3], axis=1) + swing_mm
        return travel
