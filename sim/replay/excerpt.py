"""Chooses the part of a recording that is watched or exported, and writes its poses as CSV."""

import codecs
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.errors import InputError
from sim.files.writing import as_spreadsheet_text, written_slowly
from sim.replay.recording import Recording

_MOVED_MM = 0.5
_LEAD_IN = ticks(1)

COLUMNS = ("tick", "seconds", "turn", "piece", "x_mm", "y_mm", "z_mm", "qx", "qy", "qz", "qw", "undone")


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


def export_csv(excerpt: Excerpt, out: Path) -> int:
    """Write a row for each piece in play at first, and whenever anything moved. Return how many."""
    recording = excerpt.recording
    names = [as_spreadsheet_text(name) for name in recording.setup.layout.rows]
    rows, turns = 0, _turns_shown(recording)
    with written_slowly(out) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        writer.writerow(COLUMNS)
        for tick, poses in excerpt.frames():
            take = recording.take_at(tick)
            when = (tick, round(tick / TICKS_PER_SECOND, 4), turns[take.start.tick])
            present = np.flatnonzero(~np.isnan(poses[:, 0]))
            values = poses[present].round(5).tolist()
            writer.writerows(
                (*when, names[row], *pose, int(take.undone))
                for row, pose in zip(present, values, strict=True)
            )
            rows += len(present)
    return rows


def _turns_shown(recording: Recording) -> dict[int, int]:
    """Return the turn that each take's poses belong to, by the take's first tick.

    A take in which nothing moved, such as the one after a game's last turn, shows how the move before ended.
    """
    turns: dict[int, int] = {}
    by_move: dict[int, int] = {}
    for take in recording.takes:
        moves = take.start.checkpoint.moves
        by_move[moves] = take.number
        was_played = take.result or sum(len(clip.ticks) for clip in take.clips) > 1
        turns[take.start.tick] = take.number if was_played else by_move.get(moves - 1, take.number)
    return turns
