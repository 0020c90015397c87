"""Times the real window on Xvfb: starting, gripping, answering the mouse, changing turns, and doing nothing.

If TABLETOP_BASELINE names a folder that holds release 1, that is timed too, by turns with this checkout.
"""

import json
import os
import signal
import subprocess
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
_COMPARED_GAMES = 2
_CHOOSING_S = 4  # that a player spends on the page of a new game
_ROOT = Path(__file__).resolve().parents[2]
# Each checkout reads its own recording, and aims through its own camera.
_PRINT_THE_SAFEST_PIXEL = """
import pathlib, sys
from sim.replay.recording import open_recording
from tools.desktop import safest_in_sight
print(*safest_in_sight(open_recording(pathlib.Path(sys.argv[1])), tuple(map(int, sys.argv[2:])))[1])
"""

Figures = dict[str, Any]


class Subject(NamedTuple):
    """A checkout that is timed on a display, and the scene of Dreaming Dragon that it plays."""

    display: str
    checkout: Path
    scene: str = "dreaming-dragon"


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
def _running(subject: Subject, module: str, *words: str | Path, probed: bool = False) -> Iterator["Window"]:
    """Run one of a checkout's modules with no settings or recordings, and yield its window."""
    from tools.desktop import Window
    from tools.private_home import private_home

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        env = private_home(Path(home)) | {"PYTHONPATH": str(subject.checkout)}
        del env["XDG_CACHE_HOME"]  # where Mesa keeps its shaders, which a player compiles only once
        command = [sys.executable, "-m", module, *words]
        with Window(command, subject.display, env, subject.checkout, probed) as window:
            yield window


@contextmanager
def _playing(subject: Subject, *words: str) -> Iterator[tuple["Window", Path, list[Sample]]]:
    """Play a game in a timed window, and yield the window, the recording's path and a list of samples.

    The list is filled as the block ends. Release 1's copy of this module prints the same samples.
    """
    with tempfile.TemporaryDirectory() as folder:
        path, samples = Path(folder, "game.mcap"), list[Sample]()
        with _running(subject, __name__, "play", *words, "--seed", "3", "--record", path) as window:
            yield window, path, samples
            window.process.terminate()
            samples += [Sample(*row) for row in json.loads(window.process.communicate(timeout=60)[0])]


def _safest_pixel(subject: Subject, recording: Path, size: tuple[int, int]) -> tuple[float, float]:
    command = [sys.executable, "-c", _PRINT_THE_SAFEST_PIXEL, str(recording), *map(str, size)]
    env = os.environ | {"PYTHONPATH": str(subject.checkout)}
    x, y = subprocess.check_output(command, env=env, cwd=subject.checkout, timeout=120).split()
    return float(x), float(y)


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


def _launch(subject: Subject) -> Figures:
    """Time the plain command, since timing its frames would change the order in which it loads."""
    launched = time.monotonic()
    with _running(subject, "sim.cli", "play", subject.scene, "--seed", "3", "--players", "Ann,Bo") as window:
        window.wait_for_title("Ann 0")
        return {"playable_after_s": time.monotonic() - launched}


@contextmanager
def _choosing(subject: Subject, card: int) -> Iterator["Window"]:
    """Open the menu, and as soon as it listens, the page of a new game for one of its cards."""
    with _running(subject, "sim.cli", probed=True) as window:
        window.wait_for_the_menu()
        window.do("key", *["Right"] * card, "Return")
        window.wait_for_title("New game")
        yield window


def _start_s(subject: Subject, card: int, choosing_s: float) -> float:
    with _choosing(subject, card) as window:
        time.sleep(choosing_s)
        pressed = time.monotonic()
        window.do("key", "Return")
        window.wait_for_title("Player 1")
        return time.monotonic() - pressed


def _start(subject: Subject) -> Figures:
    return {
        "start_to_first_turn_s": _start_s(subject, 0, _CHOOSING_S),
        "start_at_once_to_first_turn_s": _start_s(subject, 0, 0),
        "conan_start_to_first_turn_s": _start_s(subject, 1, _CHOOSING_S),
    }


def _menu(subject: Subject) -> Figures:
    with _choosing(subject, 0) as window:
        time.sleep(_CHOOSING_S)
        return {"menu_idle_percent_of_a_core": _resting_percent(window)}


def _a_person(subject: Subject) -> Figures:
    with _playing(subject, subject.scene, "--players", "Ann,Bo") as (window, path, samples):
        window.wait_for_title("Ann 0")
        x, y = _safest_pixel(subject, path, window.size)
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


def _bots(subject: Subject) -> Figures:
    from sim.replay.recording import open_recording
    from tools.desktop import wait_for

    with _playing(subject, "--players", "bot:expert,bot:careless") as (window, path, samples):
        window.wait_for_title("Expert bot 0")

        def finished() -> bool:
            time.sleep(2)  # reading the recording takes from the cores that are being timed
            return open_recording(path).turns >= _BOT_TURNS

        wait_for(finished, "the bots' turns", 300)
    return {"longest_frame_ms_over_bots_turns": round(1000 * max(sample.work_s for sample in samples))}


def _conan(subject: Subject) -> Figures:
    with _playing(subject, "conan-dragon", "--players", "Ann,Bo") as (window, _, samples):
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


def _medians(rounds: Sequence[Any]) -> Any:
    if isinstance(rounds[0], dict):
        return {key: _medians([figures[key] for figures in rounds]) for key in rounds[0]}
    return round(median(rounds), 2)


def _by_turns(timed: Callable[[Subject], Figures], subjects: Sequence[Subject], rounds: int) -> list[Figures]:
    """Time each subject in turn for some rounds, so that all meet the same noise. Return their medians."""
    results = [[timed(subject) for subject in subjects] for _ in range(rounds)]
    return [_medians(own) for own in zip(*results, strict=True)]


def measure() -> dict[str, object]:
    """Return the window's times to start, frame rate, latency, idle load and memory.

    With a baseline, `release_1` has its figures, and `on_release_1s_scene` has ours for the same scene.
    """
    from tools.desktop import xvfb

    with xvfb() as display:
        subjects = [ours := Subject(display, _ROOT)]
        if baseline := os.environ.get("TABLETOP_BASELINE"):
            old = Path(baseline).resolve()
            scene = str(old / "scenes" / "dreaming-dragon.toml")
            subjects += [Subject(display, old, scene), Subject(display, _ROOT, scene)]
        games = _COMPARED_GAMES if baseline else 1
        _by_turns(_launch, subjects[:2], 1)  # which compiles the bytecode
        launches, people = _by_turns(_launch, subjects, _LAUNCHES), _by_turns(_a_person, subjects, games)
        conans = _by_turns(_conan, subjects[:2], games)
        figures = launches[0] | _by_turns(_start, [ours], _LAUNCHES)[0] | _menu(ours)
        figures |= people[0] | _bots(ours) | conans[0]
    if baseline:
        figures["release_1"] = launches[1] | people[1] | conans[1]
        figures["on_release_1s_scene"] = launches[2] | people[2]
    return figures


if __name__ == "__main__":
    _play_and_time()
