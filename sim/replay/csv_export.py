"""Exports every stored pose as CSV."""

import codecs
import csv
from pathlib import Path

import numpy as np

from sim.engine.layout import TICKS_PER_SECOND
from sim.files.writing import as_spreadsheet_text, written_slowly
from sim.replay.excerpt import Excerpt

COLUMNS = ("tick", "seconds", "turn", "piece", "x_mm", "y_mm", "z_mm", "qx", "qy", "qz", "qw")


def export_csv(excerpt: Excerpt, out: Path) -> int:
    """Write a row for each piece in play at first, and whenever anything moved. Return how many."""
    recording = excerpt.recording
    names = [as_spreadsheet_text(name) for name in recording.setup.layout.rows]
    rows = 0
    with written_slowly(out) as file:
        writer = csv.writer(codecs.getwriter("utf-8")(file))
        writer.writerow(COLUMNS)
        for tick, poses in excerpt.frames():
            when = (tick, round(tick / TICKS_PER_SECOND, 4), recording.take_at(tick).number)
            present = np.flatnonzero(~np.isnan(poses[:, 0]))
            values = poses[present].round(5).tolist()
            writer.writerows((*when, names[row], *pose) for row, pose in zip(present, values, strict=True))
            rows += len(present)
    return rows
