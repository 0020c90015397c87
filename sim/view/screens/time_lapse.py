"""Shows a game's set-up sped up."""

from collections import deque

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND

_BUILDING_SPEED = 3.0


class TimeLapse:
    """Plays the frames of a set-up sped up, never ahead of the simulation."""

    def __init__(self) -> None:
        self.frames: deque[Array] = deque()
        self.skipped = False

    def hold(self, poses: Array, seconds: float) -> None:
        """Show these poses for so long, after the frames that are waiting."""
        self.frames.extend([poses] * round(seconds * TICKS_PER_SECOND * _BUILDING_SPEED))

    def advance(self, seconds: float) -> Array | None:
        """Return the poses to draw after `seconds` more, or None if no frame is waiting."""
        due = (
            len(self.frames) if self.skipped else max(round(seconds * TICKS_PER_SECOND * _BUILDING_SPEED), 1)
        )
        shown = [self.frames.popleft() for _ in range(min(due, len(self.frames)))]
        return shown[-1] if shown else None
