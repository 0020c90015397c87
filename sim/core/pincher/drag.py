"""Follows a drag of the mouse that may have begun before the jaws were ready for it."""

import math

import numpy as np

from sim.engine.geometry import Array, Vector, capped
from sim.engine.layout import TICKS_PER_SECOND

_SLOWEST_CATCH_UP_MM = 30.0 / TICKS_PER_SECOND  # a tick
_PAUSE_TICKS = 3  # a shorter gap in the pointer's movement is only the window's frame rate


class Drag:
    """The pointer's movement since a press.

    What it moves while the jaws come down and close is made up afterwards, at the pace of the hand. So a
    jerk stays a jerk, and a slow pull stays slow.
    """

    def __init__(self) -> None:
        self._head_start: Array = np.zeros(3)
        self._path_mm = 0.0
        self._moving_ticks = 0
        self._ticks_since_moved = 0

    def wait(self, drag_mm: Vector) -> None:
        """Note one tick of the drag that the pincher cannot yet follow."""
        self._ticks_since_moved += 1
        if step := math.dist(drag_mm, self._head_start):
            self._path_mm += step
            self._moving_ticks += min(self._ticks_since_moved, _PAUSE_TICKS)
            self._head_start, self._ticks_since_moved = np.array(drag_mm, dtype=float), 0

    def follow(self, drag_mm: Vector) -> Array:
        """Return how far the pincher should have moved from where it closed, one tick later."""
        pace = max(self._path_mm / max(self._moving_ticks, 1), _SLOWEST_CATCH_UP_MM)
        self._head_start = self._head_start - capped(self._head_start, pace)
        return np.subtract(drag_mm, self._head_start)
