"""Keeps the last move's frames, and shows them again slowly."""

from collections import deque

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, interpolate
from sim.engine.layout import TICKS_PER_SECOND, ticks

_SPEED = 0.3
_KEPT = ticks(15)  # the end of a long move is the part worth seeing


class SlowMotion:
    """The frames of the last finished move, and how far through them the showing has got."""

    def __init__(self) -> None:
        self._under_way: deque[Array] = deque(maxlen=_KEPT)
        self._frames: list[Array] = []
        self._checkpoint: Checkpoint | None = None
        self._position: float | None = None

    @property
    def showing(self) -> bool:
        """Whether the slow motion is running."""
        return self._position is not None

    def keep(self, poses: Array) -> None:
        """Add a frame of the move under way."""
        self._under_way.append(poses)

    def end_move(self, played_from: Checkpoint | None) -> None:
        """Make the move under way the one to show, given the checkpoint that it began at.

        With no checkpoint, the move was abandoned, and the one before it stays.
        """
        if played_from:
            self._frames, self._checkpoint, self._position = list(self._under_way), played_from, None
        self._under_way.clear()

    def start(self) -> bool:
        """Start showing, and say whether there is a move to show."""
        self._position = 0.0 if len(self._frames) > 1 else None
        return self.showing

    def stop(self) -> None:
        """Stop showing, and keep the frames."""
        self._position = None

    def advance(self, seconds: float) -> tuple[Array, Checkpoint | None] | None:
        """Return the next poses to draw and their move's checkpoint, or None if none are being shown."""
        if self._position is not None:
            frame, fraction = divmod(self._position, 1)
            self._position += seconds * TICKS_PER_SECOND * _SPEED
            if frame + 1 < len(self._frames):
                return interpolate(
                    self._frames[int(frame)], self._frames[int(frame) + 1], fraction
                ), self._checkpoint
        self.stop()
        return None
