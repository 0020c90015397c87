"""The tactician: it takes the action that its evaluation prices highest, with no search."""

from sim.games.conan.bots import answers, heroes, overlord
from sim.games.conan.bots.evaluation import Evaluation, Plan, best
from sim.games.conan.bots.weights import TACTICIAN, Weights
from sim.games.conan.rules import HEROES, Action, Rules, State, Step

_ANSWERS = {
    Step.REROLL: answers.reroll,
    Step.GUARD: answers.guard,
    Step.STRIKE: answers.strike,
    Step.KEEP: answers.keep,
    Step.CATCH: answers.keep,
    Step.UNLOAD: answers.unload,
    Step.REINFORCE: overlord.reinforcement,
}


def plans(evaluation: Evaluation) -> list[Plan]:
    """Return the plans to choose among, for a stance or in the main phase. The best has a first action."""
    if evaluation.state.step == Step.STANCE:
        return heroes.stances(evaluation)
    return heroes.plans(evaluation) if evaluation.state.side == HEROES else overlord.plans(evaluation)


def choose(rules: Rules, state: State, weights: Weights = TACTICIAN) -> Action:
    """Return the action that these weights favour, for the side that must decide."""
    evaluation = Evaluation(rules, state, weights)
    if first := state.step not in _ANSWERS and best(plans(evaluation)).first:
        return first
    legal = rules.legal(state)
    return _ANSWERS[state.step](evaluation, legal) if len(legal) > 1 else legal[0]
