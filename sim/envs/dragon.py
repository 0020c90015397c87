"""DreamingDragon-v0: one player clears the dragon, choosing a grip and how to pull in each turn."""

from typing import Any

from gymnasium import spaces

from sim.api.driver import Driver
from sim.engine.layout import Layout
from sim.envs.dragon_turns import Turn, action_count, turn_space
from sim.envs.solo import SoloEnv
from sim.errors import InputError


class DreamingDragonEnv(SoloEnv):
    """A step is a turn, and its reward is the lizards taken less the eggs dropped."""

    _turn: Turn

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play a turn. An action that the mask does not allow changes nothing."""
        driver, outcome = self._episodes.driver, {"lizards": 0, "eggs": 0}
        if not self.action_space.contains(action):
            raise InputError(f"The action {action!r} is not in {self.action_space}.")
        if self._turn.mask()[action]:
            outcome = self._turn.play(int(action))
            self._turn = Turn(driver)
        reward, info = outcome["lizards"] - outcome["eggs"], {**outcome, "action_mask": self._turn.mask()}
        return self._turn.observation(), float(reward), driver.session.over, False, info

    def _spaces(self, layout: Layout) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        return turn_space(layout), spaces.Discrete(action_count(layout))

    def _begin(self, driver: Driver) -> tuple[Any, dict[str, Any]]:
        self._turn = Turn(driver)
        return self._turn.observation(), {"action_mask": self._turn.mask()}
