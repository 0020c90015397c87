"""The dexterity environments under the dragon's names. Its scene is their default."""

import gymnasium

from sim.games.dexterity.envs import TurnEnv, dexterity_env

PETTINGZOO = (("dreaming_dragon_env", dexterity_env),)

gymnasium.register("DreamingDragon-v0", f"{TurnEnv.__module__}:TurnEnv", max_episode_steps=1000)
