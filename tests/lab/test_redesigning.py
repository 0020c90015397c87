"""The run-off, stacks, shared values and objectives of `tune`."""

import pytest
from helpers import SAMPLES
from lab_helpers import BLOCK, make_up_piles, parse_ranges, sweep, tune

import sim
from sim.errors import InputError
from sim.scene.load import load_scene

EXAMPLES = SAMPLES.parents[1] / "scenes/examples"
FRICTION = "materials.wood.friction"


def test_a_trial_that_leads_by_luck_loses_the_run_off(monkeypatch):
    def world(job):
        slick, scatter = job.layout.materials["wood"].friction < 0.5, 2 * (-1) ** job.seed
        return {"tilt_deg": scatter + ((21 if job.seed < 4 else 16) if slick else 20)}

    make_up_piles(monkeypatch, world)
    scene = load_scene(BLOCK, [f"{FRICTION}=0.45"])
    found = tune(scene, [f"{FRICTION}=0.45:1"], ["tilt_deg=max"], trials=7, workers=1).to_dict()
    assert max(trial["mean"] for trial in found["history"]) == 21
    assert (found["in_search"], found["achieved"]) == (20, 20)
    assert found["run_off"][0]["settings"] == found["best"]
    assert min(each["piles"] for each in found["run_off"]) >= 8


def test_a_clear_winner_costs_no_run_off(monkeypatch):
    make_up_piles(monkeypatch, lambda job: {"tilt_deg": 40 * job.layout.materials["wood"].friction})
    assert not tune(load_scene(BLOCK), [f"{FRICTION}=0:1"], ["tilt_deg=max"], trials=7, workers=1).run_off


def test_two_blocks_reach_three_quarters_of_their_length_past_a_ledge():
    scene = load_scene(EXAMPLES / "overhang.toml")
    vary = [f"pieces.{name}.position_mm.0=-50:70" for name in "ab"]
    found = tune(scene.replace(pieces=scene.pieces[:3]), vary, ["overhang_mm=max"], trials=66, workers=1)
    assert 0.97 * 75 < found.to_dict()["achieved"] <= 75
    # The ledge ends at 0, so the lower joint's clearance is the distance from there to the centre of mass.
    best = found.best
    assert best.clearances["a on ledge, +x"] == pytest.approx(-sum(best.settings.values()) / 2, abs=0.01)


def test_one_value_resizes_both_posts_and_the_lintel_stays_on_them():
    heights = "pieces.left post.box_mm.2,pieces.right post.box_mm.2"
    places = "pieces.right post.position_mm.0,-pieces.left post.position_mm.0"
    scene, keys = load_scene(EXAMPLES / "arch.toml", ["placement_error_mm=0"]), {"piles": 1, "workers": 1}
    found = tune(scene, [f"{heights}=20:45", f"{places}=15:24"], ["static_tilt_deg=max"], trials=3, **keys)
    left, right, *_ = found.scene.pieces
    assert (left.box_mm, left.position_mm[0]) == (right.box_mm, -right.position_mm[0])
    assert left.box_mm[2] <= 45 and not any(trial.failed for trial in found.trials)
    low, high = sweep(scene, {heights: [20, 45]}, metrics=["mass_g"], **keys).to_dict()["points"]
    gain_g = high["piles"][0]["mass_g"] - low["piles"][0]["mass_g"]
    assert gain_g == pytest.approx(2 * 15 * 45 * 25 * 0.7e-3)


@pytest.mark.parametrize(
    ("vary", "cause"),
    [(f"{FRICTION},-{FRICTION}=0:0.0001", "twice|from 0"), (f"{FRICTION},name=0:1", "one type")],
)
def test_keys_that_cannot_share_a_value_are_refused(vary, cause):
    with pytest.raises(InputError, match=cause):
        parse_ranges([vary], load_scene(BLOCK))


def test_python_gives_its_own_objective_and_a_study_knows_it(tmp_path):
    keys = {"vary": {"pieces.0.mass_g": (1, 9)}, "trials": 8, "piles": 1, "workers": 1}
    keys["study"] = tmp_path / "s.db"
    found = sim.tune(BLOCK, objective=lambda mass_g: -mass_g if mass_g > 4 else None, **keys).to_dict()
    masses = [trial["settings"]["pieces.0.mass_g"] for trial in found["history"]]
    assert min(masses) < 4
    assert -found["achieved"] == pytest.approx(min(mass for mass in masses if mass > 4))
    with pytest.raises(InputError, match="objective"):
        sim.tune(BLOCK, objective=lambda mass_g: mass_g, **keys)


@pytest.mark.parametrize(
    ("objective", "cause"), [(lambda mas_g: 0, "Did you mean mass_g"), (lambda mass_g: "heavy", "a number")]
)
def test_a_bad_objective_names_its_fault(objective, cause):
    with pytest.raises(InputError, match=cause):
        sim.tune(BLOCK, vary={FRICTION: (0, 1)}, objective=objective, trials=1, piles=1, workers=1)
