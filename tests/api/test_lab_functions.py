"""The lab as functions."""

import inspect
from functools import partial

import pandas as pd
import pytest
from helpers import sandbox, tabletop_json

import sim
from sim.lab import autoplay
from sim.lab.run.study import OWN_BOTS
from sim.scene.load import save_scene

BLOCK = {"box_mm": [40, 40, 10], "position_mm": [0, 0, 5]}
QUICK = {"piles": 2, "bearings": 1, "workers": 1}
QUICK_FLAGS = ["--piles", 2, "--bearings", 1, "--workers", 1]
FRICTION = "materials.table.friction"
TWO_LIZARDS = {"lizards.count": 2, "eggs.count": 0}


@pytest.fixture
def block(tmp_path):
    save_scene(sandbox(BLOCK, friction=0.2), tmp_path / "block.toml", "A block.")
    return tmp_path / "block.toml"


def test_stability_gives_the_commands_json_and_rows_for_pandas(block, tmp_path):
    result = sim.stability(block, metrics=["tilt_deg"], **QUICK)
    assert result.to_dict() == tabletop_json("stability", block, "--metrics", "tilt_deg", *QUICK_FLAGS)
    frame = pd.DataFrame(result.rows)
    assert frame.seed.tolist() == [0, 1]
    assert frame.tilt_deg.mean() == pytest.approx(11.3, abs=1)
    result.save_report(tmp_path / "r.html")
    assert "Stability" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_sweep_gives_the_commands_json(block):
    result = sim.sweep(block, vary={FRICTION: (0.1, 0.2)}, metrics="tilt_deg", **QUICK)
    command = ["sweep", block, "--vary", f"{FRICTION}=0.1,0.2", "--metrics", "tilt_deg", *QUICK_FLAGS]
    assert result.to_dict() == tabletop_json(*command)
    assert pd.DataFrame(result.rows).groupby(FRICTION).tilt_deg.mean().is_monotonic_increasing


def test_tune_gives_the_commands_json_and_scene(block, tmp_path):
    result = sim.tune(block, vary={FRICTION: (0.1, 0.2)}, target="tilt_deg>=3", trials=2, **QUICK)
    command = ["tune", block, "--vary", f"{FRICTION}=0.1:0.2", "--target", "tilt_deg>=3", "--trials", 2]
    out = tmp_path / "tuned.toml"
    assert result.to_dict() | {"out": str(out)} == tabletop_json(*command, *QUICK_FLAGS, "--out", out)
    result.save_scene(tmp_path / "saved.toml")
    assert result.reached and result.scene == sim.load_scene(out) == sim.load_scene(tmp_path / "saved.toml")
    assert list(pd.DataFrame(result.rows)) == [FRICTION, "tilt_deg", "not_built", "stalled", "engine"]


def test_autoplay_gives_the_commands_json():
    result = sim.autoplay("conan-dragon", players=["bot:random", "bot:random"], seed=2)
    flags = ["--players", "bot:random,bot:random", "--seed", 2]
    assert result.to_dict() == tabletop_json("autoplay", "conan-dragon", *flags)


def test_a_lambda_takes_a_seat_on_local_workers_with_the_same_results():
    scene, players = sim.load_scene(overrides=TWO_LIZARDS), [lambda table: table.grips()[0], "bot:careful"]
    here, apart = (sim.autoplay(scene, players=players, games=2, swap_seats=True, workers=n) for n in (1, 2))
    assert here.to_dict() == apart.to_dict()
    assert pd.DataFrame(here.rows).bots_1.tolist() == ["lambda", "careful"]


def test_a_bot_that_gives_no_move_is_named_and_its_own_errors_come_through():
    scene = sim.load_scene(overrides=TWO_LIZARDS)
    with pytest.raises(sim.InputError, match="lambda returned a NoneType"):
        sim.autoplay(scene, players=[lambda table: None])
    with pytest.raises(ZeroDivisionError):
        sim.autoplay(scene, players=[lambda table: 1 / 0])


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: sim.stability(piles=0),
        lambda: sim.stability(piles="many"),
        lambda: sim.stability(workers=0),
        lambda: sim.stability(metrics=["wobble"]),
        lambda: sim.sweep(vary={"eggs.count": 3}),
        lambda: sim.tune(vary={"eggs.count": (1, 5)}),
        lambda: sim.autoplay(players=["Ann", "bot:careful"]),
        lambda: sim.autoplay("toy-blocks"),
    ],
)
def test_a_wrong_argument_is_an_input_error(wrong):
    with pytest.raises(sim.InputError):
        wrong()


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (lambda: sim.stability(piles=0), "`piles` must be from 1 to 100,000"),
        (lambda: sim.stability(metrics="wobble"), "`metrics`: there is no metric"),
        (lambda: sim.stability("toy-blocks", bot="hasty"), "Leave out `bot`."),
        (
            lambda: sim.tune(vary={"eggs.count": (5, 1)}, target="turns=min"),
            "`vary` eggs.count=5:1: the first",
        ),
        (
            lambda: sim.tune(vary={"eggs.count": (1, 5)}, target="turns=min", check_piles=1),
            "`check_piles` must",
        ),
        (lambda: sim.autoplay(study="."), "Name a file with `study`."),
    ],
)
def test_an_error_names_the_keyword_and_not_the_flag(wrong, cause):
    with pytest.raises(sim.InputError) as raised:
        wrong()
    assert cause in str(raised.value) and "--" not in str(raised.value)


def test_a_function_shows_its_keywords_with_their_types_and_defaults():
    scene, *keywords = inspect.signature(sim.tune).parameters.values()
    assert (scene.name, scene.kind, scene.default) == (
        "scene",
        scene.POSITIONAL_OR_KEYWORD,
        "dreaming-dragon",
    )
    assert {"vary", "target", "check_piles", "study"} < {each.name for each in keywords}
    assert "trials: int = 20" in map(str, keywords)


def pull(table, speed):
    return sim.Pull(table.grips()[0], speed)


def test_a_study_notices_a_bots_arguments(tmp_path):
    def play(speed):
        scene = sim.load_scene(overrides={"lizards.count": 1, "eggs.count": 0})
        return sim.autoplay(scene, players=[partial(pull, speed=speed)], study=tmp_path / "s.db").to_dict()

    assert play(45) == play(45)
    with pytest.raises(sim.StudyError, match="a bot's code or arguments"):
        play(1200)


def test_a_study_that_knew_a_bot_by_name_alone_resumes_and_then_holds_it_to_its_code(monkeypatch, tmp_path):
    def play(speed):
        scene = sim.load_scene(overrides={"lizards.count": 1, "eggs.count": 0})
        return sim.autoplay(scene, players=[partial(pull, speed=speed)], study=tmp_path / "s.db").to_dict()

    def without_digests(*given, plain=autoplay.opened_run, **flags):
        del flags[OWN_BOTS]
        return plain(*given, **flags)

    with monkeypatch.context() as earlier:
        earlier.setattr(autoplay, "opened_run", without_digests)
        first = play(45)
    with pytest.warns(UserWarning, match="by name alone"):
        assert play(45) == first
    with pytest.raises(sim.StudyError, match="a bot's code or arguments"):
        play(1200)


def test_what_a_bot_learns_in_one_game_does_not_reach_the_next():
    turns = []

    def counting(table):
        assert len(turns) == table.turns
        turns.append(table.turns)
        return table.grips()[0]

    scene = sim.load_scene(overrides={"lizards.count": 1, "eggs.count": 0})
    assert len(sim.autoplay(scene, players=[counting], games=2, workers=1).rows) == 2
    assert not turns
