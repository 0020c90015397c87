"""Resets and steps a CPU second of each learning environment on each engine, with random actions."""

import time
from collections.abc import Callable
from typing import Any

import gymnasium

from sim.engine import Engine
from sim.engine.backend import installed_engines
from sim.envs import conan_env, dreaming_dragon_env

_RESETS = 10


def _rate(count: int, work: Callable[[], object]) -> float:
    began = time.process_time()
    for _ in range(count):
        work()
    return float(f"{count / (time.process_time() - began):.3g}")


def _rates(env: Any, step: Callable[[], object], steps: int) -> dict[str, float]:
    """Time one reset that builds a pile, some that use it again, and then some steps."""
    first = _rate(1, lambda: env.reset(seed=0))
    found = {"first_resets_a_second": first, "resets_a_second": _rate(_RESETS, lambda: env.reset(seed=0))}
    found["steps_a_second"] = _rate(steps, step)
    env.close()
    return found


def _of_gymnasium(name: str, engine: Engine, steps: int) -> dict[str, float]:
    env = gymnasium.make(f"sim.envs:{name}", engine=engine, piles=1)
    env.action_space.seed(0)
    info: dict[str, Any] | None = None

    def step() -> None:
        nonlocal info
        info = env.reset()[1] if info is None else info
        mask = [info["action_mask"]] if "action_mask" in info else []
        _, _, ended, cut_off, info = env.step(env.action_space.sample(*mask))
        info = None if ended or cut_off else info

    return _rates(env, step, steps)


def _of_pettingzoo(env: Any, steps: int) -> dict[str, float]:
    for agent in env.possible_agents:
        env.action_space(agent).seed(0)

    def step() -> None:
        observation, _, ended, _, _ = env.last()
        if ended:
            env.reset()
        else:
            env.step(env.action_space(env.agent_selection).sample(observation["action_mask"]))

    return _rates(env, step, steps)


def measure_envs() -> dict[str, object]:
    """Return each environment's rates. The steps include any resets that ended episodes need."""
    return {engine: _of_each(engine) for engine in installed_engines()}


def _of_each(engine: Engine) -> dict[str, object]:
    return {
        "DreamingDragon-v0": _of_gymnasium("DreamingDragon-v0", engine, 20),
        "Pincher-v0": _of_gymnasium("Pincher-v0", engine, 1500),
        "dreaming_dragon_env": _of_pettingzoo(dreaming_dragon_env(engine=engine, piles=1), 20),
        "conan_env": _of_pettingzoo(conan_env(engine=engine), 2000),
    }
