"""Shows a game's set-up sped up."""

from collections import deque

from sim.engine.geometry import Array

_FRAMES_A_SECOND = 60  # each frame is three ticks on from the last
_SLOW_FRAME_S = 1 / 40
_RESTS_A_SLOW_FRAME = 3  # A slow frame is followed by a rest this many times as long.


class TimeLapse:
    """Plays the frames of a set-up sped up, never ahead of the simulation."""

    def __init__(self) -> None:
        self.frames: deque[Array] = deque()
        self.skipped = False
        self._has_just_shown = False
        self._rest_s = self._unplayed_s = 0.0

    def hold(self, poses: Array, seconds: float) -> None:
        """Show these poses for so long, in place of the frames that are waiting."""
        self.frames = deque([poses] * round(seconds * _FRAMES_A_SECOND))

    def advance(self, seconds: float, sparingly: bool = False) -> Array | None:
        """Return the poses to draw after `seconds` more, or None if no new ones are due.

        `sparingly` rests after a frame that was slow to draw, since software GL takes the simulation's cores.
        """
        is_slow = self._has_just_shown and seconds > _SLOW_FRAME_S
        self._rest_s = _RESTS_A_SLOW_FRAME * seconds if is_slow else self._rest_s - seconds
        self._has_just_shown = False
        self._unplayed_s += seconds
        if sparingly and self._rest_s > 0:
            return None
        due = len(self.frames) if self.skipped else max(round(self._unplayed_s * _FRAMES_A_SECOND), 1)
        shown = [self.frames.popleft() for _ in range(min(due, len(self.frames)))]
        self._has_just_shown, self._unplayed_s = bool(shown), 0
        return shown[-1] if shown else None
