"""What recording a whole game costs, how fast it seeks, and whether memory grows over ten games' length."""

import gc
import tempfile
import time
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from sim.core.players import seat_players
from sim.core.records import Event
from sim.engine.geometry import Array
from sim.engine.inputs import PincherCommand
from sim.games.dreaming_dragon.definition import SEATING
from sim.replay.format import Start
from sim.replay.recorder import Recorder
from sim.replay.recording import Recording, open_recording
from sim.replay.timeline import Timeline
from sim.scene.load import load_scene
from sim.session.headless import play_out


def _timed_game(path: Path) -> float:
    """Record a game, and return the recorder's time, disk waits included, as a fraction of the rest."""
    spent = 0.0
    start, tick = Recorder.start, Recorder.tick

    def timed_start(self: Recorder, begun: Start, poses: Array) -> None:
        nonlocal spent
        before, already = time.perf_counter(), spent
        start(self, begun, poses)
        spent = already + time.perf_counter() - before  # `start` calls `tick`

    def timed_tick(
        self: Recorder, at: int, command: PincherCommand | None, poses: Array, events: list[Event]
    ) -> None:
        nonlocal spent
        before = time.perf_counter()
        tick(self, at, command, poses, events)
        spent += time.perf_counter() - before

    with patch.object(Recorder, "start", timed_start), patch.object(Recorder, "tick", timed_tick):
        began = time.perf_counter()
        play_out(load_scene(), seat_players(["bot:careful"] * 2, SEATING), record=path)
    return spent / (time.perf_counter() - began - spent)


def _growth_mb(game: Recording, path: Path) -> float:
    """Feed a game to one recorder ten times, and return the growth in memory after the first."""
    recorder, memory = Recorder.new(path, game.setup, warnings.warn), []
    for lap in range(10):
        later = lap * (game.last_tick + 1)
        for take in game.takes:
            for clip in take.clips:
                for tick, poses in zip(clip.ticks.tolist(), game.unpack(clip).poses, strict=True):
                    if tick == take.start.tick:
                        recorder.start(take.start.replace(tick=tick + later), poses)
                    else:
                        recorder.tick(tick + later, take.commands.get(tick), poses, ())
        gc.collect()
        memory.append(psutil.Process().memory_info().rss)
    recorder.close()
    return (memory[-1] - memory[0]) / 1e6


def measure_recording() -> dict[str, object]:
    """Return a recorded game's size, the cost of recording it, and the times to open it and to seek."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.mcap")
        fraction = _timed_game(path)
        before = time.perf_counter()
        game = open_recording(path)
        timeline = Timeline(game)
        opening, seeks = time.perf_counter() - before, []
        for position in np.random.default_rng(0).uniform(0, timeline.length, 200):
            before = time.perf_counter()
            timeline.at(position)
            seeks.append(time.perf_counter() - before)
        return {
            "game_s": round(game.seconds),
            "file_mb": round(game.size / 1e6, 2),
            "recording_share_percent": round(100 * fraction, 1),
            "open_ms": round(1000 * opening),
            "slowest_seek_ms": round(1000 * max(seeks), 1),
            "growth_mb_over_ten_games": round(_growth_mb(game, Path(folder, "long.mcap")), 2),
        }
