"""Intervals and verdicts, on made-up piles whose truth is known."""

import re

import numpy as np
import pytest
from scipy import stats

from sim.lab.comparison import compare
from sim.lab.measure import statistics
from sim.lab.measure.procedure import known_metrics
from sim.scene.load import load_scene

METRICS = known_metrics(load_scene())
TILT = {"tilt_deg": METRICS["tilt_deg"]}
MEASURED = {name: metric for name, metric in METRICS.items() if not metric.is_rate}


def piles_of(values, metrics=TILT):
    return [
        {"seed": seed, "built": value is not None, "stalled": False} | dict.fromkeys(metrics, value)
        for seed, value in enumerate(values)
    ]


def noise(rng, count, shift=0.0):
    return [pile | {name: rng.normal(9 + shift, 2) for name in MEASURED} for pile in piles_of([0] * count)]


def tilt_verdict(first, second):
    return compare(piles_of(first), piles_of(second), TILT).differences["tilt_deg"]


def test_intervals_cover_the_true_mean_95_times_in_100():
    rng = np.random.default_rng(0)
    found = [statistics.estimate(rng.normal(3, 1, 5)) for _ in range(1000)]
    assert np.mean([each["low"] < 3 < each["high"] for each in found]) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("wins", [0, 3, 10])
def test_a_rates_interval_is_wilsons(wins):
    found = statistics.estimate([1] * wins + [0] * (10 - wins), statistics.RATE)
    assert (found["low"], found["high"]) == pytest.approx(
        stats.binomtest(wins, 10).proportion_ci(method="wilson")
    )


def test_an_interval_stays_within_what_its_metric_can_be():
    found = statistics.summarise(piles_of([20, 60]), TILT).to_dict()["tilt_deg"]
    assert (found["low"], found["high"]) == (0, 90)


def test_games_that_happen_to_agree_do_not_make_a_certainty():
    assert statistics.estimate([0, 0, 0], METRICS["eggs_lost"])["high"] > 0.5


def test_means_leave_out_piles_that_were_not_built():
    summary = statistics.summarise(piles_of([10, None, 20]), TILT).to_dict()
    assert (summary["tilt_deg"]["mean"], summary["tilt_deg"]["n"], summary["not_built"]) == (15, 2, 1)


def test_like_scenes_are_seldom_called_different_and_unlike_ones_are(monkeypatch):
    monkeypatch.setattr(statistics, "count_to_resolve", lambda *_: 99)  # slow, and beside the point
    rng = np.random.default_rng(0)
    alarms = [compare(noise(rng, 8), noise(rng, 8), MEASURED).to_dict()["differ"] for _ in range(200)]
    assert np.mean(alarms) < 0.08
    assert compare(noise(rng, 8), noise(rng, 8, shift=5), MEASURED).to_dict()["differ"]


def test_inputs_and_solver_error_are_shown_but_not_tested():
    rng = np.random.default_rng(0)
    first = noise(rng, 8)
    second = [pile | {name: pile[name] + 7 for name in ("eggs", "creep_mm", "overlap_mm")} for pile in first]
    found = compare(first, second, MEASURED).to_dict()
    assert not found["differ"]
    assert found["differences"]["eggs"]["mean"] == pytest.approx(7)
    assert found["differences"]["eggs"]["verdict"] == "not tested: an input"
    assert found["differences"]["creep_mm"]["verdict"] == "not tested: solver error"


def test_the_p_that_is_shown_is_the_one_that_decides():
    rng = np.random.default_rng(0)
    first = noise(rng, 5)
    second = [
        pile | {"tilt_deg": pile["tilt_deg"] + more}
        for pile, more in zip(first, [1, 2, 3, 4, 6], strict=True)
    ]
    comparison = compare(first, second, MEASURED)
    table, note = comparison.table()
    (row,) = (row for row in table.rows if row[0] == TILT["tilt_deg"].label)
    assert comparison.differences["tilt_deg"]["p"] < 0.05 < float(row[3])
    assert row[4].startswith("inconclusive")
    assert "Holm" in note


def test_a_narrow_interval_round_nothing_bounds_the_difference():
    found = tilt_verdict([30] * 4, [30.5, 29.5, 30.5, 29.5])
    bound = float(found["verdict"].removeprefix("no difference larger than "))
    assert found["high"] <= bound < 1.1 * found["high"]


def test_the_piles_that_an_inconclusive_verdict_asks_for_mostly_settle_it():
    deltas = np.array([-2, 0, 3, 5, 9])
    needed = int(
        re.fullmatch(
            r"inconclusive: about (\d+) piles would settle it", tilt_verdict([30] * 5, 30 + deltas)["verdict"]
        )[1]
    )
    rng = np.random.default_rng(0)
    again = [tilt_verdict([30] * needed, rng.normal(33, deltas.std(ddof=1), needed)) for _ in range(100)]
    assert 0.7 < np.mean([found["differs"] for found in again]) < 0.92


def test_one_pair_settles_nothing():
    assert tilt_verdict([10], [50])["verdict"].startswith("inconclusive")


def test_a_scene_that_seldom_builds_differs_and_piles_are_paired_by_seed():
    found = compare(piles_of(range(20, 30)), piles_of([None] * 8 + [28, 29])[1:], TILT).differences
    assert found["built"]["differs"]
    assert (found["tilt_deg"]["n"], found["tilt_deg"]["mean"]) == (2, 0)
