"""What every lab command returns, and how its figures become text, tables and CSV files."""

import csv
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from sim.engine import ENGINE_TITLES, Engine
from sim.files.writing import as_spreadsheet_text, written_atomically
from sim.spelling import listed, shortened

NONE = "–"
_MOST_NAMED = 10


Json = dict[str, Any]  # Results are typed until they become JSON objects for output.


class Estimate(TypedDict):
    """The mean of `n` values, with its 95% interval. A figure is None if there are too few values for it."""

    n: int
    mean: float | None
    low: float | None
    high: float | None


class DataTable(NamedTuple):
    """Headings, and rows with a cell under each."""

    heads: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = str | DataTable  # A block of output is a paragraph or a table.


def figure(value: float | None) -> str:
    """Return a number as text to three significant figures, or whole from 100 up. None is a dash."""
    if value is None:
        return NONE
    return f"{value:.0f}" if abs(value) >= 100 else f"{round(value, 9) + 0.0:.3g}"


def shown(found: Estimate) -> tuple[str, str]:
    """Return an estimate's mean and its interval as text, with a dash for either that is missing."""
    interval = NONE if found["low"] is None else f"{figure(found['low'])} to {figure(found['high'])}"
    return figure(found["mean"]), interval


def with_interval(found: Estimate) -> str:
    """Return an estimate as text for one cell, such as "28.4 (27.1 to 29.7)", or "28.4" if it is exact."""
    mean, interval = shown(found)
    return mean if interval in (NONE, f"{mean} to {mean}") else f"{mean} ({interval})"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 pile" or "2 piles"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def named_bots(kinds: Sequence[str]) -> str:
    """Return the bots in each seat as words, such as "bot:careful and bot:hasty"."""
    return listed([f"bot:{kind}" for kind in kinds])


def engine_line(engines: Sequence[Engine]) -> str:
    """Return a line that names each different engine among some, such as "Engine: PyBullet."."""
    titles = [ENGINE_TITLES[engine] for engine in dict.fromkeys(engines)]
    return f"Engine{'s' * (len(titles) > 1)}: {' and '.join(titles)}."


def seeds_of(results: Sequence[Mapping[str, Any]]) -> str:
    """Return the seeds of the first few piles or games, such as "seeds 1, 4"."""
    seeds = ", ".join(str(result["seed"]) for result in results[:_MOST_NAMED])
    return f"seed{'s' * (len(results) > 1)} {seeds}{', …' * (len(results) > _MOST_NAMED)}"


def setting(value: object) -> str:
    """Return a scene key's value as it would be typed."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else shortened(str(value))


def write_csv(table: DataTable, out: Path, interrupted: bool) -> None:
    """Write a table as a CSV file, with a last column that says whether its command was interrupted."""
    with written_atomically(out) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        rows: list[list[object]] = [[*table.heads, "interrupted"]]
        rows += ([*row, interrupted] for row in table.rows)
        csv.writer(file).writerows(
            [as_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


class Interruption(NamedTuple):
    """Why a command stopped early."""

    error: str | None = None  # This is None after Ctrl+C.


@dataclass(frozen=True)
class LabResult(ABC):
    """The result of a command. If the command was interrupted, it holds the work that had finished."""

    interruption: Interruption | None

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl+C or a lost cluster stopped the command early."""
        return self.interruption is not None

    def to_dict(self) -> Json:
        """Return the command's JSON."""
        return {"engine": self.engines[0]} | self._fields() | {"interrupted": self.interrupted}

    def notices(self) -> list[str]:
        """Return a sentence that marks the result if it was interrupted, and otherwise none."""
        done, planned, noun = self.progress()
        return [f"Interrupted: these figures are from {done:,} of {planned:,} {noun}."] * self.interrupted

    @property
    @abstractmethod
    def engines(self) -> Sequence[Engine]:
        """The engines that the figures are from, with that of the command's own scene first."""

    @abstractmethod
    def progress(self) -> tuple[int, int, str]:
        """Return how many things were finished, how many were planned, and what they are called."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """Return the paragraphs and tables that a terminal shows."""

    @abstractmethod
    def csv_table(self) -> DataTable:
        """Return a flat row of exact figures for each pile, game or trial."""

    @abstractmethod
    def _fields(self) -> Json: ...
