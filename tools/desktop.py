"""Drives the real window on a private Xvfb with xdotool, for the tests, the soak and the benchmark.

Clicks and keys are real X events. What the window shows is asked of `tools.probe`, which runs inside it.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from multiprocessing import Pipe
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import psutil
from PIL import Image, ImageGrab

from sim.core.game import Game
from sim.core.records import Checkpoint
from sim.engine.geometry import Vector
from sim.errors import RecordingError
from sim.games.dexterity.bots import risks
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.games.dreaming_dragon.view.camera import dragon_view
from sim.live.protocol import Frame
from sim.pincher.grips import grips_on
from sim.pincher.pointer import GripPhase
from sim.replay.recording import Recording, open_recording
from sim.view.window import TITLE
from tools import probe
from tools.probe import Pixel, Widget

T = TypeVar("T")

_MOUSE_REPORT_S = 0.016
_ANSWER_S = 90.0  # The first answer waits for the window to load, perhaps on a busy machine.
# The frame under way may have missed the input, the next handles it, and a third shows any page it opened.
_FRAMES_TO_SETTLE = 3
_ROOT = Path(__file__).resolve().parents[1]
_LAUNCHER = f"import sys; sys.path.append({str(_ROOT)!r}); from tools.probe import run_module; run_module()"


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
        probed: bool = True,
    ) -> None:
        """Run a command, with any further environment variables, in this folder or another.

        A command of the form `python -m MODULE` is run under the probe; any other must call `probe.install`.
        Pass `probed=False` to run it exactly as a user does. It then answers no question, and `settle` does
        not wait for it.
        """
        self._display, self._probed = display, probed
        self._env = os.environ | {"DISPLAY": display, **(env or {})}
        if probed and command[1] == "-m":
            command = [command[0], "-c", _LAUNCHER, *command[2:]]
        self._pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                command,
                env=self._env | {probe.PIPE_VARIABLE: str(theirs.fileno())},
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                pass_fds=[theirs.fileno()] * probed,
            )
        self._id = ""

    def __enter__(self) -> "Window":
        try:
            self._id = wait_for(self._find, "the window")
            self.do("windowmove", self._id, 0, 0, "windowfocus", self._id)
            self.settle()
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate(timeout=30)
        self._pipe.close()

    def ask(self, question: Callable[..., T], *args: object) -> T:
        """Return `question(app, *args)`, called in the window's process at the end of its next frame.

        The question must be a module-level function that the window can import, such as those of the probe.

        Raises:
            EOFError: if the program has ended.
            TimeoutError: if the window has frozen.
            RuntimeError: if the question raised an exception.
        """
        try:
            self._pipe.send((question, args))
            if not self._pipe.poll(_ANSWER_S):
                raise TimeoutError(f"waited {_ANSWER_S} s for the window to finish a frame")
            answer, error = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise EOFError("the window has closed") from None
        if error:
            raise RuntimeError(error)
        return cast(T, answer)

    def settle(self) -> None:
        """Wait until the window has handled all the input sent so far and drawn the result, or has closed.

        The simulation is another process, and may answer later. Use `wait_for_frame` for that.
        """
        with suppress(EOFError):
            for _ in range(_FRAMES_TO_SETTLE * self._probed):
                self.ask(probe.frames_drawn)

    def send(self, *words: object) -> None:
        """Run xdotool with these arguments, and wait until the window has handled the events."""
        self.do(*words)
        self.settle()

    def keys(self, *keys: str) -> None:
        """Press keys by their xdotool names, each once the window has handled the last."""
        for key in keys:
            self.send("key", key)

    def widgets(self) -> list[Widget]:
        """Return the widgets that the mouse can reach now, from back to front."""
        return self.ask(probe.widgets)

    def has(self, name: str) -> bool:
        """Say whether the mouse can reach a widget of this name now."""
        return any(each.name == name for each in self.widgets())

    def widget(self, name: str) -> Widget:
        """Wait until the mouse can reach a widget of this name, and return the frontmost one."""
        try:
            return wait_for(lambda: [each for each in self.widgets() if each.name == name], repr(name))[-1]
        except TimeoutError as error:
            raise TimeoutError(f"{error}, among {[each.name for each in self.widgets()]}") from None

    def press(self, name: str, across: float = 0.5, down: float = 0.5) -> None:
        """Wait for a widget, and click it in the middle or at these fractions of its width and height."""
        self.click(*self.widget(name).at(across, down))

    def shows(self, text: str) -> bool:
        """Say whether any label that is shown now contains the text."""
        return any(text in each for each in self.ask(probe.texts))

    def wait_for_text(self, text: str) -> None:
        """Wait until some label contains the text."""
        try:
            wait_for(lambda: self.shows(text), repr(text))
        except TimeoutError as error:
            raise TimeoutError(f"{error}, among {self.ask(probe.texts)}") from None

    def wait_for_frame(self, is_wanted: Callable[[Frame], object], what: str) -> Frame:
        """Wait until the game runs and the simulation's latest frame meets a condition, and return it."""
        return wait_for(lambda: now if (now := self.ask(probe.frame)) and is_wanted(now) else None, what)

    def pixel_of(self, what: str | Vector) -> Pixel:
        """Return the pixel of a point in mm, or wait until a piece is drawn and return that of its origin."""
        return wait_for(lambda: self.ask(probe.pixel_of, what), f"{what} to be drawn")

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
        self.settle()

    def wait_for_title(self, text: str) -> None:
        """Wait until the window's title contains the text."""
        wait_for(lambda: text in self.title, f"{text!r} in the title")

    def wait_for_the_menu(self) -> None:
        """Wait until the menu's first page is drawn."""
        wait_for(lambda: self.has("Settings") and self.title == TITLE, "the menu")

    def point(self, x: float, y: float, dwell_s: float = 0) -> None:
        """Move the mouse to a pixel of the window, wait until that is handled, and rest there `dwell_s`."""
        self.send("mousemove", "--window", self._id, round(x), round(y))
        time.sleep(dwell_s)

    def glide(self, right: float, down: float, seconds: float) -> None:
        """Move the mouse by so many pixels at an even pace. A jerk takes 0.1 s, and a slow pull several."""
        steps = max(round(seconds / _MOUSE_REPORT_S), 1)
        places = np.linspace((0, 0), (right, down), steps + 1).round().astype(int)
        moves = (
            ("mousemove_relative", "--", x, y, "sleep", seconds / steps) for x, y in np.diff(places, axis=0)
        )
        self.do(*chain.from_iterable(moves))

    def click(self, x: float, y: float) -> None:
        """Click the left button at a pixel, and wait until the window has handled that."""
        self.point(x, y)
        self.send("click", 1)

    def drag(self, start: Pixel, end: Pixel, button: int = 1, release: bool = True) -> None:
        """Press a button at one pixel, move to another, and release it there unless `release` is false."""
        self.point(*start)
        self.send("mousedown", button)
        self.point(*end)
        if release:
            self.send("mouseup", button)

    def picture(self) -> Image.Image:
        """Return a screenshot of the window."""
        return ImageGrab.grab((0, 0, *self.size), xdisplay=self._display)

    def aim(self, x: float, y: float) -> None:
        """Point at a piece, and wait until the pincher hovers over it."""
        self.wait_for_frame(lambda frame: frame.accepts_input, "the player's turn")
        self.point(x, y)
        self.wait_for_frame(lambda frame: frame.aim and frame.aim.piece, "the pincher to aim at a piece")

    def pull_up(self, x: float, y: float) -> None:
        """Wait until the pincher has closed on what is at a pixel, and then move the mouse upwards."""
        self.wait_for_frame(lambda frame: frame.phase is GripPhase.HOLDING, "the grip")
        for step in range(1, 31):
            self.point(x, max(y - 12 * step, 1))

    def lift(self, x: float, y: float) -> None:
        """Point, press, and drag upwards, as a player does. The caller releases the button."""
        self.wait_for_frame(lambda frame: frame.accepts_input, "the player's turn")
        wait_for(lambda: self.ask(probe.camera_has_glided), "the camera to come back")
        self.aim(x, y)
        self.send("mousedown", 1)
        self.pull_up(x, y)

    def _find(self) -> str | None:
        if self.process.poll() is not None:
            raise RuntimeError(f"the program ended: {self.process.communicate()[1]}")
        return self.do("search", "--onlyvisible", "--name", TITLE) or None


def safest_in_sight(recording: Recording, size: tuple[int, int]) -> tuple[str, tuple[float, float]]:
    """Return the lizard that a careful player would go for in the present turn, and a pixel on it."""
    return safest_at(recording.game, recording.history[-1], size)


def safest_at(game: Game, checkpoint: Checkpoint, size: tuple[int, int]) -> tuple[str, tuple[float, float]]:
    """Return the safest lizard that the default camera can see at a checkpoint, and a pixel on it."""
    view = dragon_view(game.layout, size)
    with game.begin(checkpoint).world as world:
        geometry = dragon_pile(world)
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
