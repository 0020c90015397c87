"""The game's keys on layouts other than the US one."""

import os
import subprocess
import sys

import pytest

from sim.view.input import keys
from sim.view.settings import Settings
from tools.desktop import xvfb

LISTEN = """
import subprocess, sys, time
from sim.view.input.devices import MouseAndKeys
from sim.view.window import open_window

window = open_window((64, 64), on_screen=True)
devices, heard = MouseAndKeys(window), []
for key in ("hint", "undo", "[", "."):
    devices.on(key, heard.append, key)
focus = "xdotool search --sync --onlyvisible --name Tabletop windowfocus --sync"
subprocess.run([*focus.split(), *sys.argv[1:]])
deadline = time.monotonic() + 30
while not devices.down("pan_right") and time.monotonic() < deadline:
    window.task_mgr.step()
print(*heard, devices.down("pan_right"))
"""


@pytest.mark.usefixtures("needs_xvfb")
@pytest.mark.parametrize(
    ("layout", "codes"),
    [("ru", "43 37+52 34 60"), ("de", "43 37+29 108+17 60"), ("fr", "43 37+25 108+14 50+59")],
    ids=["Russian", "German", "French"],
)
def test_letters_chords_and_signs_can_be_reached(layout, codes):
    """Each presses H, Ctrl+Z, [ and a full stop by the keys' codes, and then holds the key in D's place."""
    with xvfb((64, 64)) as display:
        there = os.environ | {"DISPLAY": display}
        subprocess.run(["setxkbmap", layout], env=there, check=True)
        command = [sys.executable, "-c", LISTEN, "key", *codes.split(), "keydown", "40"]
        done = subprocess.run(command, env=there, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("hint undo [ . True\n", "")


def test_the_left_hand_keeps_its_places_where_that_takes_no_other_key():
    french = Settings(keys=keys.for_layout({"q": "a", "w": "z", "a": "q", "z": "w"}))
    assert [french.key(f"pan_{way}") for way in ("up", "left", "down", "right")] == list("zqsd")
    assert french.key("undo") == "control-z"
    assert keys.for_layout({"q": "'", "w": ",", "s": "o", "d": "e", "e": "."}) == keys.for_layout({}) == {}
