import os
import shutil
import signal
import sys
from ctypes.util import find_library

import pytest
from helpers import SMALL, bots
from hypothesis import settings

from sim.scene.load import load_scene
from sim.session import headless

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The commands that tests start inherit both. With no bytecode, each would spend seconds in compiling SciPy.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores Ctrl+C


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the user's recordings, settings, caches, videos or display."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_VIDEOS_DIR", str(tmp_path / "videos"))
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture(scope="session")
def needs_xvfb():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        reason = "window tests need Xvfb: apt install xvfb xdotool libgl1 libegl1 libgl1-mesa-dri"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def needs_gl():
    if sys.platform == "linux" and not (find_library("EGL") and find_library("GL")):
        reason = "picture tests need OpenGL: apt install libgl1 libegl1 libgl1-mesa-dri"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def small_game(tmp_path_factory):
    """A whole recorded game on a small pile: its file and its result. Copy the file before changing it."""
    path = tmp_path_factory.mktemp("games") / "small.mcap"
    return path, headless.play_out(
        load_scene(overrides=SMALL), bots("careful", "careless"), seed=1, record=path
    )
