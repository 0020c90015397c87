"""Bots for either side. They keep nothing between calls, and see only what the state shows."""

from numpy.random import Generator

from sim.games.conan.rules import Action, Rules, State

BOTS = ("random", "tactician")


def choose(kind: str, rules: Rules, state: State, rng: Generator) -> Action:
    """One of the legal actions, for whichever side decides now."""
    if kind not in BOTS:
        raise ValueError(f"no Conan bot is called {kind!r}")
    legal = rules.legal(state)
    return legal[rng.integers(len(legal))]
