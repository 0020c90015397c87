"""Predicts from a search's trials, with radial basis functions, which untried places are worth a trial.

A place is a point of the unit cube, with an axis for each variable in the order of their names.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist

from sim.engine.geometry import Array
from sim.lab.measure.statics import JointRecord
from sim.lab.tune.ranking import Ranking
from sim.lab.tune.space import Search, Trial

_CANDIDATES = 200  # This many places are scored at a time.
_LEADERS = 10  # The next round of candidates is drawn round this many of the best.
_NEIGHBOURS = 120  # A fit takes at most this many trials.
_SMOOTHING = 0.01  # Smoothing keeps it from following each trial's noise.
_LIKELY_SOUND = 0.6
_HARDLY_SOUND = 0.1  # Where joints' clearances foretell a fall, soundness only has to catch what they miss.
# A step keeps this share of each clearance, as in an interior-point method, since their fit has errors.
_KEPT = 0.2
_LEAST_CLEARANCE = 0.3


def clearances_of(joints: Iterable[JointRecord]) -> dict[str, float]:
    """Return how many millimetres each joint's force is from each of its edges, and its spare friction in %.

    These change smoothly with a design, and so say where stacks begin to fall long before one has.
    """
    found = {}
    for joint in joints:
        name, offsets = f"{joint['piece']} on {joint['on']}", np.subtract(joint["corners_mm"], joint["at_mm"])
        found[f"{name}, friction"] = round(100 * (1 - joint["slipping"]), 1)
        for axis, along in zip("xyz", offsets.T.round(3).tolist(), strict=True):
            if max(along) - min(along) > _LEAST_CLEARANCE:
                found |= {f"{name}, +{axis}": max(along), f"{name}, -{axis}": -min(along)}
    return found


class Surrogate:
    """A model of some trials' means, of whether they were sound, and of their joints' clearances."""

    def __init__(self, search: Search, ranking: Ranking, trials: Sequence[Trial]) -> None:
        spans, order = sorted(search.ranges.items()), ranking.order(trials)
        self._places = np.array(
            [[span.fraction_of(each.settings[key]) for key, span in spans] for each in trials]
        )
        self._trials, self._ranking, self._means = trials, ranking, ranking.means_of(trials)
        self._is_measured = np.isnan(self._means).sum(axis=1) == 0
        self._is_sound = self._is_measured & [trial.failed == trials[order[0]].failed for trial in trials]
        self._sound = [each for each in order if self._is_sound[each]]  # The best row is first.
        self._has_clearances = any(trial.clearances for trial in trials)

    def anywhere(self, rng: np.random.Generator, any_sound: bool = False) -> list[Array]:
        """Return random places, the most promising first, or none if the trials are too few to tell.

        With `any_sound`, a place is promising if it is likely to be sound and is far from every sound trial.
        """
        count = self._places.shape[1]
        rank = self._ranker(np.full(count, 0.5), np.eye(count), any_sound) if self._sound else None
        return list(rank(rng.random((3 * _CANDIDATES, count)))) if rank else []

    def near_the_best(self, rng: np.random.Generator) -> list[Array]:
        """Return places near the best sound trials, the most promising first.

        They are drawn from a normal distribution with the shape of those trials, as in the cross-entropy
        method. That follows a narrow ridge, such as the edge beyond which a stack falls.
        """
        if not self._sound:
            return []
        count = self._places.shape[1]
        wanted = 2 * count + 4
        best = self._places[self._sound[:wanted]]
        centre = best[: min(count // 2, len(best) // 3) + 1].mean(axis=0)
        # Clearances make the model good enough to be searched closely, in several rounds.
        reach, rounds, roundness = (0.5, 3, 1e-3) if self._has_clearances else (1.1, 1, 1e-7)
        roundness += 0.01 * (1 - len(best) / wanted)  # This makes up for too few trials to have a shape.
        shape = np.linalg.cholesky(
            (best - centre).T @ (best - centre) / len(best) + roundness * np.eye(count)
        )

        def drawn(middles: Array, spread: float) -> Array:
            return np.clip(middles + spread * rng.normal(size=(_CANDIDATES, count)) @ shape.T, 0, 1 - 1e-9)

        places = drawn(centre, reach)
        if rank := self._ranker(centre, shape):
            places = rank(places)
            for spread in reach / 2 ** np.arange(1, rounds):
                leaders = places[:_LEADERS]
                places = rank(np.vstack([leaders, drawn(rng.choice(leaders, _CANDIDATES), spread)]))
        return list(places)

    def _ranker(
        self, centre: Array, shape: Array, any_sound: bool = False
    ) -> Callable[[Array], Array] | None:
        """Return a function that sorts places by fits to the trials nearest a centre, or None for too few."""
        to_round = np.linalg.inv(shape).T
        known = (self._places - centre) @ to_round
        nearest = np.argsort(np.linalg.norm(known, axis=1), kind="stable")
        few = _NEIGHBOURS if any_sound else 2 * len(centre) + 2

        def fit(rows: NDArray[np.intp], values: Array) -> RBFInterpolator:
            return RBFInterpolator(known[rows], values, smoothing=_SMOOTHING)

        rows, measured = nearest[:_NEIGHBOURS], nearest[self._is_measured[nearest]]
        try:
            soundness = fit(rows, self._is_sound[rows].astype(float))
            rows = measured[: few if self._has_clearances else _NEIGHBOURS]
            means = fit(rows, self._means[rows])
        except ValueError:  # A fit fails if the trials are too few, or lie in one plane.
            return None
        clearances, least = None, np.zeros(1)
        rows = np.array([row for row in measured if self._trials[row].clearances][:few], dtype=np.intp)
        found = [self._trials[row].clearances for row in rows]
        if found and (names := [name for name in found[0] if all(name in each for each in found)]):
            with suppress(ValueError):
                clearances = fit(rows, np.array([[each[name] for name in names] for each in found]))
                least = _KEPT * np.maximum(clearances(np.zeros((1, len(centre)))), _LEAST_CLEARANCE)

        def rank(places: Array) -> Array:
            unknown = (places - centre) @ to_round
            risk = np.maximum((_HARDLY_SOUND if clearances else _LIKELY_SOUND) - soundness(unknown), 0)
            if clearances:
                risk += np.maximum(least - clearances(unknown), 0).max(axis=1)
            if any_sound:
                room = cdist(places, self._places[self._sound]).min(axis=1)
                losses = np.column_stack([risk, -room]).tolist()
            else:
                losses = self._ranking.losses(means(unknown), risk)
            ranked: Array = places[sorted(range(len(places)), key=losses.__getitem__)]
            return ranked

        return rank
