import os
import shutil
import signal
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from helpers import SMALL, bots, move_home
from hypothesis import settings

from sim.scene.load import load_scene
from sim.session import headless
from sim.view.display import opengl_advice

TRY_SHADERS = """
from sim.view.window import open_window
raise SystemExit(not open_window((64, 64), on_screen=False).win.gsg.supports_glsl)
"""

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The commands that tests start inherit both. With no bytecode, each would spend seconds in compiling SciPy.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores Ctrl+C


def pytest_configure(config):
    """Keep all that runs outside a test, such as wider fixtures, from the user's folders and display."""
    folder, patch = TemporaryDirectory(ignore_cleanup_errors=True), pytest.MonkeyPatch()
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(patch.undo)
    move_home(patch, Path(folder.name))
    patch.delenv("DISPLAY", raising=False)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Give each test, and the programs that it starts, empty folders of its own."""
    fonts = os.environ["MPLCONFIGDIR"]
    move_home(monkeypatch, tmp_path)
    monkeypatch.setenv("MPLCONFIGDIR", fonts)  # Matplotlib is slow to list the fonts again.


@pytest.fixture(scope="session")
def needs_xvfb():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        reason = "window tests need Xvfb: apt install xvfb xdotool libgl1 libegl1 libgl1-mesa-dri"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def needs_gl():
    if sys.platform == "linux":
        has_gl = find_library("EGL") and find_library("GL")
    else:
        # The library is always there, so only a try shows whether it has a driver with shaders.
        has_gl = subprocess.run([sys.executable, "-c", TRY_SHADERS], timeout=120).returncode == 0
    if not has_gl:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"picture tests need OpenGL. {opengl_advice()}"
        )


@pytest.fixture(scope="session")
def small_game(tmp_path_factory):
    """A whole recorded game on a small pile: its file and its result. Copy the file before changing it."""
    path = tmp_path_factory.mktemp("games") / "small.mcap"
    return path, headless.play_out(
        load_scene(overrides=SMALL), bots("careful", "careless"), seed=1, record=path
    )
