"""Dreaming Dragon for several agents, as a PettingZoo environment."""

from pathlib import Path
from typing import Annotated

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pydantic import Field

from sim.api.checking import checked
from sim.api.scenes import Overrides, SceneSource
from sim.envs.dragon_turns import Turn, action_count, bounded, float_space, lay_any_eggs, turn_space
from sim.envs.episodes import DEFAULT_PILES, Episodes, Piles, RenderMode
from sim.envs.seats import SeatedEnv
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.rules import MAX_PLAYERS
from sim.registry import DEFAULT_SCENE


@checked
def dreaming_dragon_env(
    scene: SceneSource = DEFAULT_SCENE,
    overrides: Overrides = None,
    *,
    players: Annotated[int, Field(ge=2, le=MAX_PLAYERS)] = 2,
    piles: Piles = DEFAULT_PILES,
    render_mode: RenderMode = None,
) -> AECEnv:
    """Return Dreaming Dragon for `player_0` and on. A turn rewards its mover with lizards less eggs."""
    return _DragonEnv(Episodes("dreaming-dragon", scene, overrides, players, piles), players, render_mode)


class _DragonEnv(SeatedEnv):
    metadata = {  # noqa: RUF012
        "name": "dreaming_dragon_v0",
        "render_modes": ["rgb_array"],
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(self, episodes: Episodes, players: int, render_mode: RenderMode) -> None:
        seen = float_space(spaces.flatdim(turn_space(episodes.layout)) + 2 * players)
        agents = [f"player_{seat}" for seat in range(players)]
        super().__init__(episodes, agents, seen, action_count(episodes.layout), render_mode)

    def _start(self, seed: int | None, record: Path | None) -> None:
        driver = self._episodes.start(self._episodes.next_seed(seed, self._rng), record)
        lay_any_eggs(driver)
        self._turn = Turn(driver)

    def _mover(self) -> int | None:
        session = self._episodes.driver.session
        return session.game.mover(session.checkpoint)

    def _mask(self) -> NDArray[np.int8]:
        return self._turn.mask()

    def _seen_by(self, seat: int) -> NDArray[np.float32]:
        seats = state_of(self._episodes.driver.session.checkpoint).seats
        tallies = [(len(each.lizards), len(each.eggs)) for each in seats[seat:] + seats[:seat]]
        return bounded(np.concatenate([*map(np.ravel, self._turn.observation().values()), np.ravel(tallies)]))

    def _play(self, action: int) -> list[float]:
        mover, outcome = self._mover(), self._turn.play(action)
        self._turn = Turn(self._episodes.driver)
        return [
            float(outcome["lizards"] - outcome["eggs"]) * (seat == mover) for seat in range(len(self.agents))
        ]
