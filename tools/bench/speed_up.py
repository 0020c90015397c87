"""Times piles and bot games in this checkout and in a baseline checkout, by turns, on the same seeds."""

import contextlib
import io
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

_ROOT = Path(__file__).resolve().parents[2]
_SCENE = Path("scenes", "dreaming-dragon.toml")
_PILE = ("simulate", "--seconds", "0")
_WORK = {  # each command, and the number of seeds
    "piles": (_PILE, 20),
    "careful_games": (("autoplay", "--players", "bot:careful,bot:careful"), 6),
    "careless_games": (("autoplay", "--players", "bot:careless,bot:careless"), 6),
}
_FIRST_SEED = 1000


def _serve() -> None:
    """Run each `tabletop` command that arrives as a line of tabbed words, and print its CPU seconds."""
    from sim.cli import main

    for line in sys.stdin:
        sys.argv, began = ["tabletop", *line.rstrip("\n").split("\t")], time.process_time()
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                main()
        except SystemExit as ending:
            if ending.code:
                raise
        print(time.process_time() - began, flush=True)


@contextlib.contextmanager
def _timer(checkout: Path) -> Iterator[Callable[..., float]]:
    """Yield a function that runs a command with one checkout's code, and returns its CPU seconds."""
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-P", __file__], env=environment, stdin=pipe, stdout=pipe, text=True
    ) as process:

        def run(*words: object) -> float:
            assert process.stdin, "it has a pipe"
            assert process.stdout, "it has a pipe"
            print(*words, "--json", sep="\t", file=process.stdin, flush=True)
            return float(process.stdout.readline())

        run("autoplay", "--set", "lizards.count=1", "--eggs", 0)  # so that no figure includes imports
        yield run


def measure_speed_up(baseline: Path) -> dict[str, object]:
    """Return the CPU seconds of a pile and of a game in each checkout, and how many times faster ours is."""
    figures: dict[str, object] = {}
    with _timer(baseline) as theirs, _timer(_ROOT) as ours:
        runs = {
            "baseline": (theirs, baseline / _SCENE),
            "same_scene": (ours, baseline / _SCENE),
            "default_scene": (ours, _ROOT / _SCENE),
        }
        for name, (command, count) in _WORK.items():
            seconds = [
                [run(*command, scene, "--seed", seed) for run, scene in runs.values()]
                for seed in range(_FIRST_SEED, _FIRST_SEED + count)
            ]
            means = dict(zip(runs, map(fmean, zip(*seconds, strict=True)), strict=True))
            figures[name] = {f"{key}_cpu_s": round(mean, 2) for key, mean in means.items()} | {
                f"{key}_speed_up": round(means["baseline"] / means[key], 2) for key in list(runs)[1:]
            }
    return figures


if __name__ == "__main__":
    _serve()
