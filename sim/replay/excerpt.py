"""The part of a recording that is watched or exported."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.errors import InputError
from sim.replay.recording import Recording

_MOVED_MM = 0.5
_LEAD_IN = ticks(1)


class Excerpt(NamedTuple):
    """A recording from one tick to another, both included. With a `turn`, only that turn's takes count."""

    recording: Recording
    first: int
    last: int
    turn: int | None = None

    def frames(self) -> Iterator[tuple[int, Array]]:
        """Yield the poses at the first tick, and then at each tick when anything moved."""
        takes = self.recording.takes_of(self.turn)
        clips = [clip for take in takes for clip in take.clips if clip.ticks[0] <= self.last]
        opening = max(number for number, clip in enumerate(clips) if clip.ticks[0] <= self.first)
        for clip in clips[opening:]:
            held, past = np.searchsorted(clip.ticks, [self.first, self.last], side="right")
            kept = slice(max(held - 1, 0), past)
            yield from zip(
                np.maximum(clip.ticks[kept], self.first).tolist(),
                self.recording.unpack(clip).poses[kept],
                strict=True,
            )


def excerpt_of(
    recording: Recording, turn: int | None = None, from_s: float | None = None, to_s: float | None = None
) -> Excerpt:
    """Return a recording, or one turn of it, cut to the ticks nearest two times on the recording's clock.

    Raises:
        InputError: if that leaves nothing.
    """
    takes = recording.takes_of(turn)
    start, end = takes[0].start.tick, takes[-1].end
    first = start if from_s is None else max(ticks(min(from_s, recording.seconds + 1)), start)
    last = end if to_s is None else min(ticks(min(to_s, recording.seconds)), end)
    if first >= last and (from_s, to_s) != (None, None):
        what = f"Turn {turn} of {recording.path}" if turn else recording.path
        raise InputError(
            f"{what} runs from {start / TICKS_PER_SECOND:.2f} s to {end / TICKS_PER_SECOND:.2f} s. "
            "Choose a start and a later end within that."
        )
    return Excerpt(recording, first, last, turn)


def excerpt_of_move(recording: Recording, moves: int) -> Excerpt:
    """Return the latest finished take of the move that so many others came before, less the wait for it.

    It ends on the next move's first tick, which shows the new score.

    Raises:
        InputError: if the recording lacks it.
    """
    for take in reversed(recording.takes):
        if take.result and take.start.checkpoint.moves == moves:
            whole = Excerpt(recording, take.start.tick, take.end + 1)
            times, frames = zip(*whole.frames(), strict=True)
            moved = times[first_motion(np.array(frames), recording.setup.layout)]
            return whole._replace(first=max(moved - _LEAD_IN, whole.first))
    raise InputError(f"That move is not in {recording.path}.")


def first_motion(frames: Array, layout: Layout) -> int:
    """Return the index of the first frame in which a piece has left its place, or 0 if none does."""
    places = frames[:, : len(layout.moving), :3]
    return int((np.abs(places - places[0]) > _MOVED_MM).any(axis=(1, 2)).argmax())
