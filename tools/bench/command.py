"""The `tabletop` command from outside: its time to start, its peak memory, and how `stability` scales."""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

import psutil

_TABLETOP = (sys.executable, "-m", "sim.cli")
_HELP_RUNS = 9
# A small pile, so that 200 take minutes. It leaves overheads a larger fraction than the full pile would.
_SMALL = ["--set", "lizards.count=4", "--eggs", "2"]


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


def measure_command() -> dict[str, object]:
    """Return the median seconds that `--help` takes, and the peak memory of one game between bots."""
    game = ("autoplay", "--players", "bot:careless,bot:careless", "--games", "1", "--workers", "1", "--json")
    return {
        "help_s": round(median(_seconds("--help") for _ in range(_HELP_RUNS)), 2),
        "bot_game_peak_mb": round(_peak_mb(*game)),
    }


def _stability(*words: str) -> tuple[float, float]:
    """Run `stability` on one bearing, and return its seconds and its processes' peak memory in MB."""
    began, peak = time.monotonic(), 0
    command = [*_TABLETOP, "stability", "--bearings", "1", "--json", *words]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                process = psutil.Process(run.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.25)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return time.monotonic() - began, peak / 1e6


def measure_lab() -> dict[str, object]:
    """Return the speed-up from a second worker, and the time and memory for 20 piles and for 200."""
    one, two = (_stability("--piles", "12", "--workers", workers)[0] for workers in "12")
    (few_s, few_mb), (many_s, many_mb) = (
        _stability(*_SMALL, "--piles", piles, "--workers", "2") for piles in ("20", "200")
    )
    return {
        "twelve_full_piles_s_one_worker_two": [round(one), round(two)],
        "speed_up": round(one / two, 2),
        "small_piles_s_20_200": [round(few_s), round(many_s)],
        "small_piles_peak_mb_20_200": [round(few_mb), round(many_mb)],
    }
