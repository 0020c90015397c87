"""Bots for either side. They keep nothing between calls, and see only what the state shows."""

from numpy.random import Generator

from sim.games.conan.bots import answers, heroes, overlord
from sim.games.conan.bots.evaluation import Evaluation
from sim.games.conan.rules import HEROES, Action, Rules, State, Step

BOTS = ("random", "tactician")

_ANSWERS = {
    Step.STANCE: heroes.stance,
    Step.REROLL: answers.reroll,
    Step.GUARD: answers.guard,
    Step.STRIKE: answers.strike,
    Step.KEEP: answers.keep,
    Step.CATCH: answers.keep,
    Step.UNLOAD: answers.unload,
    Step.REINFORCE: overlord.reinforcement,
}


def choose(kind: str, rules: Rules, state: State, rng: Generator) -> Action:
    """Return the legal action that a bot of this kind picks for the side that must decide.

    Only `random` draws from `rng`.
    """
    side = rules.decider(state)
    if kind not in BOTS or side is None:
        raise ValueError(f"no Conan bot is called {kind!r}" if side else "there is nothing to decide")
    if kind == "random":
        legal = rules.legal(state)
        return legal[rng.integers(len(legal))]
    evaluation = Evaluation(rules, state)
    if state.step == Step.ACT:
        return heroes.act(evaluation) if side == HEROES else overlord.act(evaluation)
    legal = rules.legal(state)
    return _ANSWERS[state.step](evaluation, legal) if len(legal) > 1 else legal[0]
