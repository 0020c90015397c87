"""Means with their 95% intervals, and whether two scenes really differ."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from sim.core.metrics import Metric, Pile

LEVEL = 0.95
Estimate = dict[str, Any]  # n, mean, low, high


def estimate(values: Sequence[float]) -> Estimate:
    """Return the mean with Student's 95% interval. One value has no interval, and none has no mean."""
    count = len(values)
    mean = float(np.mean(values)) if count else None
    if mean is None or count < 2:
        return {"n": count, "mean": mean, "low": None, "high": None}
    half = float(stats.t.ppf((1 + LEVEL) / 2, count - 1) * np.std(values, ddof=1) / np.sqrt(count))
    return {"n": count, "mean": mean, "low": mean - half, "high": mean + half}


def values_of(piles: Sequence[Pile], metric: str) -> list[float]:
    """Return a metric's value for each pile that has one."""
    return [pile[metric] for pile in piles if pile[metric] is not None]


def estimate_of(piles: Sequence[Pile], metric: str) -> Estimate:
    """Return a metric's mean and interval over the piles that have it.

    No metric is negative, so neither is its interval.
    """
    found = estimate(values_of(piles, metric))
    return found | {"low": found["low"] and max(found["low"], 0.0)}


def summarise(piles: Sequence[Pile], metrics: Iterable[str]) -> dict[str, Any]:
    """Return how many piles were built, with Wilson's interval, and an estimate of each metric."""
    built = sum(pile["built"] for pile in piles)
    low, high = stats.binomtest(built, len(piles)).proportion_ci(LEVEL, method="wilson")
    return {
        "piles": len(piles),
        "built": built,
        "not_built": len(piles) - built,
        "built_share": {"n": len(piles), "mean": built / len(piles), "low": float(low), "high": float(high)},
        **{metric: estimate_of(piles, metric) for metric in metrics},
    }


def compare(piles: Sequence[Pile], others: Sequence[Pile], metrics: Mapping[str, Metric]) -> dict[str, Any]:
    """Return each metric's difference, the other scene less the first, and whether it is significant.

    Piles are paired by seed: t-tests for the metrics, and a sign test for building. Ten tests would find
    a difference by chance in four comparisons of ten, so Holm's method holds the whole family to 5%.
    """
    differences: dict[str, Estimate] = {}
    for metric in ("built", *metrics):
        pairs = [(ours[metric], theirs[metric]) for ours, theirs in zip(piles, others, strict=True)]
        changes = [theirs - ours for ours, theirs in pairs if ours is not None and theirs is not None]
        if changes:
            differences[metric] = estimate(changes) | {"p": _p_value(changes, metrics.get(metric))}
    still_rejecting = True
    for rank, found in enumerate(sorted(differences.values(), key=lambda found: found["p"])):
        still_rejecting &= found["p"] < (1 - LEVEL) / (len(differences) - rank)
        found["differs"] = still_rejecting
    return {"differ": any(found["differs"] for found in differences.values()), "differences": differences}


def _p_value(changes: Sequence[float], metric: Metric | None) -> float:
    """Return the two-sided p-value of paired changes in a metric, or with None in being built."""
    changed = int(np.count_nonzero(changes))
    if not changed or len(changes) < 2:
        return 1.0
    if metric is None:
        return float(stats.binomtest(sum(change > 0 for change in changes), changed).pvalue)
    # A few whole numbers can agree by luck; they still scatter by at least their rounding.
    scatter = max(float(np.std(changes, ddof=1)), metric.resolution / np.sqrt(6))
    return float(2 * stats.t.sf(abs(np.mean(changes)) / scatter * np.sqrt(len(changes)), len(changes) - 1))


def shown(found: Estimate) -> tuple[str, str]:
    """Return an estimate's mean and its interval as text, with a dash for either that is missing."""
    if found["mean"] is None:
        return "–", "–"
    interval = "–" if found["low"] is None else f"{figure(found['low'])} to {figure(found['high'])}"
    return figure(found["mean"]), interval


def figure(value: float | None) -> str:
    """Return a number as text to three significant figures, or whole from 100 up. None is a dash."""
    return "–" if value is None else f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
