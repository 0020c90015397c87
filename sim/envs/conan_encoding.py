"""Encodes Conan's states and actions as numbers. Like a state, they reveal no card or die to come."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sim.games.conan.rules import HEROES, Action, Kind, Rules, State, Step
from sim.games.conan.rules.state import HERO_BOXES, Gems

ACTION_FEATURES = 10

_PLACES = ("deck", "hero", "area", "weapon", "gone")
_DEEDS = ("melee", "ranged", "sets-bite", "withering", "beyond", "chest", "toss")
_MOST_DICE = 20  # that are listed one by one


def _numbered(names: Iterable[object]) -> dict[object, int]:
    return {None: 0} | {name: number for number, name in enumerate(names, 1)}


class ConanEncoder:
    """Numbers a scene's models, cards, tiles and spells from 1, with 0 for none. Areas keep their numbers."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._models, self._cards = _numbered(rules.profiles), _numbered(rules.cards)
        self._tiles, self._spells = (
            _numbered(sorted(rules.scene.overlord.river)),
            _numbered(sorted(rules.spells)),
        )
        self._kinds, self._steps = _numbered(Kind), _numbered(Step)
        self._stances, self._colours = _numbered(("aggressive", "cautious")), _numbered("YOR")
        self._places, self._deeds = _numbered(_PLACES), _numbered(_DEEDS)
        self._walls = [
            (area, other) for area, near in rules.neighbours.items() for other, _ in near if area < other
        ]

    def of_actions(self, actions: Sequence[Action], rows: int) -> NDArray[np.float32]:
        """Return a row for each action, and zeros after them. docs/python.md lists the columns."""
        table = np.zeros((rows, ACTION_FEATURES), np.float32)
        for row, action in enumerate(actions):
            table[row] = (
                self._kinds[action.kind],
                self._models[action.actor],
                self._models[action.target],
                action.area or 0,
                self._cards[action.card],
                self._cards[action.second_card],
                self._spells[action.spell],
                self._tiles[action.tile],
                0 if action.die is None else action.die + 1,
                action.gems,
            )
        return table

    def of_state(self, state: State) -> list[float]:
        """Return the turn, the models, the gems, the River, the cards, the board and any roll."""
        found: list[float] = [state.round, state.side == HEROES, self._steps[state.step]]
        found += (self._tiles[state.active], state.activations, state.points, state.poison)
        for model in state.models:
            found += (model.area or 0, model.life, model.walked, model.bought, model.halted, model.attacked)
            found += (model.eel_skin, self._models[model.dizzied_by])
        for hero in state.heroes:
            found += (self._stances[hero.stance], *self._gems(hero.gems))
        found += self._gems(state.overlord)
        for tile in sorted(self._rules.scene.overlord.river):
            found += (state.river.index(tile) + 1 if tile in state.river else 0, tile in state.face_down)
        for card in state.cards:  # all that is still in a chest is in one unordered deck
            holder = card.holder
            number = holder if isinstance(holder, int) else self._models.get(holder) or self._cards[holder]
            found += (self._places[card.place], number)
        found += map(state.chests.count, self._rules.areas)
        found += (wall in state.wrecked for wall in self._walls)
        return found + self._deed(state) + self._dice(state)

    def _gems(self, gems: Gems) -> list[float]:
        boxes = (*HERO_BOXES, *sorted(self._rules.spells))
        return [gems.reserve, gems.fatigue, gems.wounds, *(gems.boxes.get(box, 0) for box in boxes)]

    def _deed(self, state: State) -> list[float]:
        if not (deed := state.deed):
            return [0] * 6
        models = self._models[deed.actor], self._models[deed.target]
        return [self._deeds[deed.kind], *models, deed.area, deed.penalty, deed.power or 0]

    def _dice(self, state: State) -> list[float]:
        dice = state.roll.dice[:_MOST_DICE] if state.roll else ()
        found: list[float] = []
        for die in dice:
            successes = 0 if die.face is None else self._rules.faces[die.colour][die.face]
            found += (self._colours[die.colour], successes, die.star, die.had_free_reroll)
        return found + [0] * 4 * (_MOST_DICE - len(dice))
