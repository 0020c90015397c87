"""How `stability` scales: from one worker to two, and from 20 piles to 200."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

# A small pile, so that 200 take minutes. It leaves overheads a larger fraction than the full pile would.
_SMALL = ["--set", "lizards.count=4", "--eggs", "2"]


def _run(*words: str) -> tuple[float, float]:
    """Run `stability` on one bearing, and return its seconds and its processes' peak memory in MB."""
    began, peak = time.monotonic(), 0
    command = [sys.executable, "-m", "sim.cli", "stability", "--bearings", "1", "--json", *words]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                process = psutil.Process(run.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.25)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return time.monotonic() - began, peak / 1e6


def measure() -> dict[str, object]:
    """Return the speed-up from a second worker, and the time and memory for 20 piles and for 200."""
    one, two = (_run("--piles", "12", "--workers", workers)[0] for workers in "12")
    (few_s, few_mb), (many_s, many_mb) = (
        _run(*_SMALL, "--piles", piles, "--workers", "2") for piles in ("20", "200")
    )
    return {
        "twelve_full_piles_s_one_worker_two": [round(one), round(two)],
        "speed_up": round(one / two, 2),
        "small_piles_s_20_200": [round(few_s), round(many_s)],
        "small_piles_peak_mb_20_200": [round(few_mb), round(many_mb)],
    }
