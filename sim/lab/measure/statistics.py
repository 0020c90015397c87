"""Estimates means with 95% confidence intervals, and the sample size that would settle a question."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

# These are the quantiles of the normal and Student's t distributions. scipy.stats is slow to import.
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from sim.core.metrics import Metric
from sim.lab.measure import sequential
from sim.lab.results import Estimate, Json

LEVEL = 0.95
POWER = 0.8  # The advised number of piles has this statistical power, if the estimates so far are true.
RATE = Metric("Share", margin=0.1, most=1, is_rate=True)
UNBOUNDED = Metric("", least=-math.inf)
_MOST_ADVISED = 100_000


class Method(NamedTuple):
    """The tests and critical values for one way of deciding how many values to take."""

    p_of_t: Callable[[float, int], float]  # This takes Student's t and the number of values.
    p_of_signs: Callable[[int, int], float]  # This takes the numbers of rises and of falls.
    critical_t: Callable[[int, float], float]  # These two take the number of values and a confidence level.
    critical_z: Callable[[int, float], float]


# The first holds if the number of values was chosen beforehand, and the second whenever they are stopped.
FIXED = Method(
    lambda t, count: float(2 * stdtr(count - 1, -abs(t))),
    lambda rose, fell: min(float(2 * bdtr(min(rose, fell), rose + fell, 0.5)), 1) if rose + fell else 1,
    lambda count, level: float(stdtrit(count - 1, (1 + level) / 2)),
    lambda count, level: float(ndtri((1 + level) / 2)),
)
SEQUENTIAL = Method(sequential.p_of_t, sequential.p_of_signs, sequential.critical_t, sequential.critical_z)


class Estimates(NamedTuple):
    """How many piles were built and how many games stalled, and an estimate of each metric."""

    piles: int
    built: int
    stalled: int
    built_share: Estimate
    metrics: dict[str, Estimate]

    @property
    def not_built(self) -> int:
        """The number of piles that could not be built."""
        return self.piles - self.built

    def to_dict(self) -> Json:
        """Return the summary as JSON, with each metric beside the counts."""
        counts = {name: getattr(self, name) for name in ("piles", "built", "not_built", "stalled")}
        return {**counts, "built_share": self.built_share, **self.metrics}


def estimate(values: Sequence[float], metric: Metric = UNBOUNDED, method: Method = FIXED) -> Estimate:
    """Return the mean with a 95% interval that stays within the metric's range.

    A rate gets Wilson's score interval. Any other metric gets Student's t, which needs a few values.
    """
    count = len(values)
    mean = float(np.mean(values)) if count else None
    if mean is None or not (metric.is_rate or has_interval(count, method)):
        return {"n": count, "mean": mean, "low": None, "high": None}
    if metric.is_rate:
        span = metric.most - metric.least
        ends = _wilson((mean - metric.least) / span, count, method)
        low, high = (metric.least + span * end for end in ends)
    else:
        half = half_width(deviation_of(values, metric), count, method=method)
        low, high = mean - half, mean + half
    return {"n": count, "mean": mean, "low": max(low, metric.least), "high": min(high, metric.most)}


def has_interval(count: int, method: Method) -> bool:
    """Say whether so many values give a t interval that has ends."""
    return count > 1 and method.critical_t(count, LEVEL) < math.inf


def deviation_of(values: Sequence[float], metric: Metric) -> float:
    """Return the standard deviation of two or more values.

    A few games can all agree by chance, so equal values get the deviation of the metric's rounding error.
    """
    by_luck = (metric.most - metric.least if metric.is_rate else metric.resolution) / math.sqrt(12)
    return float(np.std(values, ddof=1)) if np.ptp(values) else by_luck * metric.needs_bot


def _wilson(share: float, count: int, method: Method) -> tuple[float, float]:
    # SciPy's Wilson interval takes only whole counts, and a tie counts as part of a win.
    spread = method.critical_z(count, LEVEL) ** 2 / count
    half = math.sqrt(spread * max(share * (1 - share), 0) + spread**2 / 4)
    return (share + spread / 2 - half) / (1 + spread), (share + spread / 2 + half) / (1 + spread)


def half_width(deviation: float, count: int, level: float = LEVEL, method: Method = FIXED) -> float:
    """Return half the width of Student's t interval for the mean of `count` values."""
    critical = method.critical_t(count, level)
    return critical * deviation / math.sqrt(count) if critical < math.inf else critical


def count_to_resolve(distance: float, deviation: float, level: float = LEVEL, method: Method = FIXED) -> int:
    """Return the sample size at which an interval likely excludes a point `distance` from the true mean."""
    luck = float(ndtri(POWER)) * deviation

    def is_enough(count: int) -> bool:
        return half_width(deviation, count, level, method) + luck / math.sqrt(count) < distance

    return bisect_left(range(_MOST_ADVISED), True, lo=2, key=is_enough)


def advised(needed: int, so_far: int) -> int:
    """Return a number of piles to advise: more than `so_far`, and rounded up to two significant figures."""
    count = max(needed, so_far + max(so_far // 4, 1))
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return min(math.ceil(count / step) * step, _MOST_ADVISED)


def values_of(piles: Sequence[Mapping[str, Any]], metric: str) -> list[float]:
    """Return a metric's value for each pile that has one."""
    return [pile[metric] for pile in piles if pile[metric] is not None]


def summarise(
    piles: Sequence[Mapping[str, Any]], metrics: Mapping[str, Metric], method: Method = FIXED
) -> Estimates:
    """Count the piles, and estimate each metric from those that have a value for it."""
    built = [pile["built"] for pile in piles]
    means = {name: estimate(values_of(piles, name), metric, method) for name, metric in metrics.items()}
    return Estimates(
        len(piles), sum(built), sum(pile["stalled"] for pile in piles), estimate(built, RATE, method), means
    )
