"""Bots for either side. They keep nothing between calls, and see only what the state shows."""

from numpy.random import Generator

from sim.games.conan.bots import strategist, tactician
from sim.games.conan.rules import Action, Rules, State

BOTS = ("random", "tactician", "strategist")


def choose(kind: str, rules: Rules, state: State, rng: Generator) -> Action:
    """Return the legal action that a bot of this kind picks for the side that must decide.

    The tactician draws nothing from `rng`.
    """
    side = rules.decider(state)
    if kind not in BOTS or side is None:
        raise ValueError(f"no Conan bot is called {kind!r}" if side else "there is nothing to decide")
    if kind == "random":
        legal = rules.legal(state)
        return legal[rng.integers(len(legal))]
    return strategist.choose(rules, state, rng) if kind == "strategist" else tactician.choose(rules, state)
