"""Judges a finished search: whether each target is reached, which keys matter, and any trade-off."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sim.core.metrics import Metric
from sim.lab import statistics
from sim.lab.findings import Findings
from sim.lab.search import Target, Trial
from sim.lab.tables import counted, figure

_MOST_FAILED = 0.1  # of the fresh piles
_NOISE = 0.01  # of a metric's margin. The solver's own error can follow a key perfectly


def judge(target: Target, trials: Sequence[Trial], fresh: Findings) -> tuple[bool, str]:
    """Return whether fresh piles show a target to be reached, and a sentence that says why or why not.

    A value or a bound is reached only if the whole 95% interval meets it, so fewer piles make that harder.
    """
    name, summary = target.metric, fresh.summary
    metric, found = fresh.known[name], summary[name]
    means = [mean for trial in trials if (mean := trial.means[name]) is not None and not trial.failed]
    if not means:
        return False, "Target unreachable: every trial had a pile that was not built, or a game that stalled."
    if (failed := summary["not_built"] + summary["stalled"]) > _MOST_FAILED * summary["piles"]:
        return False, f"Target missed: {failed} of {summary['piles']} fresh piles were not built, or stalled."
    if not (span := target.span(metric)):
        tried = counted(len(trials), "trial")
        return True, f"This is the {'least' if target.value == 'min' else 'most'} that {tried} found."
    low, high = span
    wanted = f"{figure(low)} to {figure(high)}" if target.relation == "=" else "the bound"
    if low <= found["low"] and found["high"] <= high:
        return True, f"Target reached: the whole interval is within {wanted}."
    miss = target.miss(found["mean"], metric)
    if miss > 0 and (max(means) < low or min(means) > high):
        given = f"the trials gave {figure(min(means))} to {figure(max(means))}"
        return False, f"Target unreachable in these ranges: {given}. Widen them, or vary other keys."
    if found["high"] < low or high < found["low"]:
        return False, f"Target missed: the whole interval is outside {wanted}."
    deviation = statistics.deviation_of(statistics.values_of(fresh.piles, name), metric)
    needed = statistics.advised(statistics.count_to_resolve(abs(miss), deviation), summary["piles"])
    advice = f"About {needed:,} --check-piles would settle it."
    return False, f"Inconclusive: the interval is partly outside {wanted}. {advice}"


def importance(trials: Sequence[Trial], metric: str, margin: float) -> dict[str, dict[str, Any]]:
    """Return each key's rank correlation with a metric across the trials, the strongest first."""
    from scipy import stats  # slow to import, and every result of the API loads this module

    usable = [trial for trial in trials if trial.means[metric] is not None]
    means = [trial.means[metric] or 0 for trial in usable]
    found = {}
    for key in trials[0].settings if trials else ():
        values = [trial.settings[key] for trial in usable]
        enough = len(usable) > 2 and np.ptp(values) > 0 and np.ptp(means) > _NOISE * margin
        correlation, p = map(float, stats.spearmanr(values, means)) if enough else (0.0, 1.0)
        found[key] = {"correlation": correlation, "matters": len(usable) > 4 and p < 1 - statistics.LEVEL}
    return dict(sorted(found.items(), key=lambda item: -abs(item[1]["correlation"])))


def trade_off(
    targets: Sequence[Target], metrics: Mapping[str, Metric], trials: Sequence[Trial]
) -> list[Trial]:
    """Return the trials that no other beats on every target, or none if one trial is best on them all.

    They come in order of the first target, the best first. Trials that meet a value or a bound tie on it.
    """

    def shortfall(trial: Trial, target: Target) -> float:
        miss = target.miss(trial.means[target.metric], metrics[target.metric])
        return miss if isinstance(target.value, str) else max(miss, 0)

    sound = {tuple(shortfall(trial, each) for each in targets): trial for trial in trials if not trial.failed}
    front: list[tuple[float, ...]] = []
    for shortfalls in sorted(sound):
        if not any(np.less_equal(better, shortfalls).all() for better in front):
            front.append(shortfalls)
    return [sound[shortfalls] for shortfalls in front] if len(front) > 1 else []
