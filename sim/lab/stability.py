"""Measures many piles of a scene, and tests whether another scene's piles differ from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, stdtr

from sim.core.definition import lay_out, pile_metrics_of
from sim.core.metrics import Metric
from sim.engine import Engine
from sim.errors import InputError
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings, Pile, pile_tasks, value_of
from sim.lab.measure.procedure import choose_procedure, compared_metrics
from sim.lab.measure.statistics import LEVEL, RATE
from sim.lab.requests import Feedback, StabilityRequest
from sim.lab.results import NONE, Block, DataTable, Estimate, Json, LabResult, figure, shown
from sim.lab.run.runner import opened_run
from sim.lab.subject import Change, Subject, changes_between, listed
from sim.scene.schema import Scene

_BUILT = "built"
_ALIKE = "no difference larger than "


class Difference(Estimate):
    """The mean difference in one metric between paired piles, and the outcome of its test."""

    p: float | None  # This is None if the metric was not tested.
    p_holm: float | None  # This is `p` after Holm's correction for the number of tests.
    differs: bool
    verdict: str
    piles_needed: int | None


class Comparison(NamedTuple):
    """What was changed between two scenes, and each metric's difference: the second less the first."""

    changes: Sequence[Change]
    metrics: Mapping[str, Metric]
    differences: dict[str, Difference]

    @property
    def changed(self) -> str:
        """A sentence that names the keys which differ."""
        return f"Changed: {listed(self.changes)}." if self.changes else "The scenes have the same keys."

    @property
    def verdicts(self) -> list[str]:
        """A sentence for each metric that differs, and then one for each other verdict."""
        tested = {name: found for name, found in self.differences.items() if found["p"] is not None}
        sentences, alike, unsettled = [], [], []
        for name, found in tested.items():
            if found["differs"]:
                sentences.append("{} differs, by {} (95% interval {}).".format(name, *shown(found)))
            elif found["verdict"].startswith(_ALIKE):
                alike.append(f"{found['verdict'].removeprefix(_ALIKE)} in {name}")
            else:
                needed = found["piles_needed"]
                unsettled.append(f"{name} (about {needed:,} piles would settle it)" if needed else name)
        sentences += [f"There is {_ALIKE}{', or '.join(alike)}."] * bool(alike)
        sentences += [f"Inconclusive: {', '.join(unsettled)}."] * bool(unsettled)
        return sentences or ["Nothing could be tested: no seed gave both scenes a metric of the design."]

    def to_dict(self) -> Json:
        """Return the changes, the differences and the verdict, ready for JSON."""
        return {
            "changed": {key: [first, second] for key, first, second in self.changes},
            "differ": any(found["differs"] for found in self.differences.values()),
            "differences": self.differences,
            "verdict": " ".join(self.verdicts),
        }

    def table(self) -> list[Block]:
        """Return a table of the differences, and a note on how they were tested."""
        rows = [
            [
                self.metrics[name].label,
                *shown(found),
                NONE if found["p"] is None else f"{found['p_holm']:.2g}",
                found["verdict"],
            ]
            for name, found in self.differences.items()
        ]
        tests = sum(found["p"] is not None for found in self.differences.values())
        note = (
            f"Piles are paired by seed. Each p is corrected by Holm's method for the number of tests, "
            f'{tests}, which holds the chance of any false "differs" to 5%. The intervals are not corrected.'
        )
        return [DataTable(["", "Second less first", "95% interval", "Corrected p", "Verdict"], rows), note]


def compare(
    piles: Sequence[Pile],
    others: Sequence[Pile],
    metrics: Mapping[str, Metric],
    changes: Sequence[Change] = (),
    why_untested: Mapping[str, str] | None = None,
) -> Comparison:
    """Compare the piles of two scenes on the seeds that both have."""
    by_seed = {pile["seed"]: pile for pile in others}
    pairs = [(pile, by_seed[pile["seed"]]) for pile in piles if pile["seed"] in by_seed]
    metrics = {_BUILT: RATE._replace(label="Share built"), **metrics}
    untested: dict[str, str | None] = {name: metric.untested for name, metric in metrics.items()}
    untested |= why_untested or {}
    if all(pile["built"] for pair in pairs for pile in pair):
        untested[_BUILT] = "every pile was built"
    differences: dict[str, Difference] = {}
    tests: dict[str, _Test] = {}
    for name, metric in metrics.items():
        known = [(value_of(ours, name), value_of(theirs, name)) for ours, theirs in pairs]
        if deltas := [theirs - ours for ours, theirs in known if ours is not None and theirs is not None]:
            differences[name] = {
                **statistics.estimate(deltas),
                "p": None,
                "p_holm": None,
                "differs": False,
                "verdict": f"not tested: {untested[name]}",
                "piles_needed": None,
            }
            if not untested[name]:
                test = tests[name] = _test(deltas, metric)
                differences[name].update({"low": test.low, "high": test.high, "p": test.p})
    corrected = 0.0
    for rank, name in enumerate(sorted(tests, key=lambda name: tests[name].p)):
        found, rivals = differences[name], len(tests) - rank
        found["p_holm"] = corrected = min(max(corrected, tests[name].p * rivals), 1)
        if corrected < 1 - LEVEL:
            found["differs"], found["verdict"] = True, "differs"
        else:
            found["verdict"], found["piles_needed"] = _verdict(
                found, metrics[name], tests[name].deviation, rivals, len(pairs)
            )
    return Comparison(changes, metrics, differences)


class _Test(NamedTuple):
    p: float
    deviation: float
    low: float | None = None
    high: float | None = None


def _test(deltas: Sequence[float], metric: Metric) -> _Test:
    """Return the two-sided p-value of paired differences, their standard deviation and their interval."""
    count, span = len(deltas), metric.most - metric.least
    if count < 2:
        return _Test(1.0, math.inf)
    # A small sample can have no variance by chance. So a rate gains one pseudo-observation each way, as in
    # the Bonett-Price interval, and every metric's deviation is at least that of its rounding error.
    padded = [*deltas, span, -span] if metric.is_rate else deltas
    deviation = max(float(np.std(padded, ddof=1)), metric.resolution / math.sqrt(6))
    middle, half = float(np.mean(padded)), statistics.half_width(deviation, len(padded))
    if not metric.is_rate:
        p = 2 * stdtr(count - 1, -abs(middle) / deviation * math.sqrt(count))
    elif changed := int(np.count_nonzero(deltas)):
        rose = sum(delta > 0 for delta in deltas)
        p = min(2 * bdtr(min(rose, changed - rose), changed, 0.5), 1)  # This is the sign test.
    else:
        p = 1
    return _Test(float(p), deviation, max(middle - half, -span), min(middle + half, span))


def _verdict(
    found: Estimate, metric: Metric, deviation: float, rivals: int, piles: int
) -> tuple[str, int | None]:
    """Return the verdict on a difference that is not significant, and how many piles would settle it."""
    mean, low, high = found["mean"], found["low"], found["high"]
    if mean is None or low is None or high is None:
        return "inconclusive: one pair of piles gives no interval", None
    if (bound := max(-low, high)) <= metric.margin:
        step = 10 ** (math.floor(math.log10(bound)) - 1)
        return _ALIKE + figure(max(math.ceil(bound / step) * step, 0.001)), None
    size = abs(mean)
    pairs = min(
        statistics.count_to_resolve(size, deviation, 1 - (1 - LEVEL) / rivals),
        statistics.count_to_resolve(metric.margin - size, deviation),
    )
    needed = statistics.advised(math.ceil(pairs * piles / found["n"]), piles)
    return f"inconclusive: about {needed:,} piles would settle it", needed


@dataclass(frozen=True)
class StabilityResult(LabResult):
    """The findings for one scene, or for two that are compared."""

    findings: Sequence[Findings]
    planned: int  # This many piles of each scene were asked for.

    @cached_property
    def comparison(self) -> Comparison | None:
        """How the second scene differs from the first in the metrics that were asked for, or None."""
        if len(self.findings) < 2:
            return None
        first, second = self.findings
        scenes = first.subject.scene, second.subject.scene
        asked, untested = compared_metrics(*scenes, first.procedure)
        return compare(first.piles, second.piles, asked, changes_between(*scenes), untested)

    @property
    def engines(self) -> list[Engine]:
        """The engine of each scene."""
        return [each.subject.engine for each in self.findings]

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of measured and planned piles."""
        return sum(len(each.piles) for each in self.findings), self.planned * len(self.findings), "piles"

    def blocks(self) -> list[Block]:
        """Return each scene's piles and means, then any comparison, and how to look at a pile."""
        blocks: list[Block] = []
        for each in self.findings:
            blocks += [each.by_pile(), each.first_falls(), each.headline(), each.means()]
        if comparison := self.comparison:
            blocks += [comparison.changed, *comparison.table(), "\n".join(comparison.verdicts)]
        source = self.findings[0].subject.source
        return [
            *blocks,
            f"Open a pile with: tabletop play {source} --seed SEED\n"
            f"Record its weakest tilt with: tabletop topple {source} --seed SEED --record tilt.mcap",
        ]

    def csv_table(self) -> DataTable:
        """Return a table with a row for each pile of each scene."""
        rows = [[each.subject.source, *row] for each in self.findings for row in each.csv_table().rows]
        return DataTable(["scene", *self.findings[0].csv_table().heads], rows)

    def _fields(self) -> Json:
        fields = self.findings[0].to_dict()
        if comparison := self.comparison:
            fields |= {"against": self.findings[1].to_dict(), "comparison": comparison.to_dict()}
        return fields


def stability(request: StabilityRequest, feedback: Feedback) -> StabilityResult:
    """Build and measure a pile for each seed, of one scene or of two that are compared.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    subjects = [
        Subject.of(each, request.engine) for each in (request.scene, request.against) if each is not None
    ]
    for subject in subjects:
        pile_metrics_of(subject.scene)
        lay_out(subject.scene)  # This finds a bad model before a study is made.
    if len({subject.scene.game for subject in subjects}) > 1:
        raise InputError("The scenes are of different games, so their piles cannot be compared.")
    _refuse_idle_changes(subjects[0].scene, subjects[-1].scene)
    procedure = choose_procedure(subjects[0].scene, request.metrics, request.bearings, request.bot)
    seeds = range(request.seed, request.seed + request.piles)
    engines = procedure.engines_for(*(subject.scene for subject in subjects))
    flags = procedure.flags(subjects[0].scene)
    with opened_run("stability", request, subjects, feedback, engines, **flags) as run:
        tasks = [
            pile_tasks(number, subject.scene, seeds, procedure, with_structure=True)
            for number, subject in enumerate(run.subjects)
        ]
        # The tasks run seed by seed, so that an interruption leaves pairs to compare.
        run.finish([task for of_a_seed in zip(*tasks, strict=True) for task in of_a_seed])
    findings = [
        Findings(subject, procedure, run.finished(own))
        for subject, own in zip(run.subjects, tasks, strict=True)
    ]
    return StabilityResult(run.interruption, findings, request.piles)


def _refuse_idle_changes(first: Scene, second: Scene) -> None:
    """Raise InputError if two scenes differ only in things that neither uses, such as a mistyped material."""
    keys = [change.key for change in changes_between(first, second) if change.key != "name"]
    if keys and all(first.why_unused(key) and second.why_unused(key) for key in keys):
        raise InputError(f"The scenes would measure the same, since {second.why_unused(keys[0])}")
