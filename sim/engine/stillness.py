"""Tells a pile at rest from one that is moving."""

from collections import deque

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import Layout, ticks

# A piece is still if no point of it has moved this many mm over either span. Judged by distance,
# since the solver leaves a resting piece with a speed that buzzes round zero. The long span is for
# tightly hooked limbs, which can tremble for ever and go nowhere.
_SHORT_TICKS, _SHORT_MM = ticks(0.1), 0.2
_LONG_TICKS, _LONG_MM = ticks(1), 2.0


class Stillness:
    def __init__(self, layout: Layout) -> None:
        reach = {key: layout.shapes[key].reach() for key in {piece.shape for piece in layout.moving}}
        self._reach = np.array([reach[piece.shape] for piece in layout.moving])
        self._recent: deque[Array] = deque(maxlen=_LONG_TICKS)
        self.ticks = np.zeros(len(layout.moving), dtype=int)  # for which each moving piece has been still

    def watch(self, before: Array, after: Array) -> None:
        recent, count = self._recent, len(self.ticks)
        recent.append(before[:count])
        was, now = np.array([recent[-min(_SHORT_TICKS, len(recent))], recent[0]]), after[:count]
        alignment = np.minimum(np.abs((was[..., 3:] * now[:, 3:]).sum(axis=2)), 1)
        swing = 2 * np.sqrt(1 - alignment**2) * self._reach
        lately, long_since = np.linalg.norm(now[:, :3] - was[..., :3], axis=2) + swing
        still = (lately < _SHORT_MM) | ((long_since < _LONG_MM) & (len(recent) == _LONG_TICKS))
        self.ticks = np.where(still, self.ticks + 1, 0)

    def disturb(self) -> None:
        self.ticks[:] = 0
        self._recent.clear()
