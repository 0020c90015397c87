"""Exports every stored pose as CSV."""

import csv
from pathlib import Path

import numpy as np

from sim.engine.layout import TICKS_PER_SECOND
from sim.files.writing import as_spreadsheet_text, written_atomically
from sim.replay.recording import Recording

COLUMNS = ("tick", "seconds", "turn", "piece", "x_mm", "y_mm", "z_mm", "qx", "qy", "qz", "qw")


def export_csv(recording: Recording, out: Path, turn: int | None = None) -> int:
    """Write a row for each piece in play at each tick when anything moved, and return how many."""
    names = [as_spreadsheet_text(name) for name in recording.setup.layout.rows]
    rows = 0
    with written_atomically(out) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for tick, poses in recording.frames(turn):
            when = (tick, round(tick / TICKS_PER_SECOND, 4), recording.take_at(tick).number)
            present = np.flatnonzero(~np.isnan(poses[:, 0]))
            values = poses[present].round(5).tolist()
            writer.writerows((*when, names[row], *pose) for row, pose in zip(present, values, strict=True))
            rows += len(present)
    return rows
