"""The heroes' chance of winning at the start of a turn, by a logistic model of a few features."""

from math import sqrt, tanh
from typing import NamedTuple

import numpy as np

from sim.games.conan.bots import damage_model
from sim.games.conan.bots.evaluation import Evaluation
from sim.games.conan.bots.weights import Weights
from sim.games.conan.rules import HEROES, OVERLORD, Rules, State, conditions

_WEIGHTS = Weights(frailty=1.5)


class Features(NamedTuple):
    """What the model reads in a state, or its coefficient for each of those."""

    constant: float
    turns: float  # that the heroes have left
    dragon_life: float
    guard: float  # the gems in the Overlord's Reserve
    poison: float
    # The rest are sums over the living heroes.
    prospects: float  # the damage to come, by the damage model
    life: float
    reserve: float
    javelins: float
    # These three count a hero by the most damage that the hero deals in a turn.
    strong_life: float
    way: float  # MP to the Dragon
    danger: float


# By the side whose turn begins. `python -m tools.conan_fit` fits them.
COEFFICIENTS = {
    HEROES: Features(
        constant=0.502,
        turns=-0.174,
        dragon_life=-0.933,
        guard=-0.488,
        poison=-0.253,
        prospects=0.474,
        life=0.245,
        reserve=0.089,
        javelins=1.222,
        strong_life=-0.018,
        way=-0.019,
        danger=-0.013,
    ),
    OVERLORD: Features(
        constant=1.576,
        turns=-0.124,
        dragon_life=-0.905,
        guard=-0.389,
        poison=-0.426,
        prospects=0.377,
        life=0.241,
        reserve=0.11,
        javelins=0.743,
        strong_life=-0.016,
        way=-0.021,
        danger=-0.027,
    ),
}


def features(rules: Rules, state: State) -> Features:
    """Return the features of a state in which the heroes have a turn left.

    They are divided by the root of the turns left, as the luck to come grows by that much.
    """
    evaluation = Evaluation(rules, state, _WEIGHTS)
    turns = evaluation.turns_left + (state.side == HEROES)
    sums = np.zeros(7)
    for hero in evaluation.heroes:
        gems, way = state.gems_of(hero), min(evaluation.ways[hero], damage_model.FAR)
        prospect = evaluation.damage_tables(hero).waiting.item(turns, gems.alive, gems.reserve, way)
        javelins = sum(rules.cards[card].special == "javelin" for card in state.held_by(hero))
        blow, danger = evaluation.gains(state, hero)[-1], evaluation.danger(conditions.area_of(state, hero))
        sums += (prospect, gems.alive, gems.reserve, javelins, blow * gems.alive, blow * way, blow * danger)
    whole = (1, turns, state.model(rules.dragon).life, state.overlord.reserve, state.poison, *sums.tolist())
    return Features(*(value / sqrt(turns) for value in whole))


def estimate(rules: Rules, state: State) -> float:
    """Return the heroes' chance of winning, from the start of a turn or the end of the game."""
    if state.winner or state.marker >= rules.scenario.last_turn:
        return float(state.winner == HEROES)
    return (1 + tanh(np.dot(COEFFICIENTS[state.side], features(rules, state)) / 2)) / 2
