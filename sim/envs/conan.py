"""Conan for the heroes and the Overlord, as a PettingZoo environment."""

from itertools import repeat
from pathlib import Path

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from sim.api.checking import checked
from sim.api.scenes import Overrides, SceneSource
from sim.core.actions import Action
from sim.core.inputs import Choice
from sim.envs.conan_encoding import ACTION_FEATURES, ConanEncoder
from sim.envs.episodes import Episodes, RenderMode
from sim.envs.seats import SeatedEnv
from sim.errors import InputError
from sim.games.conan.game import SIDES, described_actions
from sim.games.conan.position import Position
from sim.games.conan.rules import PendingDraw, Rules, State
from sim.games.conan.schema import ConanScene

_MOST_ACTIONS = 1024  # random play of the built-in scenario offers about 200 at most
_LARGEST = 1000  # the rules allow no greater count


@checked
def conan_env(
    scene: SceneSource = "conan-dragon", overrides: Overrides = None, *, render_mode: RenderMode = None
) -> AECEnv:
    """Return Conan for `heroes` and `overlord`. The winner gets 1 at the end, and the loser -1.

    It runs on the rules alone, with seeded dice, unless it renders or records: then real dice are thrown.
    """
    return _ConanEnv(Episodes("conan", scene, overrides, len(SIDES), piles=1), render_mode)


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

    def actions(self) -> list[Action]:
        """Return the legal actions, with their words, in the order of their numbers."""
        return described_actions(self._rules, self._state)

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
            driver = self._episodes.driver
            driver.finish_move(repeat(Choice(option=action)))
            self._set_state(Position.of(driver.session.checkpoint).state)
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
