"""Searches for the settings that meet a target, then checks the winner on seeds that it has not seen."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from sim.lab import statistics
from sim.lab.search import Search
from sim.lab.stability import measure_piles
from sim.lab.statistics import Estimate, figure
from sim.lab.study import Outcome, Study
from sim.lab.workers import ParallelMap
from sim.scene.load import vary

_FRESH_SEEDS = 1_000_000  # after the search's own
_DEFAULT_TOLERANCE = 0.1  # of the target
_MOST_UNBUILT = 0.1  # of the fresh piles


def tune(
    search: Search,
    study: Study,
    trials: int,
    check_piles: int,
    tolerance: float | None,
    parallel_map: ParallelMap,
    progress: Callable[[], object],
) -> dict[str, Any]:
    """Run trials until the study has so many, check the best on fresh seeds, and return the result for JSON.

    Every trial has the same seeds, so luck favours none.
    """
    metric = search.target.metric

    def measured(settings: dict[str, float], first_seed: int, piles: int) -> Estimate:
        seeds = range(first_seed, first_seed + piles)
        found = measure_piles(
            vary(search.scene, settings), seeds, parallel_map, (metric,), search.bot, progress
        )
        return statistics.estimate_of(found, metric)

    for _ in range(trials - len(study.outcomes)):
        settings = study.suggest()
        known = next((outcome for outcome in study.outcomes if outcome.settings == settings), None)
        if not known:
            found = measured(settings, search.seed, search.piles)
            known = Outcome(settings, found["mean"], search.piles - found["n"])
        study.add(known)
    outcomes = study.outcomes
    best = min(outcomes, key=lambda each: (each.not_built, search.target.loss(each.mean or 0)))
    fresh = measured(best.settings, search.seed + search.piles + _FRESH_SEEDS, check_piles)
    reached, verdict = _judge(search, outcomes, fresh, check_piles, tolerance)
    return {
        "best": best.settings,
        "achieved": fresh["mean"],
        "interval": [fresh["low"], fresh["high"]],
        "fresh_piles": {"built": fresh["n"], "not_built": check_piles - fresh["n"]},
        "in_search": best.mean,
        "metric": metric,
        "target": search.target.value,
        "reached": reached,
        "verdict": verdict,
        "importance": _importance(outcomes),
        "trials": len(outcomes),
        "history": [outcome._asdict() for outcome in outcomes],
    }


def _judge(
    search: Search, outcomes: Sequence[Outcome], fresh: Estimate, check_piles: int, tolerance: float | None
) -> tuple[bool, str]:
    """Return whether the target was reached, and a sentence that says why or why not."""
    goal = search.target.value
    means = [outcome.mean for outcome in outcomes if outcome.mean is not None and not outcome.not_built]
    if not means:
        return False, "Target unreachable: no settings that were tried built all their piles."
    if check_piles - fresh["n"] > _MOST_UNBUILT * check_piles:
        return (
            False,
            f"Target missed: the best settings built only {fresh['n']} of {check_piles} fresh piles.",
        )
    if isinstance(goal, str):
        return True, f"This is the {'least' if goal == 'min' else 'most'} that {len(outcomes)} trials found."
    slack = _DEFAULT_TOLERANCE * abs(goal) if tolerance is None else tolerance
    if abs(fresh["mean"] - goal) <= slack:
        return True, f"Target reached, to within {figure(slack)}."
    # A wide interval covers anything, so it counts only for a target that trials came up to.
    if not min(means) - slack <= goal <= max(means) + slack:
        span = f"{figure(min(means))} to {figure(max(means))}"
        return (
            False,
            f"Target unreachable in these ranges: the trials gave {span}. Widen them, or vary other keys.",
        )
    if fresh["low"] is not None and fresh["low"] <= goal <= fresh["high"]:
        return True, "Target reached, as far as the interval can tell. More piles would narrow it."
    return False, "Target missed on fresh seeds, though trials came near it. Use more --piles or --trials."


def _importance(outcomes: Sequence[Outcome]) -> dict[str, dict[str, Any]]:
    """Return each key's rank correlation with the metric across the trials, the strongest first."""
    usable = [outcome for outcome in outcomes if outcome.mean is not None]
    means = [outcome.mean or 0 for outcome in usable]
    found = {}
    for key in outcomes[0].settings:
        values = [outcome.settings[key] for outcome in usable]
        enough = len(usable) > 2 and np.ptp(values) > 0 and np.ptp(means) > 0
        correlation, p = map(float, stats.spearmanr(values, means)) if enough else (0.0, 1.0)
        found[key] = {"correlation": correlation, "matters": len(usable) > 4 and p < 1 - statistics.LEVEL}
    return dict(sorted(found.items(), key=lambda item: -abs(item[1]["correlation"])))
