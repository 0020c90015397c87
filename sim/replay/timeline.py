"""A recording as something to watch and hear: its poses and impacts, on a clock that skips idle time."""

from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, interpolate
from sim.engine.impacts import FAINTEST_MM_S, MOST_AT_ONCE, Impact
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.replay.format import TimedEvent
from sim.replay.recording import Recording

_LONGEST_PAUSE = ticks(0.75)
_CAPTION_TICKS = ticks(2.5)
_RUN_UP = ticks(2)  # This much is shown before a fall or a catch.

# From an event, these are when slow motion begins, reaches its slowest, picks up again, and is over.
_DWELL_TICKS, _SLOWEST = (-ticks(0.7), -ticks(0.45), ticks(0.1), ticks(0.35)), 0.3

# An impact is this many times the least change of speed around it. A carried piece changes speed smoothly.
_SUDDEN = 2.0
_APART = 2  # An impact is its piece's hardest within this many ticks on either side.
_BLOCK = TICKS_PER_SECOND  # Impacts are worked out for this many positions at a time.


class ReplayFrame(NamedTuple):
    """What a replay shows at one position on its timeline."""

    tick: int
    poses: Array
    checkpoint: Checkpoint
    caption: str
    undone: bool
    in_a_game: bool  # This is false in one of the lab's tests, which has no turns or scores.

    @property
    def game_checkpoint(self) -> Checkpoint | None:
        """The checkpoint whose scores and turn are to be shown, if any."""
        return self.checkpoint if self.in_a_game else None


class TurnSpan(NamedTuple):
    """The positions between which a turn, or a part of it that was taken back, lies."""

    start: float
    end: float
    number: int
    undone: bool


class Timeline:
    """A recording, or one turn of it, on a clock that shortens pauses.

    A position runs from 0 to `length`, in ticks of playing time.
    """

    def __init__(self, recording: Recording, turn: int | None = None) -> None:
        self.recording = recording
        self.takes = recording.takes_of(turn)
        self._clips = [clip for take in self.takes for clip in take.clips]
        self._ticks = np.concatenate([clip.ticks for clip in self._clips])
        self._first_frames = np.cumsum([0] + [len(clip.ticks) for clip in self._clips])
        self._positions = np.concatenate([[0], np.cumsum(np.minimum(np.diff(self._ticks), _LONGEST_PAUSE))])
        self.length = int(self._positions[-1])
        self._captioned = [event for take in self.takes for event in take.events if event.text]
        self._caption_positions = np.array([self.position_of(event.tick) for event in self._captioned])
        self._unpack = lru_cache(maxsize=4)(recording.unpack)

    def position_of(self, tick: int) -> float:
        """Return the position at which a tick of the recording is shown."""
        return float(np.interp(tick, self._ticks, self._positions))

    def tick_at(self, position: float) -> int:
        """Return the tick of the recording that a position stands for, which runs fast through a pause."""
        return round(float(np.interp(position, self._positions, self._ticks)))

    def turns(self) -> Iterator[TurnSpan]:
        """Yield the span of each turn in order, with a separate one for any part that was undone."""
        for (number, undone), group in groupby(self.takes, lambda take: (take.number, take.undone)):
            takes = list(group)
            yield TurnSpan(
                self.position_of(takes[0].start.tick), self.position_of(takes[-1].end), number, undone
            )

    def events(self, kinds: Container[str]) -> list[tuple[float, TimedEvent]]:
        """Return each event of some kinds, after its position."""
        found = [event for take in self.takes for event in take.events if event.kind in kinds]
        positions = np.interp([event.tick for event in found], self._ticks, self._positions)
        return list(zip(positions.tolist(), found, strict=True))

    def falls(self) -> list[float]:
        """Return the position of each event in which a piece fell."""
        return [at for at, _ in self.events({"fell"})]

    def catches(self) -> list[float]:
        """Return the position of each event in which a piece was lifted clear."""
        return [at for at, _ in self.events({"removed"})]

    def run_ups(self, positions: list[float]) -> list[float]:
        """Return where to start watching each of some events. Those that come close together share one."""
        starts: list[float] = []
        for start in (max(at - _RUN_UP, 0) for at in positions):
            if not starts or start - starts[-1] > _RUN_UP / 2:
                starts.append(start)
        return starts

    def sampled(self, start: float, end: float, seconds: float, linger: bool, dwell: bool = False) -> Array:
        """Return positions so many seconds apart. With `linger`, they go on past the end for a moment.

        With `dwell`, they come closer together round each fall and catch, to show it in slow motion.
        """
        past, step = max(end + _LONGEST_PAUSE * linger, start + 0.01), TICKS_PER_SECOND * seconds
        if not dwell:
            return np.arange(start, past, step, dtype=float)
        highlights, positions = np.array([-np.inf, *self.falls(), *self.catches()]), [start]
        while True:
            pace = np.interp(positions[-1] - highlights, _DWELL_TICKS, (1, _SLOWEST, _SLOWEST, 1)).min()
            if (position := positions[-1] + step * pace) >= past:
                return np.array(positions)
            positions.append(position)

    def at(self, position: float) -> ReplayFrame:
        """Return what to show at a position, with the poses interpolated between ticks."""
        position = min(max(position, 0), self.length)
        frame = int(np.searchsorted(self._positions, position, side="right")) - 1
        tick = int(self._ticks[frame])
        take = self.recording.take_at(tick)
        poses = self._frame(frame)
        # Slow motion needs poses between ticks; a new turn or a pause has nothing to blend with.
        fraction = position - self._positions[frame]
        if 0 < fraction < 1 and self._ticks[frame + 1] == tick + 1 <= take.end:
            poses = interpolate(poses, self._frame(frame + 1), fraction)
        latest = int(np.searchsorted(self._caption_positions, position, side="right")) - 1
        fresh = latest >= 0 and position - self._caption_positions[latest] < _CAPTION_TICKS
        caption = self._captioned[latest].text if fresh else ""
        in_a_game = not self.recording.setup.disturbance
        return ReplayFrame(tick, poses, take.start.checkpoint, caption, take.undone, in_a_game)

    def _frame(self, frame: int) -> Array:
        clip = int(np.searchsorted(self._first_frames, frame, side="right")) - 1
        poses: Array = self._unpack(self._clips[clip]).poses[frame - self._first_frames[clip]]
        return poses


class RecordedImpacts:
    """The impacts along a timeline, worked out a second at a time as they are asked for."""

    def __init__(self, timeline: Timeline, layout: Layout) -> None:
        self._timeline = timeline
        self._names = [piece.name for piece in layout.moving]
        self._low_mm = [reach_mm + 3 for reach_mm in layout.reaches_mm]
        self._grams = np.array([layout.mass_g(piece) for piece in layout.moving])
        self._fall = np.array([0, 0, -layout.physics.gravity_mm_s2 / TICKS_PER_SECOND])
        self._block = lru_cache(maxsize=2)(lambda number: list(self._find(number * _BLOCK)))

    def between(self, start: float, end: float) -> Iterator[tuple[int, Impact]]:
        """Yield each impact after one position and up to another, with its position."""
        for number in range(int(start) // _BLOCK, int(end) // _BLOCK + 1):
            yield from ((at, impact) for at, impact in self._block(number) if start < at <= end)

    def _find(self, start: int) -> Iterator[tuple[int, Impact]]:
        margin = _APART + 1
        moments = [self._timeline.at(at) for at in range(start - margin, start + _BLOCK + margin)]
        places = np.array([moment.poses[: len(self._names), :3] for moment in moments])
        velocities = np.diff(places, axis=0) * TICKS_PER_SECOND
        # Between moves a piece may be placed afresh.
        velocities[np.diff([moment.checkpoint.moves for moment in moments]) != 0] = np.nan
        changes = np.nan_to_num(np.diff(velocities, axis=0))
        # Neither falling nor being held up makes a sound.
        jolts = np.minimum(np.linalg.norm(changes, axis=2), np.linalg.norm(changes - self._fall, axis=2))
        around = sliding_window_view(jolts, 2 * _APART + 1, axis=0)
        own = around[..., _APART]
        struck = (
            (around.argmax(axis=2) == _APART) & (own > FAINTEST_MM_S) & (own > _SUDDEN * around.min(axis=2))
        )
        # Being picked up is silent. It shows as a rise that starts from dead still.
        lifted = ~velocities[:-1].any(axis=2) & (velocities[1:, :, 2] > FAINTEST_MM_S)
        struck &= ~lifted[_APART:-_APART]
        # An impact is shared between two ticks.
        impulses = (own + np.maximum(around[..., _APART - 1], around[..., _APART + 1])) * self._grams * struck
        for frame in np.flatnonzero(struck.any(axis=1)).tolist():
            for row in np.argsort(-impulses[frame])[: min(struck[frame].sum(), MOST_AT_ONCE)].tolist():
                low = bool(places[frame + margin, row, 2] < self._low_mm[row])
                yield start + frame, Impact(self._names[row], float(impulses[frame, row]), low)
