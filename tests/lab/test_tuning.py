import sqlite3
from contextlib import closing

import pytest
from helpers import tabletop_json

from sim.errors import InputError, StudyError
from sim.games.dreaming_dragon.metrics import METRICS
from sim.lab import tuning
from sim.lab.search import Search, parse_ranges, parse_target
from sim.lab.study import Study
from sim.scene.load import load_scene

# One lizard's height follows its scale, so the right answer is known.
LONE = ["--set", "lizards.count=1", "--set", "eggs.count=0", "--piles", "1", "--workers", "1"]
SCALE = ["--vary", "lizards.scale=0.6:1.4"]


def search_for(target, *ranges):
    scene = load_scene()
    return Search(
        scene=scene, ranges=parse_ranges(ranges, scene), target=parse_target(target, METRICS), seed=0, piles=2
    )


def tuned_on(world, search, trials=25):
    """The search alone, on a made-up world in which a formula stands for the physics."""
    seeds = []

    def spread(work, jobs):
        for job in jobs:
            seeds.append(job.seed)
            value = world(job.layout.materials["egg"].friction, job.layout.materials["lizard"].friction)
            yield {"built": value is not None} | dict.fromkeys(METRICS, value)

    return tuning.tune(search, Study(search, None), trials, 4, None, spread, lambda: None), seeds


BOTH = ["materials.egg.friction=0:1", "materials.lizard.friction=0:1"]


def test_the_search_meets_a_target_checks_it_on_fresh_seeds_and_names_the_key_that_matters():
    result, seeds = tuned_on(lambda egg, lizard: 40 * egg, search_for("tilt_deg=12", *BOTH))
    assert result["reached"]
    assert result["best"]["materials.egg.friction"] == pytest.approx(0.3, abs=0.03)
    assert set(seeds[-4:]).isdisjoint(seeds[:-4])
    assert [found["matters"] for found in result["importance"].values()] == [True, False]
    assert next(iter(result["importance"])) == "materials.egg.friction"


@pytest.mark.parametrize(("target", "best"), [("tilt_deg=min", 0.5), ("tilt_deg=max", 1)])
def test_the_search_avoids_settings_that_fail_to_build(target, best):
    result, _ = tuned_on(lambda egg, lizard: egg if egg > 0.5 else None, search_for(target, *BOTH))
    assert result["achieved"] == pytest.approx(best, abs=0.08)


def test_when_nothing_builds_the_target_is_unreachable():
    result, _ = tuned_on(lambda egg, lizard: None, search_for("tilt_deg=max", *BOTH), trials=7)
    assert (result["reached"], result["achieved"]) == (False, None)


def test_an_unreachable_target_exits_1_and_still_writes_its_best(tmp_path):
    out = tmp_path / "x.toml"
    result = tabletop_json(
        "tune", *LONE, *SCALE, "--target", "height_mm=500", "--trials", 3, "--out", out, code=1
    )
    assert "unreachable" in result["verdict"]
    best = max(trial["settings"]["lizards.scale"] for trial in result["history"])
    assert load_scene(out) == load_scene(
        overrides=["lizards.count=1", "eggs.count=0", f"lizards.scale={best}"]
    )


@pytest.mark.parametrize("kind", ["text", "database"])
def test_another_file_is_not_taken_for_a_study_or_touched(kind, tmp_path):
    path = tmp_path / "mine.db"
    if kind == "text":
        path.write_text("notes " * 100)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE notes (text)")
    before = path.read_bytes()
    with pytest.raises(StudyError, match="not a tuning study"):
        Study(search_for("tilt_deg=12", *BOTH), path)
    assert path.read_bytes() == before


def test_whole_number_keys_take_whole_steps():
    ranges = parse_ranges(
        ["eggs.count=5:15", "physics.steps_per_second=120:360", "dragon.back_depth_mm=2:9"], load_scene()
    )
    assert [span.step for span in ranges.values()] == [1, 60, None]


@pytest.mark.parametrize(
    ("target", "vary", "cause"),
    [
        ("tilt=12", BOTH[0], "Did you mean tilt_deg"),
        ("tilt_deg=nan", BOTH[0], "needs a number"),
        ("tilt_deg", BOTH[0], "needs a number"),
        ("tilt_deg=12", "eggs.count=9:3", "LOW below HIGH"),
        ("tilt_deg=12", "eggs.count=1:99", "from 0 to 15"),
        ("tilt_deg=12", "eggs.count=1.5:9", "whole number"),
        ("tilt_deg=12", "eggs.cuont=1:9", "Did you mean count"),
        ("tilt_deg=12", "name=1:9", "not a number"),
    ],
)
def test_a_bad_search_names_its_fault(target, vary, cause):
    with pytest.raises(InputError, match=cause):
        search_for(target, vary)
