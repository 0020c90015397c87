"""Trains sb3-contrib's MaskablePPO on Rapier, and tests it on PyBullet beside random play and `careful`.

It needs one more package, which brings PyTorch: pip install sb3-contrib
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import fmean, stdev
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy

import sim

ENVIRONMENT = "sim.envs:DreamingDragon-v0"
FRESH_SEEDS = 7000  # Training meets seed 0 and seeds above 2**32.
PULLS, WIDTH = 6, 32
TURNS_AN_UPDATE = 64
HEIGHT = 3  # This column of a grip is counted down from the highest grip.
SCALES = torch.tensor(
    [1, 100, 100, 20, 180, 50, 2, 1, 20, 1, 1, 2, 1, 4]
)  # These bring each column to about 1.


class GripScorer(torch.nn.Module):  # type: ignore[misc]
    """Scores every grip with the same small network, so that a lesson from one lizard holds for all."""

    def __init__(self, grips: tuple[int, ...]) -> None:
        super().__init__()
        self.grips = grips[0] * grips[1]
        self.latent_dim_pi, self.latent_dim_vf = self.grips * PULLS, WIDTH
        self.actor = torch.nn.Sequential(self.layer(), torch.nn.Linear(WIDTH, PULLS))
        self.critic = self.layer()

    @staticmethod
    def layer() -> Any:
        """Return a hidden layer over one grip."""
        return torch.nn.Sequential(torch.nn.Linear(len(SCALES), WIDTH), torch.nn.Tanh())

    def rows(self, flat: Any) -> Any:
        """Return a scaled row for each grip. The grips come first in a flattened observation."""
        rows = flat[:, : self.grips * len(SCALES)].reshape(len(flat), self.grips, -1) / SCALES
        rows[..., HEIGHT] -= rows[..., HEIGHT].amax(1, keepdim=True)
        return rows

    def forward_actor(self, flat: Any) -> Any:
        """Return a logit for each action."""
        return self.actor(self.rows(flat)).flatten(1)

    def forward_critic(self, flat: Any) -> Any:
        """Return a summary of the pile, from which its value is estimated."""
        return self.critic(self.rows(flat)).mean(1)

    def forward(self, flat: Any) -> Any:
        """Return both."""
        return self.forward_actor(flat), self.forward_critic(flat)


class GripPolicy(MaskableMultiInputActorCriticPolicy):  # type: ignore[misc]
    """A policy whose logits come straight from a `GripScorer`."""

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = GripScorer(self.observation_space["grips"].shape)

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = torch.nn.Identity()


def train(scene: str, minutes: float) -> Any:
    """Return a model that has learned for so many minutes of CPU time."""
    until = time.process_time() + 60 * minutes
    with gymnasium.make(ENVIRONMENT, scene=scene, engine="rapier", shaped_reward=True) as env:
        # Turns are dear, and most of what a grip does shows at once: hence long strides and a short horizon.
        model = MaskablePPO(
            GripPolicy,
            env,
            learning_rate=3e-3,
            n_steps=TURNS_AN_UPDATE,
            gamma=0.3,
            policy_kwargs={"ortho_init": False},
            seed=0,
        )
        while not model.num_timesteps or time.process_time() < until:
            model.learn(TURNS_AN_UPDATE, reset_num_timesteps=False)
    return model


def by_environment(scene: str, model: Any, seed: int) -> tuple[int, int]:
    """Play a game with a model, or with none at random, and return the lizards taken and the eggs dropped."""
    lizards = eggs = 0
    with gymnasium.make(ENVIRONMENT, scene=scene, engine="pybullet") as env:
        (observation, info), over, cut_off = env.reset(seed=seed), False, False
        env.action_space.seed(seed)
        while not (over or cut_off):
            if model:
                # After a failure the pile may look the same, so the likeliest action would fail for ever.
                is_sure = info.get("lizards", 1) > 0
                action = model.predict(observation, action_masks=info["action_mask"], deterministic=is_sure)[
                    0
                ]
            else:
                action = env.action_space.sample(info["action_mask"])
            observation, _, over, cut_off, info = env.step(action)
            lizards, eggs = lizards + info["lizards"], eggs + info["eggs"]
    return lizards, eggs


def by_careful(scene: str, seed: int) -> tuple[int, int]:
    """Have the built-in bot play a game alone, and return the lizards taken and the eggs dropped."""
    with sim.Table(scene, seed, ["bot:careful"], engine="pybullet") as table:
        while not table.over:
            table.play()
        (player,) = table.summary()["players"]
    return player["lizards"], player["eggs"]


def report(name: str, play: Callable[[int], tuple[int, int]], games: int) -> None:
    """Print a player's means over fresh piles, each with its standard error."""
    results = [play(FRESH_SEEDS + game) for game in range(games)]
    columns = zip(*((lizards, eggs, lizards - eggs) for lizards, eggs in results), strict=True)
    means = (f"{fmean(column):.1f} ± {stdev(column) / games**0.5:.1f}" for column in columns)
    print("{}: {} lizards, {} eggs, {} points".format(name, *means), flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scene", nargs="?", default="dreaming-dragon")
parser.add_argument("--minutes", type=float, default=8, help="of CPU time to train for")
parser.add_argument("--games", type=int, default=10, help="fresh games for each player; at least 2")
asked = parser.parse_args()

torch.set_num_threads(1)
learned = train(asked.scene, asked.minutes)
print(f"Learned from {learned.num_timesteps} turns.", flush=True)
report("MaskablePPO", partial(by_environment, asked.scene, learned), asked.games)
report("Random", partial(by_environment, asked.scene, None), asked.games)
report("careful", partial(by_careful, asked.scene), asked.games)
