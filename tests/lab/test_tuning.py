"""The search, mostly in made-up worlds where a formula stands for the physics."""

import math

import pytest
from helpers import tabletop, tabletop_json
from lab_helpers import BLOCK, make_up_piles, parse_ranges, tune

from sim.errors import InputError
from sim.lab.measure.procedure import known_metrics
from sim.lab.report.contents import write_report
from sim.lab.run import workers
from sim.lab.tune.space import parse_target
from sim.scene.load import load_scene

EGG = "materials.egg.friction"
BOTH = [f"{EGG}=0:1", "materials.lizard.friction=0:1"]


@pytest.fixture
def tuned_on(monkeypatch):
    def search(world, *targets, vary=BOTH, **keys):
        """`world` takes the eggs' friction and a seed."""
        search.jobs = make_up_piles(
            monkeypatch, lambda job: world(job.layout.materials["egg"].friction, job.seed)
        )
        return tune(load_scene(), vary, targets, **{"trials": 25, "piles": 4, "workers": 1} | keys)

    return search


def test_the_search_meets_a_target_checks_it_on_fresh_seeds_and_names_the_key_that_matters(tuned_on):
    result = tuned_on(lambda egg, seed: {"tilt_deg": 40 * egg}, "tilt_deg=12", check_piles=4).to_dict()
    assert result["reached"]
    assert result["best"][EGG] == pytest.approx(0.3, abs=0.03)
    seeds = [job.seed for job in tuned_on.jobs]
    assert set(seeds[-4:]).isdisjoint(seeds[:-4])
    assert [found["matters"] for found in result["importance"].values()] == [True, False]
    assert next(iter(result["importance"])) == EGG


def test_a_key_that_moves_a_metric_by_next_to_nothing_does_not_matter(tuned_on):
    result = tuned_on(lambda egg, seed: {"height_mm": 9 + 1e-4 * egg}, "height_mm=9", trials=7).to_dict()
    assert not result["importance"][EGG]["matters"]


@pytest.mark.parametrize(("target", "best"), [("tilt_deg=min", 0.5), ("tilt_deg=max", 1)])
def test_the_search_avoids_settings_that_fail_to_build(tuned_on, target, best):
    result = tuned_on(lambda egg, seed: {"tilt_deg": egg} if egg > 0.5 else None, target).to_dict()
    assert result["achieved"] == pytest.approx(best, abs=0.08)


def test_when_nothing_builds_the_target_is_unreachable(tuned_on):
    result = tuned_on(lambda egg, seed: None, "tilt_deg=max", trials=9).to_dict()
    assert (result["reached"], result["achieved"]) == (False, None)


def test_stalled_games_do_not_pass_for_few_eggs_lost(tuned_on):
    def world(egg, seed):
        return {"stalled": True} if egg < 0.5 and seed % 4 else {"eggs_lost": 10 * egg}

    result = tuned_on(world, "eggs_lost=min").to_dict()
    assert result["best"][EGG] == pytest.approx(0.55, abs=0.05)
    assert {trial["stalled"] for trial in result["history"]} == {0, 3}


@pytest.mark.parametrize(
    ("mean", "target"), [(26.1, "tilt_deg=35"), (35, "tilt_deg=35"), (37, "tilt_deg>=35")]
)
def test_a_wide_interval_never_reaches_a_target(tuned_on, mean, target):
    def world(egg, seed):
        return {"tilt_deg": mean + (-1) ** seed * 1.5 if seed > 99 else 70 * egg}

    few = tuned_on(world, target, trials=6, check_piles=2).to_dict()
    assert few["interval"][0] < 35 < few["interval"][1]
    assert not few["reached"]
    assert "--check-piles would settle it" in few["verdict"]
    assert tuned_on(world, target, trials=6, check_piles=12).reached == (mean >= 35)


def test_several_targets_and_bounds_are_met_together(tuned_on):
    def world(egg, seed):
        return {"tilt_deg": 40 * egg, "turns": 30 * egg, "first_seat_advantage": (seed % 2) - 0.5}

    targets = "tilt_deg>=25", "turns <= 24", "first_seat_advantage=0+-0.2"
    result = tuned_on(world, *targets, check_piles=40).to_dict()
    assert [(each["metric"], each["reached"]) for each in result["targets"]] == [
        ("tilt_deg", True),
        ("turns", True),
        ("first_seat_advantage", True),
    ]
    assert 25 / 40 <= result["best"][EGG] <= 24 / 30
    assert (result["metric"], result["achieved"]) == ("tilt_deg", pytest.approx(40 * result["best"][EGG]))
    assert result["trade_off"] == []


def test_a_bound_holds_back_a_minimum(tuned_on):
    result = tuned_on(
        lambda egg, seed: {"tilt_deg": 40 * egg, "height_mm": egg}, "height_mm=min", "tilt_deg>=20"
    )
    assert result.reached
    assert 0.5 <= result.best.settings[EGG] < 0.6


def test_targets_that_conflict_show_their_trade_off(tuned_on, tmp_path):
    result = tuned_on(
        lambda egg, seed: {"tilt_deg": 40 * egg, "height_mm": 40 * egg}, "tilt_deg>=30", "height_mm<=10"
    )
    assert not result.reached
    tilts = [trial["means"]["tilt_deg"] for trial in result.to_dict()["trade_off"]]
    assert tilts == sorted(tilts, reverse=True)
    assert tilts[0] >= 30 > tilts[1] > tilts[-2] > 10 >= tilts[-1]
    write_report(result, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "The targets conflict" in page
    assert "no other beats on every target" in page


def test_one_pile_a_trial_fills_eight_workers_and_their_order_changes_nothing(tuned_on, monkeypatch):
    def search():
        return tuned_on(lambda egg, seed: {"tilt_deg": 40 * egg}, "tilt_deg=12", piles=1, trials=20).to_dict()

    in_order, queued = search(), []

    def last_first(self):
        queued.append(len(self._waiting))
        key, work, job = self._waiting.pop()
        return key, work(job)

    def first_first(self, plain=workers._ThisProcess.next_result):
        queued.append(len(self._waiting))
        return plain(self)

    for order in (last_first, first_first):
        queued.clear()
        monkeypatch.setattr(workers._ThisProcess, "next_result", order)
        assert search() == in_order
    assert min(queued[: 20 - 7]) >= 8


def test_settings_that_are_not_valid_together_are_a_failed_trial(monkeypatch):
    make_up_piles(monkeypatch, lambda job: {"tilt_deg": 1})
    scene = load_scene(BLOCK, ["pieces.0.fixed=true"])
    monkeypatch.setattr("sim.lab.tune.space.vary", lambda *_: None)  # which tries each end of a range alone
    result = tune(scene, ["pieces.0.spin_deg_s.0=1:9"], ["tilt_deg=max"], trials=2, piles=1, workers=1)
    assert [trial.not_built for trial in result.trials] == [1, 1]
    assert not result.reached


def test_a_sandbox_is_tuned_to_the_closed_form_alike_by_one_worker_and_three(tmp_path):
    words = ["tune", BLOCK, "--vary", "materials.wood.friction=0.05:1", "--bearings", 1, "--piles", 1]
    words += ["--target", "tilt_deg=20", "--target", "height_mm<=9", "--trials", 13]
    words += ["--out", tmp_path / "x.toml"]
    result = tabletop_json(*words, "--workers", 1, "--study", tmp_path / "1.db")
    assert result == tabletop_json(*words, "--workers", 3, "--report", tmp_path / "r.html")
    friction = load_scene(tmp_path / "x.toml").materials["wood"].friction
    assert math.degrees(math.atan((0.5 * friction) ** 0.5)) == pytest.approx(20, abs=2)
    assert "height_mm&lt;=9. Target reached" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_an_unreachable_target_exits_1_and_still_writes_its_best(tmp_path):
    out, lone = tmp_path / "x.toml", ["--set", "lizards.count=1", "--eggs", 0, "--piles", 1, "--workers", 1]
    words = ["tune", *lone, "--vary", "lizards.scale=0.6:1.4"]
    words += ["--target", "height_mm>=1", "--target", "height_mm=500"]
    result = tabletop_json(*words, "--trials", 3, "--out", out, code=1)
    assert "unreachable" in result["targets"][1]["verdict"]
    best = max(result["history"], key=lambda trial: trial["mean"])["settings"]["lizards.scale"]
    assert load_scene(out) == load_scene(
        overrides=["lizards.count=1", "eggs.count=0", f"lizards.scale={best}"]
    )


def test_whole_number_keys_take_whole_steps():
    ranges = parse_ranges(
        ["eggs.count=5:15", "physics.steps_per_second=120:360", "dragon.back_depth_mm=2:9"], load_scene()
    )
    assert [span.step for span in ranges.values()] == [1, 60, None]
    assert [(span.at(0), span.at(0.99999)) for span in ranges.values()] == [(5, 15), (120, 360), (2, 9)]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("tilt_deg=20", (18, 22)),
        ("tilt_deg = 20 ± 1", (19, 21)),
        ("'tilt_deg≥25'", (25, math.inf)),
        ("tilt_deg<9", (-math.inf, 9)),
        ("first_seat_advantage=0", (-0.1, 0.1)),
    ],
)
def test_a_target_is_read_as_people_write_it(text, span):
    metrics = known_metrics(load_scene())
    target = parse_target(text, metrics)
    assert target.span(metrics[target.metric]) == span


@pytest.mark.parametrize(
    ("target", "vary", "cause"),
    [
        ("tilt=12", BOTH[0], "Did you mean tilt_deg"),
        ("tilt_deg=nan", BOTH[0], "needs a number"),
        ("tilt_deg", BOTH[0], "needs a number"),
        ("tilt_deg>=max", BOTH[0], "needs a number"),
        ("tilt_deg>=9+-1", BOTH[0], "needs a number"),
        ("tilt_deg=12", "eggs.count=9:3", "LOW below HIGH"),
        ("tilt_deg=12", "eggs.count=1:99", "from 0 to 15"),
        ("tilt_deg=12", "eggs.count=1.5:9", "whole number"),
        ("tilt_deg=12", "eggs.cuont=1:9", "Did you mean count"),
        ("tilt_deg=12", "name=1:9", "not a number"),
    ],
)
def test_a_bad_search_names_its_fault(target, vary, cause):
    with pytest.raises(InputError, match=cause):
        tune(load_scene(), [vary], [target])


def test_a_piece_is_named_or_numbered_as_it_was_written_and_is_searched_once():
    scene, texts = load_scene(BLOCK), ["Pieces.block.Box-mm.2=4:9", "pieces.0.mass_g=1:2"]
    assert list(parse_ranges(texts, scene)) == ["pieces.block.box_mm.2", "pieces.0.mass_g"]
    with pytest.raises(InputError, match="twice"):
        parse_ranges([*texts, "pieces.block.mass_g=3:4"], scene)


def test_with_no_out_an_earlier_tuned_scene_is_kept(tmp_path):
    (tmp_path / "tuned.toml").write_text("# Edited by hand")
    words = [
        "--vary",
        "materials.wood.friction=0.2:1",
        "--target",
        "height_mm=max",
        "--trials",
        1,
        "--piles",
        1,
    ]
    done = tabletop("tune", BLOCK, *words, "--workers", 1, cwd=tmp_path)
    assert "Wrote tuned-2.toml" in done.stdout
    assert (tmp_path / "tuned.toml").read_text() == "# Edited by hand"
    assert load_scene(tmp_path / "tuned-2.toml").pieces == load_scene(BLOCK).pieces
