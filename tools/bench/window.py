"""Times the real window on Xvfb: starting, gripping, answering the mouse, changing turns, and idling."""

import json
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from sim.engine.layout import JAWS, TICKS_PER_SECOND

if TYPE_CHECKING:
    from tools.desktop import Window

_GRIP_S = 6
_IDLE_S = 6
_UNTIL_IDLE_S = 3.5
_NUDGES = 7
_BOT_TURNS = 4
_LAUNCHES = 5
_CHOOSING_S = 4  # that a player spends on the page of a new game
_ROOT = Path(__file__).resolve().parents[2]

Figures = dict[str, Any]


class Sample(NamedTuple):
    """One pass of the window's loop."""

    at: float
    work_s: float  # from reading the mouse to showing the picture
    cpu_s: float  # of the window's process, so far
    drawn: int  # frames, so far
    tick: int
    holding: bool
    pointer: list[float]
    jaw_mm: list[float]  # where it is drawn


def _play_and_time() -> None:
    """Run the `tabletop` command, timing each frame. On SIGTERM, end and print the samples."""
    from sim.cli import main
    from sim.pincher.pointer import GripPhase
    from sim.view.app import App
    from sim.view.screens.play.screen import PlayScreen

    run, samples = App.run, list[Sample]()

    def timed(app: App) -> None:
        def each_frame(work_s: float) -> None:
            if isinstance(app.screen, PlayScreen) and (samples or app.screen.frame.tick):
                frame, pointer = app.screen.frame, app.window.desktop_window.get_pointer(0)
                jaw = app.screen.table_view.renderer.nodes.get(JAWS[0])
                clocks = time.monotonic(), work_s, time.process_time(), app.canvas.frames_drawn, frame.tick
                place = list(jaw.get_pos() * 1000) if jaw else []
                samples.append(
                    Sample(*clocks, frame.phase is GripPhase.HOLDING, [pointer.x, pointer.y], place)
                )

        signal.signal(signal.SIGTERM, lambda *_: app.quit())
        run(app, each_frame)

    App.run = timed  # type: ignore[method-assign, assignment]
    try:
        main()
    finally:
        print(json.dumps(samples))


@contextmanager
def _running(display: str, module: str, *words: str | Path, probed: bool = False) -> Iterator["Window"]:
    """Run a module with no settings or recordings, and yield its window."""
    from tools.desktop import Window
    from tools.private_home import private_home

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        env = private_home(Path(home)) | {"PYTHONPATH": str(_ROOT)}
        del env["XDG_CACHE_HOME"]  # where Mesa keeps its shaders, which a player compiles only once
        command = [sys.executable, "-m", module, *words]
        with Window(command, display, env, _ROOT, probed) as window:
            yield window


@contextmanager
def _playing(display: str, *words: str) -> Iterator[tuple["Window", Path, list[Sample]]]:
    """Play a game in a timed window, and yield the window, the recording's path and a list of samples.

    The list is filled as the block ends.
    """
    with tempfile.TemporaryDirectory() as folder:
        path, samples = Path(folder, "game.mcap"), list[Sample]()
        with _running(display, __name__, "play", *words, "--seed", "3", "--record", path) as window:
            yield window, path, samples
            window.process.terminate()
            samples += [Sample(*row) for row in json.loads(window.process.communicate(timeout=60)[0])]


def _resting_percent(window: "Window") -> float:
    time.sleep(_UNTIL_IDLE_S)
    processes = window.processes
    before = sum(sum(each.cpu_times()[:2]) for each in processes)
    time.sleep(_IDLE_S)
    return round(100 * (sum(sum(each.cpu_times()[:2]) for each in processes) - before) / _IDLE_S, 1)


def _frame_rate(samples: Sequence[Sample]) -> tuple[float, float]:
    """Return the frames a second, and the ms of CPU for each."""
    first, last = samples[0], samples[-1]
    frames = last.drawn - first.drawn
    return round(frames / (last.at - first.at), 1), round(1000 * (last.cpu_s - first.cpu_s) / frames, 1)


def _between(samples: Sequence[Sample], start: float, end: float) -> list[Sample]:
    return [sample for sample in samples if start <= sample.at <= end]


def _latencies_in_frames(samples: Sequence[Sample]) -> Iterator[int]:
    """Yield, for each mouse move, the frame that shows the pincher moving; the one that reads it is 1."""
    for first, (before, moved) in enumerate(pairwise(samples), start=1):
        if moved.pointer != before.pointer:
            for count, later in enumerate(samples[first:], start=1):
                if max(abs(a - b) for a, b in zip(later.jaw_mm, before.jaw_mm, strict=True)) > 0.1:
                    yield count
                    break


def _launch_s(display: str, *words: str) -> float:
    """Time the plain command, since timing its frames would change the order in which it loads."""
    launched = time.monotonic()
    with _running(display, "sim.cli", "play", "dreaming-dragon", "--players", "Ann,Bo", *words) as window:
        window.wait_for_title("Ann 0")
        return time.monotonic() - launched


def _launch(display: str) -> Figures:
    """Time a launch that builds its pile, and one that finds a pile that an earlier game left ready."""
    from sim.core.definition import lay_out_for_play
    from sim.core.records import Player
    from sim.live import next_pile
    from sim.scene.load import load_scene

    building_s, scene = _launch_s(display, "--seed", "3"), load_scene()
    next_pile.deal(scene, lay_out_for_play(scene), (Player(name="Ann"),))
    return {"playable_after_s": building_s, "playable_on_a_ready_pile_after_s": _launch_s(display)}


@contextmanager
def _choosing(display: str, card: str) -> Iterator["Window"]:
    """Open the menu, and as soon as it listens, the page of a new game for one of its cards."""
    with _running(display, "sim.cli", probed=True) as window:
        window.wait_for_the_menu()
        window.press(card)
        window.wait_for_title("New game")
        yield window


def _start_s(display: str, card: str, choosing_s: float) -> float:
    with _choosing(display, card) as window:
        time.sleep(choosing_s)
        pressed = time.monotonic()
        window.do("key", "Return")
        window.wait_for_title("Player 1")
        return time.monotonic() - pressed


def _start(display: str) -> Figures:
    return {
        "start_to_first_turn_s": _start_s(display, "Dreaming Dragon", _CHOOSING_S),
        "start_at_once_to_first_turn_s": _start_s(display, "Dreaming Dragon", 0),
        "conan_start_to_first_turn_s": _start_s(display, "Conan", _CHOOSING_S),
    }


def _menu(display: str) -> Figures:
    with _choosing(display, "Dreaming Dragon") as window:
        time.sleep(_CHOOSING_S)
        return {"menu_idle_percent_of_a_core": _resting_percent(window)}


def _a_person(display: str) -> Figures:
    from sim.replay.recording import open_recording
    from tools.desktop import safest_in_sight

    with _playing(display, "dreaming-dragon", "--players", "Ann,Bo") as (window, path, samples):
        window.wait_for_title("Ann 0")
        x, y = safest_in_sight(open_recording(path), window.size)[1]
        window.point(x, y)
        idle = _resting_percent(window)
        nudged = time.monotonic()
        for nudge in range(_NUDGES):
            window.point(x + 90 * (nudge % 2 == 0), y, 1.2)
        window.point(x, y, 1.2)
        pressed = time.monotonic()
        window.do("mousedown", 1, "sleep", 1.5)
        gripped = time.monotonic()
        # A still picture is not drawn, so the hand trembles.
        steps = [("mousemove_relative", "--", way, 0, "sleep", 0.05) for way in (1, 1, -1, -1) * 5 * _GRIP_S]
        window.do(*(word for step in steps for word in step))
        released = time.monotonic()
        memory = sum(each.memory_info().rss for each in window.processes)
        window.do("mouseup", 1, "key", "Escape")
        paused = _resting_percent(window)
    grip = [sample for sample in _between(samples, gripped, released) if sample.holding]
    latencies = list(_latencies_in_frames(_between(samples, nudged - 1, pressed)))
    rate, cpu_ms = _frame_rate(grip)
    ticks, seconds = grip[-1].tick - grip[0].tick, grip[-1].at - grip[0].at
    return {
        "frames_a_second_gripping": rate,
        "cpu_ms_a_frame_gripping": cpu_ms,
        "longest_frame_ms": round(1000 * max(sample.work_s for sample in grip)),
        "physics_realtime_factor": round(ticks / TICKS_PER_SECOND / seconds, 2),
        "mouse_to_pincher_frames": {"median": median(latencies), "most": max(latencies)},
        "idle_percent_of_a_core": idle,
        "paused_percent_of_a_core": paused,
        "memory_mb_all_processes": round(memory / 1e6),
    }


def _bots(display: str) -> Figures:
    from sim.replay.recording import open_recording
    from tools.desktop import wait_for

    with _playing(display, "--players", "bot:expert,bot:careless") as (window, path, samples):
        window.wait_for_title("Expert bot 0")

        def finished() -> bool:
            time.sleep(2)  # reading the recording takes from the cores that are being timed
            return open_recording(path).turns >= _BOT_TURNS

        wait_for(finished, "the bots' turns", 300)
    return {"longest_frame_ms_over_bots_turns": round(1000 * max(sample.work_s for sample in samples))}


def _conan(display: str) -> Figures:
    with _playing(display, "conan-dragon", "--players", "Ann,Bo") as (window, _, samples):
        window.wait_for_title("Ann")
        window.point(400, 300)
        idle = _resting_percent(window)
        started = time.monotonic()
        window.do("keydown", "Left", "sleep", 4, "keyup", "Left")  # every pixel changes
        ended = time.monotonic()
    rate, cpu_ms = _frame_rate(_between(samples, started + 0.3, ended))
    return {
        "conan_frames_a_second_circling": rate,
        "conan_cpu_ms_a_frame": cpu_ms,
        "conan_idle_percent_of_a_core": idle,
    }


def _medians(timed: Callable[[str], Figures], display: str) -> Figures:
    """Return the median of each figure over several launches."""
    rounds = [timed(display) for _ in range(_LAUNCHES)]
    return {key: round(median(figures[key] for figures in rounds), 2) for key in rounds[0]}


def measure_window() -> dict[str, object]:
    """Return the window's times to start, frame rate, latency, idle load and memory."""
    from tools.desktop import xvfb

    with xvfb() as display:
        _launch(display)  # This compiles the bytecode.
        figures = _medians(_launch, display) | _medians(_start, display) | _menu(display)
        return figures | _a_person(display) | _bots(display) | _conan(display)


if __name__ == "__main__":
    _play_and_time()
