"""The protocol as JSON: what is written is read back, and nothing else gets through."""

import contextlib
import json
import pickle
import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.core.definition import Hint
from sim.core.inputs import Choice
from sim.core.records import Checkpoint, Event
from sim.engine.impacts import Impact
from sim.engine.inputs import Hold, PincherCommand
from sim.live import protocol as p
from sim.live.codec import Encoder, OtherVersionError, ProtocolError, from_a_client, from_a_host
from sim.live.drop_lines import DropLine
from sim.live.played_moves import PlayedMove
from sim.pincher.pointer import Aim, GripPhase, Pointer
from sim.replay.clips import Clip, pack
from sim.replay.format import Cause

POINTER = Pointer((0, 0, 400), (0, 0, -1), True, (1, 2, 3), 10, -15)
POSES = np.array([[1, 2, 3, 0, 0, 0, 1.0], [np.nan] * 7])
CHECKPOINT = Checkpoint(pieces={"a": (1, 2, 3, 0, 0, 0, 1)}, state={"x": [1]})
FROM_CLIENTS = [
    POINTER,
    p.Dragged(POINTER, 0.02),
    p.PlayInput(3, Choice(option=2)),
    p.PlayInput(3, Hold(piece="a", at=(1, 2, 3, 0, 0, 0, 1))),
    p.PlayInput(3, PincherCommand(1, 2, 3, 4, 5)),
    p.Hello(p.VERSION, "Zoë", False, "a" * 64),
    p.FromSeats((0, 2), p.Dragged(POINTER, 0.1)),
    p.FromSeats((1,), POINTER),
    p.FromSeats((1,), p.PlayInput(0, Choice(option=0))),
    *(p.SetRunning(True), p.Hurry(True), p.Undo(), p.Pause(True), p.Answer(1, False)),
    *(p.GiveToBot(1), p.Vacate(None), p.StandIn(1, "careful")),
]
FROM_HOSTS = [
    p.SetupFrame(POSES),
    p.MoveStarted(CHECKPOINT, Cause.UNDO, POSES, ["Ann 1"], False, 0, True),
    p.Frame(
        9,
        POSES,
        1,
        True,
        True,
        GripPhase.HOLDING,
        Aim(PincherCommand(1, 2, 3, 4, 5), "a", True, (1, 2, 3), ("b",)),
        (DropLine((1, 2, 3), 0, 5),),
    ),
    p.Impacts([Impact("a", 2.5, True)]),
    Event(kind="fell", text="Oh.", pieces=("a",)),
    p.Company((p.Person("Ann", 0, "playing"),), True, question=p.Question(1, "undo", "Ann")),
    *(p.Notice("Hm."), p.Failed("No."), Hint("a", 1, 0), p.HintsFinished(), p.RecordingPart(b"\0\xff", True)),
    p.EarlierMoves([PlayedMove(CHECKPOINT, "Once.", [])]),
]
SAMPLES = [(message, from_a_client) for message in FROM_CLIENTS] + [
    (message, from_a_host) for message in FROM_HOSTS
]

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text(max_size=5), inner)
)


@pytest.mark.parametrize(("message", "decoder"), SAMPLES, ids=lambda each: type(each).__name__)
def test_each_message_comes_back_as_it_went(message, decoder):
    read = decoder().decode(Encoder().encode(message))
    assert type(read) is type(message)
    np.testing.assert_equal(list(read), list(message))


def test_clips_and_text_that_is_not_unicode_survive():
    moves = p.EarlierMoves([PlayedMove(CHECKPOINT, "", [Clip(pack([0], [POSES]), 2)])])
    (move,) = from_a_host().decode(Encoder().encode(moves)).moves
    np.testing.assert_equal(move.clips[0].unpack().poses, [POSES])
    assert from_a_host().decode(Encoder().encode(p.Failed("No \udcff.mcap"))).text == "No ?.mcap"


@given(st.integers(0, 2**32))
def test_poses_are_sent_as_changes_and_never_drift(seed):
    rng, encoder, decoder = np.random.default_rng(seed), Encoder(), from_a_host()
    poses = np.full((6, 7), np.nan)
    for _ in range(20):
        poses, row, rotation = poses.copy(), rng.integers(6), rng.normal(size=4)
        poses[row] = (
            [*rng.uniform(-900, 900, 3), *rotation / np.linalg.norm(rotation)]
            if rng.random() < 0.8
            else np.nan
        )
        data = encoder.encode(p.SetupFrame(poses))
        changes = json.loads(data)["poses"]
        assert len(changes["moved"]) + len(changes["gone"]) <= 1
        np.testing.assert_allclose(decoder.decode(data).poses, poses, atol=0.006)


@given(st.binary(max_size=60) | JSON.map(json.dumps))
def test_junk_is_refused(junk):
    for decoder in (from_a_client, from_a_host):
        with pytest.raises(ProtocolError):
            decoder().decode(junk)


def spoiled(value, data):
    if value and isinstance(value, dict | list) and data.draw(st.integers(0, 3)):
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = spoiled(value[key], data)
        return value
    return data.draw(JSON)


@pytest.mark.parametrize(
    ("message", "decoder"), SAMPLES[:6] + SAMPLES[-12:], ids=lambda each: type(each).__name__
)
@given(data=st.data())
def test_a_spoiled_message_is_refused_or_is_still_a_sound_one(message, decoder, data):
    text = json.dumps(spoiled(json.loads(Encoder().encode(message)), data))
    with contextlib.suppress(ProtocolError):
        read = decoder().decode(text)
        assert type(decoder().decode(Encoder().encode(read))) is type(read)


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps(p.Undo()),
        "[" * 100_000,
        '{"type": "Frame", "tick": 0, "poses": []}',  # which only a host sends
        '{"type": "Undo", "and": 1}',
        '{"type": "Pointer", "eye": [0, 0, NaN], "direction": [0, 0, 1]}',
        '{"type": "Pointer", "eye": [0, 0, 1e999], "direction": [0, 0, 1]}',
        '{"type": "Pointer", "eye": [0, 0, 1e30], "direction": [0, 0, 1]}',
        '{"type": "PlayInput", "move": 0, "input": {"option": -1}}',
    ],
    ids=lambda data: repr(data[-24:]),
)
def test_what_no_window_sends_is_refused(data):
    with pytest.raises(ProtocolError):
        from_a_client().decode(data)


def test_another_version_is_known_whatever_its_other_fields():
    with pytest.raises(OtherVersionError):
        from_a_client().decode('{"type": "Hello", "version": 1, "passport": {}}')


def test_the_manual_has_every_message_and_field():
    page = (Path(__file__).parents[2] / "docs/protocol.md").read_text(encoding="utf-8")
    for kind in (*get_args(p.ClientMessage), *get_args(p.HostMessage)):
        (row,) = re.findall(rf"^\| `{kind.__name__}` \|.*", page, re.MULTILINE)
        assert all(
            f"`{field}`" in row
            for field in getattr(kind, "_fields", None) or vars(kind).get("model_fields", ())
        )
