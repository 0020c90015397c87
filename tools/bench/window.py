"""Times the real window on Xvfb: from launch to play, and while a lizard is gripped in the full pile."""

import json
import sys
import tempfile
import time
from pathlib import Path

import psutil

from sim.engine.layout import TICKS_PER_SECOND

_GRIP_S = 6


def _play_and_time() -> None:
    """The `tabletop` command with a stopwatch on each frame; prints its figures after a long grip."""
    from sim.cli import main
    from sim.games.dreaming_dragon.hand import Stage
    from sim.view.app import App
    from sim.view.play import PlayScreen

    run, frames = App.run, []

    def timed(app: App) -> None:
        def each_frame(seconds: float) -> None:
            if isinstance(app.screen, PlayScreen) and app.screen.frame.stage is Stage.HOLDING:
                frames.append((time.monotonic(), app.screen.frame.tick, seconds))
                if frames[-1][0] - frames[0][0] > _GRIP_S:
                    app.quit()

        run(app, each_frame)

    App.run = timed  # type: ignore[method-assign, assignment]
    try:
        main()
    finally:
        print(json.dumps(frames))


def measure() -> dict[str, object]:
    from sim.replay.recording import open_recording
    from tools.desktop import Window, safest_in_sight, xvfb

    with xvfb() as display, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.mcap")
        command = [
            sys.executable,
            "-m",
            __name__,
            "play",
            "--players",
            "Ann,Bo",
            "--seed",
            "3",
            "--record",
            str(path),
        ]
        launched = time.monotonic()
        with Window(command, display) as window:
            window.wait_for_title("Ann 0")
            playable = time.monotonic() - launched
            _, (x, y) = safest_in_sight(open_recording(path), window.size)
            window.point(x, y, 1)
            window.do("mousedown", 1)
            for wiggle in range(8):
                window.point(x + 3 * (wiggle % 2), y, 0.6)
            process = psutil.Process(window.process.pid)
            memory = sum(each.memory_info().rss for each in (process, *process.children()))
            frames = json.loads(window.process.communicate(timeout=60)[0])
    seconds = frames[-1][0] - frames[0][0]
    return {
        "playable_after_s": round(playable, 1),
        "frames_a_second_gripping": round((len(frames) - 1) / seconds, 1),
        "longest_frame_ms": round(1000 * max(frame[2] for frame in frames)),
        "physics_realtime_factor": round((frames[-1][1] - frames[0][1]) / TICKS_PER_SECOND / seconds, 2),
        "memory_mb_all_processes": round(memory / 1e6),
    }


if __name__ == "__main__":
    _play_and_time()
