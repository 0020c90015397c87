"""How far the camera may zoom out and stray, so that the table stays in view. Needs no Panda3D."""

from dataclasses import replace
from itertools import product

import numpy as np

from sim.engine.geometry import Array, Vector, vector
from sim.view.render.orbit import Orbit

_LEAST_ROOM = 1.1  # where the first view already shows the table's edge, it may still draw back a little


class CameraLimits:
    """The views that are allowed round a first view, in a window of one size.

    The farther out the camera is, the less it may stray, so zooming right out always centres the table.
    """

    def __init__(self, home: Orbit, table_corner: Array, size: tuple[int, int]) -> None:
        self._home = np.array(home.target)
        half = table_corner[:2]
        self._low = np.minimum([*-half, 0], self._home)
        self._high = np.maximum([*half, self._home[2] + home.distance_mm / 2], self._home)
        self.farthest_mm = max(_filling_distance(home, half, size), _LEAST_ROOM * home.distance_mm)

    def zoomed(self, view: Orbit, factor: float, sight: Vector) -> Orbit:
        """Return a view zoomed along a line of sight, as far as is allowed."""
        return self.confined(view.zoomed_at(min(factor, self.farthest_mm / view.distance_mm), sight))

    def confined(self, view: Orbit) -> Orbit:
        """Return a view with its target brought back to where it may be at that distance."""
        room = max(1 - view.distance_mm / self.farthest_mm, 0)
        low, high = (self._home + (edge - self._home) * room for edge in (self._low, self._high))
        return replace(view, target=vector(np.clip(view.target, low, high)))


def _filling_distance(view: Orbit, half_table: Array, size: tuple[int, int]) -> float:
    """Return the greatest distance at which each corner of the window shows the table, or 0 if none does."""
    sights = np.array([view.sight(corner, size) for corner in product((0, size[0]), (0, size[1]))])
    if (sights[:, 2] >= 0).any():
        return 0
    # Where a corner's line of sight meets the table is linear in the distance.
    run = sights[:, :2] / -sights[:, 2:]
    target, back = np.array(view.target), -view.axes[1]
    start, per_mm = target[:2] + run * target[2], back[:2] + run * back[2]
    return float(((half_table - np.sign(per_mm) * start) / np.maximum(np.abs(per_mm), 1e-9)).min())
