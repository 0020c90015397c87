"""A second opinion from the other engine: `stability --cross-check`, and the confirmation in `tune`."""

import sys

import pytest
from lab_helpers import BLOCK, block, degrees, exact, make_up_piles, stability, tune

from sim.core.disturbance import DisturbedMove
from sim.errors import InputError
from sim.lab.report.contents import write_report
from sim.scene.load import load_scene

FRICTION = "materials.table.friction"


def outcomes(result):
    return {each["about"]: each["holds_on_both"] for each in result.to_dict()["cross_check"]["conclusions"]}


@pytest.mark.parametrize("engines", [("pybullet", "rapier"), ("rapier", "pybullet")])
def test_the_very_same_pile_is_tested_on_the_other_engine(engines, monkeypatch):
    tested, begin = [], DisturbedMove.__init__

    def noted(move, specimen, pile, disturbance):
        tested.append((specimen.layout.physics.engine, pile, disturbance))
        begin(move, specimen, pile, disturbance)

    monkeypatch.setattr(DisturbedMove, "__init__", noted)
    scene = load_scene(overrides=["lizards.count=2", "eggs.count=1"])
    keys = {"piles": 1, "bearings": 1, "metrics": "tilt_deg,settle_s", "workers": 1}
    found = stability(scene, engine=engines[0], cross_check=True, **keys).to_dict()
    first, second = tested
    assert (first[0], second[0]) == (found["engine"], found["cross_check"]["engine"]) == engines
    assert first[1:] == second[1:]
    assert found["cross_check"]["piles"][0]["settle_s"] is None


def test_a_comparison_of_blocks_holds_on_both_and_a_study_gains_its_cross_check(tmp_path):
    first, second = (exact(block(60, 60, 6), friction=friction) for friction in (0.2, 0.4))
    keys = {"piles": 3, "bearings": 1, "metrics": "tilt_deg", "workers": 1, "study": tmp_path / "s.db"}
    alone = stability(first, against=second, **keys).to_dict()
    result = stability(first, against=second, cross_check=True, **keys)
    found = result.to_dict()
    check = found.pop("cross_check")
    assert found == alone
    assert check["against"]["summary"]["tilt_deg"]["mean"] == pytest.approx(degrees(0.4), abs=1)
    assert set(outcomes(result).values()) == {True}
    assert check["verdict"].startswith("Holds on both engines: The change in tilt_deg; ")
    assert check["verdict"] in result.blocks()
    write_report(result, tmp_path / "r.html")
    assert check["verdict"] in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_conclusion_that_one_engine_alone_gives_is_named(monkeypatch):
    def world(job):
        is_second = job.scene.name == "Second"
        effect = 10 * (is_second and job.scene.physics.engine == "pybullet")
        noise = 200 * (job.seed % 2) * (job.scene.physics.engine == "rapier") - 100
        return {"tilt_deg": 20 + effect + job.seed / 10, "knock_mm_s": 300 + noise}

    make_up_piles(monkeypatch, world)
    scene = exact(block(9, 9, 9))
    keys = {"piles": 4, "metrics": "tilt_deg,knock_mm_s", "workers": 1, "cross_check": True}
    found = outcomes(stability(scene, against=scene.replace(name="Second"), **keys))
    assert found["The change in tilt_deg"] is False
    assert found["First scene: The mean of tilt_deg"] is True
    assert found["Second scene: The mean of tilt_deg"] is False
    assert found["First scene: The mean of knock_mm_s"] is None


def test_a_stack_that_stands_on_one_engine_alone_is_named(monkeypatch):
    make_up_piles(
        monkeypatch, lambda job: {"tilt_deg": 1} if job.scene.physics.engine == "pybullet" else None
    )
    result = stability(load_scene(BLOCK), piles=2, metrics="tilt_deg", workers=1, cross_check=True)
    assert outcomes(result) == {"Which piles stand": False}


def test_a_cross_check_with_nothing_to_repeat_or_no_second_engine_is_refused(monkeypatch):
    with pytest.raises(InputError, match="names none of them"):
        stability(BLOCK, metrics="height_mm", cross_check=True)
    monkeypatch.delitem(sys.modules, "sim.engine.rapier.backend", raising=False)
    monkeypatch.delitem(sys.modules, "sim.engine.rapier.gantry", raising=False)
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    with pytest.raises(InputError, match=r"needs both engines\. Rapier is not installed"):
        stability(BLOCK, cross_check=True)


@pytest.mark.parametrize(("on_pybullet", "reached"), [(29, True), (20, False)])
def test_a_winner_from_rapier_is_reached_only_if_pybullet_confirms_it(on_pybullet, reached, monkeypatch):
    jobs = make_up_piles(
        monkeypatch, lambda job: {"tilt_deg": 30 if job.scene.physics.engine == "rapier" else on_pybullet}
    )
    keys = {"trials": 2, "piles": 2, "workers": 1, "engine": "rapier"}
    result = tune(exact(block(9, 9, 9)), [f"{FRICTION}=0.2:0.9"], ["tilt_deg>=25"], **keys)
    found = result.to_dict()
    assert (found["engine"], found["confirmation"]["engine"]) == ("rapier", "pybullet")
    assert (found["achieved"], found["confirmation"]["targets"][0]["achieved"]) == (30, on_pybullet)
    assert result.reached is found["confirmation"]["all_reached"] is reached
    assert ("PyBullet does not confirm it" in found["verdict"]) is not reached
    confirming = [job.scene for job in jobs if job.scene.physics.engine == "pybullet"]
    assert confirming == [result.scene.on_engine("pybullet")] * 4
