"""Undo and resume."""

import pytest
from helpers import SMALL, bots

from sim import open_recording
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session


def new(record=None, overrides=SMALL):
    return Session.new(load_scene(overrides=overrides), 1, bots("careful", "careless"), record)


def seen(session):
    return session.checkpoint, session.state_hash


def until(session, kind):
    assert any(event.kind == kind for _ in range(9000) for event in session.step())


def test_undo_goes_back_turn_by_turn_to_the_start_and_the_game_then_repeats(tmp_path, small_game):
    with new(tmp_path / "g.mcap") as session:
        assert not session.undo()
        stood = [seen(session)]
        while not session.over:
            play_move(session)
            stood.append(seen(session))
        for earlier in reversed(stood[:-1]):
            assert session.undo()
            assert seen(session) == earlier
        assert not session.undo()
        while not session.over:
            play_move(session)
        assert session.state_hash == small_game[1]["state_hash"]
    recording = open_recording(tmp_path / "g.mcap")
    assert recording.history == [checkpoint for checkpoint, _ in stood]
    assert verify(recording).ok


@pytest.mark.parametrize("moment", ["gripped", "fell"])
def test_undo_in_the_middle_of_an_attempt_restarts_that_turn(tmp_path, moment):
    with new(tmp_path / "g.mcap", [*SMALL, "dragon.back_width_mm=100", "dragon.back_depth_mm=3"]) as session:
        until(session, moment)
        turns = session.checkpoint.turns
        with session.game.begin(session.checkpoint).world as untouched:
            assert session.undo()
            assert session.move.world.poses.tobytes() == untouched.poses.tobytes()
        assert session.checkpoint.turns == turns
        play_move(session)
    assert verify(open_recording(tmp_path / "g.mcap")).ok


def test_twenty_saves_and_loads_change_nothing_and_the_game_ends_the_same(tmp_path, small_game):
    path = tmp_path / "g.mcap"
    with new(path) as session:
        play_move(session)
        play_move(session)
        saved = seen(session)
    for _ in range(20):
        with Session.resumed(open_recording(path), path) as session:
            assert seen(session) == saved
            assert not session.game.fallen(session.move.world)
    with Session.resumed(open_recording(path), path) as session:
        assert session.undo()
        while not session.over:
            play_move(session)
        assert session.state_hash == small_game[1]["state_hash"]
    assert verify(open_recording(path)).ok


def test_resuming_into_another_file_leaves_the_first_alone(tmp_path, small_game):
    with Session.resumed(open_recording(small_game[0]), tmp_path / "copy.mcap") as session:
        session.undo()
    assert open_recording(tmp_path / "copy.mcap").turns == open_recording(small_game[0]).turns - 1
