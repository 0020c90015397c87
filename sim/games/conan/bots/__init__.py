"""Bots for either side, and whole games between them.

A bot keeps nothing between calls, and sees only what the state shows.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from sim.games.conan.bots import strategist, tactician
from sim.games.conan.rules import HEROES, ConanAction, PendingDraw, PendingRoll, Rules, State

BOTS = ("random", "tactician", "strategist")

Policy = Callable[[Rules, State, np.random.Generator], ConanAction]


def choose(kind: str, rules: Rules, state: State, rng: Generator) -> ConanAction:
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


def playing(rules: Rules, kinds: Sequence[str], seed: int) -> Iterator[tuple[ConanAction | None, State]]:
    """Play a game between two kinds of bot, and yield its steps as `played_by` does."""
    return played_by(rules, [partial(choose, kind) for kind in kinds], seed)


def played_by(
    rules: Rules, policies: Sequence[Policy], seed: int
) -> Iterator[tuple[ConanAction | None, State]]:
    """Play a game, and yield each action (None for a chance event) with the state that follows it.

    `policies` has the heroes', then the Overlord's.
    """
    dice, deck, bot_rng = (np.random.default_rng(stream) for stream in np.random.SeedSequence(seed).spawn(3))
    state = rules.start()
    while not state.winner:
        action = None
        match rules.chance(state):
            case PendingRoll(thrown):
                state = rules.rolled(state, dice.integers(6, size=len(thrown)).tolist())
            case PendingDraw(cards):
                state = rules.drew(state, cards[deck.integers(len(cards))])
            case None:
                action = policies[rules.decider(state) != HEROES](rules, state, bot_rng)
                state = rules.apply(state, action)
        yield action, state


def play_out(rules: Rules, kinds: Sequence[str], seed: int) -> State:
    """Play a whole game and return its final state. `kinds` names the heroes' bot, then the Overlord's."""
    return deque(playing(rules, kinds, seed), maxlen=1)[0][1]
