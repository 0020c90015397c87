"""Conan and the free hand in the real window on Xvfb, driven by real mouse events."""

import pytest
from helpers import SAMPLES, TABLETOP, tabletop_json

from sim import open_recording
from sim.games.conan.rules import Kind, Step
from tools.conan_mouse import ConanMouse
from tools.desktop import Window, after_turns, xvfb

pytestmark = [pytest.mark.usefixtures("needs_xvfb"), pytest.mark.xdist_group("window")]


def test_the_mouse_moves_a_hero_and_resolves_an_attack(tmp_path):
    path = tmp_path / "g.mcap"
    near = ["--set", "setup.heroes.conan=27", "--set", "setup.tiles.blue-hunters=[25]"]
    command = [
        *TABLETOP,
        "play",
        "conan-dragon",
        "--players",
        "Ann,Bo",
        "--seed",
        "2",
        "--record",
        path,
        *near,
    ]
    with xvfb() as display, Window(command, display) as window:
        window.wait_for_title("round 1")
        mouse = ConanMouse(window, path)

        def choose(kind, **fields):
            legal = [action for action in mouse.rules.legal(mouse.state) if action.kind == kind]
            return mouse.decide(next(a for a in legal if fields.items() <= a._asdict().items()))

        while mouse.state.step == Step.STANCE:
            choose(Kind.AGGRESSIVE)
        assert choose(Kind.MOVE, actor="conan", area=25).model("conan").area == 25
        state = choose(Kind.MELEE, actor="conan", card="battle-axe", gems=4)
        assert [die.colour for die in state.roll.dice] == ["R"] * 5
        assert choose(Kind.REROLL, die=1).roll.dice[1].had_free_reroll
        assert choose(Kind.ACCEPT).step == Step.GUARD
        assert choose(Kind.DECLINE).model("blue-hunters").life == 0
    assert tabletop_json("replay", "verify", path)["ok"]


def test_the_mouse_carries_and_flips_a_sandbox_block(tmp_path):
    path = tmp_path / "g.mcap"
    with (
        xvfb() as display,
        Window([*TABLETOP, "play", SAMPLES / "scene-1-sandbox.toml", "--record", path], display) as window,
    ):
        window.wait_for_title("A block")
        window.point(640, 420, 1)
        window.do("mousedown", 1, "sleep", 0.3)
        window.point(900, 480, 0.8)
        window.do("key", "f", "sleep", 0.5, "mouseup", 1)
        x, _, z, qx, qy, *_ = after_turns(path, 1).history[-1].pieces["block"]
    assert x > 30
    assert z == pytest.approx(4, abs=0.2)
    assert qx**2 + qy**2 == pytest.approx(1, abs=0.01)
    assert open_recording(path).turns == 1
