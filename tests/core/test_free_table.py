"""Groups, spares, locks, deleting and life counters on a table with no referee."""

import math

import numpy as np
import pytest
from helpers import SAMPLES, at, lay, play_input, sandbox
from pydantic import TypeAdapter

from sim import open_recording
from sim.core.definition import lay_out, lay_out_for_play
from sim.core.free_table import EDITED, MAX_OF_A_SORT, MAX_SPARES, TableState
from sim.core.inputs import MAX_LIFE, Delete, Input, Lock, SetLife, SetSnapping
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import rotate
from sim.engine.inputs import MAX_GROUP, Hold
from sim.engine.layout import MAX_PIECES
from sim.games.sandbox.layout import fits
from sim.games.sandbox.view.kit import SandboxKit
from sim.live.host import InputQueue
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.match import Match
from sim.session.session import Session
from sim.view.input.free_table import EditSender
from sim.view.input.selection import PieceSelection
from sim.view.input.table_saving import save_table
from sim.view.render.orbit import Orbit
from sim.view.screens.menu.offers import users_files

BLOCK = {"box_mm": [30, 20, 10], "colour": "#ff0000"}
SCENE = sandbox(
    BLOCK | {"name": "base", "position_mm": [0, 0, 5]},
    BLOCK | {"name": "top", "position_mm": [0, 0, 15]},
    BLOCK | {"name": "beside", "position_mm": [60, 0, 5]},
    {"name": "ball", "sphere_mm": 20, "position_mm": [0, 200, 10]},
    rolling_friction_mm=0.5,
    restitution=0,
)
LAYOUT = lay_out_for_play(SCENE)
BASE, TOP, BESIDE, BALL = range(4)


@pytest.fixture
def session(tmp_path):
    """Whatever a test does in it must verify."""
    with Match(SCENE, 0, (), tmp_path / "g.mcap").open_session(pytest.fail, None) as session:
        yield session
    assert verify(open_recording(tmp_path / "g.mcap")).ok


def place(session, name):
    return session.checkpoint.pieces[name][:3]


def test_a_group_keeps_its_arrangement_and_its_stack_as_it_is_carried_and_turned(session):
    lay(session, Hold(piece="base", at=at(200, -100, 40, yaw=90), along=(TOP, BESIDE)))
    assert place(session, "base") == pytest.approx((200, -100, 5), abs=1)
    assert place(session, "top") == pytest.approx((200, -100, 15), abs=1)
    assert place(session, "beside") == pytest.approx((200, -40, 5), abs=1)
    assert rotate(session.checkpoint.pieces["beside"][3:], (1, 0, 0)) == pytest.approx((0, 1, 0), abs=0.05)


def test_copies_come_in_as_their_sources_lie_with_their_counters_and_one_undo_takes_them_back(session):
    play_input(session, SetLife(row=BESIDE, life=7))
    before = session.checkpoint
    first, second = PieceSelection(LAYOUT, SandboxKit(SCENE, LAYOUT).sorts).copies(
        ["top", "beside"], session.move.world.poses
    )
    lay(session, Hold(piece=first, at=at(0, -150, 40), along=(LAYOUT.rows[second],), copy_of=(TOP, BESIDE)))
    assert (first, second) == ("base (2)", "base (3)")
    assert place(session, first) == pytest.approx((0, -150, 5), abs=1)
    assert place(session, second) == pytest.approx((60, -150, 5), abs=1)
    assert TableState.of(session.checkpoint).life == {"beside": 7, second: 7}
    assert session.undo()
    assert session.checkpoint == before


def test_what_lay_on_a_deleted_piece_falls_and_the_piece_can_be_added_again(session):
    assert play_input(session, Delete(delete=(BASE,))) == ["Deleted a piece."]
    assert "base" not in session.checkpoint.pieces
    assert place(session, "top")[2] == pytest.approx(5, abs=0.2)
    lay(session, Hold(piece="base", at=at(-100, 0, 30)))
    assert place(session, "base") == pytest.approx((-100, 0, 5), abs=1)


def test_a_locked_piece_is_not_lifted_shoved_or_deleted_and_falls_only_once_it_is_unlocked(session):
    play_input(session, Lock(lock=(TOP, BESIDE), on=True))
    locked = {name: session.checkpoint.pieces[name] for name in ("top", "beside")}
    for given in (Hold(piece="top", at=at(0, 0, 90)), Delete(delete=(TOP,))):
        assert not any(event.text for event in session.step(given))
        assert not session.move.under_way
    play_input(session, Delete(delete=(BASE,)))
    lay(session, Hold(piece="ball", at=at(60, 5, 11), along=(TOP,)), 25)
    assert locked.items() <= session.checkpoint.pieces.items()
    play_input(session, Lock(lock=(TOP,), on=False))
    assert place(session, "top")[2] == pytest.approx(5, abs=0.2)


def test_edits_are_resumed_and_undone_one_by_one(tmp_path):
    edits = [Lock(lock=(BASE,), on=True), SetLife(row=BASE, life=3), SetSnapping(snapping=False)]
    with Session.new(SCENE, 0, (), tmp_path / "g.mcap", layout=LAYOUT) as session:
        for edit in edits:
            play_input(session, edit)
    with Session.resumed(open_recording(tmp_path / "g.mcap")) as session:
        assert session.checkpoint.state == {"locked": ["base"], "life": {"base": 3}, "snapping": False}
        for left in (["locked", "life"], ["locked"], []):
            assert session.move.world.locked == {"base"}
            assert session.undo()
            assert list(session.checkpoint.state) == left
        assert not session.move.world.locked


def test_nonsense_is_passed_over(session):
    last, spare = MAX_PIECES - 1, LAYOUT.rows["ball (2)"]
    for given in (
        Delete(delete=(last, spare)),
        Lock(lock=(last, spare), on=True),
        Lock(lock=(BASE, BASE), on=False),
        SetLife(row=last, life=1),
        SetLife(row=spare, life=1),
        Hold(piece="table", at=at(0, 0, 50), along=(BASE,)),
    ):
        session.step(given)
        assert not session.move.under_way
    odd = Hold(
        piece="base (2)", at=(1e9, 0, -1e9, 0, 0, 0, 0), along=(spare, spare, last), copy_of=(BALL,) * 9
    )
    for _ in range(5):
        session.step(odd)
    assert np.isfinite(session.move.world.poses[[LAYOUT.rows["base (2)"], spare]]).all()


def test_the_largest_inputs_are_small_and_come_back_from_json_as_they_were():
    rows, inputs = (MAX_PIECES - 1,) * MAX_GROUP, TypeAdapter(Input)
    hold = Hold(piece="\x01" * 80, at=(-1 / 3,) * 7, along=rows, copy_of=rows)
    for given in (hold, Delete(delete=rows), Lock(lock=rows, on=False), SetLife(row=0, life=None)):
        assert len(text := inputs.dump_json(given)) < 4000
        assert inputs.validate_json(text) == given
    for beyond in ({"delete": (*rows, 0)}, {"delete": [-1]}, {"row": 0, "life": MAX_LIFE + 1}):
        with pytest.raises(ValueError, match="validation error"):
            inputs.validate_python(beyond)


@pytest.mark.parametrize("state", [{"locked": ["base (2)"]}, {"life": {"base": -1}}, {"other": 1}])
def test_a_checkpoint_with_an_impossible_state_is_refused(session, state):
    with pytest.raises(ValueError, match=r"\w"):
        session.game.validate(session.checkpoint.replace(state=state))


def test_spares_are_within_their_limits_and_only_where_people_play():
    assert not any(piece.spare for piece in lay_out(SCENE).pieces)
    assert sum(piece.spare for piece in LAYOUT.pieces) == 2 * MAX_OF_A_SORT
    for count, spares in ((30, MAX_SPARES), (MAX_PIECES - 3, 3)):
        scene = sandbox(*({"sphere_mm": 5 + n % 30, "position_mm": [0, 0, 0]} for n in range(count)))
        assert sum(piece.spare for piece in lay_out_for_play(scene).pieces) == spares
    assert fits(SCENE, LAYOUT)
    assert not fits(SCENE, LAYOUT.replace(pieces=(*LAYOUT.pieces[:-1], LAYOUT.pieces[-1].replace(mass_g=1))))


@pytest.mark.parametrize("sample", ["recording-1-sandbox.mcap", "recording-1-free.mcap"])
def test_a_recording_of_release_1_is_resumed_and_edited(sample):
    recording = open_recording(SAMPLES / "recordings" / sample)
    assert np.isfinite(recording.poses().positions_mm).any()
    with Session.resumed(recording) as session:
        name = session.game.layout.moving[0].name
        play_input(session, Delete(delete=(0,)))
        assert name not in session.checkpoint.pieces
        lay(session, Hold(piece=name, at=at(500, 0, 60)))
        assert place(session, name)[:2] == pytest.approx((500, 0), abs=5)
        assert session.checkpoint.moves == 3


def test_the_format_2_sample_keeps_its_edits_spares_model_and_jolt():
    recording = open_recording(SAMPLES / "recordings/recording-2-edited.mcap")
    inputs = {type(given) for take in recording.takes for given in take.commands.values()}
    assert inputs >= {Delete, Hold, Lock, SetLife, SetSnapping}
    assert [jolt.tilt_deg for (jolt,) in recording.takes[-1].jolts.values()] == [2]
    assert len(recording.setup.layout.surfaces) == 1
    with Session.resumed(recording) as session:
        assert TableState.of(session.checkpoint) == TableState(
            locked=("block",), life={"gem": 7}, snapping=False
        )
        play_input(session, Lock(lock=(0,), on=False))
        assert session.checkpoint.pieces.keys() == {"block", "block (2)", "gem"}


def test_an_edit_does_not_interrupt_a_drag(session):
    queue = InputQueue(None)
    for given in (Hold(piece="top", at=at(0, 0, 60)), SetSnapping(snapping=False)):
        queue.put(given)
    for _ in range(20):
        session.step(queue.take(None))
    assert session.move.world.pose_of("top")[2] == pytest.approx(60, abs=1)


def test_an_edit_that_missed_its_move_is_sent_again_but_not_after_an_undo():
    sender = EditSender(LAYOUT, (sent := []).append)
    sender.put(SetLife(row=BASE, life=9))
    sender.put(late := SetLife(row=BASE, life=8))
    sender.hear(Event(kind=EDITED))
    sender.begin(Checkpoint(moves=1, pieces={}, state={"life": {"base": 9}}))
    assert (sent[2:], sender.state.life) == ([(1, late)], {"base": 8})
    sender.begin(Checkpoint(pieces={}))
    assert (sent[3:], sender.state.life) == ([], {})
    sender.put(late)
    for moves in range(1, 9):
        sender.begin(Checkpoint(moves=moves, pieces={}))
    assert len(sent[3:]) == 3


def test_a_box_selects_the_loose_pieces_in_it_or_else_the_locked_ones(session):
    selection, poses = PieceSelection(LAYOUT, []), session.move.world.poses
    orbit, size = Orbit((0, 0, 0), 900), (800, 600)
    corners = np.array([orbit.pixel(point, size) for point in ((90, -30, 0), (-30, 60, 0))])
    assert selection.in_box(poses, corners, orbit, size) == ["base", "top", "beside"]
    selection.state = TableState(locked=("base",))
    assert selection.in_box(poses, corners, orbit, size) == ["top", "beside"]
    selection.state = TableState(locked=("base", "top", "beside"))
    assert selection.in_box(poses, corners, orbit, size) == ["base", "top", "beside"]


def test_a_copy_that_is_set_down_before_any_frame_shows_it_is_selected_once_one_does(session):
    selection, shown, seen = PieceSelection(LAYOUT, []), session.move.world.poses, []
    absent = np.full_like(shown, np.nan)
    selection.choose(["top"])
    for poses, in_hand in ((absent, ["top"]), (absent, []), (shown, []), (absent, []), (shown, [])):
        selection.keep_in_play(poses, in_hand)
        seen.append(selection.pieces)
    assert seen == [("top",), (), ("top",), (), ()]


def test_a_sandbox_piece_snaps_over_another_or_to_where_the_scene_laid_one(session):
    kit, poses = SandboxKit(SCENE, LAYOUT), session.move.world.poses
    assert kit.slot("top", np.array([63, 3, 10]), poses)[:2] == (60, 0)
    assert kit.slot("ball", np.array([2, 204, 0]), poses)[:2] == (0, 200)
    assert kit.slot("top", np.array([70, 0, 10]), poses) is None


def test_a_saved_sandbox_is_in_the_menu_and_starts_as_the_table_lay():
    scene = load_scene("toy-blocks")
    layout = lay_out_for_play(scene)
    pieces = {
        "domino 2": at(1, 2, 4, 20, 90, 30),
        "marble (2)": at(50, 2, 13, 10, 20, 30),
        "top": at(-50, 2, 40, 170, -20, -100),
    }
    checkpoint, kit = Checkpoint(pieces=pieces, state={"locked": ["top"]}), SandboxKit(scene, layout)
    paths = [save_table(kit, checkpoint)[0] for _ in range(2)]
    paths.append(save_table(kit, checkpoint, " ../Zoë’s  tower ")[0])
    assert set(users_files()) == set(paths)
    assert [load_scene(path).name for path in paths] == ["My table", "My table 2", "../Zoë’s tower"]
    with Session.new(load_scene(paths[1]), 0, ()) as session:
        saved = session.game.layout
        laid = session.checkpoint.pieces | {"top": saved.by_name["top"].fixed_at}
    assert set(saved.by_name) == {"table", "ramp", "prop", *pieces}
    for name, was in pieces.items():
        assert math.dist(laid[name][:3], was[:3]) < 0.01
        assert abs(np.dot(laid[name][3:], was[3:])) == pytest.approx(1, abs=1e-8)
        assert saved.by_name[name].look == layout.by_name[name].look
