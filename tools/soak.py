"""Feeds the real window random mouse and key input, and reports what went wrong.

python -m tools.soak conan-dragon --minutes 15
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from sim.errors import RecordingError
from sim.replay.recording import open_recording
from sim.replay.verify import verify
from sim.view.window import TITLE
from tools.desktop import Window, xvfb

_KEYS = [*"qefthrlwasd", "space", "Return", "Left", "Up", "equal", "minus", "question", "ctrl+z", "Escape"]
_OUT_OF_THE_GAME = (TITLE, "Replay", "New game", "Library", "Players", "Rename")  # how such titles start
_SIZES = ((1280, 720), (800, 600), (640, 720), (1100, 500))
# Where the pointer goes, and how widely: the pile, the board, Conan's choices and big button, and anywhere.
_POINTER_TARGETS = (
    (0.5, 0.42, 0.06),
    (0.4, 0.5, 0.2),
    (0.8, 0.42, 0.06),
    (0.86, 0.77, 0.01),
    (0.5, 0.5, 0.4),
)


def _gesture(window: Window, rng: random.Random) -> None:
    width, height = window.size

    def somewhere() -> tuple[float, float]:
        x, y, spread = rng.choice(_POINTER_TARGETS)
        across, down = (min(max(rng.gauss(middle, spread), 0), 0.999) for middle in (x, y))
        return across * width, down * height

    match rng.choices(("click", "drag", "key", "wheel", "resize", "return"), (40, 25, 14, 4, 1, 6))[0]:
        case "click":
            window.point(*somewhere(), 0.1)
            window.do("click", 1)
        case "drag":
            button = rng.choice((1,) * 10 + (2, 3))
            window.point(*somewhere(), 0.1)
            window.do("mousedown", button, "sleep", rng.uniform(0, 1.2))
            for _ in range(rng.randint(1, 4)):
                window.point(*somewhere(), rng.uniform(0, 0.4))
                if rng.random() < 0.1:
                    window.do("key", rng.choice(_KEYS))
            window.do("mouseup", button, *(("key", "space") if button > 1 else ()))
        case "key":
            window.do("key", key := rng.choice(_KEYS))
            if key in ("Escape", "question", "l") and rng.random() < 0.7:
                window.do("sleep", 0.3, "key", "Escape")
        case "wheel":
            window.do("click", rng.choice((4, 5)))
        case "resize":
            window.resize(rng.choice(_SIZES))
        case "return":  # to the game, or most of the time would pass in some page or other
            window.do("key", "r", "Return", "space")
            if window.title.startswith(_OUT_OF_THE_GAME):
                window.do("key", "Escape", "sleep", 0.5, "key", "Return", "sleep", 0.5, "key", "Return")


def _run_window(words: list[str], display: str, rng: random.Random, until: float) -> Iterator[float | str]:
    """Play one window at random, yielding its memory in MB now and then, and at last what it printed.

    A chance Quit ends it early.
    """
    with Window([sys.executable, "-m", "sim.cli", "play", *words], display) as window:
        measured = time.monotonic()
        while time.monotonic() < until and window.process.poll() is None:
            try:
                _gesture(window, rng)
                if time.monotonic() > measured + 60:
                    measured, process = time.monotonic(), psutil.Process(window.process.pid)
                    yield sum(each.memory_info().rss for each in (process, *process.children())) / 1e6
            except (KeyError, psutil.Error):  # the window has just closed
                time.sleep(1)
        window.process.kill()
        yield "".join(window.process.communicate(timeout=30))


def _audit(folder: Path) -> dict[str, object]:
    """Open and verify every recording in a folder, and return the counts and the faults.

    Opening a recording checks that every move has all its pieces; verifying, that it repeats.
    """
    moves, faults = 0, []
    paths = sorted(folder.rglob("[!.]*.mcap"))
    for path in paths:
        try:
            recording = open_recording(path)
            moves += sum(take.result is not None for take in recording.takes)
            if difference := verify(recording).first_difference:
                faults.append(f"{path.name}: {difference}")
        except RecordingError as error:
            faults.append(str(error))
    return {"recordings": len(paths), "finished_moves": moves, "faults": faults}


def main() -> None:
    """Run the soak test and print its findings. Exit 1 if the game printed anything or a recording fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--gestures-seed", type=int, default=0)
    asked, words = parser.parse_known_args()
    rng, until = random.Random(asked.gestures_seed), time.monotonic() + 60 * asked.minutes
    with xvfb() as display, tempfile.TemporaryDirectory() as folder:
        homes = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_VIDEOS_DIR")
        os.environ |= dict.fromkeys(homes, folder)
        seen: list[float | str] = []
        while time.monotonic() < until:
            seen += _run_window(words, display, rng, until)
        printed = [text for text in seen if isinstance(text, str)]
        memory = [round(each) if isinstance(each, float) else "restart" for each in seen[:-1]]
        audit = _audit(Path(folder))
    print(json.dumps({"printed": list(filter(None, printed)), "memory_mb": memory, **audit}, indent=1))
    sys.exit(1 if any(printed) or audit["faults"] else 0)


if __name__ == "__main__":
    main()
