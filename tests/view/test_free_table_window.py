"""A sandbox in the real window on Xvfb, driven by real mouse events."""

import numpy as np
import pytest
from helpers import SAMPLES, TABLETOP

from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.view.screens.menu.offers import users_files
from tools.desktop import Window, after_turns, wait_for, xvfb

ARCH = SAMPLES.parents[1] / "scenes/examples/arch.toml"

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
        window.wait_for_text("Name this table")
        window.keys(*"Keep", "Return")
        window.wait_for_text("Saved as a scene")
        (saved,) = wait_for(users_files, "the scene to be saved")
    assert [piece.fixed for piece in load_scene(saved).pieces] == [False, True, True]
    assert load_scene(saved).name == "Keep"
    assert verify(after_turns(path, 4)).ok


def test_a_key_shows_the_joints_and_they_follow_the_table(tmp_path):
    command = [*TABLETOP, "play", ARCH, "--record", tmp_path / "g.mcap"]
    with xvfb() as display, Window(command, display) as window:

        def blue_pixels():
            """Count the pixels in the colour of a safe joint, in the middle of the window."""
            return (np.array(window.picture())[100:600, 300:900, :3] == (0x56, 0xB4, 0xE9)).all(axis=2).sum()

        window.wait_for_frame(lambda frame: frame.accepts_input, "the table to run")
        window.point(100, 400)
        window.keys("j")
        window.wait_for_text(
            "Holds at most 14.0° of tilt. The weakest joint is statue on lintel, where it tips."
        )
        wait_for(lambda: blue_pixels() > 300, "the joints to be drawn")
        window.point(*window.pixel_of("statue"))
        window.keys("Delete")
        window.wait_for_text("Holds at most 16.7° of tilt.")
        window.press("Joints")
        assert not window.shows("Holds at most")
        wait_for(lambda: blue_pixels() == 0, "the joints to go")
