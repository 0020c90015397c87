"""Fitting a scene to measurements."""

import math

import pytest
import tomli_w
from helpers import SAMPLES, assert_refused, sandbox, tabletop, tabletop_json
from lab_helpers import BLOCK, block, degrees

import sim
from sim.core.definition import lay_out
from sim.lab.calibrate import calibrator
from sim.lab.calibrate.fitting import Target, decided_by_greatest, fit_greatest, fit_means
from sim.scene.load import save_scene

LOGS = SAMPLES / "scenes/scene-1-dexterity.toml"
THIN = {"lizards.count": 2, "eggs.count": 1}


@pytest.fixture
def written(tmp_path):
    def write(*entries, scene=BLOCK):
        table = {"format": 1, "scene": str(scene), "measurements": entries}
        (tmp_path / "toy.toml").write_text(tomli_w.dumps(table), encoding="utf-8")
        return tmp_path / "toy.toml"

    return write


def slides(piece, on, *frictions):
    """Three readings that scatter about the textbook's angle."""
    angle = degrees(math.sqrt(math.prod(frictions)))
    return {"piece": piece, "on": on, "slides_at_deg": [angle - 1, angle + 1.2, angle]}


def bounces(piece, on, *restitutions):
    return {"piece": piece, "on": on, "dropped_from_mm": 200, "bounces_to_mm": 200 * math.prod(restitutions)}


@pytest.mark.parametrize("engine", ["pybullet", "rapier"])
def test_textbook_readings_of_a_known_game_give_its_sizes_and_materials_back(written, engine):
    readings = written(
        {"piece": "log", "length_mm": 55, "mass_g": 0.8 * 5.5 * 0.99**2},
        slides("log", "wood", 0.5, 0.5),
        slides("log", "table", 0.5, 0.8),
        {"piece": "berry", "on": "wood", "rolls_at_deg": degrees(0.15 / 6)},
        {"piece": "berry", "on": "table", "rolls_at_deg": degrees(0.5 / 6)},
        bounces("berry", "wood", 0.5, 0.5),
        bounces("berry", "table", 0.5, 0.7),
        scene=LOGS,
    )
    result = sim.calibrate(readings, engine=engine)
    found, (wood, table) = result.to_dict(), (result.scene.materials[name] for name in ("wood", "table"))
    assert result.matched and found["engine"] == result.scene.physics.engine == engine
    assert (result.scene.kinds["log"].scale, wood.density_g_cm3) == pytest.approx((1.1, 0.8), rel=0.01)
    assert (wood.friction, table.friction) == pytest.approx((0.5, 0.8), rel=0.04)
    assert (wood.restitution, table.restitution) == pytest.approx((0.5, 0.7), rel=0.04)
    assert (wood.rolling_friction_mm, table.rolling_friction_mm) == pytest.approx((0.15, 0.5), abs=0.03)
    assert {key.split(".")[1] for key in found["undetermined"]} == {"pincher"}


def test_the_sample_fits_the_dragon_and_leaves_unmeasured_keys_alone():
    thin = sim.load_scene(overrides=THIN)
    result = sim.calibrate(SAMPLES / "measurements-1.toml", scene=thin)
    layout, materials = lay_out(result.scene), result.scene.materials
    assert result.matched and len(result.rows) == 5
    assert layout.mass_g(layout.by_name["lizard-01"]) == pytest.approx(3.1, rel=0.01)
    assert degrees(math.sqrt(materials["lizard"].friction * materials["table"].friction)) == pytest.approx(
        28, abs=1
    )
    assert materials["egg"].restitution * materials["table"].restitution == pytest.approx(140 / 300, rel=0.05)
    assert [materials[name] for name in ("dragon", "pincher")] == [
        thin.materials[name] for name in ("dragon", "pincher")
    ]
    asked = [each["what"] for each in result.to_dict()["measure_next"]]
    assert asked[0] == "lizard on lizard: slides_at_deg"
    assert not {row["what"] for row in result.rows} & set(asked)


def test_the_reading_that_is_asked_for_settles_the_keys_that_it_names(written):
    first = slides("block", "table", 0.3, 0.6)
    before = sim.calibrate(written(first)).to_dict()
    both = ["materials.wood.friction", "materials.table.friction"]
    assert before["measure_next"][0] == {"what": "block on wood: slides_at_deg", "settles": both}
    after = sim.calibrate(written(first, slides("block", "wood", 0.3, 0.3))).to_dict()
    assert set(before["undetermined"]) - set(after["undetermined"]) == set(both)
    assert [after["changed"][key] for key in both] == pytest.approx([0.3, 0.6], rel=0.04)


def test_the_command_names_contradictions_exits_1_and_agrees_with_python(written, tmp_path):
    angles = ({"piece": "block", "slides_at_deg": angle} for angle in (15, 35))
    readings = written({"piece": "Block", "mass_g": 8}, *angles)
    out, report = tmp_path / "out.toml", tmp_path / "out.html"
    found = tabletop_json("calibrate", readings, "--out", out, "--report", report, code=1)
    assert [each["matched"] for each in found["measurements"]] == [True, False, False]
    assert found["contradictions"] == [["block on table: slides_at_deg"] * 2]
    assert "contradict each other" in report.read_text(encoding="utf-8")
    result = sim.calibrate(readings, out=tmp_path / "python.toml")
    assert result.to_dict() | {"out": str(out)} == found
    assert out.read_bytes() == (tmp_path / "python.toml").read_bytes()
    assert sim.load_scene(out) == result.scene


def test_only_the_readings_that_cannot_all_hold_are_named():
    pairs = {("a", "a"): 0.2, ("c", "c"): 0.7, ("b", "b"): 0.2, ("a", "b"): 0.6}
    targets = [
        Target(n, pair, value, 0.95 * value, 1.05 * value) for n, (pair, value) in enumerate(pairs.items())
    ]
    start = dict.fromkeys("abc", 0.5)
    for fit in (fit_means(start, targets), fit_greatest(start, targets)):
        assert fit.contradictions == [[0, 2, 3]]
        assert fit.values["c"] == pytest.approx(0.7, rel=0.001)
    assert decided_by_greatest(targets[3:]) == set()
    assert decided_by_greatest(targets[2:]) == {"a", "b"}


def test_every_reading_of_one_contact_that_disagrees_with_another_is_named():
    targets = [
        Target(n, ("a", "b"), value, 0.95 * value, 1.05 * value) for n, value in enumerate((0.3, 0.3, 0.6))
    ]
    for fit in (fit_means, fit_greatest):
        assert fit({"a": 0.5, "b": 0.5}, targets).contradictions == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"piece": "log", "dropped_from_mm": 100, "bounces_to_mm": 120}, "higher than the drop"),
        ({"piece": "log", "slides_at_deg": [20, 21, 45]}, "repeats disagree"),
        ({"piece": "berry", "slides_at_deg": 20}, "It rolls at"),
        ({"piece": "log", "length_mm": 0.2}, "Check its unit"),
    ],
)
def test_a_reading_that_no_scene_gives_is_explained_and_changes_nothing(written, entry, words):
    result = sim.calibrate(written(entry, scene=LOGS))
    assert not result.matched and result.to_dict()["changed"] == {}
    assert words in result.rows[0]["problem"]


def test_a_resized_piece_keeps_its_load_and_an_odd_one_gets_its_own_mass(written):
    stack = sandbox(block(40, 40, 10), block(20, 20, 10, floor=10), block(10, 10, 10, floor=20.5))
    readings = written(
        {"piece": "piece 0", "length_mm": 60, "mass_g": 27},
        {"piece": "piece 1", "mass_g": 2},
        {"piece": "piece 2", "mass_g": 5},
    )
    result = sim.calibrate(readings, scene=stack)
    assert result.matched and result.to_dict()["warnings"] == []
    assert [piece.mass_g for piece in result.scene.pieces] == [None, None, 5]
    assert [piece.on for piece in result.scene.pieces] == ["table", "piece 0", "piece 1"]


def test_only_the_faults_that_the_fit_brought_are_reported(written):
    hanging = sandbox(block(20, 20, 10, floor=20))
    assert not sim.calibrate(written({"piece": "piece 0", "length_mm": 30}), scene=hanging).to_dict()[
        "warnings"
    ]
    side_by_side = sandbox(block(20, 20, 10), block(20, 20, 10, x=21))
    result = sim.calibrate(written({"piece": "piece 0", "length_mm": 30}), scene=side_by_side)
    assert "starts inside" in result.to_dict()["warnings"][0]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"piece": "lgo", "mass_g": 3}, "no piece 'lgo'.*log"),
        ({"piece": "log", "on": "wod", "slides_at_deg": 20}, "none is called 'wod'.*wood"),
        ({"piece": "stump", "mass_g": 3}, "stump is fixed"),
        ({"piece": "log"}, "no reading"),
        ({"piece": "log", "mas_g": 3}, "mas_g.*mass_g"),
        ({"piece": "log", "mass_g": -3}, "mass_g"),
        ({"piece": "log", "mass_g": math.nan}, "mass_g"),
        ({"piece": "log", "mass_g": []}, "mass_g"),
        ({"piece": "log", "slides_at_deg": [20, 120]}, "slides_at_deg"),
        ({"piece": "log", "bounces_to_mm": 20}, "both dropped_from_mm and bounces_to_mm"),
    ],
)
def test_a_faulty_measurement_is_refused_with_its_file_and_key(written, entry, words):
    with pytest.raises(sim.InputError, match=f"toy.toml: .*{words}"):
        sim.calibrate(written(entry, scene=LOGS))


@pytest.mark.parametrize("content", [b"", b"format = 2", b"format = 1\n[[measurements", bytes(range(256))])
def test_a_file_that_is_not_of_measurements_is_refused(tmp_path, content):
    (tmp_path / "toy.toml").write_bytes(content)
    with pytest.raises(sim.InputError, match=r"toy\.toml"):
        sim.calibrate(tmp_path / "toy.toml")


def test_the_scene_is_found_beside_the_readings_and_neither_is_overwritten(written, tmp_path):
    save_scene(sandbox(block(20, 20, 10)), tmp_path / "mine.toml", "")
    readings = written({"piece": "piece 0", "mass_g": 3}, scene="mine.toml")
    for path in (readings, tmp_path / "mine.toml"):
        before = path.read_bytes()
        assert_refused(tabletop("calibrate", readings, "--out", path), "would overwrite")
        assert path.read_bytes() == before


def test_ctrl_c_writes_no_scene(written, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(calibrator, "simulate", interrupt)
    with pytest.warns(UserWarning, match="Interrupted"):
        result = sim.calibrate(written({"piece": "block", "mass_g": 3}), out=tmp_path / "out.toml")
    assert result.interrupted and not result.matched and not (tmp_path / "out.toml").exists()
