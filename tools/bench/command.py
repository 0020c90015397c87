"""The `tabletop` command from outside: how soon `--help` answers, and a whole game's peak memory."""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

import psutil

_TABLETOP = (sys.executable, "-m", "sim.cli")
_HELP_RUNS = 9


def _seconds(*words: str) -> float:
    began = time.perf_counter()
    subprocess.run([*_TABLETOP, *words], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def _peak_mb(*words: str) -> float:
    peak = 0
    with subprocess.Popen([*_TABLETOP, *words], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, psutil.Process(run.pid).memory_info().rss)
            time.sleep(0.02)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, run.args)
    return peak / 1e6


def measure() -> dict[str, object]:
    """Return the median seconds that `--help` takes, and the peak memory of one game between bots."""
    game = ("autoplay", "--players", "bot:careless,bot:careless", "--games", "1", "--workers", "1", "--json")
    return {
        "help_s": round(median(_seconds("--help") for _ in range(_HELP_RUNS)), 2),
        "bot_game_peak_mb": round(_peak_mb(*game)),
    }
