"""The result of a calibration: measured beside simulated, what was changed, and what is still open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sim.engine import Engine
from sim.errors import InputError
from sim.lab.calibrate.experiments import Outcome
from sim.lab.calibrate.measurements import Measurement
from sim.lab.calibrate.open_keys import NextReading
from sim.lab.results import NONE, Block, DataTable, Json, LabResult, counted, figure, setting
from sim.lab.subject import Change
from sim.scene.load import save_scene
from sim.scene.schema import Scene
from sim.spelling import one_line


class Comparison(NamedTuple):
    """A measurement, and what the same experiment gives in the calibrated scene."""

    measurement: Measurement
    outcome: Outcome
    problem: str | None = None  # This says why the scene cannot give the measurement.

    @property
    def tolerance(self) -> float:
        """How far apart the two may be. Simulated bounces have a scatter of their own."""
        return max(self.measurement.tolerance, self.outcome.deviation)

    @property
    def matched(self) -> bool:
        """Whether the scene gives the measurement, within the tolerance."""
        return not self.problem and abs(self.outcome.value - self.measurement.mean) <= self.tolerance

    def to_dict(self) -> Json:
        """Return its entry in the command's JSON."""
        measurement = self.measurement
        return {
            "what": measurement.what,
            "measured": measurement.mean,
            "simulated": self.outcome.value,
            "matched": self.matched,
            "tolerance": self.tolerance,
            "problem": self.problem,
            **measurement._asdict(),
            "readings": list(measurement.readings),
        }


@dataclass(frozen=True)
class Calibration(LabResult):
    """A fitted scene, and how well it gives the measurements in a file."""

    scene: Scene
    source: Path
    planned: int  # The file has this many measurements.
    comparisons: Sequence[Comparison] = ()
    # Each lists the comparisons that cannot all hold, by index. One alone has repeats that disagree.
    contradictions: Sequence[Sequence[int]] = ()
    changes: Sequence[Change] = ()
    next_readings: Sequence[NextReading] = ()
    warnings: Sequence[str] = ()  # The fitted scene has these faults when it is set up, and had not before.

    @property
    def matched(self) -> bool:
        """Whether the scene gives every measurement, and none contradicts another."""
        return not (self.interrupted or self.contradictions) and all(
            each.matched for each in self.comparisons
        )

    @property
    def engines(self) -> list[Engine]:
        """The engine on which the experiments were simulated, which is also the scene's."""
        return [self.scene.physics.engine]

    def save(self, out: Path) -> None:
        """Write the scene as a TOML file, or raise InputError if it was not finished."""
        if self.interrupted:
            raise InputError("The calibration was interrupted, so there is no scene to write.")
        lines = [f"Made by tabletop calibrate from {self.source.name}."]
        lines += (f"Not matched: {each.measurement.what}" for each in self.comparisons if not each.matched)
        save_scene(self.scene, out, "\n".join(one_line(line, 200) for line in lines))

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of compared and planned measurements."""
        return len(self.comparisons), self.planned, "measurements"

    def blocks(self) -> list[Block]:
        """Return measured beside simulated, any problems, the changed keys, and what to measure next."""
        rows = [
            [
                each.measurement.what,
                *map(figure, (each.measurement.mean, each.outcome.value, each.tolerance)),
                "yes" if each.matched else "no",
            ]
            for each in self.comparisons
        ]
        changes = [
            [change.key, *(NONE if value is None else setting(value) for value in change[1:])]
            for change in self.changes
        ]
        blocks: list[Block] = [
            DataTable(["Measurement", "Measured", "Simulated", "Tolerance", "Matched"], rows),
            *self._problems(),
            DataTable(["Key", "Was", "Is now"], changes) if changes else "No key was changed.",
            *(f"Warning, with these values: {warning}" for warning in self.warnings),
        ]
        if not (count := len(self._undetermined())):
            return [*blocks, "The readings leave no key of the materials open."]
        steps = [
            [each.what or "(no piece of this scene can)", ", ".join(each.settles)]
            for each in self.next_readings
        ]
        return [
            *blocks,
            f"The readings leave {counted(count, 'key')} open. Each stays as near to its old value as they "
            'allow.\nFriction matters most. After "on" comes a material, so use any flat piece of it.',
            DataTable(["Measure next", "To settle"], steps),
        ]

    def csv_table(self) -> DataTable:
        """Return a table with a row for each measurement."""
        heads = ["what", "measured", "simulated", "matched", "tolerance", "problem"]
        return DataTable(heads, [[each.to_dict()[head] for head in heads] for each in self.comparisons])

    def _undetermined(self) -> list[str]:
        return [key for each in self.next_readings for key in each.settles]

    def _problems(self) -> Iterator[str]:
        for each in self.comparisons:
            if each.problem:
                yield f"{each.measurement.what} cannot be matched. {each.problem}"
        for indices in self.contradictions:
            if len(indices) > 1:
                measurements = (self.comparisons[index].measurement for index in indices)
                listed = "; ".join(f"{each.what} = {figure(each.mean)}" for each in measurements)
                yield f"These contradict each other, so the scene is a compromise between them: {listed}."

    def _fields(self) -> Json:
        return {
            "measurements": [each.to_dict() for each in self.comparisons],
            "all_matched": self.matched,
            "contradictions": [
                [self.comparisons[index].measurement.what for index in indices]
                for indices in self.contradictions
            ],
            "changed": {change.key: change.second for change in self.changes},
            "undetermined": self._undetermined(),
            "measure_next": [each._asdict() for each in self.next_readings],
            "warnings": list(self.warnings),
        }
