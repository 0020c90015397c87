"""Ranks a search's trials and chooses the next one. The number of workers does not affect the choice."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from statistics import fmean

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from scipy.stats import qmc

from sim.core.metrics import Metric
from sim.engine.geometry import Array
from sim.lab.tune.space import Search, Trial

Settings = dict[str, float]

# Enough trials run in parallel to make this many piles, up to this many trials.
_PILES_AT_ONCE, _MOST_AT_ONCE = 16, 8
_FEWEST_GUIDES = 4  # With fewer finished trials than this, there is too little data to guide the search.
# The surrogate model scores this many random candidates, each from at most this many nearest trials.
_CANDIDATES, _NEIGHBOURS = 1000, 50
_SMOOTHING = 0.01  # Smoothing keeps the surrogate model from fitting each trial's noise.
# A trial should clear a bound by this many standard errors, or fresh piles could not confirm it.
_CUSHION = 2


def guides_of(number: int, piles: int) -> int:
    """Return how many guides a trial has: the first trials, whose results it waits for and is chosen from."""
    at_once = min(max(math.ceil(_PILES_AT_ONCE / piles), 2), _MOST_AT_ONCE)
    guides = number - max(at_once - 1, number // 3)
    return guides if guides >= _FEWEST_GUIDES else 0


def ranked(search: Search, metrics: Mapping[str, Metric], trials: Sequence[Trial]) -> list[int]:
    """Return the trials' numbers, the best first.

    Failed seeds count most, then missed values and bounds, then "min" and "max", then room to spare.
    Unlike metrics are added in units of their margins.
    """
    cushions = {
        target: _CUSHION
        * fmean([each.errors[target.metric] for each in trials if target.metric in each.errors] or [0])
        for target in search.targets
        if target.relation != "="
    }

    def badness(number: int) -> tuple[float, ...]:
        trial, misses, extremes = trials[number], [-math.inf], 0.0
        for target in search.targets:
            metric = metrics[target.metric]
            miss = (target.miss(trial.means[target.metric], metric) + cushions.get(target, 0)) / metric.margin
            if target.span(metric):
                misses.append(miss)
            else:
                extremes += miss
        return trial.failed, sum(max(miss, 0) for miss in misses), extremes, max(misses)

    return sorted(range(len(trials)), key=badness)


def suggest(
    search: Search, metrics: Mapping[str, Metric], guides: Sequence[Trial], others: Sequence[Settings]
) -> Settings:
    """Return the next trial's settings, given its guides and the settings of the other earlier trials.

    With no guides, a Halton sequence spreads the trials evenly. Otherwise two methods alternate: a
    surrogate model of radial basis functions homes in on the targets, and Optuna's TPE sampler explores.
    """
    number = len(guides) + len(others)
    if not guides:
        return _settings_at(search, qmc.Halton(len(search.ranges), rng=search.seed).random(number + 1)[-1])
    seed = (search.seed * 1000 + number) % 2**32
    if number % 2:
        with suppress(ValueError):  # The fit fails if the guides are too few, or are collinear.
            return _fitted(search, metrics, guides, others, seed)
    return _explored(search, ranked(search, metrics, guides), guides, others, seed)


def _settings_at(search: Search, fractions: Array) -> Settings:
    keys = sorted(search.ranges)
    return {key: search.ranges[key].at(part) for key, part in zip(keys, fractions.tolist(), strict=True)}


def _fitted(
    search: Search,
    metrics: Mapping[str, Metric],
    guides: Sequence[Trial],
    others: Sequence[Settings],
    seed: int,
) -> Settings:
    """Return the untried settings that a surrogate model, fitted to the guides' means, ranks best."""

    def scaled(points: Sequence[Settings]) -> Array:
        spans = sorted(search.ranges.items())
        return np.array([[each[key] / (span.high - span.low) for key, span in spans] for each in points])

    tried, names = [*(trial.settings for trial in guides), *others], list(guides[0].means)
    randoms = np.random.default_rng(seed).random((_CANDIDATES, len(search.ranges)))
    candidates = [each for fractions in randoms if (each := _settings_at(search, fractions)) not in tried]
    sound = [trial for trial in guides if None not in trial.means.values()]
    if not (candidates and sound):
        raise ValueError("there is nothing to fit")
    means = [[trial.means[name] for name in names] for trial in sound]
    surface = RBFInterpolator(scaled([trial.settings for trial in sound]), means, _NEIGHBOURS, _SMOOTHING)
    places = scaled(candidates)
    # Each candidate is assumed to fail as often as its nearest guide did.
    _, nearest = KDTree(scaled(tried[: len(guides)])).query(places)
    expected = [
        Trial(settings=settings, means=dict(zip(names, row, strict=True)), not_built=guides[guide].failed)
        for settings, row, guide in zip(candidates, surface(places).tolist(), nearest, strict=True)
    ]
    best = next(each for each in ranked(search, metrics, [*guides, *expected]) if each >= len(guides))
    return candidates[best - len(guides)]


def _explored(
    search: Search, order: Sequence[int], guides: Sequence[Trial], others: Sequence[Settings], seed: int
) -> Settings:
    """Return the settings that TPE picks from the guides' ranks, away from the unfinished trials."""
    space: dict[str, BaseDistribution] = {
        key: IntDistribution(int(span.low), int(span.high), step=span.step)
        if span.step
        else FloatDistribution(span.low, span.high)
        for key, span in sorted(search.ranges.items())
    }
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)  # Optuna would otherwise log each new study.
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=0, seed=seed))
    optuna.logging.set_verbosity(verbosity)
    trial = partial(optuna.trial.create_trial, distributions=space)
    ranks = np.argsort(order).tolist()
    study.add_trials(
        trial(params=each.settings, value=rank) for each, rank in zip(guides, ranks, strict=True)
    )
    study.add_trials(trial(params=settings, state=optuna.trial.TrialState.RUNNING) for settings in others)
    return {key: search.ranges[key].rounded(value) for key, value in study.ask(space).params.items()}
