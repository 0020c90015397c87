import os
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import Mock

import pytest
import typer
from helpers import SAMPLES, SMALL_FLAGS, assert_refused, tabletop, tabletop_json

from sim.cli import options
from sim.cli.app import app

BLOCK = SAMPLES / "scenes/scene-1-sandbox.toml"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check", "nowhere.toml"], "nowhere.toml"),
        (["check", "."], "not a file"),
        (["simulate", "--seconds", "-1"], "--seconds"),
        (["simulate", "--seconds", "nan"], "--seconds"),
        (["simulate", "--seed", "-1"], "--seed"),
        (["simulate", "--sekonds", "1"], "--sekonds"),
        (["simulate", BLOCK, "--eggs", "3"], "no eggs"),
        (["play", "--players", "A,B,C,D,E"], "not 5"),
        (["play", "--eggs", "16"], "--eggs"),
        (["play", "--quality", "best"], "--quality"),
        (["play", "--resume", "x.mcap", "--seed", "0"], "Leave them out"),
        (["autoplay", "--players", "Ann,bot:careful"], "Ann is not a bot"),
        (["autoplay", BLOCK], "sandbox"),
        (["autoplay", "--games", "0"], "--games"),
        (["screenshot", "--out", "x.doc"], ".png"),
        (["screenshot", "--out", "no/such/x.png"], "no folder"),
        (["screenshot", "--size", "big"], "1280x720"),
        (["replay", "info", "nowhere.mcap"], "nowhere.mcap"),
    ],
)
def test_bad_input_exits_2_with_its_cause(words, cause, tmp_path):
    assert_refused(tabletop(*words, cwd=tmp_path), cause)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("words", [[], ["play"]])
def test_with_no_display_play_says_so_in_a_line(words):
    done = tabletop(*words)
    assert_refused(done, "no display")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "words", [["check"], ["simulate", BLOCK], ["autoplay", "--set", "lizards.count=1", "--eggs", 0]]
)
def test_commands_that_draw_nothing_never_import_panda3d(words):
    command = [sys.executable, "-X", "importtime", "-m", "sim.cli", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "pydantic" in done.stderr
    assert "panda3d" not in done.stderr


def test_simulate_starts_a_sandbox_as_written_and_takes_fractions():
    result = tabletop_json(
        "simulate", BLOCK, "--seconds", 0.25, "--set", "pieces.block.position_mm=[0,0,1000]"
    )
    (block,) = result["pieces"]
    assert (block["name"], block["kind"], block["start_mm"], block["fallen"]) == (
        "block",
        "box",
        [0, 0, 1000],
        False,
    )
    assert block["end_mm"][2] == pytest.approx(1000 - 9810 * 0.25**2 / 2, abs=6)


def test_a_sandbox_piece_off_the_table_has_fallen():
    assert tabletop_json("simulate", BLOCK, "--set", "pieces.0.position_mm=[900,0,4]")["pieces"][0]["fallen"]


def test_autoplay_gives_the_same_games_with_one_worker_or_two(small_game, tmp_path):
    words = ["autoplay", *SMALL_FLAGS, "--players", "bot:careful,bot:careless", "--seed", 1, "--games", 2]
    games = tabletop_json(*words, "--workers", 2, "--record", tmp_path / "g.mcap")["games"]
    assert games[0] == small_game[1]
    assert [game["seed"] for game in games] == [1, 2]
    assert sorted(path.name for path in tmp_path.glob("*.mcap")) == ["g-1.mcap", "g-2.mcap"]
    for game in games:
        assert sum(seat["lizards"] for seat in game["players"]) + game["boxed_lizards"] == 5
        assert sum(seat["eggs"] for seat in game["players"]) + game["eggs_left"] == 3


def test_an_error_in_a_worker_still_shows():
    done = tabletop(
        "autoplay",
        "--set",
        "dragon.back_width_mm=40",
        "--set",
        "lizards.count=4",
        "--games",
        2,
        "--workers",
        2,
    )
    assert_refused(done, "fitted")


def test_a_name_does_not_crash_a_narrow_console():
    done = tabletop("check", "--set", "name=Дракон", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")


def test_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert tabletop("--version").stdout == f"tabletop {project['version']}\n"


def test_help_waits_for_no_large_library():
    imports = tabletop("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "panda3d", "pybullet", "pydantic", "rich", "trimesh"}


@pytest.mark.parametrize("words", [["check"], ["simulate", "--seconds", 0.1]])
def test_a_scene_beyond_the_solver_is_said_to_be_and_its_pieces_are_named(words, tmp_path):
    (tmp_path / "s.toml").write_text("""format = 1
name = "Anvil"
game = "sandbox"
pieces = [
  { name = "foam", box_mm = [20, 20, 20], material = "table", position_mm = [0, 0, 10], mass_g = 1 },
  { name = "anvil", box_mm = [20, 20, 20], material = "table", position_mm = [0, 0, 30], mass_g = 900 },
]""")
    assert "Warning: Under anvil, foam bears 901 times" in tabletop(*words, tmp_path / "s.toml").stdout
    assert len(tabletop_json(*words, tmp_path / "s.toml")["warnings"]) == 1
    assert not tabletop_json(*words, tmp_path / "s.toml", "--set", "pieces.anvil.mass_g=90")["warnings"]


def test_a_games_flag_reaches_a_command_as_a_scene_key():
    seen = []

    def command(flags: options.PlayFlags = ()):
        eggs = options.scene_from("dreaming-dragon", None, flags).eggs
        seen.append((eggs.count, eggs.by_hand, [*map(str, flags)]))

    app = typer.Typer()
    app.command()(options.with_game_flags(command))
    for words in ([], ["--eggs", "0", "--place-eggs"]):
        app(words, standalone_mode=False)
    assert seen == [(15, False, []), (0, True, ["--eggs 0", "--place-eggs"])]


@pytest.mark.parametrize(("flags", "quality"), [([], None), (["--quality", "High"], "high")])
def test_the_viewer_has_the_saved_quality_unless_another_is_given(flags, quality, monkeypatch):
    window = Mock()
    monkeypatch.setattr("sim.view.app.App", window)
    monkeypatch.setattr("sim.cli.replay.require_display", lambda: None)
    app(["replay", "view", str(SAMPLES / "recordings/recording-1.mcap"), *flags], standalone_mode=False)
    window.assert_called_once_with(quality)
