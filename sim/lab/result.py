"""What the results of all the lab's commands have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from sim.lab.running import Interruption
from sim.lab.tables import Block, Table


@dataclass(frozen=True)
class LabResult(ABC):
    """What a command has found, which is all that had finished if it was interrupted."""

    interruption: Interruption | None

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl+C or a lost cluster stopped the command early."""
        return self.interruption is not None

    def to_dict(self) -> dict[str, Any]:
        """Return the command's JSON."""
        return self._fields() | {"interrupted": self.interrupted}

    def notices(self) -> list[str]:
        """Return a sentence that marks the result if it was interrupted, and otherwise none."""
        done, planned, noun = self.progress()
        return [f"Interrupted: these figures are from {done:,} of {planned:,} {noun}."] * self.interrupted

    @abstractmethod
    def progress(self) -> tuple[int, int, str]:
        """Return how many things were finished, how many were planned, and what they are called."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """Return the paragraphs and tables that a terminal shows."""

    @abstractmethod
    def csv_table(self) -> Table:
        """Return a flat row of exact figures for each pile, game or trial."""

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...
