"""The manual's example game, through the real commands and the real window."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sim import open_recording, registry
from sim.pincher.grips import grips_on
from sim.pincher.pile_geometry import PileGeometry
from tools.desktop import Window, wait_for, xvfb

TESTS = Path(__file__).parents[1]
TABLETOP = [sys.executable, "-m", "sticks.tabletop"]


@pytest.fixture(autouse=True)
def sticks_can_be_found(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)
    monkeypatch.setitem(registry.GAMES, "sticks", "sticks")


def run(*words):
    return subprocess.run([*TABLETOP, *words], capture_output=True, text=True, check=True).stdout


def test_bots_play_it_from_the_command_line(tmp_path):
    assert "scores" in run("autoplay", TESTS / "sticks.toml", "--record", tmp_path / "g.mcap")
    assert sum(json.loads(run("replay", "info", tmp_path / "g.mcap", "--json"))["scores"]) >= 3


@pytest.mark.usefixtures("needs_xvfb")
@pytest.mark.xdist_group("window")
def test_the_mouse_lifts_a_stick(tmp_path):
    path = tmp_path / "g.mcap"
    command = [
        *TABLETOP,
        "play",
        TESTS / "sticks.toml",
        "--players",
        "Ann,Bo",
        "--seed",
        "1",
        "--record",
        path,
    ]
    with xvfb() as display, Window(command, display) as window:
        window.wait_for_title("Ann 0 · Bo 0")
        recording = open_recording(path)
        with recording.game.begin(recording.history[0]).world as world:
            geometry = PileGeometry(world, "stick")
            top = geometry.names[geometry.places[:, 2].argmax()]
            grip = min(grips_on(geometry, top), key=lambda grip: grip.awkwardness)
        window.lift(*window.pixel_of(tuple(grip.centre)))
        wait_for(lambda: "Ann 0" not in window.title, "Ann's score to rise")
        window.do("mouseup", 1)
        assert top not in open_recording(path).history[1].pieces
