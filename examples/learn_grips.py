"""A policy learns which grips and pulls drop eggs, and is compared with random grips on fresh piles.

It plays random games, fits the eggs and lizards of each turn to the features of its grip by ridge regression,
and then takes the action that the fit likes best.
"""

import argparse
from collections.abc import Callable, Iterator
from statistics import fmean, stdev
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Policy = Callable[[Numbers], int]  # is given a row of features for each legal action, and picks one

PULLS = 6  # of each grip: three ways slowly, then the same three yanked
FRESH_SEEDS = 5000
EGG_COST = 3  # in lizards
RIDGE = 5.0
rng = np.random.default_rng(0)


def features(observation: dict[str, Any], actions: NDArray[np.intp]) -> Numbers:
    """Return a row for each action, with each feature scaled to about 1."""
    grips = observation["grips"].reshape(-1, 14)[actions // PULLS]
    _, _, _, z, _, tilt, bite, crowded, off_centre, outward, eggs_over, lizards_over, eggs_by, _ = grips.T
    of_the_grip = [z / 20, abs(tilt) / 50, bite / 2, crowded, off_centre / 20, outward, lizards_over / 2]
    exposed = (eggs_over + eggs_by > 0)[:, None]  # the pull matters most where an egg is near
    pull = np.eye(PULLS)[actions % PULLS]
    return np.column_stack([*of_the_grip, eggs_over, eggs_by, pull, pull * exposed])


def play(env: gymnasium.Env[Any, Any], seed: int, policy: Policy) -> Iterator[tuple[Numbers, int, int]]:
    """Play a game, and yield each turn's features, lizards and eggs."""
    observation, info = env.reset(seed=seed)
    failed: list[int] = []  # grips that have gained nothing since the pile last changed
    over = False
    while not over:
        legal = np.flatnonzero(info["action_mask"])
        untried = legal[~np.isin(legal // PULLS, failed)]
        actions = untried if len(untried) else legal
        rows = features(observation, actions)
        chosen = policy(rows)
        observation, _, over, _, info = env.step(actions[chosen])
        failed = [] if info["lizards"] else [*failed, actions[chosen] // PULLS]
        yield rows[chosen], info["lizards"], info["eggs"]


def at_random(rows: Numbers) -> int:
    """Pick any action."""
    return int(rng.integers(len(rows)))


def learn(env: gymnasium.Env[Any, Any], games: int) -> Policy:
    """Return the policy that is greedy for a fit to some random games."""
    turns = [turn for seed in range(games) for turn in play(env, seed, at_random)]
    rows, lizards, eggs = map(np.array, zip(*turns, strict=True))
    worth = np.minimum(lizards, 1) - EGG_COST * eggs
    centred = rows - rows.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + RIDGE * np.eye(rows.shape[1]), centred.T @ worth)
    return lambda rows: int(np.argmax(rows @ weights))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scene", nargs="?", default="dreaming-dragon")
parser.add_argument("--lessons", type=int, default=8, help="games to learn from")
parser.add_argument("--tests", type=int, default=5, help="fresh games for each policy; at least 2")
asked = parser.parse_args()

with gymnasium.make("sim.envs:DreamingDragon-v0", scene=asked.scene) as dragon:
    for name, policy in (("Learned", learn(dragon, asked.lessons)), ("Random", at_random)):
        games = [list(play(dragon, FRESH_SEEDS + game, policy)) for game in range(asked.tests)]
        taken = [sum(lizards for _, lizards, _ in game) for game in games]
        dropped = [sum(eggs for _, _, eggs in game) for game in games]
        error = f"standard error {stdev(dropped) / len(games) ** 0.5:.1f}"
        print(f"{name}: {fmean(dropped):.1f} eggs a game ({error}), {fmean(taken):.1f} lizards")
