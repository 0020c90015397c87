"""A sandbox in the real window on Xvfb, driven by real mouse events."""

import pytest
from helpers import SAMPLES, TABLETOP

from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.view.screens.menu.offers import users_files
from tools.desktop import Window, after_turns, wait_for, xvfb

pytestmark = [pytest.mark.usefixtures("needs_xvfb"), pytest.mark.xdist_group("window")]

TRAY, SAVE, LOCK, FIRST_IN_THE_TRAY = (1175, 27), (1175, 95), (1175, 204), (90, 60)


def test_the_mouse_adds_boxes_duplicates_locks_deletes_and_saves(tmp_path):
    path = tmp_path / "g.mcap"
    command = [*TABLETOP, "play", SAMPLES / "scene-1-sandbox.toml", "--record", path]
    with xvfb() as display, Window(command, display) as window:

        def drag(start, end):
            window.point(*start, 0.5)
            window.do("mousedown", 1, "sleep", 0.5)
            window.point(*end, 0.8)
            window.do("mouseup", 1, "sleep", 0.5)

        def table(turns):
            return after_turns(path, turns).history[-1]

        window.wait_for_title("A block")
        window.click(*TRAY)
        drag(FIRST_IN_THE_TRAY, (640, 620))
        assert set(table(1).pieces) == {"block", "block (2)"}
        drag((300, 200), (1000, 690))
        window.point(200, 420, 0.5)
        window.do("key", "ctrl+c", "sleep", 1)
        window.click(200, 420)
        assert len(table(2).pieces) == 4
        window.click(*LOCK)
        assert table(3).state == {"locked": ["block (3)", "block (4)"]}
        window.point(640, 620, 0.8)
        window.do("key", "Delete")
        assert set(table(4).pieces) == {"block", "block (3)", "block (4)"}
        window.click(*SAVE)
        (saved,) = wait_for(users_files, "the scene to be saved")
    assert [piece.fixed for piece in load_scene(saved).pieces] == [False, True, True]
    assert load_scene(saved).name == f"{load_scene(command[-3]).name}, my table"
    assert verify(after_turns(path, 4)).ok
