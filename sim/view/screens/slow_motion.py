"""Keeps the last attempt's frames, and shows them again slowly."""

from collections import deque

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, interpolate
from sim.engine.layout import TICKS_PER_SECOND, ticks

_SPEED = 0.3
_KEPT = ticks(15)  # the end of a long attempt is the part worth seeing


class SlowMotion:
    def __init__(self) -> None:
        self._under_way: deque[Array] = deque(maxlen=_KEPT)
        self._frames: list[Array] = []
        self._checkpoint: Checkpoint | None = None
        self._position: float | None = None

    @property
    def showing(self) -> bool:
        return self._position is not None

    def keep(self, poses: Array) -> None:
        self._under_way.append(poses)

    def end_attempt(self, played_from: Checkpoint | None) -> None:
        """With no checkpoint, the attempt was abandoned, and the one before it stays."""
        if played_from:
            self._frames, self._checkpoint, self._position = list(self._under_way), played_from, None
        self._under_way.clear()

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
                return interpolate(
                    self._frames[int(frame)], self._frames[int(frame) + 1], share
                ), self._checkpoint
        self.stop()
        return None
