"""What the PettingZoo environments share: agents who take turns, each choosing among masked actions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray
from pettingzoo import AECEnv

from sim.envs.episodes import Episodes, RenderMode, record_in
from sim.errors import InputError, MoveError

_MOST_STEPS = 20_000  # in Conan a card can be handed to and fro for ever


class SeatedEnv(AECEnv, ABC):  # type: ignore[misc]
    """A game with an agent in each seat. An action that the mask does not allow raises MoveError."""

    def __init__(
        self,
        episodes: Episodes,
        agents: Sequence[str],
        seen: spaces.Space[Any],
        actions: int,
        render_mode: RenderMode,
    ) -> None:
        super().__init__()
        self.possible_agents, self.render_mode = list(agents), render_mode
        self.agents: list[str] = []
        self._episodes = episodes
        self._rng = np_random()[0]
        self._observation_space = spaces.Dict(observation=seen, action_mask=spaces.MultiBinary(actions))
        self._action_spaces = {agent: spaces.Discrete(actions) for agent in agents}

    def observation_space(self, agent: str) -> spaces.Dict:
        """Return the space of `observe`, which is the same for every agent."""
        return self._observation_space

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        """Return an agent's actions, of which the mask allows some."""
        return self._action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. `options={"record": path}` records it."""
        record = record_in(options)
        if seed is not None:
            self._rng = np_random(int(seed))[0]
        self._start(seed, record)
        self.agents, self._steps = list(self.possible_agents), 0
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection: str = self.agents[self._mover() or 0]

    def observe(self, agent: str) -> dict[str, Any]:
        """Return what an agent sees, and the mask of its actions, which is empty while another is to move."""
        seat = self.possible_agents.index(agent)
        return {"observation": self._seen_by(seat), "action_mask": self._mask() * (seat == self._mover())}

    def step(self, action: Any) -> None:
        """Make the selected agent's move."""
        if not self.agents:
            raise InputError("No episode is under way. Call reset first.")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if not (self._action_spaces[agent].contains(action) and self._mask()[action]):
            raise MoveError(f"The action mask does not allow {action!r}.")
        self.rewards = dict(zip(self.agents, self._play(int(action)), strict=True))
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._steps += 1
        mover = self._mover()
        self.terminations = dict.fromkeys(self.agents, mover is None)
        self.truncations = dict.fromkeys(self.agents, mover is not None and self._steps >= _MOST_STEPS)
        self.agent_selection = self.agents[mover or 0]

    def render(self) -> NDArray[np.uint8] | None:
        """Return a picture, if a render mode was given."""
        return self._episodes.picture() if self.render_mode else None

    def close(self) -> None:
        """Finish any recording, and free the physics."""
        self._episodes.close()

    @abstractmethod
    def _start(self, seed: int | None, record: Path | None) -> None:
        """Set a new game up."""

    @abstractmethod
    def _mover(self) -> int | None:
        """Return the seat that is to move, or None once the game is over."""

    @abstractmethod
    def _mask(self) -> NDArray[np.int8]:
        """Return 1 for each of the mover's legal actions."""

    @abstractmethod
    def _seen_by(self, seat: int) -> NDArray[np.float32]:
        """Return a seat's observation."""

    @abstractmethod
    def _play(self, action: int) -> list[float]:
        """Make a legal move, and return each seat's reward."""
