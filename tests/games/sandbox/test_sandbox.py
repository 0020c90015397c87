"""A sandbox piece's mass and starting motion, and when it has fallen."""

import numpy as np
import pytest
from helpers import assert_refused, run, sandbox, started, tabletop

import sim
from sim.engine.geometry import IDENTITY, rotation_between
from sim.engine.inputs import Hold
from sim.replay.verify import verify
from sim.scene.load import load_scene, save_scene
from sim.session.headless import ONLOOKER, simulate
from sim.session.session import Session

CUBE = {"box_mm": (20, 20, 20), "position_mm": (0, 0, 10)}


def steps(session, count, given=None):
    for _ in range(count):
        session.step(given)
    return session.move.world.poses.copy()


def test_a_piece_starts_with_its_velocity_and_spin():
    thrown = CUBE | {"position_mm": (0, 0, 100), "velocity_mm_s": (200, -100, 40), "spin_deg_s": (0, 90, 0)}
    end = run(started(sandbox(thrown, physics={"gravity_mm_s2": 0})), 0.5)[-1, 0]
    assert end[:3] == pytest.approx((100, -50, 120), abs=0.1)
    assert np.degrees(rotation_between(IDENTITY, tuple(end[3:]))) == pytest.approx((0, 45, 0), abs=0.1)


def test_a_given_mass_decides_how_momentum_is_shared():
    ball = {"sphere_mm": 20, "position_mm": (0, 0, 100)}
    pieces = [
        ball | {"mass_g": 30, "velocity_mm_s": (400, 0, 0)},
        ball | {"mass_g": 10, "position_mm": (30, 0, 100)},
    ]
    end = run(started(sandbox(*pieces, physics={"gravity_mm_s2": 0})), 0.25)[-1, :, 0]
    assert np.average(end, weights=(30, 10)) == pytest.approx(7.5 + 300 * 0.25, abs=0.1)


def test_starting_motion_belongs_to_the_first_move_through_undo_resume_and_verification(tmp_path):
    scene = sandbox(CUBE | {"velocity_mm_s": (600, 0, 0), "spin_deg_s": (0, 0, 200)})
    with Session.new(scene, 0, ONLOOKER, tmp_path / "g.mcap") as session:
        slid = steps(session, 30)
        assert slid[0, 0] == pytest.approx(600**2 / (2 * 0.5 * 9810), rel=0.15)
        steps(session, 5, Hold(piece="piece 0", at=(slid[0, 0], 0, 15, *IDENTITY)))
        steps(session, 120)
        assert session.checkpoint.moves == 1
        assert session.move.world.poses[0, :3] == pytest.approx(
            session.checkpoint.pieces["piece 0"][:3], abs=0.1
        )
        assert session.undo()
        assert (steps(session, 30) == slid).all()
    with Session.resumed(sim.open_recording(tmp_path / "g.mcap"), tmp_path / "g.mcap") as session:
        assert (steps(session, 30) == slid).all()
    assert verify(sim.open_recording(tmp_path / "g.mcap")).ok


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("ramp.velocity_mm_s=[1,0,0]", "a fixed piece cannot move"),
        ("ramp.spin_deg_s=[0,0,5]", "a fixed piece cannot move"),
        ("marble.mass_g=0", "mass_g"),
        ("marble.hulls=4", "hulls describes a model"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(setting, cause):
    assert_refused(tabletop("check", "toy-blocks", "--set", f"pieces.{setting}"), cause)


def test_what_drops_or_topples_has_fallen_and_what_slides_or_rolls_has_not():
    pushed = {"velocity_mm_s": (0, 300, 0)}
    pieces = {
        "base": CUBE,
        "overhanging": CUBE | {"position_mm": (14, 0, 30)},
        "tipped": {"box_mm": (8, 26, 52), "position_mm": (100, 0, 27), "rotation_deg": (0, 15, 0)},
        "dropped flat": CUBE | {"position_mm": (-100, 0, 40)},
        "set down": CUBE | {"position_mm": (-200, 0, 11)},
        "slid": CUBE | pushed | {"position_mm": (200, 0, 10)},
        "ball": pushed | {"sphere_mm": 20, "position_mm": (300, 0, 10)},
        "roller": pushed | {"cylinder_mm": (20, 40), "position_mm": (400, 0, 10), "rotation_deg": (0, 90, 0)},
    }
    result = simulate(sandbox(*(piece | {"name": name} for name, piece in pieces.items())), 1)
    assert [piece["name"] for piece in result["pieces"] if piece["fallen"]] == [
        "overhanging",
        "tipped",
        "dropped flat",
    ]


def test_simulate_gives_the_true_median_and_names_the_fallen(tmp_path):
    pieces = [CUBE | {"position_mm": (50 * n, 0, 10 + drop)} for n, drop in enumerate((0, 0, 30, 40))]
    save_scene(sandbox(*pieces, restitution=0), tmp_path / "s.toml", "")
    text = tabletop("simulate", tmp_path / "s.toml", "--seconds", 1).stdout
    assert float(text.split("median ")[1].split()[0]) == pytest.approx(15, abs=0.2)
    assert "Fallen: piece 2, piece 3." in text


def test_eggs_that_wait_to_be_placed_have_not_fallen():
    keys = ["eggs.by_hand=true", "physics.sleeping=false", "lizards.count=2", "eggs.count=2"]
    eggs = [piece for piece in simulate(load_scene(overrides=keys), 0.5)["pieces"] if piece["kind"] == "egg"]
    assert [(egg["end_mm"][2] < 15, egg["fallen"]) for egg in eggs] == [(True, False)] * 2


@pytest.mark.usefixtures("needs_gl")
def test_with_no_out_an_earlier_screenshot_is_kept(tmp_path):
    (tmp_path / "screenshot.png").write_text("Mine")
    done = tabletop("screenshot", "toy-blocks", "--size", "64x64", "--quality", "low", cwd=tmp_path)
    assert "Wrote screenshot-2.png" in done.stdout
    assert (tmp_path / "screenshot.png").read_text() == "Mine"
    assert (tmp_path / "screenshot-2.png").read_bytes().startswith(b"\x89PNG")
