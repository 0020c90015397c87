"""What the Gymnasium environments share: one player at the dragon, an episode at a time."""

from abc import ABC, abstractmethod
from typing import Any

import gymnasium

from sim.api.checking import checked
from sim.api.driver import Driver
from sim.api.scenes import Overrides, SceneSource
from sim.engine.layout import Layout
from sim.envs.dragon_turns import lay_any_eggs
from sim.envs.episodes import DEFAULT_PILES, Episodes, Piles, RenderMode, record_in
from sim.registry import DEFAULT_SCENE


class SoloEnv(gymnasium.Env[Any, Any], ABC):
    """Dreaming Dragon with one seat. A subclass says what is seen and what a step does."""

    @checked
    def __init__(
        self,
        scene: SceneSource = DEFAULT_SCENE,
        overrides: Overrides = None,
        piles: Piles = DEFAULT_PILES,
        render_mode: RenderMode = None,
    ) -> None:
        self.render_mode = render_mode
        self._episodes = Episodes("dreaming-dragon", scene, overrides, 1, piles)
        self.observation_space, self.action_space = self._spaces(self._episodes.layout)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        """Start an episode. `options={"record": path}` records it."""
        record = record_in(options)
        super().reset(seed=seed)
        driver = self._episodes.start(self._episodes.next_seed(seed, self.np_random), record)
        lay_any_eggs(driver)
        return self._begin(driver)

    def render(self) -> Any:
        """Return a picture, if a render mode was given."""
        return self._episodes.picture() if self.render_mode else None

    def close(self) -> None:
        """Finish any recording, and free the physics."""
        self._episodes.close()

    @abstractmethod
    def _spaces(self, layout: Layout) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """Return the spaces of observations and of actions."""

    @abstractmethod
    def _begin(self, driver: Driver) -> tuple[Any, dict[str, Any]]:
        """Get ready for a game's first turn, and return the first observation and info."""
