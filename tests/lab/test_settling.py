"""`--until-settled` and the baseline's cache, in made-up worlds whose truth is known."""

from contextlib import nullcontext
from itertools import count

import numpy as np
import pytest
from lab_helpers import BLOCK, make_up_piles, stability

from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.lab import settling
from sim.lab import stability as lab_stability
from sim.lab.measure.statistics import FIXED, LEVEL, SEQUENTIAL
from sim.lab.requests import Feedback, StabilityRequest
from sim.lab.run import pile_cache, workers
from sim.scene.load import load_scene

KEYS = {"metrics": ["tilt_deg"], "workers": 1}
LOOKS = np.arange(10, 401)


def wood(friction):
    return load_scene(BLOCK, [f"materials.wood.friction={friction}"])


@pytest.fixture
def jobs(monkeypatch):
    """The tilt is 10° for each unit of friction, give or take 3°."""

    def world(job):
        friction = job.layout.materials["wood"].friction
        return {
            "tilt_deg": np.random.default_rng([job.seed, int(100 * friction)]).normal(20 + 10 * friction, 3)
        }

    return make_up_piles(monkeypatch, world)


def ever_alarmed(method, draws):
    """The share of studies, one to a row, in which any look finds a mean other than 0."""
    sums, squares = (np.cumsum(draws**power, axis=1)[:, LOOKS - 1] for power in (1, 2))
    t_squared = sums**2 * (LOOKS - 1) / np.maximum(LOOKS * squares - sums**2, 1e-9)
    return (t_squared > np.square([method.critical_t(each, LEVEL) for each in LOOKS])).any(axis=1).mean()


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.normal(size=size),
        lambda rng, size: rng.binomial(15, 0.4, size) - rng.binomial(15, 0.4, size),
        lambda rng, size: rng.exponential(size=size) - rng.exponential(size=size),
        lambda rng, size: rng.binomial(1, 0.1, size) - rng.binomial(1, 0.1, size),
    ],
    ids=["normal", "eggs", "long tails", "mostly none"],
)
def test_a_look_after_every_pile_seldom_raises_a_false_alarm(draw):
    draws = draw(np.random.default_rng(0), (2000, LOOKS[-1]))
    assert ever_alarmed(SEQUENTIAL, draws) < 0.05
    assert ever_alarmed(FIXED, draws) > 0.2
    assert ever_alarmed(SEQUENTIAL, draws + 0.3 * draws.std()) > 0.95


def test_the_sign_test_seldom_raises_a_false_alarm_either():
    rises = np.random.default_rng(0).integers(2, size=(2000, 150)).cumsum(axis=1)
    alarms = [[SEQUENTIAL.p_of_signs(rose, n - rose) < 0.05 for rose in range(n + 1)] for n in range(1, 151)]
    assert (
        np.any([np.take(each, rose) for each, rose in zip(alarms, rises.T, strict=True)], axis=0).mean()
        < 0.05
    )
    assert SEQUENTIAL.p_of_signs(12, 1) < 0.05


@pytest.mark.parametrize("piles", [10, 50, 5000])
def test_an_interval_ends_where_the_test_turns(piles):
    assert SEQUENTIAL.p_of_t(SEQUENTIAL.critical_t(piles, LEVEL), piles) == pytest.approx(1 - LEVEL)


@pytest.mark.parametrize(("friction", "verdict"), [(0.8, "differs"), (0.51, "no difference larger than")])
def test_piles_are_added_until_the_verdict_is_reached(jobs, friction, verdict):
    found = stability(wood(0.5), against=wood(friction), until_settled=True, piles=2, **KEYS).to_dict()
    assert found["comparison"]["differences"]["tilt_deg"]["verdict"].startswith(verdict)
    assert found["until_settled"] == {"settled": True, "piles": len(jobs) / 2, "unsettled": []}
    assert len(found["piles"]) == len(found["against"]["piles"]) == len(jobs) / 2 > 2


@pytest.mark.parametrize(("direction", "friction", "word"), [("higher", 0.4, "rise"), ("lower", 0.6, "drop")])
def test_a_question_with_a_direction_is_settled_sooner(jobs, direction, friction, word):
    def verdict(**keys):
        found = stability(wood(0.5), against=wood(friction), until_settled=True, **keys, **KEYS)
        return found.planned, found.comparison.differences["tilt_deg"], found.comparison.verdicts[0]

    piles, found, sentence = verdict(direction=direction)
    assert piles < verdict()[0]
    bound = float(found["verdict"].removeprefix(f"no {word} larger than "))
    assert {"higher": found["high"], "lower": -found["low"]}[direction] <= bound <= 2
    assert found["verdict"] in sentence


def test_one_scene_is_measured_until_its_means_are_known_to_within_their_margins(jobs):
    found = stability(wood(0.5), until_settled=True, **KEYS).to_dict()["summary"]["tilt_deg"]
    assert 1.7 < found["high"] - found["mean"] <= 2


def test_the_order_in_which_workers_finish_changes_nothing(jobs, monkeypatch):
    def last_first(self):
        key, work, job = self._waiting.pop()
        return key, work(job)

    in_order = stability(wood(0.5), until_settled=True, **KEYS).to_dict()
    monkeypatch.setattr(workers._ThisProcess, "next_result", last_first)
    assert stability(wood(0.5), until_settled=True, **KEYS).to_dict() == in_order


def test_it_stops_when_the_time_is_up_shows_what_is_left_and_goes_on(jobs, monkeypatch, tmp_path):
    monkeypatch.setattr(settling, "monotonic", lambda: 5 * len(jobs))
    keys, totals = {"against": wood(0.55), "until_settled": True, "study": tmp_path / "s.db", **KEYS}, []
    feedback = Feedback(progress=lambda *_: nullcontext(totals.append))
    stopped = lab_stability.stability(StabilityRequest(wood(0.5), minutes=2, **keys), feedback)
    assert stopped.to_dict()["until_settled"] == {"settled": False, "piles": 12, "unsettled": ["tilt_deg"]}
    assert (totals[0], totals[-1], stopped.interrupted) == (20, 24, False)
    assert "Not settled after 12 piles: tilt_deg." in str(stopped.blocks())
    resumed = stability(wood(0.5), minutes=1000, **keys).to_dict()["until_settled"]
    assert (resumed["settled"], 2 * resumed["piles"]) == (True, len(jobs))


@pytest.mark.parametrize(
    ("keys", "need"), [({"minutes": 1}, "until-settled"), ({"direction": "lower"}, "against")]
)
def test_a_flag_that_would_do_nothing_is_refused(keys, need):
    with pytest.raises(InputError, match=f"--{need}"):
        stability(wood(0.5), **keys)


def test_a_baseline_is_not_simulated_again_unless_something_that_decides_it_has_changed(jobs, monkeypatch):
    seconds = count(60)

    def simulated(first, **keys):
        jobs.clear()
        found = stability(first, against=wood(next(seconds) / 100), **{"piles": 3} | KEYS | keys)
        return sum(job.scene == first for job in jobs), found.to_dict()["piles"]

    alone = stability(wood(0.5), piles=3, **KEYS).to_dict()["piles"]
    assert simulated(wood(0.5)) == (0, alone)
    assert simulated(wood(0.5), piles=5)[0] == 2
    assert simulated(wood(0.6))[0] == 0
    assert simulated(wood(0.4))[0] == simulated(wood(0.5), bearings=2)[0] == 3
    for path in cache_folder().glob("piles/*/1.json.gz"):
        path.write_bytes(path.read_bytes()[:-9])
    assert simulated(wood(0.5)) == (1, alone)
    monkeypatch.setattr(pile_cache, "build_fingerprint", lambda engine: "another")
    assert simulated(wood(0.5))[0] == 3


def test_the_cache_is_bounded(jobs, monkeypatch):
    monkeypatch.setattr(pile_cache, "_MOST_SCENES", 2)
    monkeypatch.setattr(pile_cache, "_MOST_PILES", 3)
    for friction in (0.1, 0.2, 0.3):
        stability(wood(friction), piles=5, **KEYS)
    assert len(list(cache_folder().glob("piles/*/*"))) == 6


def test_a_second_scene_can_be_added_to_a_study_but_not_changed(jobs, monkeypatch, tmp_path):
    monkeypatch.setattr(pile_cache, "_MOST_PILES", 0)
    keys = {"piles": 3, "study": tmp_path / "s.db", **KEYS}
    stability(wood(0.5), **keys)
    assert stability(wood(0.5), against=wood(0.6), **keys).comparison.changes
    assert len(jobs) == 6
    with pytest.raises(InputError, match="friction"):
        stability(wood(0.5), against=wood(0.7), **keys)
