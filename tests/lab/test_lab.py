import csv
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import FLAT_BACK, SMALL, SMALL_FLAGS, assert_refused, tabletop, tabletop_json

from sim.core.definition import lay_out
from sim.core.metrics import PileJob
from sim.games.dreaming_dragon.metrics import METRICS, measure
from sim.lab import statistics
from sim.scene.load import load_scene
from sim.session.headless import simulate

TRAY = [FLAT_BACK, "materials.dragon.friction=0.5"]
FLAT = ["--set", TRAY[0], "--set", TRAY[1]]
TINY = [*FLAT, "--set", "lizards.count=2", "--eggs", "1"]


def measured(*overrides, metrics=METRICS, bot=None, seed=0):
    scene = load_scene(overrides=[*SMALL, *TRAY, *overrides])
    return measure(PileJob(lay_out(scene), seed, metrics, bot))


def test_a_measured_pile_is_the_one_that_its_seed_plays():
    pile = measured(bot="careless", seed=4)
    assert pile["state_hash"] == simulate(load_scene(overrides=[*SMALL, *TRAY]), 0, seed=4)["state_hash"]
    game = tabletop_json(
        "autoplay", *SMALL_FLAGS, *FLAT, "--seed", 4, "--players", "bot:careless,bot:careless"
    )["games"][0]
    assert pile["eggs_lost"] == 3 - game["eggs_left"]
    assert (pile["built"], pile["lizards"], pile["eggs"]) == (True, 5, 3)
    assert 14 < pile["height_mm"] < 45
    assert 0 < pile["creep_mm"] < 0.3
    assert 0 < pile["overlap_mm"] < 0.5
    assert 0.5 <= pile["settle_s"] < 20


def test_a_deeper_back_takes_more_tilt_and_a_harder_knock():
    shallow, deep = (measured(f"dragon.back_depth_mm={depth}") for depth in (1, 25))
    assert deep["tilt_deg"] > shallow["tilt_deg"] + 10
    assert deep["knock_mm_s"] > shallow["knock_mm_s"] + 100


def test_a_pile_that_cannot_be_built_is_a_result(tmp_path):
    words = ["stability", "--set", "dragon.back_width_mm=40", "--set", "lizards.count=4", "--piles", 1]
    result = tabletop_json(*words, "--report", tmp_path / "r.html")
    (pile,) = result["piles"]
    assert not pile["built"]
    assert {pile[metric] for metric in METRICS} == {None}
    assert (result["summary"]["not_built"], result["summary"]["tilt_deg"]["mean"]) == (1, None)
    assert "fitted" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_one_worker_and_two_agree_and_every_output_says_the_same(tmp_path):
    words = ["stability", *TINY, "--piles", 3, "--seed", 7, "--set", "name=<script>Ann & Bo"]
    result = tabletop_json(*words, "--workers", 1)
    assert [pile["seed"] for pile in result["piles"]] == [7, 8, 9]
    assert (
        tabletop_json(*words, "--workers", 2, "--csv", tmp_path / "p.csv", "--report", tmp_path / "r.html")
        == result
    )
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text(encoding="utf-8").splitlines()))
    assert [float(row["tilt_deg"]) for row in rows] == [pile["tilt_deg"] for pile in result["piles"]]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert statistics.figure(result["summary"]["tilt_deg"]["mean"]) in page
    assert "<script>" not in page
    assert "&lt;script&gt;Ann &amp; Bo" in page
    assert [link[:15] for link in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/png;"]


def noise(rng, count, shift=0.0):
    return [
        {"built": True} | dict(zip(METRICS, rng.normal(20 + shift, 2, len(METRICS)), strict=True))
        for _ in range(count)
    ]


def test_intervals_cover_the_true_mean_95_times_in_100():
    rng = np.random.default_rng(0)
    found = [statistics.estimate(rng.normal(3, 1, 5)) for _ in range(1000)]
    assert np.mean([each["low"] < 3 < each["high"] for each in found]) == pytest.approx(0.95, abs=0.02)


def test_like_scenes_are_seldom_called_different_and_unlike_ones_are():
    rng = np.random.default_rng(0)
    assert (
        np.mean([statistics.compare(noise(rng, 8), noise(rng, 8), METRICS)["differ"] for _ in range(200)])
        < 0.08
    )
    assert statistics.compare(noise(rng, 8), noise(rng, 8, shift=5), METRICS)["differ"]


def test_means_leave_out_piles_that_were_not_built():
    piles = [{"built": value is not None} | dict.fromkeys(METRICS, value) for value in (10, None, 20)]
    summary = statistics.summarise(piles, METRICS)
    assert (summary["tilt_deg"]["mean"], summary["tilt_deg"]["n"], summary["not_built"]) == (15, 2, 1)


def test_the_lab_never_imports_panda3d():
    modules = (
        "sim.cli.stability, sim.cli.tune, sim.lab.report, sim.lab.tuning, sim.lab.autoplay, sim.lab.cluster, "
        "sim.scene.meshes.model_shapes, sim.games.dreaming_dragon.definition"
    )
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'panda3d' not in sys.modules"], check=True
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--report", "x.pdf"], ".html"),
        (["--bot", "wise"], "bot:careful"),
    ],
)
def test_bad_input_is_refused_before_any_work(words, cause):
    assert_refused(tabletop("stability", *words), cause)
