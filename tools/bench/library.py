"""How soon the library opens with 1,000 recordings of a whole game, before they have been read and after."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import psutil

from sim.core.players import seat_players
from sim.games.dreaming_dragon.definition import SEATING
from sim.replay import storage
from sim.replay.container import packed
from sim.replay.recording import open_recording
from sim.scene.load import load_scene
from sim.session.headless import play_out
from sim.view.app import App
from sim.view.screens.menu.library import LibraryPage
from sim.view.screens.menu.screen import MenuScreen
from sim.view.screens.menu.state import MenuState
from tools.desktop import xvfb
from tools.private_home import private_home

_RECORDINGS = 1000
_SCROLLS = 20


def _open_in_a_window() -> dict[str, float]:
    """Return the CPU time to list the folder and draw the library's page, and then to scroll it by a row."""
    app = App("low")
    began = time.process_time()
    state = MenuState()
    listing = time.process_time() - began
    menu = MenuScreen(app, state)
    menu.update(0)
    app.canvas.draw()
    began = time.process_time()
    menu.open(LibraryPage(menu))
    app.canvas.draw()
    opened = time.process_time()
    for top in range(_SCROLLS):
        state.library.scroll_to(top + 1)
        menu.redraw()
        app.canvas.draw()
    scrolling = (time.process_time() - opened) / _SCROLLS
    menu.destroy()
    return {"open_s": round(listing + opened - began, 2), "scroll_ms": round(1000 * scrolling)}


def _window() -> dict[str, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_open_in_a_window).result()


def _replay_list() -> dict[str, float]:
    def spent() -> float:
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    before, began = spent(), time.monotonic()
    subprocess.run([sys.executable, "-m", "sim.cli", "replay", "list"], stdout=subprocess.DEVNULL, check=True)
    clock_s = time.monotonic() - began  # Many unread files are shared between the cores.
    return {"replay_list_s": round(spent() - before, 2), "replay_list_clock_s": round(clock_s, 2)}


def measure_library() -> dict[str, object]:
    """Return the CPU times of the window and of `replay list`, with no cache and with a full one."""
    with (
        tempfile.TemporaryDirectory() as folder,
        xvfb() as display,
        patch.dict(os.environ, private_home(Path(folder)), DISPLAY=display),
    ):
        game = Path(folder, "game.mcap")
        play_out(load_scene(), seat_players(["bot:careful", "bot:careless"], SEATING), record=game)
        storage.recordings_folder().mkdir(parents=True)
        setup, *entries = open_recording(game).entries
        for number in range(_RECORDINGS):  # No two files are alike, as in a real library.
            data = packed([setup.with_keys(seed=number), *entries])
            (storage.recordings_folder() / f"{number}.mcap").write_bytes(data)
        return {"unread": _window() | _replay_list(), "read": _window() | _replay_list()}
