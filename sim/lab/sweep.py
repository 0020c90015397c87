"""Measures a scene at every combination of listed values of one or two keys."""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from sim.core.definition import lay_out
from sim.core.metrics import Metric
from sim.engine import Engine
from sim.errors import InputError
from sim.lab.measure.piles import Findings, pile_tasks
from sim.lab.measure.procedure import choose_procedure
from sim.lab.requests import Feedback, SweepRequest, require_count
from sim.lab.results import Block, DataTable, Json, LabResult, setting, with_interval
from sim.lab.run.runner import opened_run
from sim.lab.subject import Subject
from sim.lab.varying import checked_variable, keys_of, overrides_of, refuse_repeats
from sim.scene import load
from sim.scene.keys import normalise
from sim.scene.overrides import typed_value
from sim.scene.schema import Scene
from sim.spelling import shortened

MOST_KEYS, MOST_POINTS = 2, 400


class Point(NamedTuple):
    """One combination of values, and what its piles measured."""

    settings: dict[str, Any]
    findings: Findings


@dataclass(frozen=True)
class SweepResult(LabResult):
    """The findings at each point. The last key's values change fastest."""

    subject: Subject
    values: dict[str, list[Any]]
    points: Sequence[Point]
    planned: int  # This many piles were asked for at each point.

    @property
    def measured(self) -> dict[str, Metric]:
        """The metrics that any point has a value for."""
        found = [point.findings for point in self.points]
        known = found[0].known.items()
        return {name: metric for name, metric in known if any(name in each.measured for each in found)}

    @property
    def engines(self) -> list[Engine]:
        """The engine of each point."""
        return [point.findings.subject.engine for point in self.points]

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of measured and planned piles."""
        done = sum(len(point.findings.piles) for point in self.points)
        return done, self.planned * len(self.points), "piles"

    def blocks(self) -> list[Block]:
        """Return a table of each point's means with their intervals, and what is left out of them."""
        metrics, rows, notes = self.measured, [], []
        for settings, findings in self.points:
            summary = findings.summary
            means = [with_interval(summary.metrics[name]) for name in metrics]
            rows.append([*map(setting, settings.values()), f"{summary.built} of {summary.piles}", *means])
            if findings.has_faults:
                notes.append(findings.headline())
        table = DataTable([*self.values, "built", *metrics], rows)
        key = "Each figure is a mean, with its 95% interval. All points share their seeds."
        return [table, f"{key} {self.points[0].findings.who_played}".strip(), *notes]

    def csv_table(self) -> DataTable:
        """Return a table with a row for each pile at each point."""
        rows = [[*settings.values(), *row] for settings, each in self.points for row in each.csv_table().rows]
        return DataTable([*self.values, *self.points[0].findings.csv_table().heads], rows)

    def _fields(self) -> Json:
        points = [
            {"settings": settings, "summary": findings.summary.to_dict(), "piles": findings.piles}
            for settings, findings in self.points
        ]
        bots = list(self.points[0].findings.procedure.bots)
        return {"scene": self.subject.scene.name, "bots": bots, "points": points}


def sweep(request: SweepRequest, feedback: Feedback) -> SweepResult:
    """Measure piles at each combination of the values that a request lists.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    subject, piles = Subject.of(request.scene, request.engine), request.piles
    values = _checked(subject.scene, request.vary)
    grid = [dict(zip(values, point, strict=True)) for point in product(*values.values())]
    require_count("--piles times the number of points", piles * len(grid))
    procedure = choose_procedure(subject.scene, request.metrics, request.bearings, request.bot)
    seeds = range(request.seed, request.seed + piles)
    scenes = [_varied(subject, settings).scene for settings in grid]
    for key in (key for variable in values for key in keys_of(variable)):
        if all(faults := [varied.why_unused(key) for varied in scenes]):
            raise InputError(f"--vary {shortened(key)}: {faults[0]}")
    for varied in scenes:  # This finds a bad value before a study is made.
        choose_procedure(varied, procedure.metrics, request.bearings, request.bot)
        lay_out(varied)
    flags, engines = procedure.flags(subject.scene), procedure.engines_for(*scenes)
    with opened_run("sweep", request, [subject], feedback, engines, vary=sorted(values), **flags) as run:
        variants = [_varied(run.subjects[0], settings) for settings in grid]
        tasks = [
            pile_tasks(settings, variant.scene, seeds, procedure)
            for settings, variant in zip(grid, variants, strict=True)
        ]
        # The tasks run seed by seed, so that an interruption leaves every point with some piles.
        run.finish([task for of_a_seed in zip(*tasks, strict=True) for task in of_a_seed])
    points = [
        Point(settings, Findings(variant, procedure, run.finished(own)))
        for settings, variant, own in zip(grid, variants, tasks, strict=True)
    ]
    return SweepResult(run.interruption, run.subjects[0], values, points, piles)


def _checked(scene: Scene, vary: Mapping[str, Sequence[object]]) -> dict[str, list[Any]]:
    """Return the keys and their values as the schema spells them, or raise InputError."""
    if not 1 <= len(vary) <= MOST_KEYS:
        raise InputError("A sweep takes one or two --vary keys. For more, use tune.")
    require_count("The number of points", math.prod(map(len, vary.values())), most=MOST_POINTS)
    values: dict[str, list[Any]] = {}
    names = []
    for written, given in vary.items():
        try:
            key, node = checked_variable(scene, written)
            ends = {each.rpartition(".")[2] for each in keys_of(key)}
            if node.kind in ("object", "array") or ends & {"model", "game", "format"}:
                raise InputError("only a number, a switch or a choice can be swept.")
            names.append(key)
            typed = [typed_value(each, node) if each and isinstance(each, str) else each for each in given]
            values[key] = [normalise(each, node, (key,)) for each in typed]
            if any(values[key].count(each) > 1 for each in values[key]):
                raise InputError("a value is listed twice. Decimals take a point, as in 0.2,0.4.")
        except InputError as error:
            raise InputError(f"--vary {shortened(written)}: {error}") from None
    refuse_repeats(scene, names)
    return values


def _varied(subject: Subject, settings: Mapping[str, object]) -> Subject:
    overrides = overrides_of(settings)
    words = " ".join(f"--set {shlex.quote(f'{key}={setting(value)}')}" for key, value in overrides.items())
    try:
        return subject._replace(
            scene=load.vary(subject.scene, overrides).on_engine(), source=f"{subject.source} {words}"
        )
    except InputError as error:
        raise InputError(f"--vary: {error}") from None
