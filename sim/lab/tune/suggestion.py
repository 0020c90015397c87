"""Chooses each trial's settings from the results of earlier trials.

A place is a point of the unit cube, with an axis for each variable in the order of their names.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import optuna
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from scipy.interpolate import RBFInterpolator
from scipy.stats import qmc

from sim.core.metrics import Metric
from sim.engine.geometry import Array
from sim.lab.tune.ranking import Ranking
from sim.lab.tune.space import Search, Settings, Trial

# Enough trials run in parallel to make this many piles, up to this many trials.
_PILES_AT_ONCE, _MOST_AT_ONCE = 16, 8
_SHARE_AT_ONCE = 1 / 16  # A long search runs this share of its trials so far in parallel.
_FEWEST_GUIDES = 4  # With fewer finished trials than this, there is too little data to guide the search.
_BROAD_TRIALS = 30  # After this many trials, a search mostly refines the best that it has.
_EXPLORE_EVERY = 10
_CANDIDATES = 500  # The surrogate model scores this many random places.
_NEIGHBOURS = 120  # It is fitted to at most this many trials.
_SMOOTHING = 0.01  # Smoothing keeps it from fitting each trial's noise.
_REACH = 1.5  # Candidates are spread this many times as widely as the best trials are.
_LIKELY_SOUND = 0.5


def guides_of(number: int, piles: int) -> int:
    """Return how many of the first trials guide a trial. It waits for them, and is chosen from them."""
    at_once = min(max(math.ceil(_PILES_AT_ONCE / piles), 2), _MOST_AT_ONCE)
    guides = number - max(at_once - 1, int(number * _SHARE_AT_ONCE))
    return guides if guides >= _FEWEST_GUIDES else 0


def suggest(
    search: Search, metrics: Mapping[str, Metric], guides: Sequence[Trial], others: Sequence[Settings]
) -> Settings:
    """Return the next trial's settings, given its guides and the settings of the other earlier trials.

    Until some guide has been built, a Halton sequence spreads the trials evenly. Then two methods take
    turns: a surrogate model homes in on the targets, and Optuna's TPE sampler explores.
    """
    number = len(guides) + len(others)
    if all(guide.not_built == search.piles for guide in guides):
        return _settings_at(search, qmc.Halton(len(search.ranges), rng=search.seed).random(number + 1)[-1])
    seed, ranking = (search.seed * 1000 + number) % 2**32, Ranking(search, metrics, guides)
    order, is_refining = ranking.order(guides), number >= _BROAD_TRIALS
    if number % (_EXPLORE_EVERY if is_refining else 2):
        rng, ranked = np.random.default_rng(seed), [guides[each] for each in order]
        tried = [*(trial.settings for trial in guides), *others]
        for place in _promising(search, ranking, ranked, rng, is_refining):
            if (settings := _settings_at(search, place)) not in tried:
                return settings
    return _explored(search, order, guides, others, seed)


def _settings_at(search: Search, place: Array) -> Settings:
    keys = sorted(search.ranges)
    return {key: search.ranges[key].at(part) for key, part in zip(keys, place.tolist(), strict=True)}


def _promising(
    search: Search, ranking: Ranking, ranked: Sequence[Trial], rng: np.random.Generator, is_refining: bool
) -> list[Array]:
    """Return random places, in the order in which a surrogate model of radial basis functions ranks them.

    For refining, they are drawn from a normal distribution with the shape of the best trials, as in the
    cross-entropy method. That follows a narrow ridge, such as the edge beyond which a stack falls.
    """
    spans = sorted(search.ranges.items())
    places = np.array([[span.fraction_of(each.settings[key]) for key, span in spans] for each in ranked])
    means, count = ranking.means_of(ranked), len(spans)
    measured = np.array([not np.isnan(row).any() for row in means])
    sound = measured & [trial.failed == ranked[0].failed for trial in ranked]
    if is_refining and sound.any():
        wanted = 2 * count + 4
        best = places[sound][:wanted]
        centre = best[: count // 2 + 1].mean(axis=0)
        # While the best trials are too few to have a shape, a round one makes up for it.
        roundness = 1e-7 + 0.02 * (1 - len(best) / wanted)
        shape = np.linalg.cholesky(
            (best - centre).T @ (best - centre) / len(best) + roundness * np.eye(count)
        )
        candidates = np.clip(centre + _REACH * rng.normal(size=(_CANDIDATES, count)) @ shape.T, 0, 1 - 1e-9)
    else:
        centre, shape, candidates = places[0], np.eye(count), rng.random((_CANDIDATES, count))
    known, unknown = (np.linalg.solve(shape, (each - centre).T).T for each in (places, candidates))
    nearest = np.argsort(np.linalg.norm(known, axis=1), kind="stable")

    def fitted(rows: NDArray[np.intp], values: Array) -> Array:
        rows = rows[:_NEIGHBOURS]
        predicted: Array = RBFInterpolator(known[rows], values[rows], smoothing=_SMOOTHING)(unknown)
        return predicted

    with suppress(ValueError):  # A fit fails if the trials are too few, or lie in one plane.
        risk = np.maximum(_LIKELY_SOUND - fitted(nearest, sound.astype(float)), 0)
        losses = ranking.losses(fitted(nearest[measured[nearest]], means), risk)
        return list(candidates[sorted(range(_CANDIDATES), key=losses.__getitem__)])
    return list(candidates) if is_refining else []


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
