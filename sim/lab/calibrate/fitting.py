"""Finds the values nearest to a scene's that give each contact what was measured. It simulates nothing.

A contact's friction and restitution are the geometric means of its two materials', and its rolling
resistance is the greater of the two. So one measurement seldom decides both materials.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog, lsq_linear

from sim.engine.geometry import Array

Pair = tuple[str, str]  # These are the names of two values. They are one name twice if it acts alone.

# A target's weight is about 20. These are so small that the scene's values only choose among equal fits.
_STAYING_WEIGHT = 0.03
_ZERO_WEIGHT, _ZERO_STAND_IN = 0.001, 0.1  # A value of 0 has no logarithm, and is the first to be moved.
_CONTRADICTED_WEIGHT = 0.1  # Targets that contradict each other give way to the others by this factor.
_REWEIGHTINGS = 20
_UNCHANGED = 1e-3  # A value that would change by less than this share is kept exactly.


class Target(NamedTuple):
    """The value that a pair must have to give one measurement, and the range that is within its tolerance."""

    measurement: int
    pair: Pair
    best: float
    low: float
    high: float


class Fit(NamedTuple):
    """New values for the names that targets mention, and each set of measurements that cannot all hold."""

    values: dict[str, float]
    contradictions: list[list[int]]


def fit_means(start: Mapping[str, float], targets: Sequence[Target], most: float = math.inf) -> Fit:
    """Fit values up to `most`, for pairs that meet at their geometric mean, changing their ratios least.

    In logarithms that is linear least squares.
    """
    if not targets:
        return Fit({}, [])
    names = list(dict.fromkeys(name for target in targets for name in target.pair))
    means = _means(names, [target.pair for target in targets])
    best, low, high = np.log([target[2:] for target in targets]).T
    conflicts = _conflicts(means, low, high, math.log(most))
    is_sound = ~np.isin(range(len(targets)), [row for rows in conflicts for row in rows])
    weights = np.where(is_sound, 1, _CONTRADICTED_WEIGHT) / (high - best)
    before = np.log([start[name] or _ZERO_STAND_IN for name in names])
    staying = np.array([_STAYING_WEIGHT if start[name] else _ZERO_WEIGHT for name in names])
    for _ in range(_REWEIGHTINGS):
        matrix = np.vstack([means * weights[:, None], np.diag(staying)])
        wanted = np.concatenate([best * weights, before * staying])
        logs = lsq_linear(matrix, wanted, (-math.inf, math.log(most)), method="bvls").x
        # Least squares may leave one target out of its range, although all can be within theirs.
        if not (missed := is_sound & ((means @ logs < low) | (means @ logs > high))).any():
            break
        weights[missed] *= 1.5
    values = {
        name: start[name] if math.isclose(value, start[name], rel_tol=_UNCHANGED) else _rounded(value)
        for name, value in zip(names, np.exp(logs).tolist(), strict=True)
    }
    return Fit(
        values, _contradictions(targets, [{targets[row].measurement for row in rows} for rows in conflicts])
    )


def decided_by_means(pairs: Sequence[Pair]) -> set[str]:
    """Return the names whose values follow from the geometric means of some pairs."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    freedoms = null_space(_means(names, pairs)) if pairs else ()
    return {name for name, freedom in zip(names, freedoms, strict=True) if np.allclose(freedom, 0)}


def fit_greatest(start: Mapping[str, float], targets: Sequence[Target]) -> Fit:
    """Fit values for pairs that take the greater of the two. Only those that must change are changed."""
    ceilings = _ceilings(targets)
    values = {name: min(start[name], ceiling.best) for name, ceiling in ceilings.items()}
    conflicts = []
    for target in sorted(targets, key=lambda each: each.best):
        # The one to raise is that which other targets allow, and then that which has less far to go.
        name = max(target.pair, key=lambda each: (ceilings[each].best, values[each]))
        values[name] = max(values[name], (ceilings[name].best + target.best) / 2)
        if all(ceilings[each].high < target.low for each in target.pair):
            conflicts.append({target.measurement, *(ceilings[each].measurement for each in target.pair)})
    changed = {name: _rounded(value) for name, value in values.items() if value != start[name]}
    return Fit(changed, _contradictions(targets, conflicts))


def decided_by_greatest(targets: Sequence[Target]) -> set[str]:
    """Return the names that are known to be the greater of their pair, and so have its value."""
    ceilings = _ceilings(targets)
    return {
        name
        for target in targets
        for name, other in (target.pair, target.pair[::-1])
        if name == other or ceilings[other].high < target.low
    }


def _ceilings(targets: Sequence[Target]) -> dict[str, Target]:
    """Return the lowest target of each name, which its value cannot exceed."""
    return {name: target for target in sorted(targets, key=lambda each: -each.best) for name in target.pair}


def _means(names: Sequence[str], pairs: Collection[Pair]) -> Array:
    """Return the matrix that turns the names' logarithms into those of the pairs' geometric means."""
    return np.array([[pair.count(name) / 2 for name in names] for pair in pairs])


def _conflicts(means: Array, low: Array, high: Array, most: float) -> list[list[int]]:
    """Return sets of rows that cannot all be within their ranges, but could without any one of them."""

    def can_hold(rows: list[int]) -> bool:
        matrix, limits = np.vstack([means[rows], -means[rows]]), np.concatenate([high[rows], -low[rows]])
        return not rows or linprog(np.zeros(means.shape[1]), matrix, limits, bounds=(None, most)).success

    remaining, conflicts = list(range(len(means))), []
    while not can_hold(remaining):
        needed = remaining
        for row in remaining:
            if not can_hold(without := [each for each in needed if each != row]):
                needed = without
        conflicts.append(needed)
        remaining = [row for row in remaining if row not in needed]
    return conflicts


def _contradictions(targets: Sequence[Target], conflicts: Sequence[set[int]]) -> list[list[int]]:
    """Return the measurements of each pair that disagree, and then the conflicts that are not among them."""
    by_pair: dict[frozenset[str], set[int]] = {}
    for one, other in permutations(targets, 2):
        if set(one.pair) == set(other.pair) and one.high < other.low:
            by_pair.setdefault(frozenset(one.pair), set()).update((one.measurement, other.measurement))
    others = (each for each in conflicts if not any(each <= group for group in by_pair.values()))
    return [sorted(each) for each in (*by_pair.values(), *others)]


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
