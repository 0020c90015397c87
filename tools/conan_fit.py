"""Fits the coefficients of the Conan strategist's win chance, and prints them to paste into strategist.py.

The games are played with no search, by weights that are varied at random for each, so that they meet good and
bad positions of many kinds.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import log_expit

from sim.games.conan.bots import Policy, played_by, strategist, tactician
from sim.games.conan.bots.evaluation import STRATEGIST, TACTICIAN, Weights
from sim.games.conan.rules import HEROES, OVERLORD, Kind, Rules, Side
from sim.games.conan.schema import ConanScene
from sim.scene.load import load_scene

_FIRST_SEED = 100_000  # This is far from the seeds that the benchmark uses.
_SHAKE = 0.4  # Each weight is changed at random by up to this fraction.
_LAIRS = (9, 9, 8, 3)  # The Dragon starts in each of these areas in turn.

Sample = tuple[Side, strategist.Features, bool]  # whose turn begins, the state, and whether the heroes won


def _shaken(side: Side, rng: Generator) -> Policy:
    base = TACTICIAN if rng.random() < 1 / 4 else STRATEGIST[side]
    weights = Weights(*(np.multiply(base, 1 + rng.uniform(-_SHAKE, _SHAKE, len(base))).tolist()))
    weights = weights._replace(frailty=base.frailty)  # Each new value would need its own damage tables.
    return lambda rules, state, _: tactician.choose(rules, state, weights)


def _samples(games: int) -> Iterator[Sample]:
    scenes = [load_scene("conan-dragon", [f"setup.tiles.dragon=[{lair}]"]) for lair in _LAIRS]
    variants = [Rules(scene) for scene in scenes if isinstance(scene, ConanScene)]
    for seed in range(_FIRST_SEED, _FIRST_SEED + games):
        rules, rng = variants[seed % len(variants)], np.random.default_rng(seed)
        steps = list(played_by(rules, [_shaken(HEROES, rng), _shaken(OVERLORD, rng)], seed))
        for action, state in steps:
            if action and action.kind == Kind.END_TURN and state.marker < rules.scenario.last_turn:
                yield state.side, strategist.features(rules, state), steps[-1][1].winner == HEROES


def fit(games: int) -> dict[Side, strategist.Features]:
    """Return the coefficients for each side's turn, by logistic regression with a slight ridge."""
    samples = list(_samples(games))

    def coefficients(side: Side) -> strategist.Features:
        signed = np.array([np.multiply(row, 1 if won else -1) for turn, row, won in samples if turn == side])
        found = minimize(lambda b: b @ b / 2 - log_expit(signed @ b).sum(), np.zeros(signed.shape[1]))
        return strategist.Features(*found.x.round(3).tolist())

    return {side: coefficients(side) for side in (HEROES, OVERLORD)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    for side, found in fit(parser.parse_args().games).items():
        print(f"{side.upper()}: {found},")
