"""Chooses each trial's settings from the results of earlier trials."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from scipy.stats import qmc

from sim.core.metrics import Metric
from sim.engine.geometry import Array
from sim.lab.tune.ranking import Ranking
from sim.lab.tune.space import Search, Settings, Trial
from sim.lab.tune.surrogate import Surrogate

# Enough trials run in parallel to make this many piles, up to this many trials.
_PILES_AT_ONCE, _MOST_AT_ONCE = 16, 8
_SHARE_AT_ONCE = 1 / 50  # A long search runs this share of its trials so far in parallel.
_FEWEST_GUIDES = 4  # With fewer finished trials than this, there is too little data to guide the search.
_BROAD_TRIALS = 30  # After this many trials, a search climbs from the best that it has.
_CLIMB_PER_VARIABLE = (
    12  # A climb lasts this many trials for each variable, and then another starts elsewhere.
)
_SHORTEST_CLIMB = 36
_POLISH_EVERY = 5  # During later climbs, one trial in this many goes on refining the best of all.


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
    turns: a surrogate model homes in on the targets, and Optuna's TPE sampler explores. A long search goes
    on with the model alone, in one climb after another.
    """
    number = len(guides) + len(others)
    if all(guide.not_built == search.piles for guide in guides):
        return _settings_at(search, qmc.Halton(len(search.ranges), rng=search.seed).random(number + 1)[-1])
    seed, ranking = (search.seed * 1000 + number) % 2**32, Ranking(search, metrics, guides)
    if number >= _BROAD_TRIALS or number % 2:
        places = _promising(number, partial(Surrogate, search, ranking), guides, np.random.default_rng(seed))
        tried = [*(trial.settings for trial in guides), *others]
        for place in places:
            if (settings := _settings_at(search, place)) not in tried:
                return settings
    return _explored(search, ranking.order(guides), guides, others, seed)


def _settings_at(search: Search, place: Array) -> Settings:
    keys = sorted(search.ranges)
    return {key: search.ranges[key].at(part) for key, part in zip(keys, place.tolist(), strict=True)}


def _promising(
    number: int,
    model_of: Callable[[Sequence[Trial]], Surrogate],
    guides: Sequence[Trial],
    rng: np.random.Generator,
) -> list[Array]:
    """Return places for a trial, the most promising first.

    A climb finds only the nearest peak. So each later one starts afresh, where few trials have been.
    """
    if number < _BROAD_TRIALS:
        return model_of(guides).anywhere(rng)
    variables = len(guides[0].settings)
    climb, step = divmod(number - _BROAD_TRIALS, max(_CLIMB_PER_VARIABLE * variables, _SHORTEST_CLIMB))
    if not (climb and number % _POLISH_EVERY):
        return model_of(guides).near_the_best(rng)
    own = [guides[each] for each in range(number - step, len(guides)) if each % _POLISH_EVERY]
    if step > 2 * variables and not all(trial.failed for trial in own):
        return model_of(own).near_the_best(rng)
    return model_of(guides).anywhere(rng, any_sound=True)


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
