"""Tests whether two sets of piles, paired by seed, differ."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sim.core.metrics import Metric
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings, Pile, value_of
from sim.lab.measure.procedure import compared_metrics
from sim.lab.measure.statistics import FIXED, LEVEL, RATE, Method
from sim.lab.requests import Direction
from sim.lab.results import NONE, Block, DataTable, Estimate, Json, figure, shown, with_interval
from sim.lab.subject import Change, changes_between, counts_differ, listed

_BUILT = "built"
_ALIKE = "no difference larger than "
_BOUNDED: dict[Direction | None, str] = {
    None: _ALIKE,
    "higher": "no rise larger than ",
    "lower": "no drop larger than ",
}


class Difference(Estimate):
    """The mean difference in one metric between paired piles, and the outcome of its test."""

    p: float | None  # This is None if the metric was not tested.
    p_holm: float | None  # This is `p` after Holm's correction for the number of tests.
    differs: bool
    verdict: str
    piles_needed: int | None


def conclusion_of(found: Difference) -> str:
    """Return what a tested difference shows of the second scene, without its figures."""
    if found["differs"]:
        return "higher" if (found["mean"] or 0) > 0 else "lower"
    return "alike" if found["verdict"].startswith(_ALIKE) else "inconclusive"


class Comparison(NamedTuple):
    """What was changed between two scenes, and each metric's difference: the second less the first."""

    changes: Sequence[Change]
    metrics: Mapping[str, Metric]
    differences: dict[str, Difference]
    method: Method = FIXED

    @property
    def unsettled(self) -> dict[str, int | None]:
        """The metrics that are inconclusive, with the number of piles that would settle each, if known."""
        return {
            name: found["piles_needed"]
            for name, found in self.differences.items()
            if found["verdict"].startswith("inconclusive")
        }

    @property
    def changed(self) -> str:
        """A sentence that names the keys which differ."""
        return f"Changed: {listed(self.changes)}." if self.changes else "The scenes have the same keys."

    @property
    def verdicts(self) -> list[str]:
        """A sentence for each metric that differs, and then one for each other verdict."""
        sentences, alike = [], []
        for name, found in self.differences.items():
            if found["differs"]:
                sentences.append("{} differs, by {} (95% interval {}).".format(name, *shown(found)))
            elif found["verdict"].startswith(_ALIKE):
                alike.append(f"{found['verdict'].removeprefix(_ALIKE)} in {name}")
            elif found["verdict"].startswith(tuple(_BOUNDED.values())):
                sentences.append(
                    f"There is {found['verdict']} in {name}: it changes by {with_interval(found)}."
                )
        unsettled = [
            f"{name} (about {needed:,} piles would settle it)" if needed else name
            for name, needed in self.unsettled.items()
        ]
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
        if self.method is not FIXED:
            note += " Both allow for a look after every pile, which widens the intervals."
        elif self.unsettled:
            note += " The numbers of piles are rough guesses. --until-settled adds as many as it takes."
        return [DataTable(["", "Second less first", "95% interval", "Corrected p", "Verdict"], rows), note]


def compare_scenes(first: Findings, second: Findings, *, direction: Direction | None = None) -> Comparison:
    """Return how the second scene's piles differ from the first's in the metrics that were asked for."""
    scenes = first.subject.scene, second.subject.scene
    asked = compared_metrics(*scenes, first.procedure, counts_differ(*scenes))
    return compare(first.piles, second.piles, asked, changes_between(*scenes), first.method, direction)


def compare(
    piles: Sequence[Pile],
    others: Sequence[Pile],
    metrics: Mapping[str, Metric],
    changes: Sequence[Change] = (),
    method: Method = FIXED,
    direction: Direction | None = None,
) -> Comparison:
    """Compare the piles of two scenes on the seeds that both have.

    With a `direction`, it is verdict enough that a metric has not moved that way by more than its margin.
    """
    by_seed = {pile["seed"]: pile for pile in others}
    pairs = [(pile, by_seed[pile["seed"]]) for pile in piles if pile["seed"] in by_seed]
    metrics = {_BUILT: RATE._replace(label="Share built"), **metrics}
    untested = {name: metric.untested for name, metric in metrics.items()}
    if all(pile["built"] for pair in pairs for pile in pair):
        untested[_BUILT] = "every pile was built"
    differences: dict[str, Difference] = {}
    tests: dict[str, _Test] = {}
    for name, metric in metrics.items():
        known = [(value_of(ours, name), value_of(theirs, name)) for ours, theirs in pairs]
        if deltas := [theirs - ours for ours, theirs in known if ours is not None and theirs is not None]:
            differences[name] = {
                **statistics.estimate(deltas, method=method),
                "p": None,
                "p_holm": None,
                "differs": False,
                "verdict": f"not tested: {untested[name]}",
                "piles_needed": None,
            }
            if not untested[name]:
                test = tests[name] = _test(deltas, metric, method)
                differences[name].update({"low": test.low, "high": test.high, "p": test.p})
    corrected = 0.0
    for rank, name in enumerate(sorted(tests, key=lambda name: tests[name].p)):
        found, rivals = differences[name], len(tests) - rank
        found["p_holm"] = corrected = min(max(corrected, tests[name].p * rivals), 1)
        if corrected < 1 - LEVEL:
            found["differs"], found["verdict"] = True, "differs"
        else:
            found["verdict"], found["piles_needed"] = _verdict(
                found,
                metrics[name],
                tests[name].deviation,
                rivals,
                len(pairs),
                method,
                None if name == _BUILT else direction,
            )
    return Comparison(changes, metrics, differences, method)


class _Test(NamedTuple):
    p: float
    deviation: float
    low: float | None = None
    high: float | None = None


def _test(deltas: Sequence[float], metric: Metric, method: Method) -> _Test:
    """Return the two-sided p-value of paired differences, their standard deviation and their interval."""
    count, span = len(deltas), metric.most - metric.least
    if not statistics.has_interval(count, method):
        return _Test(1.0, math.inf)
    # A small sample can have no variance by chance. So a rate gains one pseudo-observation each way, as in
    # the Bonett-Price interval, and every metric's deviation is at least that of its rounding error.
    padded = [*deltas, span, -span] if metric.is_rate else deltas
    deviation = max(float(np.std(padded, ddof=1)), metric.resolution / math.sqrt(6))
    middle, half = float(np.mean(padded)), statistics.half_width(deviation, len(padded), method=method)
    if metric.is_rate:
        p = method.p_of_signs(sum(delta > 0 for delta in deltas), sum(delta < 0 for delta in deltas))
    else:
        p = method.p_of_t(middle / deviation * math.sqrt(count), count)
    return _Test(float(p), deviation, max(middle - half, -span), min(middle + half, span))


def _verdict(
    found: Estimate,
    metric: Metric,
    deviation: float,
    rivals: int,
    piles: int,
    method: Method,
    direction: Direction | None,
) -> tuple[str, int | None]:
    """Return the verdict on a difference that is not significant, and how many piles would settle it."""
    mean, low, high = found["mean"], found["low"], found["high"]
    if mean is None or low is None or high is None:
        return "inconclusive: too few pairs of piles for an interval", None
    bounds = {None: max(-low, high), "higher": high, "lower": -low}
    for way in (None, direction):
        if (bound := max(bounds[way], 0.001)) <= metric.margin:
            step = 10 ** (math.floor(math.log10(bound)) - 1)
            return _BOUNDED[way] + figure(math.ceil(bound / step) * step), None
    size = abs(mean)
    room = metric.margin - {None: size, "higher": mean, "lower": -mean}[direction]
    pairs = min(
        statistics.count_to_resolve(size, deviation, 1 - (1 - LEVEL) / rivals, method),
        statistics.count_to_resolve(room, deviation, LEVEL, method),
    )
    needed = statistics.advised(math.ceil(pairs * piles / found["n"]), piles)
    return f"inconclusive: about {needed:,} piles would settle it", needed
