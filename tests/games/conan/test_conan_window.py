"""Conan and the free hand in the real window on Xvfb, driven by real mouse events."""

import numpy as np
import pytest
from helpers import SAMPLES, TABLETOP, tabletop_json
from PIL import Image

from sim import open_recording
from sim.games.conan.position import Position
from sim.games.conan.rules import ConanAction, Kind, Step
from sim.games.conan.view.input.offers import ClickPlan
from tools import probe
from tools.conan_mouse import ConanMouse
from tools.desktop import Window, after_turns, xvfb

pytestmark = [pytest.mark.usefixtures("needs_xvfb"), pytest.mark.xdist_group("window")]


def test_two_people_at_one_mouse_give_a_card_move_fight_and_finish_in_any_order(tmp_path):
    path, near = tmp_path / "g.mcap", ["--set", "setup.tiles.blue-hunters=[25]"]
    command = [*TABLETOP, "play", "conan-dragon", "--players", "Ann,Bo,Ann,Di", "--record", path, *near]
    command += ["--seed", "2"]
    with xvfb() as display, Window(command, display) as window:
        mouse = ConanMouse(window)

        def find(kind, **fields):
            legal = [action for action in mouse.rules.legal(mouse.state) if action.kind == kind]
            return next(a for a in legal if fields.items() <= a._asdict().items())

        while mouse.state.step == Step.STANCE:
            mouse.on_the_table(ClickPlan(find(Kind.AGGRESSIVE)))
        mouse.played(lambda: window.press("Rerolls: Never"))
        window.click(*mouse.pixel_of("zone:pelias portrait"))
        state = mouse.played(lambda: mouse.drag("item:black-staff", "model:belit"))
        assert state.card("black-staff").holder == "belit"
        assert mouse.played(lambda: mouse.drag("model:belit", "area:20")).model("belit").area == 20
        window.wait_for_text("End Bo’s turn")
        mouse.in_the_panel(find(Kind.END_TURN))
        assert mouse.state.side == "heroes"
        window.click(*mouse.pixel_of("model:blue-hunters"))
        window.widget("card close 0")
        window.keys("Escape")
        assert not window.has("card close 0") and not window.has("Go on")
        far = window.ask(probe.camera).distance_mm
        attack = ConanAction(Kind.MELEE, "conan", "blue-hunters", card="battle-axe", gems=6)
        mouse.on_the_table(ClickPlan(attack, find(Kind.MOVE, actor="conan", area=25)))
        assert [die.colour for die in mouse.state.roll.dice] == ["R"] * 7
        assert mouse.state.model("conan").area == 25
        assert window.ask(probe.camera).distance_mm < 0.8 * far or not mouse.state.deed
    assert Position.of(open_recording(path).history[-1]).standing(0).rerolls == "never"
    assert tabletop_json("replay", "verify", path)["ok"]


def test_the_lesson_and_the_log_are_worked_by_their_buttons():
    with xvfb() as display, Window(TABLETOP, display) as window:
        window.press("Conan")
        window.press("Learn to play")
        window.press("Next")
        window.widget("card option 0")
        assert not window.has("Next")
        window.press("Log")
        window.wait_for_text("The latest events")
        assert not window.has("To the menu")
        window.press("Close")
        window.widget("To the menu")


def test_the_high_quality_shows_the_sheets_in_their_own_colours(tmp_path, needs_gl):
    path = tmp_path / "table.png"
    tabletop_json("screenshot", "conan-dragon", "--quality", "high", "--size", "480x270", "--out", path)
    with Image.open(path) as picture:
        pixels = np.asarray(picture.convert("RGB")).reshape(-1, 3)
    for printed in ((0xB9, 0xD4, 0x9B), (0xC9, 0x84, 0x7A), (0xC3, 0xB0, 0xD6)):  # Reserve, Wounds, spells
        assert (np.abs(pixels - np.array(printed)).max(axis=1) < 4).sum() > 40


def test_the_mouse_carries_and_flips_a_sandbox_block(tmp_path):
    path = tmp_path / "g.mcap"
    with (
        xvfb() as display,
        Window(
            [*TABLETOP, "play", SAMPLES / "scenes/scene-1-sandbox.toml", "--record", path], display
        ) as window,
    ):
        window.wait_for_title("A block")
        window.wait_for_frame(lambda frame: frame.accepts_input, "the table")
        row = open_recording(path).setup.layout.rows["block"]
        window.drag(window.pixel_of("block"), window.pixel_of((60, -10, 4)), release=False)
        window.wait_for_frame(lambda frame: frame.poses[row, 0] > 40, "the block to be carried")
        window.keys("f")
        window.wait_for_frame(lambda frame: np.hypot(*frame.poses[row, 3:5]) > 0.999, "the block to flip")
        window.send("mouseup", 1)
        x, _, z, qx, qy, *_ = after_turns(path, 1).history[-1].pieces["block"]
    assert x > 30
    assert z == pytest.approx(4, abs=0.2)
    assert qx**2 + qy**2 == pytest.approx(1, abs=0.01)
    assert open_recording(path).turns == 1
