"""Soaks a game, a hosted game or the library in random input, and reports what went wrong.

python -m tools.soak --minutes 30                  # other words are those of `tabletop play`
python -m tools.soak conan-dragon --minutes 30
python -m tools.soak --hosted --minutes 30         # a host and a guest; other words are those of `host`
python -m tools.soak --library --minutes 30        # with the viewer
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import repeat
from pathlib import Path

import psutil

from tools.desktop import Window, xvfb
from tools.private_home import private_home
from tools.soak import gestures
from tools.soak.audit import audit, recordings_in

_SAMPLES = Path(__file__).resolve().parents[2] / "tests" / "samples"
_SMALL_GAME = ("--set", "lizards.count=4", "--eggs", "3", "--players", "bot:careful,bot:careless")
# It is not run with -m, since each of its child processes would then import it again.
_WATCHED = "from tools.soak.watched import run_watched; run_watched()"
_MEMORY_SAMPLES = 30
_CLOSING_S = 30.0
_LEAST_MINUTES_FOR_GROWTH = 10  # In a shorter run, caches are still filling.
_MOST_GROWTH = 1.1  # Memory may grow by this factor from the middle third of the samples to the last.


class Soak:
    """One run's windows, and what has been found in them."""

    def __init__(self, folder: Path, minutes: float, seed: int) -> None:
        self.faults: list[str] = []
        self.memory_mb: dict[str, list[list[int]]] = defaultdict(list)  # of each window, by its role
        self.gestures: dict[str, int] = defaultdict(int)
        self._folder, self._rng = folder, random.Random(seed)
        self._until, self._sample_s = time.monotonic() + 60 * minutes, 60 * minutes / _MEMORY_SAMPLES

    def run(self, role: str, words: list[str]) -> None:
        """Open a window, or a host's and a guest's, again and again until the time is up."""
        while time.monotonic() < self._until:
            with ExitStack() as stack:
                windows = {role: self._open(stack, role, words)}
                if role == "host":
                    printed = windows[role].process.stdout
                    assert printed, "it is piped, and the invitation comes before the window"
                    windows["guest"] = self._open(stack, "guest", ["join", printed.readline().strip()])
                with ThreadPoolExecutor() as players:
                    list(players.map(self._play, windows, repeat(windows)))
                for each in reversed(windows):
                    self._close(each, windows[each])

    def _open(self, stack: ExitStack, role: str, words: list[str]) -> Window:
        (home := self._folder / role).mkdir(exist_ok=True)
        command = [sys.executable, "-X", "faulthandler", "-c", _WATCHED, *words]
        return stack.enter_context(Window(command, stack.enter_context(xvfb()), private_home(home)))

    def _play(self, role: str, windows: dict[str, Window]) -> None:
        """Make gestures in one window, until the time is up or any of the windows has ended."""
        window, rng, sampled_at = windows[role], random.Random(self._rng.random()), time.monotonic()
        habits = gestures.BROWSING if role == "library" else gestures.PLAYING
        self.memory_mb[role].append(samples := list[int]())
        while time.monotonic() < self._until and all(
            each.process.poll() is None for each in windows.values()
        ):
            with suppress(KeyError, EOFError, psutil.Error):  # A window or a process has just ended.
                try:
                    gestures.gesture(window, habits, rng)
                    window.settle()
                except TimeoutError:
                    self.faults.append(f"{role}: the window froze at {window.title!r}")
                    window.process.kill()
                self.gestures[role] += 1
                if time.monotonic() > sampled_at + self._sample_s and window.process.poll() is None:
                    samples.append(round(sum(each.memory_info().rss for each in _own(window)) / 1e6))
                    sampled_at = time.monotonic()

    def _close(self, role: str, window: Window) -> None:
        """End a window, and note whatever it has printed or left running."""
        own = started = list[psutil.Process]()
        with suppress(psutil.Error):
            own, started = _own(window), window.processes
        window.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            window.process.wait(_CLOSING_S)
        if left := [each for each in psutil.wait_procs(own, 5)[1] if each.status() != psutil.STATUS_ZOMBIE]:
            self.faults.append(f"{role}: {len(left)} processes were left running")
        for process in started:
            with suppress(psutil.Error):
                process.kill()
        if printed := window.process.communicate(timeout=_CLOSING_S)[1]:
            self.faults.append(f"{role}: {printed}")
        if window.process.returncode:
            self.faults.append(f"{role}: the window ended with status {window.process.returncode}")


def _own(window: Window) -> list[psutil.Process]:
    """Return a window's processes but for one that saves a video, which is meant to outlast it."""
    alive = (each for each in window.processes if each.status() != psutil.STATUS_ZOMBIE)
    return [each for each in alive if "sim.view.export.background" not in each.cmdline()]


def _has_grown(samples: list[int]) -> bool:
    """Say whether the least memory in use has risen. The most depends on which workers are running."""
    third = len(samples) // 3
    return third >= 3 and min(samples[-third:]) > _MOST_GROWTH * min(samples[third:-third])


def _fill_library(home: Path) -> int:
    """Put recordings of each game and format in a library, with a damaged one, and return how many."""
    (folder := home / "data" / "dragon-tabletop" / "recordings").mkdir(parents=True)
    for words in (("autoplay", *_SMALL_GAME), ("simulate", "conan-dragon", "--seconds", "2")):
        command = [sys.executable, "-m", "sim.cli", *words, "--record", str(folder / f"{words[0]}.mcap")]
        subprocess.run(
            command, env=os.environ | private_home(home), check=True, capture_output=True, timeout=600
        )
    for path in [*folder.glob("*.mcap"), *_SAMPLES.glob("recordings/*.mcap")]:
        for number in range(2):
            shutil.copy(path, folder / f"{path.stem} copy {number}.mcap")
    (folder / "damaged.mcap").touch()
    return len(recordings_in(folder))


def main() -> None:
    """Run the soak, and print its findings as JSON. Exit 1 if there is any fault."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--gestures-seed", type=int, default=0)
    activity = parser.add_mutually_exclusive_group()
    activity.add_argument(
        "--hosted", action="store_true", help="host on loopback, and join from a second window"
    )
    activity.add_argument("--library", action="store_true", help="browse and watch recordings")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="copy the recordings into this new folder"
    )
    asked, words = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kept = _fill_library(folder / "library") if asked.library else 0
        soak = Soak(folder, asked.minutes, asked.gestures_seed)
        role = "library" if asked.library else "host" if asked.hosted else "play"
        soak.run(role, [] if asked.library else [role, *words])
        counts, faults = audit(folder)
        if len(recordings_in(folder)) < kept:
            faults.append("a recording has gone from the library")
        if asked.keep:
            shutil.copytree(folder, asked.keep)
    if asked.minutes >= _LEAST_MINUTES_FOR_GROWTH:
        faults += [
            f"{role}: memory is growing"
            for role, runs in soak.memory_mb.items()
            if any(map(_has_grown, runs))
        ]
    faults += soak.faults
    print(json.dumps({"gestures": soak.gestures, "memory_mb": soak.memory_mb, **counts, "faults": faults}))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
