"""What every registered game must do, whatever its rules."""

import json
import shutil
from itertools import repeat

import numpy as np
import pytest
from helpers import SAMPLES, SMALL

from sim import open_recording, registry
from sim.core.definition import seating_of
from sim.core.game import waits_for_a_person
from sim.core.inputs import Choice, Delete, Lock, SetLife, SetSnapping, Throw
from sim.core.players import seat_players
from sim.core.records import Checkpoint
from sim.engine.geometry import pose
from sim.engine.inputs import Hold, PincherCommand
from sim.engine.layout import ticks
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.session import Session

# Small scenes of each game: one for each way in which it is played.
SCENES = {
    "sandbox": [(SAMPLES / "scenes/scene-1-sandbox.toml", [])],
    "dreaming-dragon": [("dreaming-dragon", SMALL)],
    "conan": [("conan-dragon", ["scenario.last_turn=1"]), ("conan-dragon", ["referee=false"])],
    "dexterity": [(SAMPLES / "scenes/scene-1-dexterity.toml", [])],
}
FREE_MOVES = 3  # a table with no referee never ends by itself
MOST_MOVES = 500


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(scene, id=f"{game}-{number}", marks=pytest.mark.xdist_group(f"{game}-{number}"))
        for game in registry.GAMES
        for number, scene in enumerate(SCENES[game])
    ],
)
def scene(request):
    return load_scene(*request.param)


def start(scene, seed, record=None, entry="bot:{}"):
    seats = seating_of(scene)
    entries = [entry.format(seats.bots[0], seat=seat) for seat in range(2)] if seats else []
    return Session.new(scene, seed, seat_players(entries, seats) if seats else [], record)


def random_drag(session, seed):
    rng, world = np.random.default_rng([seed, session.checkpoint.moves]), session.move.world
    piece = sorted(world.present)[rng.integers(len(world.present))]
    hold = Hold(piece=piece, at=pose((*rng.uniform(-100, 100, 2), 150)))
    yield hold
    yield from repeat(hold.replace(letting_go=True))


def play_move(session, seed):
    """By the weakest bot, or by a random drag where there are no seats."""
    move, drag = session.move, random_drag(session, seed)
    for _ in range(ticks(120)):
        session.step(next(drag))
        if session.move is not move:
            return
    pytest.fail("a move never ended")


def finish(session, seed):
    """Return what is seen at the start of each move from here to the end."""
    has_seats, seen = bool(session.game.players(session.checkpoint)), [now(session)]
    while not session.over and session.checkpoint.moves < (MOST_MOVES if has_seats else FREE_MOVES):
        play_move(session, seed)
        seen.append(now(session))
    assert session.over == has_seats
    return seen


def now(session):
    return session.checkpoint, session.state_hash


@pytest.fixture(scope="module")
def played(scene, tmp_path_factory):
    """A whole random game: its recording, and each checkpoint with its state hash."""
    path = tmp_path_factory.mktemp("conformance") / "game.mcap"
    with start(scene, 1, path) as session:
        return path, finish(session, 1)


def test_the_same_seed_agrees_and_another_differs(scene, played):
    with start(scene, 1) as same, start(scene, 2) as other:
        assert finish(same, 1) == played[1]
        assert finish(other, 2)[1] != played[1][1]


def test_every_checkpoint_is_valid_json_and_has_a_mover_and_scores(played):
    game = open_recording(played[0]).game
    for number, (checkpoint, _) in enumerate(played[1]):
        game.validate(checkpoint)
        seats = range(len(game.players(checkpoint)))
        assert checkpoint.moves == number
        assert Checkpoint.model_validate_json(checkpoint.model_dump_json()) == checkpoint
        assert game.mover(checkpoint) in (seats if seats and not game.is_over(checkpoint) else [None])
        assert [type(score) for score in game.scores(checkpoint)] == [int for _ in seats]
        assert json.loads(json.dumps(game.summary([checkpoint]))) == game.summary([checkpoint])
        assert waits_for_a_person(game, checkpoint) == (not seats)
    assert {game.mover(checkpoint) for checkpoint, _ in played[1]} == {*seats, None}
    assert any(game.scores(checkpoint)) == bool(seats)


def test_a_checkpoint_with_a_strange_piece_is_refused(played):
    checkpoint = played[1][0][0]
    with pytest.raises(ValueError, match=r"\w"):
        open_recording(played[0]).game.validate(checkpoint.replace(pieces={"stranger": pose((0, 0, 0))}))


def test_the_recording_holds_the_game_and_verifies(scene, played):
    recording = open_recording(played[0])
    assert recording.complete
    assert recording.setup.scene == scene
    assert recording.history == [checkpoint for checkpoint, _ in played[1]]
    assert verify(recording).ok


def test_a_resumed_game_undoes_to_its_start_and_then_repeats(played, tmp_path):
    path, seen = shutil.copy(played[0], tmp_path / "copy.mcap"), played[1]
    with Session.resumed(open_recording(path), path) as session:
        assert now(session) == seen[-1]
        for earlier in reversed(seen[:-1]):
            assert session.undo()
            assert now(session) == earlier
        assert not session.undo()
        assert finish(session, 1) == seen
    assert verify(open_recording(path)).ok


def test_any_input_however_far_out_is_played_and_recorded(scene, tmp_path):
    with start(scene, 1, tmp_path / "game.mcap", entry="Player {seat}") as session:
        piece = min(session.move.world.present)
        for given in (
            PincherCommand(3e5, -1e300, 2e4, 1e9, -5e4),
            PincherCommand(np.nan, 0, np.inf, 0, 5),
            Hold(piece=piece, at=(-6e4, 1e300, 50, 0, 0, 7, 7)),
            Hold(piece=piece, at=(0, 0, 50, 0, 0, 0, 0)),
            Hold(piece="no such piece", at=pose((0, 0, 0))),
            Hold(piece=piece, at=pose((0, 0, 50)), along=(0, 1, 1999), copy_of=(1999,)),
            Choice(option=10**6),
            Delete(delete=(1999,)),
            Lock(lock=(0, 1999), on=True),
            SetLife(row=0, life=0),
            SetSnapping(snapping=False),
            Throw(dice=("no such die",)),
        ):
            for _ in range(5):
                session.step(given)
        assert np.isfinite(session.move.world.pose_of(piece)).all()
    recording = open_recording(tmp_path / "game.mcap")
    assert recording.complete
    assert verify(recording).ok
