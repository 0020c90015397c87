"""Keeps the last attempt's frames, and shows them again slowly."""

from collections import deque

from sim.engine.geometry import Array, blend
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.games.game import Checkpoint

_SPEED = 0.3
_KEPT = ticks(15)  # the end of a long attempt is the part worth seeing


class SlowMotion:
    def __init__(self) -> None:
        self._frames: deque[Array] = deque(maxlen=_KEPT)
        self._checkpoint: Checkpoint | None = None
        self._position: float | None = None

    @property
    def showing(self) -> bool:
        return self._position is not None

    def keep(self, poses: Array, checkpoint: Checkpoint) -> None:
        if checkpoint is not self._checkpoint:
            self._frames.clear()
            self._checkpoint = checkpoint
        self._frames.append(poses)

    def start(self) -> bool:
        self._position = 0.0 if len(self._frames) > 1 else None
        return self.showing

    def stop(self) -> None:
        self._position = None

    def advance(self, seconds: float) -> tuple[Array, Checkpoint | None] | None:
        if self._position is not None:
            frame, share = divmod(self._position, 1)
            self._position += seconds * TICKS_PER_SECOND * _SPEED
            if frame + 1 < len(self._frames):
                return blend(self._frames[int(frame)], self._frames[int(frame) + 1], share), self._checkpoint
        self.stop()
        return None
