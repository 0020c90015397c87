"""What `check` says of a game that cannot be played, and bases that are awkward to play on."""

import re

import numpy as np
import pytest
import trimesh
from helpers import SAMPLES, bots

import sim
from sim.core.definition import start_game
from sim.session.headless import play_out
from sim.session.inspection import inspect_scene

LOGS = SAMPLES / "scenes/scene-1-dexterity.toml"
UNDEALT = {"kinds.log.count": 0, "kinds.berry.count": 0}


def warnings(overrides, scene=LOGS):
    return inspect_scene(sim.load_scene(scene, overrides))["warnings"]


def piece(name, on, position_mm=(0, 0), **keys):
    return {"name": name, "on": on, "position_mm": position_mm, "material": "wood"} | keys


def test_a_game_with_nothing_to_take_is_refused():
    with pytest.raises(sim.SceneError, match=r"nothing to take; raise kinds\.log\.count"):
        sim.load_scene(LOGS, UNDEALT | {"pieces": []})


@pytest.mark.parametrize(
    ("fault", "words", "remedy"),
    [
        ({"kinds.log.box_mm": [50, 30, 9]}, "too narrow for a log.*gap_mm to 34", {"pincher.gap_mm": 34}),
        (
            {"kinds.log.mass_g": 150},
            "too weak to lift a log of 150 g",
            {"pincher.push_force_n": 3, "pincher.grip_force_n": 2},
        ),
        ({"pieces.stump.cylinder_mm": [130, 400]}, "Raise pincher.reach_mm", {"pincher.reach_mm": 600}),
        (
            {"rules.fallen_below_mm": 60},
            "fallen already: first log.*under 34.5",
            {"rules.fallen_below_mm": 34},
        ),
    ],
)
def test_a_fault_is_explained_and_its_advice_mends_it(fault, words, remedy):
    (warning,) = warnings(UNDEALT | fault)
    assert re.search(words, warning)
    assert warnings(UNDEALT | fault | remedy) == []


def test_a_piece_beyond_the_pinchers_reach_is_named():
    far = [piece("far log", "table", (500, 0), kind="log")]
    (warning,) = warnings(UNDEALT | {"pieces": far, "rules.fallen_below_mm": 1})
    assert "short of far log" in warning


def test_a_heap_that_misses_its_base_does_not_fit():
    (warning,) = warnings({"heap.centre_mm": [-180, 0]})
    assert warning.startswith("The heap does not fit") and "kinds.log.count" in warning


def test_a_heap_that_tips_a_loose_board_names_the_board():
    post = piece("post", "table", cylinder_mm=[16, 60], fixed=True)
    board = piece("board", "post", box_mm=[160, 160, 2], mass_g=2)
    heap = {"heap.centre_mm": [45, 0], "heap.size_mm": [70, 70], "rules.fallen_below_mm": 58}
    (warning,) = warnings({"pieces": [post, board]} | heap)
    assert warning.startswith("Dealing the heap upsets placed pieces: board.")


def test_a_lizard_that_is_too_wide_is_explained_in_the_dragons_keys(tmp_path):
    trimesh.creation.box((40, 30, 8)).export(tmp_path / "slab.stl")
    slab = {"lizards.model": str(tmp_path / "slab.stl"), "lizards.count": 1, "eggs.count": 0}
    (warning,) = warnings(slab, "dreaming-dragon")
    assert "too narrow for a lizard" in warning and warning.endswith("Lower lizards.scale.")


def test_a_dragon_with_a_post_has_its_pile_round_the_post(tmp_path):
    parts = [((150, 150, 20), 10), ((12, 12, 100), 70)]
    boxes = [trimesh.creation.box(size).apply_translation((0, 0, z)) for size, z in parts]
    trimesh.util.concatenate(boxes).export(tmp_path / "post.stl")
    keys = {"dragon.model": str(tmp_path / "post.stl"), "lizards.count": 2, "eggs.count": 0}
    game = start_game(sim.load_scene("dreaming-dragon", keys), 0)
    assert np.allclose(game.arena.oval.half_axes, 75, atol=1)
    assert len(game.set_up(bots("careful")).pieces) == 2
    assert "crown_mm" not in game.arena.no_room("1 of 2")  # A scene with its own dragon refuses that key.


def test_a_careful_bot_does_not_pull_its_piece_into_a_post():
    post = piece("post", "table", cylinder_mm=[20, 150], fixed=True)
    sides = [piece(f"log {y}", "table", (0, y), kind="log") for y in (-30, 30)]
    scene = sim.load_scene(LOGS, UNDEALT | {"pieces": [post, *sides], "rules.fallen_below_mm": 1})
    assert play_out(scene, bots("careful"), seed=0)["failed_attempts"] == 0


def test_a_ball_that_rolls_into_a_tray_below_the_base_costs_its_point():
    tray = piece("tray", "table", cylinder_mm=[600, 3], fixed=True)
    peak = piece("peak", "tray", cylinder_mm=[100, 40], fixed=True)
    loose = [piece("log", "peak", kind="log"), piece("berry", "peak", (0, 40), kind="berry")]
    with sim.Table(sim.load_scene(LOGS, UNDEALT | {"pieces": [tray, peak, *loose]})) as table:
        table.push("berry", (0, 150, 0))
        table.play(table.grips()[0])
        assert table.summary()["players"][0]["dropped"]["berry"] == 1
