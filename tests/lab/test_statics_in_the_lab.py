"""What `check` and the lab make of statics, and how they say that a piece fell."""

import json
import sqlite3
from contextlib import closing

import pytest
from helpers import FLAT_BACK, sandbox, tabletop
from lab_helpers import block, degrees, exact, stability, sweep, topple, tune

from sim import open_recording
from sim.core.disturbance import DisturbedMove
from sim.engine.world import World
from sim.games.sandbox import metrics
from sim.lab.measure import piles
from sim.replay.verify import verify
from sim.scene.load import load_scene, save_scene
from sim.session.inspection import inspect_scene

LEAN = [block(60, 30, 15, x=12 * row, floor=15 * row, name=f"b{row}", mass_g=10) for row in range(4)]
FALLS = [block(20, 20, 20), block(20, 20, 20, x=14, floor=20, name="top")]
THROWN = [block(20, 20, 20, name="die", velocity_mm_s=[50, 0, 0])]
BALL = {"sphere_mm": 20, "position_mm": [0, 0, 10]}


def measured(scene, *names, bearings=1):
    return stability(scene, piles=1, bearings=bearings, metrics=names, workers=1).to_dict()["piles"][0]


@pytest.mark.parametrize(
    ("pieces", "verdict", "words"),
    [
        (LEAN, (True, degrees(6 / 22.5)), "forces exist that hold it up to a tilt of 14.93° towards 0°"),
        (
            FALLS,
            (False, 0),
            "no forces can hold it, so it does not stand as written. top gives way by tipping",
        ),
        (THROWN, None, "cannot judge it: die starts moving."),
        ([block(9, 9, 9, floor=5)], None, "cannot judge it: piece 0 starts 5 mm in the air."),
        ([], None, "cannot judge it: There is no loose piece."),
    ],
)
def test_check_gives_the_verdict_of_statics(pieces, verdict, words, tmp_path):
    report = inspect_scene(exact(*pieces))
    found = report["statics"] and (report["statics"]["stands"], report["statics"]["weakest_tilt_deg"])
    assert found == (verdict and pytest.approx(verdict, abs=0.01))
    assert bool(report["statics_reason"]) == (verdict is None)
    save_scene(exact(*pieces), tmp_path / "s.toml", "")
    assert words in tabletop("check", tmp_path / "s.toml").stdout


def test_static_metrics_match_the_closed_form_and_simulate_nothing(monkeypatch):
    monkeypatch.delattr(World, "tick")
    pile = measured(exact(*LEAN), "static_tilt_deg", "overhang_mm", "mass_g", bearings=4)
    tilts = [degrees(6 / 22.5), degrees(15 / 30), 45, degrees(15 / 30)]
    assert [each["held"] for each in pile["static_tilts"]] == pytest.approx(tilts, abs=0.05)
    assert pile["static_tilt_deg"] == pytest.approx(sum(tilts) / 4, abs=0.05)
    assert pile["weakest_static_tilt_deg"] == pytest.approx(tilts[0], abs=0.05)
    assert (pile["overhang_mm"], pile["mass_g"], pile["first_to_fall"]) == (36, 40, "b1")


def test_each_seed_has_the_static_limit_of_its_own_errors():
    scene = exact(*LEAN).replace(placement_error_mm=0.2)
    found = sweep(
        scene, {"pieces.b3.mass_g": [10]}, piles=3, bearings=1, metrics="static_tilt_deg", workers=1
    )
    tilts = {pile["static_tilt_deg"] for pile in found.to_dict()["points"][0]["piles"]}
    assert list(tilts) == pytest.approx([degrees(6 / 22.5)] * 3, abs=1)


@pytest.mark.parametrize("metric", ["static_tilt_deg", "height_mm"])
def test_a_stacks_structure_has_its_joints(metric):
    joints = measured(exact(*LEAN), metric)["structure"]["joints"]
    assert [(each["piece"], each["on"]) for each in joints if each["gives_way"]] == [("b1", "b0")]
    assert len(joints) == 4
    assert [*joints[0]["at_mm"], joints[0]["opening"]] == pytest.approx([24, 0, 15, 0.75], abs=0.01)
    assert joints[0]["force_n"] == pytest.approx([0, 0, 30 * 9.81e-3], abs=1e-3)


def test_a_stack_that_statics_cannot_hold_is_not_built():
    pile = measured(exact(*FALLS), "static_tilt_deg")
    assert not pile["built"] and "top gives way" in pile["why_not"]


def test_a_stack_that_statics_cannot_judge_has_null_and_reaches_no_target():
    pile = measured(exact(*THROWN), "static_tilt_deg")
    assert (pile["built"], pile["static_tilt_deg"]) == (True, None)
    assert pile["warnings"] == ["Statics cannot judge the stack: die starts moving."]
    found = tune(exact(*THROWN), ["pieces.die.box_mm.0=9:20"], ["static_tilt_deg=max"], trials=2, workers=1)
    assert not found.reached and "measured on 0 fresh piles" in found.targets[0]["verdict"]


def test_a_search_measures_a_design_with_no_placement_error_once(monkeypatch):
    jobs, measure = [], piles.measure_pile
    monkeypatch.setattr(piles, "measure_pile", lambda job: jobs.append(job) or measure(job))
    vary = ["pieces.b3.position_mm.0=20:40"]
    found = tune(exact(*LEAN), vary, ["static_tilt_deg>=10"], trials=3, bearings=1, check_piles=2, workers=1)
    assert found.reached and len(jobs) == 3 + 2
    assert not any(trial.not_built for trial in found.trials)


def test_a_study_of_every_metric_goes_on_with_the_new_ones(monkeypatch, tmp_path):
    def run(count):
        scene = exact(block(60, 60, 6), friction=0.1)
        return stability(scene, piles=count, bearings=1, study=tmp_path / "s.db", workers=1).to_dict()

    with monkeypatch.context() as earlier:
        earlier.setattr(piles, "measure_pile", lambda job: old | {"seed": job.seed})
        names = ["pieces", "settle_s", "creep_mm", "height_mm", "overlap_mm"]
        names += ["tilt_deg", "weakest_tilt_deg", "knock_mm_s", "weakest_knock_mm_s"]
        old = dict.fromkeys(names, 1) | {"built": True, "stalled": False, "warnings": []}
        run(1)
    with closing(sqlite3.connect(tmp_path / "s.db")) as database:
        (plan,) = database.execute("SELECT json FROM results WHERE key = 'plan'").fetchone()
    assert json.loads(plan)["flags"]["metrics"] == names and set(metrics.METRICS) - set(names)
    assert [pile["static_tilt_deg"] for pile in run(2)["piles"]] == [
        None,
        pytest.approx(degrees(0.1), abs=0.05),
    ]


@pytest.mark.parametrize(
    ("errors_deg", "refinement", "why"),
    [
        ({1: 0}, 1, None),
        ({1: -4, 2: 0}, 2, None),
        ({1: -4, 2: -4}, 2, "upper bound"),
        ({1: -6, 2: -4, 4: -2}, 4, "had not converged"),
    ],
)
def test_a_tilt_that_differs_from_statics_is_refined(errors_deg, refinement, why, monkeypatch, tmp_path):
    decide = DisturbedMove.decide

    def with_error(move):
        decide(move)
        move.held_deg += errors_deg[move.disturbance.refinement]

    monkeypatch.setattr(DisturbedMove, "decide", with_error)
    result = topple(exact(block(10, 30, 60)), bearing=0, record=tmp_path / "t.mcap")
    found = result.to_dict()
    assert (found["refinement"], found["static_deg"]) == (refinement, pytest.approx(degrees(1 / 6), abs=0.01))
    assert why in result.text() if why else found["why_differs"] is None
    recording = open_recording(tmp_path / "t.mcap")
    assert recording.setup.disturbance.refinement == refinement
    assert verify(recording).ok


def test_a_difference_from_statics_at_a_ridge_is_put_down_to_the_ridge(monkeypatch):
    decide = DisturbedMove.decide

    def with_error(move):
        decide(move)
        move.held_deg = 30

    monkeypatch.setattr(DisturbedMove, "decide", with_error)
    monkeypatch.setattr(DisturbedMove, "shifted_mm", 0)
    card = {"box_mm": [0.3, 63, 88]}
    cards = [
        card | {"position_mm": [side * 15.18984, 0, 41.39778], "rotation_deg": [0, -side * 20, 0]}
        for side in (-1, 1)
    ]
    assert "edge to edge" in topple(exact(*cards), bearing=0).text()


@pytest.mark.parametrize("kind", ["tilt", "knock"])
@pytest.mark.parametrize(
    ("scene", "how"),
    [
        (exact(block(60, 60, 6), friction=0.3), "slid"),
        (exact(block(10, 30, 60)), "tipped"),
        (exact({"cylinder_mm": [20, 60], "position_mm": [0, 0, 30]}), "tipped"),
        (sandbox(BALL, friction=1, rolling_friction_mm=0.3), "rolled"),
    ],
    ids=["tile", "post", "cylinder", "ball"],
)
def test_each_test_says_how_the_piece_fell(scene, how, kind):
    result = topple(scene, test=kind, bearing=45 * (how == "rolled"))
    assert result.to_dict()["how"] == how and f"It {how}." in result.text()


@pytest.mark.parametrize(("eggs", "friction", "how"), [(0, 0.4, "slid"), (1, 1.5, "rolled")])
def test_a_lizard_slides_off_the_dragon_and_an_egg_rolls(eggs, friction, how):
    keys = ["lizards.count=1", f"eggs.count={eggs}", FLAT_BACK, "dragon.back_depth_mm=0.5"]
    keys += [f"materials.{name}.friction={friction}" for name in ("dragon", "lizard", "egg")]
    assert topple(load_scene(overrides=keys), bearing=0).to_dict()["how"] == how
