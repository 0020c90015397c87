"""The strategist: it plays out its most promising actions, and takes the one likeliest to win."""

from collections.abc import Hashable, Iterator
from itertools import cycle
from math import sqrt, tanh
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sim.games.conan.bots import damage_model, tactician
from sim.games.conan.bots.evaluation import STRATEGIST, Evaluation, Weights
from sim.games.conan.rules import (
    HEROES,
    OVERLORD,
    ConanAction,
    PendingDraw,
    Rules,
    State,
    Step,
    conditions,
    rolling,
)

_WEIGHTS = Weights(frailty=1.5)

# A trial plays so many turns, the present one included. The Overlord's includes the heroes' reply, which
# is what gems are kept for. The heroes' is shorter, since they have many more decisions to search.
_TURNS = {HEROES: 1, OVERLORD: 2}
_CANDIDATES = 4  # the most actions that are tried
_TRIALS = 6  # No action is tried more often than this.
_PROMISING = 2.5  # An action that is priced more wounds than this below the best is not tried.
_TRUST = 0.015  # Each wound of an action's price adds this much to its chance of winning in the trials.
# An action is dropped once it trails the best by this chance divided by the square root of its trials.
_HOPELESS = 0.06


class Features(NamedTuple):
    """What the model reads in a state, or its coefficient for each of those."""

    constant: float
    turns: float  # the turns that the heroes have left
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


# The coefficients, by the side whose turn begins. `python -m tools.conan_fit` fits them.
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


def choose(rules: Rules, state: State, rng: Generator) -> ConanAction:
    """Return the action that fares best in the trials, for the side that must decide."""
    prices = _candidates(rules, state)
    if len(prices) < 2:
        return next(iter(prices), None) or _unsearched(rules, state)
    search = _Search(rules, state)
    totals = dict.fromkeys(prices, 0.0)
    for trials in range(1, _TRIALS + 1):
        seed = int(rng.integers(2**32))  # Every action is tried with the same dice.
        for action in totals:
            totals[action] += search.trial(action, _Luck(seed)) + _TRUST * prices[action]
        least = max(totals.values()) - _HOPELESS * sqrt(trials)
        if trials > 1:
            totals = {action: total for action, total in totals.items() if total >= least}
        if len(totals) == 1:
            break
    return max(totals, key=totals.__getitem__)


def _unsearched(rules: Rules, state: State) -> ConanAction:
    """Return the action that the strategist's weights favour."""
    return tactician.choose(rules, state, STRATEGIST[rules.decider(state) or state.side])


def _candidates(rules: Rules, state: State) -> dict[ConanAction, float]:
    """Return the actions worth trying, best first, with how far each is priced below the best.

    There are none for the small questions, such as a reroll.
    """
    if state.step not in (Step.STANCE, Step.ACT):
        return {}
    plans = tactician.plans(Evaluation(rules, state, STRATEGIST[state.side]))
    plans.sort(key=lambda plan: -plan.worth)
    prices: dict[ConanAction, float] = {}
    for worth, first in plans:
        if first and len(prices) < _CANDIDATES and worth >= plans[0].worth - _PROMISING:
            prices.setdefault(first, worth - plans[0].worth)
    actor = next(iter(prices)).actor
    if actor and not rules.is_hero(actor) and actor != rules.dragon:  # one Pict's choice matters little
        return {next(iter(prices)): 0.0}
    return prices


class _Luck:
    """The dice and chests of one trial.

    Each model's dice of one colour show all six faces, in a random order, before any comes again. A trial is
    then seldom very lucky or unlucky, and a few can tell two actions apart.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._faces: dict[tuple[int, str], Iterator[int]] = {}

    def settle(self, rules: Rules, state: State) -> State:
        """Return the state after the throw or draw that it is waiting for."""
        if isinstance(chance := rules.chance(state), PendingDraw):
            return rules.drew(state, chance.cards[self._seed % len(chance.cards)])
        roll = rolling.roll_of(state)
        roller = list(rules.profiles).index(roll.model)
        return rules.rolled(state, [self._face(roller, die.colour) for die in roll.dice if die.face is None])

    def _face(self, roller: int, colour: str) -> int:
        if (roller, colour) not in self._faces:
            rng = np.random.default_rng([self._seed, roller, ord(colour)])
            self._faces[roller, colour] = cycle([*rng.permutation(6).tolist(), *rng.permutation(6).tolist()])
        return next(self._faces[roller, colour])


class _Search:
    """The trials from one state. They often meet the same positions, so what it works out is kept."""

    def __init__(self, rules: Rules, state: State) -> None:
        self._rules, self._start = rules, state
        self._actions: dict[Hashable, ConanAction] = {}

    def trial(self, action: ConanAction, luck: _Luck) -> float:
        """Play an action and what follows it, and return the acting side's chance of winning."""
        rules, start = self._rules, self._start
        state = rules.apply_unchecked(start, action)
        while not state.winner and state.turns < start.turns + _TURNS[start.side]:
            if rules.decider(state):
                state = rules.apply_unchecked(state, self._action(state))
            else:
                state = luck.settle(rules, state)
        chance = estimate(rules, state)
        return chance if start.side == HEROES else 1 - chance

    def _action(self, state: State) -> ConanAction:
        key = _position(state)
        if key not in self._actions:
            self._actions[key] = _unsearched(self._rules, state)
        return self._actions[key]


def _position(state: State) -> Hashable:
    """Return all that can differ between two decisions of one search, less any roll that is over."""
    purses = (*(hero.gems for hero in state.heroes), state.overlord)
    return (
        state.turns,
        state.step,
        state.models,
        tuple(hero.stance for hero in state.heroes),
        tuple((gems.reserve, gems.fatigue, *gems.boxes.items(), *gems.exerted.items()) for gems in purses),
        state.cards,
        state.chests,
        state.poison,
        state.river,
        state.wrecked,
        state.active,
        state.activations,
        state.points,
        state.deed,
        state.roll if state.step == Step.REROLL else None,
    )
