"""Exports every stored pose as CSV."""

import codecs
import csv
from pathlib import Path

import numpy as np

from sim.engine.layout import TICKS_PER_SECOND
from sim.files.writing import as_spreadsheet_text, written_slowly
from sim.replay.excerpt import Excerpt
from sim.replay.recording import Recording

COLUMNS = ("tick", "seconds", "turn", "piece", "x_mm", "y_mm", "z_mm", "qx", "qy", "qz", "qw", "undone")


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
