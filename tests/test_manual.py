"""The manual's examples and links."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sim
from sim.scene.load import load_scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )
    assert found
    return found


def test_the_python_example_runs_and_the_page_names_the_whole_api(small_game, tmp_path):
    shutil.copy(small_game[0], tmp_path / "game.mcap")
    command = [sys.executable, "-c", blocks("python.md", "python")[0]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"{small_game[1]['turns']} turns")
    assert all(name in (ROOT / "docs/python.md").read_text(encoding="utf-8") for name in sim.__all__)


def test_the_example_scenes_load(tmp_path):
    for text in blocks("scenes.md", "toml"):
        (tmp_path / "s.toml").write_text(text, encoding="utf-8")
        assert load_scene(tmp_path / "s.toml").name in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / link).exists(), link
