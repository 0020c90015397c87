"""Puts trials in order by how well they meet a search's targets."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from sim.core.metrics import Metric
from sim.engine.geometry import Array
from sim.lab.tune.space import Search, Trial

# A trial should clear a bound by this many standard errors, or fresh piles could not confirm it.
_CUSHION = 2
# Luck can put this many standard errors between two equally good trials, since the errors of both add up.
_LUCK = 2 * math.sqrt(2)


class Ranking:
    """Ranks by failed seeds, then missed values and bounds, then "min" and "max", then room to spare.

    Unlike metrics are added in units of their margins.
    """

    def __init__(self, search: Search, metrics: Mapping[str, Metric], trials: Sequence[Trial]) -> None:
        """Take the scatter of each metric from some trials."""
        self._targets = search.targets
        self.metrics = {target.metric: metrics[target.metric] for target in search.targets}
        self._cushions = _CUSHION * np.nan_to_num(self.errors_of(trials))

    def means_of(self, trials: Sequence[Trial]) -> Array:
        """Return a row for each trial, with its mean of each of `metrics`, or NaN where it has none."""
        return np.array([[trial.means[name] for name in self.metrics] for trial in trials], float)

    def errors_of(self, trials: Sequence[Trial]) -> Array:
        """Return the typical standard error of each metric among some trials, or NaN if none has one."""
        known = ([each.errors[name] for each in trials if name in each.errors] for name in self.metrics)
        return np.sqrt([fmean([error**2 for error in errors] or [math.nan]) for errors in known])

    def losses(self, means: Array, failed: ArrayLike, luck: ArrayLike = 0) -> list[list[float]]:
        """Return a list for each row of means, such that the better row has the lesser list.

        `luck` is an amount of each metric that is counted in every row's favour.
        """
        misses, extremes = [np.full(len(means), -math.inf)], np.zeros(len(means))
        allowances = np.broadcast_to(luck, len(self.metrics))
        for target in self._targets:
            metric, column = self.metrics[target.metric], list(self.metrics).index(target.metric)
            cushion = self._cushions[column] * (target.relation != "=")
            miss = (target.misses(means[:, column], metric) + cushion - allowances[column]) / metric.margin
            if target.span(metric):
                misses.append(miss)
            else:
                extremes += miss
        parts = failed, np.maximum(misses, 0).sum(axis=0), extremes, np.max(misses, axis=0)
        rows: list[list[float]] = np.column_stack(np.broadcast_arrays(*parts)).tolist()
        return rows

    def order(self, trials: Sequence[Trial]) -> list[int]:
        """Return the trials' places in a sequence, the best first."""
        losses = self.losses(self.means_of(trials), [trial.failed for trial in trials])
        return sorted(range(len(trials)), key=losses.__getitem__)

    def close_to_the_best(self, trials: Sequence[Trial], most: int) -> list[Trial]:
        """Return the best trial, and then those that would beat it with better luck, up to `most` in all.

        With one pile a trial the scatter is unknown, so every trial counts as close.
        """
        distinct = {
            tuple(trial.settings.items()): trial for trial in map(trials.__getitem__, self.order(trials))
        }
        best, *others = ranked = list(distinct.values())
        means, failed = self.means_of(ranked), [trial.failed for trial in ranked]
        luck = _LUCK * np.nan_to_num(self.errors_of(ranked[:most]), nan=1e9)
        to_beat, (_, *lucky) = self.losses(means, failed)[0], self.losses(means, failed, luck)
        return [best, *(trial for trial, loss in zip(others, lucky, strict=True) if loss < to_beat)][:most]
