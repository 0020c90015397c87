"""A sandbox in the real window on Xvfb, driven by real mouse events."""

import numpy as np
import pytest
from helpers import SAMPLES, TABLETOP

from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.view.screens.menu.offers import users_files
from tools.desktop import Window, after_turns, wait_for, xvfb

pytestmark = [pytest.mark.usefixtures("needs_xvfb"), pytest.mark.xdist_group("window")]


def test_the_mouse_adds_boxes_duplicates_locks_deletes_and_saves(tmp_path):
    path = tmp_path / "g.mcap"
    command = [*TABLETOP, "play", SAMPLES / "scenes/scene-1-sandbox.toml", "--record", path]
    with xvfb() as display, Window(command, display) as window:

        def table(turns):
            """Wait until so many edits are recorded and shown, and return the table as they left it."""
            window.wait_for_frame(lambda frame: frame.move == turns, f"edit {turns} to be shown")
            return after_turns(path, turns).history[-1]

        window.wait_for_title("A block")
        table(0)
        width, height = window.size
        window.press("Add a piece…")
        window.drag(window.widget("Tray 1").at(), (0.5 * width, 0.86 * height))
        assert set(table(1).pieces) == {"block", "block (2)"}
        blocks = np.array([window.pixel_of(name) for name in ("block", "block (2)")])
        window.drag(blocks.min(axis=0) - (300, 200), blocks.max(axis=0) + np.array((300, 60)))
        window.wait_for_text("2 pieces")
        window.point(*(bare_table := (0.16 * width, 0.58 * height)))
        window.keys("ctrl+c")
        window.wait_for_text("Click to set it down")
        window.click(*bare_table)
        assert len(table(2).pieces) == 4
        window.press("Lock")
        assert table(3).state == {"locked": ["block (3)", "block (4)"]}
        window.point(*window.pixel_of("block (2)"))
        window.keys("Delete")
        assert set(table(4).pieces) == {"block", "block (3)", "block (4)"}
        window.press("Save as scene")
        window.wait_for_text("Saved as a scene")
        (saved,) = wait_for(users_files, "the scene to be saved")
    assert [piece.fixed for piece in load_scene(saved).pieces] == [False, True, True]
    assert load_scene(saved).name == f"{load_scene(command[-3]).name}, my table"
    assert verify(after_turns(path, 4)).ok
