"""sim.Table, used as a program would use it."""

import dataclasses
import math
import subprocess
import sys

import numpy as np
import pytest
from helpers import sandbox

import sim
from sim.engine.backend import installed_engines
from sim.replay.verify import verify

SMALL = {"lizards.count": 4, "eggs.count": 2}
CUBE = {"box_mm": [20, 20, 20]}
WEIGHT_N = 0.008 * 9.81  # of that cube, at the density of water


@pytest.fixture(scope="module")
def dealt():
    with sim.Table(seed=1, players=["Ann", "bot:careful"], overrides=SMALL) as table:
        yield table


@pytest.fixture
def table(dealt):
    with dealt.copy() as table:
        yield table


def cubes(count, **material):
    pieces = [CUBE | {"position_mm": [0, 0, 10 + 20 * level]} for level in range(count)]
    return sandbox(*pieces, density_g_cm3=1, **material)


def first_grip(table):
    return table.grips()[0]


def test_overrides_take_pythons_and_numpys_values():
    values = {
        "materials.egg.friction": np.float32(0.25),
        "eggs.count": np.int64(3),
        "table.size_mm": (900, 700),
    }
    for scene in (sim.load_scene("hard", values), sim.load_scene(sim.load_scene("hard"), values)):
        assert (scene.materials["egg"].friction, scene.eggs.count) == (0.25, 3)
        assert scene.table.size_mm == (900, 700)
    for wrong in ({"egs.count": 3}, {"eggs.count": -1}, {"eggs.count": object()}, {"eggs.count": None}):
        with pytest.raises(sim.SceneError):
            sim.load_scene(overrides=wrong)


def test_a_whole_game_is_refereed_and_its_recording_tells_the_same(tmp_path):
    scores = []
    with sim.Table(
        seed=1, players=[first_grip, "bot:careful"], record=tmp_path / "g.mcap", overrides=SMALL
    ) as table:
        assert table.players == ("first_grip", "Careful bot")
        while not table.over:
            assert table.mover == table.turns % 2
            assert "turn" in [event.kind for event in table.play()]
            scores.append(table.scores)
        assert sum(seat["lizards"] for seat in table.summary()["players"]) >= 3
        assert (table.mover, table.grips(), table.step()) == (None, [], [])
        with pytest.raises(sim.MoveError, match="over"):
            table.play()
    recording = sim.open_recording(tmp_path / "g.mcap")
    assert recording.complete and verify(recording).ok
    assert (recording.events, recording.scores_by_turn) == (table.events, scores)
    assert (recording.scene, recording.seed, recording.players) == (table.scene, 1, table.players)


def test_the_pincher_lifts_a_lizard_by_friction_under_plain_commands(table):
    grip = next(grip for grip in table.grips() if not grip.tilt_deg and not grip.covered_by)
    x, y, z = grip.at_mm
    table.move_pincher((x, y, z + 40), grip.yaw_deg, gap_mm=grip.gap_mm, ticks=40)
    assert math.dist(table.pincher.at_mm, (x, y, z + 40)) < 0.5
    for height in np.linspace(z + 40, z, 40):
        table.move_pincher(np.array([x, y, height]), grip.yaw_deg, gap_mm=grip.gap_mm)
    assert [event.kind for event in table.move_pincher(grip.at_mm, grip.yaw_deg, gap_mm=0, ticks=25)] == [
        "gripped"
    ]
    for height in np.linspace(z, z + 20, 25):
        table.move_pincher((x, y, height), grip.yaw_deg, gap_mm=0)
    assert sum(each.force_n[2] for each in table.contacts(grip.piece) if each.b.startswith("jaw")) > 0
    table.move_pincher((x, y, z + 120), grip.yaw_deg, gap_mm=0, ticks=1000)
    assert grip.piece not in table.poses
    assert (table.turns, table.mover) == (1, 1)


def test_undo_takes_back_a_move_under_way_and_then_a_finished_one(table):
    start, grip = table.poses, first_grip(table)
    table.play(sim.Pull(grip, speed_mm_s=100))
    after = table.poses, table.events
    table.knock(300)
    table.step(5)
    table.undo()
    assert (table.poses, table.events) == after
    table.undo()
    assert (table.poses, table.events, table.scores) == (start, [], (0, 0))
    with pytest.raises(sim.MoveError, match="nothing to undo"):
        table.undo()


def test_no_wrong_argument_changes_the_table(table):
    grip, before = first_grip(table), table.summary()
    for wrong in (
        lambda: table.step(-1),
        lambda: table.step(1.5),
        lambda: table.step(frames=2),
        lambda: table.move_pincher((0, 0, math.nan)),
        lambda: table.move_pincher((0, 0)),
        lambda: table.move_pincher((0, 0, 90), gap_mm=500),
        lambda: table.move_pincher((0, 0, 90), yaw_deg=math.inf),
        lambda: table.tilt(91),
        lambda: table.knock("hard"),
        lambda: table.contacts("unicorn"),
        lambda: table.push("unicorn", (0, 0, 9)),
        lambda: table.push("jaw-1", (0, 0, 9)),
        lambda: table.push("egg-01", (0, 0, 1e5)),
        lambda: table.place("table", sim.Pose((0, 0, 9))),
        lambda: table.place("egg-01", (0, 0, 9)),
        lambda: table.place("egg-01", sim.Pose((0, 0, math.nan))),
        lambda: table.place("egg-01", sim.Pose((0, 0, 1e5))),
        lambda: table.place("egg-01", sim.Pose((0, 0, 9), (0, 0, 0, 0))),
        lambda: table.place("egg-01", sim.Pose((0, 9))),
        lambda: table.place("egg-01", sim.Pose(None)),
        lambda: table.grips("egg-01"),
        lambda: table.picture((1, 1)),
        lambda: table.copy(-1),
        lambda: table.play(),
        lambda: table.play("lizard-01"),
        lambda: table.play(sim.Action("end turn", "End turn")),
        lambda: table.play(sim.Pull(grip, speed_mm_s=0)),
        lambda: table.play(sim.Pull("lizard-01")),
        lambda: table.play(dataclasses.replace(grip, piece="egg-01")),
        lambda: table.play(dataclasses.replace(grip, at_mm=(0, math.nan, 0))),
    ):
        with pytest.raises(sim.InputError):
            wrong()
    assert table.summary() == before
    table.play(grip)
    assert table.turns == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"scene": "no-such"}, "No scene"),
        ({"scene": 3}, "scene cannot be 3"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"players": ["Ann", "bot:clumsy"]}, "no bot called"),
        ({"players": ["Ann", 4]}, "players cannot be"),
        ({"scene": "toy-blocks", "players": ["Ann"]}, "no seats"),
        ({"record": __file__}, "already exists"),
        ({"record": "no/such/folder.mcap"}, "no folder"),
    ],
)
def test_a_table_that_cannot_be_made_says_why(arguments, words):
    with pytest.raises(sim.InputError, match=words):
        sim.Table(**arguments)


def test_a_closed_table_can_be_read_but_not_played(table):
    table.close()
    assert len(table.poses) == 6
    with pytest.raises(sim.InputError, match="closed"):
        table.step()


@pytest.mark.parametrize("ticks", [0, 5, 120])
def test_contacts_carry_the_weight_above_them_whether_fresh_awake_or_asleep(ticks):
    with sim.Table(cubes(3)) as table:
        table.step(ticks)
        loads = {(each.a, each.b): each.force_n[2] / WEIGHT_N for each in table.contacts("piece 0")}
    assert loads == pytest.approx({("piece 0", "table"): 3, ("piece 0", "piece 1"): -2}, rel=0.03)


def test_a_piece_in_the_air_touches_nothing():
    with sim.Table(sandbox(CUBE | {"position_mm": [0, 0, 20]})) as table:
        assert table.contacts() == []
        table.step()
        assert table.contacts() == []


def test_friction_holds_a_tilted_block_and_a_steeper_tilt_is_recorded_sliding_it(tmp_path):
    with sim.Table(cubes(1, friction=0.5), record=tmp_path / "t.mcap") as table:
        table.tilt(20, bearing_deg=90)
        table.step(30)
        (contact,) = table.contacts()
        slope = math.radians(20)
        assert np.divide(contact.force_n, WEIGHT_N) == pytest.approx(
            [0, -math.sin(slope), math.cos(slope)], abs=0.02
        )
        assert table.fallen() == []
        table.tilt(35, bearing_deg=90)
        table.step(20)
        x, y, _ = table.poses["piece 0"].position_mm
        assert abs(x) < 1 and y > 20
    assert verify(sim.open_recording(tmp_path / "t.mcap")).ok


@pytest.mark.parametrize("engine", installed_engines())
def test_a_pushed_block_slides_as_friction_says_and_one_put_aside_lets_its_load_down(engine, tmp_path):
    with sim.Table(cubes(2, friction=0.5), record=tmp_path / "t.mcap", engine=engine) as table:
        table.step(90)
        table.place("piece 0", sim.Pose((100, 0, 10), (0, 0, 0, 2)))
        assert table.poses["piece 0"] == sim.Pose((100, 0, 10))
        table.step(3)
        assert table.velocities["piece 1"].velocity_mm_s == pytest.approx((0, 0, -9810 / 20), abs=10)
        table.step(90)
        assert table.poses["piece 1"].position_mm[2] == pytest.approx(10, abs=0.1)
        table.push("piece 0", (200, 0, 0))
        table.push("piece 0", (200, 0, 0))
        assert table.velocities["piece 0"].velocity_mm_s == pytest.approx((400, 0, 0), abs=1)
        table.step(20)
        assert table.poses["piece 0"].position_mm[0] - 100 == pytest.approx(400**2 / 9810, rel=0.1)
    assert verify(sim.open_recording(tmp_path / "t.mcap")).ok


def test_a_spin_is_given_in_degrees_as_scenes_give_it():
    with sim.Table(sandbox(CUBE | {"position_mm": [0, 0, 200], "spin_deg_s": [0, 0, 90]})) as table:
        table.step(2)
        assert table.velocities["piece 0"].spin_deg_s == pytest.approx((0, 0, 90), abs=0.5)


def test_an_egg_that_is_put_off_the_dragon_counts_against_the_mover(table):
    table.place("egg-01", sim.Pose((0, -200, 30)))
    events = table.step(30) + table.play()
    assert "egg-01" in next(event.pieces for event in events if event.kind == "fell")
    assert table.summary()["players"][0]["eggs"] == 1 and "egg-01" not in table.poses
    with pytest.raises(sim.MoveError, match="not loose"):
        table.place("egg-01", sim.Pose((0, 0, 90)))


def test_eggs_that_wait_are_an_action_that_comes_before_any_grip():
    with sim.Table(seed=1, overrides={"lizards.count": 2, "eggs.count": 1, "eggs.by_hand": True}) as table:
        assert table.grips() == []
        table.play(*table.actions())
        assert table.grips() and not table.actions()


def test_conan_is_played_by_actions_and_a_bot_of_ones_own_cannot_foresee_its_dice(tmp_path):
    seeds = set()

    def last(table):
        seeds.add(table.seed)
        actions = table.actions()
        assert len(set(actions)) == len(actions)
        return actions[-1]

    with sim.Table("conan-dragon", 3, [last, "bot:tactician"], tmp_path / "c.mcap") as table:
        stale = table.actions()[0]
        assert table.pincher is None and table.grips() == []
        assert sum(each.force_n[2] for each in table.contacts()) > 0
        while table.mover == 0:
            table.play()
        with pytest.raises(sim.MoveError, match="not legal"):
            table.play(stale)
        table.play()
        assert table.state["rules"]["side"] == "overlord"
    assert seeds and 3 not in seeds
    assert verify(sim.open_recording(tmp_path / "c.mcap")).ok


@pytest.mark.usefixtures("needs_gl")
def test_pictures_of_two_scenes_and_all_else_leave_the_process_as_it_was(tmp_path):
    program = """
import logging, os, random, signal, sys, warnings
import numpy as np
def state():
    hooks = sys.excepthook, sys.unraisablehook, sys.stdout, signal.getsignal(signal.SIGINT)
    logs = list(logging.root.handlers), logging.root.manager.disable
    chance = random.getstate(), np.random.get_state()[1].tobytes()
    return hooks, chance, dict(os.environ), os.getcwd(), logs, np.geterr(), list(sys.path)
before = state()
import sim
table = sim.Table(overrides={"lizards.count": 2, "eggs.count": 0})
first = table.picture((96, 64))
table.play(table.grips()[0])
assert first.shape == (64, 96, 3) and first.dtype == np.uint8 and first.std() > 10
assert (first != table.picture((96, 64))).any()
assert sim.Table("toy-blocks")._repr_png_().startswith(b"\\x89PNG")
assert state() == before and "panda3d" not in sys.modules
"""
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", program], capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
