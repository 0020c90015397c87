"""Environments for PettingZoo, and for Gymnasium, which this registers. They need the `learn` extra."""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError as error:
    raise ImportError(
        'sim.envs needs the learn extra. In the project\'s folder, run: pip install ".[learn]"'
    ) from error

from sim.envs.conan import conan_env
from sim.envs.dragon_players import dreaming_dragon_env

__all__ = ["conan_env", "dreaming_dragon_env"]

gymnasium.register("DreamingDragon-v0", "sim.envs.dragon:DreamingDragonEnv", max_episode_steps=1000)
gymnasium.register("Pincher-v0", "sim.envs.pincher:PincherEnv", max_episode_steps=600)
