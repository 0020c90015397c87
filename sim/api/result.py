"""What the lab's functions return."""

import copy
from pathlib import Path
from typing import Any

from sim.api.checking import checked
from sim.lab import tune_result
from sim.lab.result import LabResult
from sim.scene.schema import Scene


class Result:
    """The figures of one of the lab's commands."""

    def __init__(self, found: LabResult) -> None:
        self._found = found

    def __repr__(self) -> str:
        done, planned, noun = self._found.progress()
        return f"<{type(self).__name__}: {done:,} of {planned:,} {noun}>"

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl+C or a lost cluster stopped the work early. What had finished is here."""
        return self._found.interrupted

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat row for each pile, game or trial, ready for `pandas.DataFrame`."""
        heads, rows = self._found.csv_table()
        return [dict(zip(heads, row, strict=True)) for row in rows]

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return copy.deepcopy(self._found.to_dict())

    @checked
    def save_report(self, path: Path) -> None:
        """Write the HTML report that the command writes with `--report`."""
        from sim.lab.report.reports import write_report  # which loads Matplotlib

        write_report(self._found, path)


class TuneResult(Result):
    """The figures of a search, with the scene that it found."""

    _found: tune_result.TuneResult

    @property
    def scene(self) -> Scene:
        """The scene with the best settings."""
        return self._found.scene

    @property
    def reached(self) -> bool:
        """Whether every target is reached on fresh seeds."""
        return self._found.reached

    @checked
    def save_scene(self, path: Path) -> None:
        """Write the scene file that the command writes with `--out`."""
        self._found.save(path)
