"""Sees from the poses alone which eggs are rolling and which have fallen, so that replays show it too."""

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.schema import EGG

_SPAN_S = 0.12  # motion is judged over this long, since a resting egg trembles from tick to tick
_ROLLING_MM_S = 6.0  # of its surface about its middle
_FADE_S = 0.5


class EggWatch:
    """Follows each egg from frame to frame."""

    def __init__(self, layout: Layout) -> None:
        self.names = layout.names(EGG)
        self.rows = [layout.rows[name] for name in self.names]
        self.radius_mm = layout.shapes[EGG].reach()
        self.rolling: Array = np.zeros(len(self.names))  # 1 while it rolls, fading to 0 afterwards
        self._checkpoint: Checkpoint | None = None
        self._on_the_pile = np.zeros(len(self.names), dtype=bool)
        self._rotations: Array = np.zeros((len(self.names), 4))
        self._waited = 0.0

    def watch(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> bool:
        """Update `rolling` from new poses, and say whether an egg has fallen since the last call."""
        eggs = poses[self.rows]
        if checkpoint is not self._checkpoint:
            self._checkpoint, self._rotations, self._waited = checkpoint, eggs[:, 3:], 0.0
            self._on_the_pile = np.array([name in checkpoint.pieces for name in self.names], dtype=bool)
        down = ~(eggs[:, 2] > 1.5 * self.radius_mm)  # or out of play
        fell = bool((self._on_the_pile & down).any())
        self._on_the_pile &= ~down
        self.rolling = np.maximum(self.rolling - seconds / _FADE_S, 0) * self._on_the_pile
        self._waited += seconds
        if self._waited >= _SPAN_S:
            angles = 2 * np.arccos(np.minimum(np.abs((eggs[:, 3:] * self._rotations).sum(axis=1)), 1))
            self.rolling[self._on_the_pile & (angles * self.radius_mm > _ROLLING_MM_S * self._waited)] = 1
            self._rotations, self._waited = eggs[:, 3:], 0.0
        return fell
