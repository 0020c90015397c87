"""Where the viewer is in a recording, how it moves on, and what is marked. Needs no Panda3D."""

from sim.engine.layout import TICKS_PER_SECOND
from sim.replay.timeline import Timeline

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8)
_JUST_AFTER = TICKS_PER_SECOND  # Within this long after a place, "back" skips to the one before.


class Playback:
    """A position on a timeline, its speed, and the marks between which a video is saved."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.position, self.speed, self.playing = 0.0, 1.0, True
        self.jumped = True  # True if there was a seek since the last `advance`.
        self.start: float | None = None
        self.end: float | None = None
        self._turns = [turn.start for turn in timeline.turns()]
        self.falls, self.catches = timeline.run_ups(timeline.falls()), timeline.run_ups(timeline.catches())
        self.highlights = timeline.run_ups(sorted(timeline.falls() + timeline.catches()))

    @property
    def span(self) -> tuple[float, float]:
        """The positions to save between. In place of a missing mark stands the edge of the turn."""
        if self.start is None and self.end is not None:
            return max((at for at in self._turns if at < self.end), default=0), self.end
        # The last turn of a finished game only shows the table.
        starts = [at for at in self._turns if at < self.timeline.length] or [0]
        start = max(at for at in starts if at <= self.position) if self.start is None else self.start
        turn_end = min((at for at in self._turns if at > start), default=self.timeline.length)
        return start, turn_end if self.end is None else self.end

    def advance(self, seconds: float) -> None:
        """Play on by so many seconds, unless paused, and stop at the end."""
        self.jumped = False
        if self.playing:
            self.position = min(self.position + seconds * TICKS_PER_SECOND * self.speed, self.timeline.length)
            self.playing = self.position < self.timeline.length

    def seek(self, position: float) -> None:
        """Jump to a position, or to the nearer end if it lies beyond."""
        self.position, self.jumped = min(max(position, 0), self.timeline.length), True

    def pause_or_play(self) -> None:
        """Pause, or play. At the end it plays from the beginning."""
        if self.position >= self.timeline.length:
            self.seek(0)
        self.playing = not self.playing

    def step(self, way: int) -> None:
        """Pause, and go one tick back for -1 or on for 1."""
        self.playing = False
        self.seek(int(self.position) + way)

    def change_speed(self, way: int) -> None:
        """Take the next speed down for -1, or up for 1."""
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + way, 0), len(SPEEDS) - 1)]

    def skip_turn(self, way: int) -> None:
        """Go to the start of a turn: back for -1, or on for 1."""
        self.skip([0, *self._turns, self.timeline.length], way, _JUST_AFTER / 2)

    def skip(self, places: list[float], way: int, leeway: float = _JUST_AFTER) -> bool:
        """Go to the nearest of some places, back for -1 or on for 1, and say whether there was one."""
        if way > 0:
            found = [at for at in places if at > self.position][:1]
        else:
            found = [at for at in places if at < self.position - leeway][-1:]
            found = found or [at for at in places if at < self.position][:1]
        if found:
            self.seek(found[0])
        return bool(found)

    def mark_start(self) -> None:
        """Mark the present position as the start, and drop an end that is not after it."""
        self.start = min(int(self.position), max(self.timeline.length - 1, 0))
        if self.end is not None and self.end <= self.start:
            self.end = None

    def mark_end(self) -> None:
        """Mark the present position as the end, and drop a start that is not before it."""
        self.end = max(int(self.position), min(self.timeline.length, 1))
        if self.start is not None and self.start >= self.end:
            self.start = None

    def clear_marks(self) -> None:
        """Remove both marks."""
        self.start = self.end = None
