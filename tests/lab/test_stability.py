"""The stability and sweep commands, and their outputs."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TABLETOP, assert_refused, tabletop, tabletop_json
from lab_helpers import BLOCK, QUICK, block, degrees, exact, make_up_piles, stability, sweep, tune

from sim.errors import InputError
from sim.lab.report.contents import write_report
from sim.lab.requests import parse_lists
from sim.lab.results import figure
from sim.scene.load import load_scene


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_a_pile_that_cannot_be_built_is_a_result(tmp_path):
    result = stability(load_scene(overrides=["dragon.back_width_mm=40", "lizards.count=4"]), piles=1)
    (pile,), summary = result.to_dict()["piles"], result.to_dict()["summary"]
    assert not pile["built"]
    assert {pile[metric] for metric in result.findings[0].known} == {None}
    assert (summary["not_built"], summary["tilt_deg"]["mean"]) == (1, None)
    write_report(result, tmp_path / "r.html")
    assert "fitted" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_one_worker_and_two_agree_and_every_output_says_the_same(tmp_path):
    words = ["stability", "--set", "lizards.count=2", "--eggs", 1, "--piles", 3, "--seed", 7, "--bearings", 1]
    scene = load_scene(overrides=["lizards.count=2", "eggs.count=1"])
    result = stability(scene, piles=3, seed=7, bearings=1, workers=1).to_dict()
    assert ([pile["seed"] for pile in result["piles"]], result["interrupted"]) == ([7, 8, 9], False)
    files = ["--csv", tmp_path / "p.csv", "--report", tmp_path / "r.html"]
    assert tabletop_json(*words, "--workers", 2, *files) == result
    for row, pile in zip(rows_of(tmp_path / "p.csv"), result["piles"], strict=True):
        assert (float(row["tilt_deg"]), row["first_to_fall"]) == (pile["tilt_deg"], pile["first_to_fall"])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert figure(result["summary"]["tilt_deg"]["mean"]) in page
    assert {link[:15] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/png;"}
    for pile in result["piles"]:
        assert f"{pile['first_to_fall']}: nearness" in page
        assert f"--seed {pile['seed']} --test tilt --bearing {pile['weakest_tilt_bearing_deg']:g}" in page
        for each in pile["structure"]["supports"]:
            assert f"{each['piece']} on {each['on']}: {figure(1000 * each['force_n'])} mN" in page


def test_names_stay_text_in_the_report_and_the_csv(tmp_path):
    names = ["--set", "name=<script>Ann & Bo", "--set", "pieces.0.name==<script>$\\x$ 龍"]
    files = ["--csv", tmp_path / "p.csv", "--report", tmp_path / "r.html"]
    tabletop_json("stability", BLOCK, *QUICK, *names, "--piles", 1, *files)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;Ann &amp; Bo" in page
    assert rows_of(tmp_path / "p.csv")[0]["first_to_fall"] == "'=<script>$\\x$ 龍"


def test_comparing_names_the_change_and_tells_a_real_difference_from_none(tmp_path):
    words = ["stability", BLOCK, "--metrics", "tilt_deg,height_mm,pieces", "--bearings", 1, "--piles", 3]
    words += ["--workers", 1, "--report", tmp_path / "r.html"]
    found = tabletop_json(*words, "--against-set", "materials.wood.friction=0.2")["comparison"]
    assert (found["differ"], found["changed"]) == (True, {"materials.wood.friction": [0.5, 0.2]})
    tilt = found["differences"]["tilt_deg"]
    assert tilt["verdict"] == "differs"
    assert tilt["mean"] == pytest.approx(degrees(0.1**0.5) - degrees(0.5), abs=1)
    assert found["differences"]["height_mm"]["verdict"].startswith("no difference larger than")
    assert not found["differences"]["pieces"]["differs"]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<h1>A block: the effect of materials.wood.friction</h1>" in page
    assert "materials.wood.friction from 0.5 to 0.2" in page
    assert "The first to fall, in 3 tilt tests: block in 3." in page


def test_a_closed_pipe_or_a_failed_file_cancels_no_other_output(tmp_path):
    words = [*TABLETOP, "stability", BLOCK, *QUICK, "--piles", "1", "--csv", tmp_path / "p.csv"]
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(words, stdout=writing, stderr=subprocess.PIPE, encoding="utf-8")
    os.close(writing)
    assert (done.returncode, done.stderr, len(rows_of(tmp_path / "p.csv"))) == (0, "", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_stdout_and_an_unwritable_csv_still_leave_the_report(tmp_path):
    files = ["--csv", "/proc/p.csv", "--report", tmp_path / "r.html"]
    with Path("/dev/full").open("w") as full:
        words = [*TABLETOP, "stability", BLOCK, *QUICK, "--piles", "1", *files]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Cannot print" in done.stderr
    assert "Cannot write /proc/p.csv" in done.stderr
    assert "Tilt held" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_sweep_of_two_keys_follows_the_closed_form_and_plots_it(tmp_path):
    keys = ["--vary", "pieces.block.box_mm.2=100,200", "--vary", "materials.wood.friction = 0.08, 2"]
    files = ["--csv", tmp_path / "p.csv", "--report", tmp_path / "r.html"]
    scene = [BLOCK, "--set", "pieces.block.rotation_deg=[0,0,0]"]
    points = tabletop_json("sweep", *scene, *keys, *QUICK, "--piles", 2, "--workers", 1, *files)["points"]
    grid = [(100, 0.08), (100, 2), (200, 0.08), (200, 2)]
    assert [tuple(point["settings"].values()) for point in points] == grid
    for point, (height, friction) in zip(points, grid, strict=True):
        tilt = point["summary"]["tilt_deg"]
        assert tilt["mean"] == pytest.approx(degrees(min(60 / height, (0.5 * friction) ** 0.5)), abs=1)
        assert tilt["low"] <= tilt["mean"] <= tilt["high"]
    heights = [float(row["pieces.block.box_mm.2"]) for row in rows_of(tmp_path / "p.csv")]
    assert heights == [100] * 4 + [200] * 4
    assert "upright bar the 95% interval" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_sweep_knows_a_piece_by_its_name_and_its_number_for_the_same():
    with pytest.raises(InputError, match="twice"):
        sweep(load_scene(BLOCK), {"pieces.block.mass_g": [1], "pieces.0.mass_g": [2]})


def test_a_sweep_takes_a_switch_and_shows_the_points_that_fail(tmp_path):
    result = sweep(
        exact(block(20, 20, 20)),
        {"pieces.0.fixed": ["false", True]},
        piles=1,
        metrics=["height_mm"],
        workers=1,
    )
    assert [point["summary"]["built"] for point in result.to_dict()["points"]] == [1, 0]
    write_report(result, tmp_path / "r.html")
    assert "fixed=true: 0 of 1 piles built" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["eggs.count=2:9"], "KEY=A,B,C"),
        (["eggs.count"], "KEY=A,B,C"),
        (["eggs.count=1,99"], "from 0 to 15"),
        (["eggs.count=1,many"], "eggs.count"),
        (["eggs.cuont=1,2"], "Did you mean count"),
        (["eggs=1,2"], "only a number"),
        (["eggs.count=1", "Eggs.Count=2"], "twice"),
        (["materials.egg.friction=0,2,0,4"], "Decimals take a point"),
        (["eggs.count=1", "lizards.count=1", "eggs.scale=1"], "one or two"),
        (["eggs.scale=" + ",".join(f"1.{n}" for n in range(401))], "from 1 to 400"),
    ],
)
def test_a_bad_sweep_is_refused_before_its_study_is_made(texts, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        sweep(load_scene(), parse_lists(texts), study=tmp_path / "s.db")
    assert not (tmp_path / "s.db").exists()


def test_only_a_search_waits_for_scipy_stats_to_load():
    program = "import sys, sim.api.lab, sim.lab.report.contents; assert 'scipy.stats' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_lab_never_imports_panda3d():
    modules = (
        "sim.cli.lab, sim.lab.report.contents, sim.lab.tune.tuner, sim.lab.measure.topple, "
        "sim.scene.meshes.model_shapes, sim.games.dreaming_dragon.definition"
    )
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'panda3d' not in sys.modules"], check=True
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"bot": "wise"}, "bot:careful"),
        ({"bot": "careful," * 4 + "careful"}, "not 5"),
        ({"metrics": ["tilt"]}, "Did you mean tilt_deg"),
        ({"metrics": []}, "no metric"),
        ({"bearings": 0}, "--bearings"),
        ({"piles": 10**6}, "--piles"),
        ({"against": load_scene(BLOCK)}, "different games"),
    ],
)
def test_bad_input_is_refused_before_any_work(keys, cause):
    with pytest.raises(InputError, match=cause):
        stability(load_scene(), **keys)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["stability", "--report", "x.pdf"], ".html"),
        (["stability", "--csv", "x.csv", "--study", "x.csv"], "would overwrite the file of --csv"),
        (["autoplay", "--csv", "x" * 300 + ".csv"], "too long"),
        (["tune", "child.toml", "--out", "base.toml"], "would overwrite a scene"),
    ],
)
def test_an_output_that_is_unfit_or_would_overwrite_an_input_is_refused(words, cause, tmp_path):
    shutil.copy(BLOCK, tmp_path / "base.toml")
    (tmp_path / "child.toml").write_text('extends = "base.toml"')
    search = ["--vary", "materials.wood.friction=0.1:1", "--target", "tilt_deg=20"] * (words[0] == "tune")
    assert_refused(tabletop(*words, *search, cwd=tmp_path), cause)
    assert (tmp_path / "base.toml").read_bytes() == BLOCK.read_bytes()
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "words",
    [
        ["stability", "--against-set", "materials.wod.friction=0.05"],
        ["stability", "--against", "mistyped.toml"],
        ["sweep", "--vary", "materials.wod.friction=0.05,0.5"],
        ["tune", "--vary", "materials.wod.friction=0.05:0.5", "--target", "tilt_deg=max"],
    ],
)
def test_a_mistyped_material_is_refused_with_the_likely_name(words, tmp_path):
    (tmp_path / "mistyped.toml").write_text(f"extends = '{BLOCK}'\nname = 'B'\nmaterials.wod.friction = 0.05")
    assert_refused(tabletop(*words, BLOCK, cwd=tmp_path), "Did you mean wood?")


def test_scenes_with_unlike_counts_are_compared_by_the_share(monkeypatch):
    def differences(*overrides):
        keys = {"piles": 30, "metrics": ["eggs_lost"], "workers": 1}
        found = stability(load_scene(), against=load_scene(overrides=overrides), **keys).to_dict()
        return found["comparison"]["differences"]

    make_up_piles(monkeypatch, lambda job: {"eggs_lost": job.scene.eggs.count // 3 * (1 + job.seed % 2)})
    fewer = differences("eggs.count=12")
    assert (fewer["eggs_lost"]["mean"], fewer["eggs_lost"]["p"]) == (-1.5, None)
    assert fewer["eggs_lost_share"]["verdict"].startswith("no difference")
    as_many = differences("lizards.count=9")
    assert as_many["eggs_lost"]["p"] is not None and "eggs_lost_share" not in as_many


def test_a_game_that_is_only_longer_for_having_more_pieces_does_not_differ(monkeypatch):
    rates = {"falls_per_attempt": 0.25, "failed_attempt_share": 0.1}
    make_up_piles(monkeypatch, lambda job: {"turns": job.scene.lizards.count + job.seed, **rates})
    keys = {"against": load_scene(overrides=["lizards.count=9"]), "metrics": ["turns"], "workers": 1}
    found = stability(load_scene(), **keys).to_dict()["comparison"]
    assert found["differences"]["turns"]["verdict"] == "not tested: the numbers of pieces differ"
    assert all(found["differences"][name]["verdict"].startswith("no difference") for name in rates)
    assert not found["differ"]


def test_the_skill_gap_is_said_to_have_bots_of_its_own(monkeypatch):
    make_up_piles(monkeypatch, lambda job: {"turns": 20, "skill_gap": 0.1})
    words = str(stability(load_scene(), piles=1, metrics=["turns", "skill_gap"], workers=1).blocks())
    assert "bot:careless. Those for skill_gap were played by bot:careful and bot:hasty." in words


def test_against_set_has_the_last_word_on_the_eggs():
    words = ["--set", "lizards.count=1", "--eggs", 0, "--against-set", "eggs.count=1", "--piles", 1]
    found = tabletop_json("stability", *words, "--metrics", "height_mm", "--workers", 1)
    assert found["comparison"]["changed"] == {"eggs.count": [0, 1]}


@pytest.mark.parametrize(
    "command",
    [
        lambda scene: stability(scene, piles=1, metrics=["turns"], workers=1),
        lambda scene: sweep(scene, {"eggs.count": [1]}, piles=1, metrics=["turns"], workers=1),
        lambda scene: tune(scene, ["eggs.count=1:3"], ["turns=max"], trials=1, piles=1, workers=1),
    ],
    ids=["stability", "sweep", "tune"],
)
def test_every_output_names_the_bots_that_played(command, monkeypatch, tmp_path):
    make_up_piles(monkeypatch, lambda job: {"turns": 20, "eggs_lost": 1})
    result = command(load_scene())
    write_report(result, tmp_path / "r.html")
    for text in (str(result.blocks()), (tmp_path / "r.html").read_text(encoding="utf-8")):
        assert "played by bot:careless and bot:careless" in text
    assert result.to_dict()["bots"] == ["careless", "careless"]
    assert result.csv_table().rows[0][-2:] == ["pybullet", "careless,careless"]
