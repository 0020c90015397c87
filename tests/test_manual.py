"""The manual's examples and links."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TABLETOP, tabletop

import sim
from sim.scene.load import load_scene
from tools.desktop import Window, xvfb

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# The last of a repeated option counts, so these shrink an example and leave its own words to be checked.
SMALLER = {
    "stability": ["--piles", "2", "--bearings", "1", "--workers", "1"],
    "sweep": ["--piles", "1", "--bearings", "1", "--workers", "1"],
    "topple": ["--bearings", "1"],
    "tune": ["--piles", "1", "--bearings", "1", "--trials", "1", "--check-piles", "2", "--workers", "1"],
    "calibrate": ["--set", "lizards.count=2", "--set", "eggs.count=1"],
    "autoplay": ["--games", "1"],
    "export": ["--size", "64x64", "--quality", "low"],
    "screenshot": ["--size", "64x64", "--quality", "low"],
}
WITH_NO_PILE = {
    "conan-dragon",
    "toy-blocks",
    "scenes/examples/arch.toml",
    "scenes/examples/overhang.toml",
    "--resume",
}
THIN_PILE = ["--set", "lizards.count=4", "--set", "eggs.count=1"]


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )


def commands(page):
    """The words after `tabletop`. test_cluster.py runs the one that needs a scheduler."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    typed = [shlex.split(line, comments=True) for line in lines if line.startswith("tabletop ")]
    return [words[1:] for words in typed if "--scheduler" not in words]


def shrunk(words):
    deals = words[0] in ("play", "autoplay", "simulate", "screenshot", "stability", "sweep", "topple", "tune")
    has_pile = deals and WITH_NO_PILE.isdisjoint(words)
    no_time = ["--minutes", "0"] * ("--until-settled" in words)
    return [*words, *SMALLER.get(words[words[0] == "replay"], []), *THIN_PILE * has_pile, *no_time]


@pytest.mark.usefixtures("needs_xvfb", "needs_gl")
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_commands_run_in_the_order_given(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "scenes", tmp_path / "scenes").parent)
    Path("toy.toml").write_text(blocks("calibrating.md", "toml")[0], encoding="utf-8")
    for words in map(shrunk, commands(page)):
        if words[0] in ("play", "host") or words[:2] == ["replay", "view"]:
            with xvfb() as display, Window([*TABLETOP, *words], display) as window:
                window.wait_for_title(" – ")  # something has been laid on the table
        else:
            done = tabletop(*words)
            assert done.stderr == "", words
            assert done.returncode == 0 or (words[0] == "tune" and "Wrote" in done.stdout), words


def test_the_python_examples_run_and_the_page_names_the_whole_api(small_game, tmp_path):
    shutil.copy(small_game[0], tmp_path / "game.mcap")
    program = "\n".join(blocks("python.md", "python"))
    thin = program.replace('record="first.mcap"', 'overrides={"lizards.count": 3, "eggs.count": 1}')
    command = [sys.executable, "-c", thin]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert f"\n{small_game[1]['turns']} turns" in done.stdout
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    members = [name for kind in (sim.Table, sim.TuneResult) for name in dir(kind) if not name.startswith("_")]
    assert [name for name in [*sim.__all__, *members] if not re.search(rf"[`.]{name}\b", page)] == []


def test_the_example_scenes_load(tmp_path):
    assert blocks("scenes.md", "toml")
    for text in blocks("scenes.md", "toml"):
        (tmp_path / "s.toml").write_text(text, encoding="utf-8")
        assert load_scene(tmp_path / "s.toml").name in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
