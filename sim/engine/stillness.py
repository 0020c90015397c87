"""Tells a pile at rest from one that is moving."""

from collections import deque

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import Layout, ticks

# Still means that no point of a piece has moved this far over the window. Judged by distance,
# since the solver leaves a resting piece with a speed that buzzes round zero.
STILL_MM = 0.15
_WINDOW_TICKS = ticks(0.1)


class Stillness:
    def __init__(self, layout: Layout) -> None:
        reach = {key: layout.shapes[key].reach() for key in {piece.shape for piece in layout.moving}}
        self._reach = np.array([reach[piece.shape] for piece in layout.moving])
        self._recent: deque[Array] = deque(maxlen=_WINDOW_TICKS)
        self.ticks = np.zeros(len(layout.moving), dtype=int)  # for which each moving piece has been still

    def watch(self, before: Array, after: Array) -> None:
        count = len(self.ticks)
        self._recent.append(before[:count])
        was, now = self._recent[0], after[:count]
        alignment = np.minimum(np.abs((was[:, 3:] * now[:, 3:]).sum(axis=1)), 1)
        swing = 2 * np.sqrt(1 - alignment**2) * self._reach
        still = np.linalg.norm(now[:, :3] - was[:, :3], axis=1) + swing < STILL_MM
        self.ticks = np.where(still, self.ticks + 1, 0)

    def disturb(self) -> None:
        self.ticks[:] = 0
