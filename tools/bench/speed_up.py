"""Times the lab, bot games and an environment on each engine and in a baseline checkout, by turns."""

import contextlib
import io
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

_ROOT = Path(__file__).resolve().parents[2]
_SCENE = Path("scenes", "dreaming-dragon.toml")
_STEPS = "env-steps"  # This word stands for the environment's steps, which no command takes.
_STEPS_A_SEED = 10
# Each kind of work has a command and a number of seeds.
_WORK = {
    "stability_pile": (("stability", "--piles", "1", "--workers", "1"), 3),
    "careful_game": (("autoplay", "--players", "bot:careful,bot:careful"), 6),
    "careless_game": (("autoplay", "--players", "bot:careless,bot:careless"), 6),
    "env_step": ((_STEPS,), 6),
}
_FIRST_SEED = 1000


def _command_s(words: list[str]) -> float:
    """Return the CPU seconds of a `tabletop` command."""
    from sim.cli import main

    sys.argv, began = ["tabletop", *words, "--json"], time.process_time()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            main()
    except SystemExit as ending:
        if ending.code:
            raise
    return time.process_time() - began


def _env_step_s(scene: str, _: str, seed: str, *engine_flag: str) -> float:
    """Return the mean CPU seconds of an episode's first steps, each with a random legal action."""
    import gymnasium
    import numpy as np

    import sim.envs  # noqa: F401

    keywords: dict[str, Any] = {"engine": engine_flag[1]} if engine_flag else {}
    rng, seconds, over = np.random.default_rng(int(seed)), list[float](), False
    with gymnasium.make("DreamingDragon-v0", scene=scene, **keywords) as env:
        info = env.reset(seed=int(seed))[1]
        while len(seconds) < _STEPS_A_SEED and not over:
            began = time.process_time()
            *_rest, over, _truncated, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
            seconds.append(time.process_time() - began)
    return fmean(seconds)


def _serve() -> None:
    """Do the work that each line of tabbed words names, and print its CPU seconds."""
    for line in sys.stdin:
        words = line.rstrip("\n").split("\t")
        print(_env_step_s(*words[1:]) if words[0] == _STEPS else _command_s(words), flush=True)


@contextlib.contextmanager
def _timer(checkout: Path, *flags: str) -> Iterator[Callable[..., float]]:
    """Yield a function that runs a command with one checkout's code and some flags, and gives its seconds."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-P", __file__], env=environment, stdin=pipe, stdout=pipe, text=True
    ) as process:

        def run(*words: object) -> float:
            assert process.stdin, "it has a pipe"
            assert process.stdout, "it has a pipe"
            print(*words, *flags, sep="\t", file=process.stdin, flush=True)
            return float(process.stdout.readline())

        # These load the code, so that no figure includes imports.
        for command in ("autoplay",), (*_WORK["stability_pile"][0], "--bearings", 1):
            run(*command, "--set", "lizards.count=1", "--eggs", 0)
        yield run


def measure_speed_up(baseline: Path) -> dict[str, object]:
    """Return the CPU seconds of each kind of work in the baseline and on each engine, and their ratios.

    All of it is done on the baseline's default scene.
    """
    figures: dict[str, object] = {}
    with (
        _timer(baseline) as theirs,
        _timer(_ROOT, "--engine", "pybullet") as on_pybullet,
        _timer(_ROOT, "--engine", "rapier") as on_rapier,
    ):
        runs = {"baseline": theirs, "pybullet": on_pybullet, "rapier": on_rapier}
        for name, (command, count) in _WORK.items():
            seconds = [
                [run(*command, baseline / _SCENE, "--seed", seed) for run in runs.values()]
                for seed in range(_FIRST_SEED, _FIRST_SEED + count)
            ]
            means = dict(zip(runs, map(fmean, zip(*seconds, strict=True)), strict=True))
            figures[name] = {f"{key}_cpu_s": round(mean, 3) for key, mean in means.items()} | {
                f"{key}_speed_up": round(means["baseline"] / means[key], 2) for key in list(runs)[1:]
            }
    return figures


if __name__ == "__main__":
    _serve()
