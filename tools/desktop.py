"""Drives the real window on a private Xvfb with xdotool, for the tests, the soak and the benchmark."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
import psutil
from PIL import Image, ImageColor, ImageGrab

from sim.core.game import Game
from sim.core.records import Checkpoint
from sim.errors import RecordingError
from sim.games.dreaming_dragon.bots import risks
from sim.games.dreaming_dragon.pile import DragonPile
from sim.games.dreaming_dragon.view.camera import dragon_view
from sim.pincher.grips import grips_on
from sim.replay.recording import Recording, open_recording
from sim.view.ui.widgets import BUTTON
from sim.view.window import TITLE

T = TypeVar("T")

_MOUSE_REPORT_S = 0.016
_A_MENU_BUTTON = (668, 691)  # a pixel that is clear of its caption


@contextmanager
def xvfb(size: tuple[int, int] = (1280, 720)) -> Iterator[str]:
    """Start a private Xvfb, and yield the name of its display."""
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        f"{size[0]}x{size[1]}x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def wait_for(find: Callable[[], T | None], what: str, seconds: float = 90) -> T:
    """Call `find` until it gives a true value, and return that, or raise TimeoutError naming `what`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(RecordingError):  # not written yet
            if found := find():
                return found
        time.sleep(0.05)
    raise TimeoutError(f"waited {seconds} s for {what}")


class Window:
    """A program's window. Leaving the `with` block ends the program."""

    def __init__(
        self,
        command: Sequence[str | Path],
        display: str,
        env: Mapping[str, str] | None = None,
        folder: Path | None = None,
    ) -> None:
        """Run a command, with any further environment variables, in this folder or another."""
        self._display = display
        self._env = os.environ | {"DISPLAY": display, **(env or {})}
        self.process = subprocess.Popen(
            command, env=self._env, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self._id = ""

    def __enter__(self) -> "Window":
        try:
            self._id = wait_for(self._find, "the window")
            self.do("windowmove", self._id, 0, 0, "windowfocus", self._id)
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate(timeout=30)

    def do(self, *words: object) -> str:
        """Run xdotool with these arguments on the window's display, and return what it prints."""
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(
            command, env=self._env, capture_output=True, encoding="utf-8", errors="replace", timeout=30
        )
        return done.stdout.strip()

    @property
    def title(self) -> str:
        """The text in the window's title bar."""
        return self.do("getwindowname", self._id)

    @property
    def size(self) -> tuple[int, int]:
        """The window's width and height in pixels."""
        shown = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell", self._id).split())
        return int(shown["WIDTH"]), int(shown["HEIGHT"])

    @property
    def processes(self) -> list[psutil.Process]:
        """The program's process, and all that it has started."""
        process = psutil.Process(self.process.pid)
        return [process, *process.children(recursive=True)]

    def resize(self, size: tuple[int, int]) -> None:
        """Give the window a new size in pixels, and keep it at the screen's top left."""
        self.do("windowsize", self._id, *size, "windowmove", self._id, 0, 0)

    def wait_for_title(self, text: str) -> None:
        """Wait until the window's title contains the text."""
        wait_for(lambda: text in self.title, f"{text!r} in the title")

    def wait_for_the_menu(self) -> None:
        """Wait until the menu's first page is drawn, in a window of the default size."""
        button = ImageColor.getrgb(BUTTON)
        wait_for(lambda: self.picture().getpixel(_A_MENU_BUTTON) == button, "the menu")

    def point(self, x: float, y: float, pause: float = 0.25) -> None:
        """Move the mouse to a pixel of the window, and wait `pause` seconds."""
        self.do("mousemove", "--window", self._id, round(x), round(y))
        time.sleep(pause)

    def glide(self, right: float, down: float, seconds: float) -> None:
        """Move the mouse by so many pixels at an even pace. A jerk takes 0.1 s, and a slow pull several."""
        steps = max(round(seconds / _MOUSE_REPORT_S), 1)
        places = np.linspace((0, 0), (right, down), steps + 1).round().astype(int)
        moves = (
            ("mousemove_relative", "--", x, y, "sleep", seconds / steps) for x, y in np.diff(places, axis=0)
        )
        self.do(*chain.from_iterable(moves))

    def click(self, x: float, y: float) -> None:
        """Click the left button at a pixel, and give the program a moment to answer."""
        self.point(x, y)
        self.do("click", 1)
        time.sleep(0.4)

    def picture(self) -> Image.Image:
        """Return a screenshot of the window."""
        return ImageGrab.grab((0, 0, *self.size), xdisplay=self._display)

    def lift(self, x: float, y: float, during: Callable[[str], object] = lambda phase: None) -> None:
        """Point, press, and drag upwards, as a player does. The caller releases the button."""
        self.point(x, y, 1.0)
        during("pointing")
        self.do("mousedown", 1)
        time.sleep(1.5)
        during("gripping")
        for step in range(1, 31):
            self.point(x, max(y - 7 * step, 1), 0.05)
            if step == 12:
                during("lifting")

    def _find(self) -> str | None:
        if self.process.poll() is not None:
            raise RuntimeError(f"the program ended: {self.process.communicate()[1]}")
        return self.do("search", "--onlyvisible", "--name", TITLE) or None


def safest_in_sight(recording: Recording, size: tuple[int, int]) -> tuple[str, tuple[float, float]]:
    """Return the lizard that a careful player would go for in the present turn, and a pixel on it."""
    return safest_at(recording.game, recording.history[-1], size)


def safest_at(game: Game, checkpoint: Checkpoint, size: tuple[int, int]) -> tuple[str, tuple[float, float]]:
    """Return the safest lizard that the default camera can see at a checkpoint, and a pixel on it."""
    view = dragon_view(game.layout)
    with game.begin(checkpoint).world as world:
        geometry = DragonPile(world)
        risk = risks(geometry)
        grips = [grip for lizard in geometry.targets for grip in grips_on(geometry, lizard)]
        grips.sort(key=lambda grip: risk[grip.piece] + 0.2 * grip.awkwardness + 0.1 * (grip.limb != "body"))
        for grip in grips:
            pixel = view.pixel(grip.centre, size)
            seen = geometry.sighted(view.eye, np.array(view.sight(pixel, size)), 0)
            if seen and seen[0] == grip.piece:
                return grip.piece, pixel
    raise LookupError("no lizard is in sight")


def after_turns(path: Path, turns: int) -> Recording:
    """Wait until a game that is being recorded has finished so many turns."""

    def finished() -> Recording | None:
        recording = open_recording(path)
        return recording if recording.turns >= turns else None

    return wait_for(finished, f"{turns} finished turns")
