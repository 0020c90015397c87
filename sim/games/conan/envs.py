"""Conan for the heroes and the Overlord, as a PettingZoo environment."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from sim.api.checking import checked
from sim.api.episodes import Episodes, RenderMode, SeatedEnv
from sim.api.scenes import Overrides, SceneSource
from sim.core import records
from sim.core.inputs import Choice
from sim.engine import Engine
from sim.errors import InputError
from sim.games.conan.game import SIDES, described_actions
from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, ConanAction, Kind, PendingDraw, Rules, State, Step
from sim.games.conan.rules.state import HERO_BOXES, Gems
from sim.games.conan.schema import ConanScene

_MOST_ACTIONS = 1024  # random play of the built-in scenario offers about 200 at most
_LARGEST = 1000  # the rules allow no greater count


ACTION_FEATURES = 10

_PLACES = ("deck", "hero", "area", "weapon", "gone")
_DEEDS = ("melee", "ranged", "sets-bite", "withering", "beyond", "chest", "toss")
_MOST_DICE = 20  # that are listed one by one


@checked
def conan_env(
    scene: SceneSource = "conan-dragon",
    overrides: Overrides = None,
    *,
    render_mode: RenderMode = None,
    engine: Engine | None = None,
) -> AECEnv:
    """Return Conan for `heroes` and `overlord`. The winner gets 1 at the end, and the loser -1.

    It runs on the rules alone, with seeded dice, unless it renders or records: then real dice are thrown.
    """
    return _ConanEnv(Episodes("conan", scene, overrides, engine, len(SIDES), piles=1), render_mode)


class _ConanEnv(SeatedEnv):
    metadata = {  # noqa: RUF012
        "name": "conan_v0",
        "render_modes": ["rgb_array"],
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(self, episodes: Episodes, render_mode: RenderMode) -> None:
        assert isinstance(episodes.scene, ConanScene), "Episodes has checked the game"
        self._rules = Rules(episodes.scene)
        self._encoder = ConanEncoder(self._rules)
        length = _MOST_ACTIONS * ACTION_FEATURES + len(self._encoder.of_state(self._rules.start()))
        seen = spaces.Box(0, _LARGEST, (length,), np.float32)
        super().__init__(episodes, SIDES, seen, _MOST_ACTIONS, render_mode)

    def actions(self) -> list[records.Action]:
        """Return the legal actions, with their words, in the order of their numbers."""
        self._require_an_episode()
        return described_actions(self._rules, self._state, self._legal)

    def _start(self, seed: int | None, record: Path | None) -> None:
        self._on_the_table = bool(record or self.render_mode)
        if self._on_the_table:
            self._episodes.start(int(self._rng.integers(2**62)) if seed is None else seed, record)
        else:
            self._episodes.close()
        self._set_state(self._rules.start())

    def _mover(self) -> int | None:
        side = self._rules.decider(self._state)
        return None if side is None else SIDES.index(side)

    def _mask(self) -> NDArray[np.int8]:
        return (np.arange(_MOST_ACTIONS) < len(self._legal)).astype(np.int8)

    def _seen_by(self, seat: int) -> NDArray[np.float32]:
        actions = self._encoder.of_actions(self._legal if seat == self._mover() else (), _MOST_ACTIONS)
        return np.concatenate([actions.ravel(), self._encoder.of_state(self._state)], dtype=np.float32)

    def _play(self, action: int) -> list[float]:
        if self._on_the_table:
            session = self._episodes.session
            session.finish_move(repeat(Choice(option=action)))
            self._set_state(Position.of(session.checkpoint).state)
        else:
            self._set_state(self._after_chance(self._rules.apply(self._state, self._legal[action])))
        winner = self._state.winner
        return [0.0 if winner is None else 1.0 if side == winner else -1.0 for side in SIDES]

    def _after_chance(self, state: State) -> State:
        rules, rng = self._rules, self._rng
        while chance := rules.chance(state):
            if isinstance(chance, PendingDraw):
                state = rules.drew(state, chance.cards[rng.integers(len(chance.cards))])
            else:
                state = rules.rolled(state, rng.integers(6, size=len(chance.dice)).tolist())
        return state

    def _set_state(self, state: State) -> None:
        self._state, self._legal = state, self._rules.legal(state)
        if len(self._legal) > _MOST_ACTIONS:
            raise InputError(
                f"This scene offers {len(self._legal):,} actions at once, of {_MOST_ACTIONS:,} at most."
            )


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

    def of_actions(self, actions: Sequence[ConanAction], rows: int) -> NDArray[np.float32]:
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


PETTINGZOO = (("conan_env", conan_env),)
