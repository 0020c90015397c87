"""The examples, in small form."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path):
    scene = 'format = 1\nextends = "dreaming-dragon"\nname = "Small"\nlizards.count = 3\neggs.count = 1\n'
    (tmp_path / "small.toml").write_text(scene, encoding="utf-8")

    def run(name, *words):
        command = [sys.executable, EXAMPLES / name, *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_a_bot_of_ones_own_plays_careful_from_a_script_with_no_main_guard(run):
    first, second = run("own_bot.py", "small.toml", "--games", "2").splitlines()
    assert re.match(r"Seed 0: uncovered [1-3] lizards.*Careful bot", first)
    assert second.startswith("Seed 1: Careful bot")


def test_a_tower_holds_what_statics_says(run, tmp_path):
    figures = re.findall(r"hold ([\d.]+) degrees; statics says ([\d.]+)", run("tower.py", "--tallest", "2"))
    assert [float(held) - float(predicted) for held, predicted in figures] == [pytest.approx(0, abs=1.5)]
    assert (tmp_path / "tower.png").read_bytes().startswith(b"\x89PNG")


def test_a_policy_is_learned_and_takes_lizards(run):
    printed = run("learn_grips.py", "small.toml", "--lessons", "1", "--tests", "2")
    found = dict(re.findall(r"(\w+): .* ([\d.]+) lizards", printed))
    assert found.keys() == {"Learned", "Random"} and float(found["Learned"]) >= 1


def test_maskable_ppo_trains_and_plays(run):
    pytest.importorskip("sb3_contrib", reason="it brings PyTorch, which no dependency group has")
    printed = run("train_ppo.py", "small.toml", "--minutes", "0", "--games", "2")
    found = dict(re.findall(r"(\w+): ([\d.]+) .* lizards", printed))
    assert found.keys() == {"MaskablePPO", "Random", "careful"} and float(found["careful"]) >= 1
