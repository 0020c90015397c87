"""Widgets in a window that is off screen."""

import subprocess
import sys

import pytest

REMOVE_A_FIELD = """
from panda3d.core import PGItem
from sim.view.ui.widgets import Layer
from sim.view.window import open_window

window = open_window((64, 64), on_screen=False)
layer = Layer(window)
layer.entry(layer.anchor(), "Ann", (0, 0), 1, print)
layer.focus.stops[0].entered(True)
window.photograph()
assert PGItem.get_focus_item()
layer.destroy()
assert not PGItem.get_focus_item()
"""


@pytest.mark.usefixtures("needs_gl")
def test_a_field_that_is_removed_gives_up_the_keyboard():
    subprocess.run([sys.executable, "-c", REMOVE_A_FIELD], check=True, timeout=120)
