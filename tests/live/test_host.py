"""The host, with no window and no other process."""

from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest

from sim.core.inputs import Choice, Throw
from sim.core.players import seat_players
from sim.core.pointer import Pointer
from sim.core.records import Player
from sim.engine.inputs import Hold, PincherCommand
from sim.games.dreaming_dragon.seating import SEATING
from sim.live import host
from sim.live.codec import Encoder, from_a_client, from_a_host
from sim.live.host import Host
from sim.live.protocol import Frame, FromSeats, Hurry, PlayInput, SetRunning
from sim.replay.format import Cause
from sim.scene.load import load_scene
from sim.session.session import Session


def ticks_between_orders(players, orders):
    """Gives each order once the host waits with no limit, and returns the session at the end too."""
    waiting, asked_at = list(orders), []
    with Session.new(
        load_scene(overrides=["lizards.count=1", "eggs.count=1"]), 1, seat_players(players, SEATING)
    ) as session:

        def poll(timeout):
            assert session.tick < 3000, "the host never rests"
            return timeout is None

        def recv():
            asked_at.append(session.tick)
            return waiting.pop(0)

        with pytest.raises(IndexError):
            Host(session, SimpleNamespace(poll=poll, recv=recv, send=lambda _: None)).run(Cause.SET_UP)
        return np.diff(asked_at), session


def test_the_host_stops_ticking_while_a_person_does_nothing_and_goes_on_when_they_move():
    (left_alone, pointed), session = ticks_between_orders(
        ["Ann"], [SetRunning(True), Pointer((30, 0, 500), (0, 0, -1))]
    )
    assert 0 < left_alone < pointed < 300
    assert abs(session.move.world.pincher.state.x - 30) < 15


def test_the_host_never_dozes_off_on_a_bot():
    assert ticks_between_orders(["bot:expert"], [SetRunning(True)])[1].over


@pytest.mark.parametrize(("player", "speed"), [("bot:careless", 4), ("Ann", 1)])
def test_a_hurry_speeds_up_the_bots_alone(monkeypatch, player, speed):
    monkeypatch.setattr(host, "time", SimpleNamespace(monotonic=lambda: 0))
    orders, waits = [Hurry(True), SetRunning(True)], []

    def poll(timeout):
        waits.append(timeout)
        return bool(orders) or len(waits) > 6

    scene = load_scene(overrides=["lizards.count=1", "eggs.count=0"])
    with Session.new(scene, 1, seat_players([player], SEATING)) as session, pytest.raises(IndexError):
        client = SimpleNamespace(poll=poll, recv=lambda: orders.pop(0), send=lambda _: None)
        Host(session, client).run(Cause.SET_UP)
    assert waits[-1] - waits[-2] == pytest.approx(1 / 60 / speed)


def served(session, orders):
    """Runs a host through some messages, with a few ticks after each, and returns what a window reads."""
    waiting, heard, turns = [SetRunning(True), *orders], [], cycle([True, False, False, False])
    encoder, decoder, reader = Encoder(), from_a_host(), from_a_client()
    client = SimpleNamespace(
        poll=lambda timeout: timeout is None or next(turns),
        recv=lambda: reader.decode(Encoder().encode(waiting.pop(0))),
        send=lambda message: heard.append(decoder.decode(encoder.encode(message))),
    )
    with pytest.raises(IndexError, match="pop from empty list"):
        Host(session, client).run(Cause.SET_UP)
    return heard


def test_an_input_counts_only_in_its_own_seats_move():
    choice = PlayInput(0, Choice(option=0))
    with Session.new(load_scene("conan-dragon"), 1, [Player(name="Ann"), Player(name="Bo")]) as session:
        served(session, [FromSeats((1,), choice)] * 20)
        assert not (session.checkpoint.moves or session.move.under_way)
        served(session, [FromSeats((0,), choice)])
        assert session.checkpoint.moves or session.move.under_way


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("dreaming-dragon", ["lizards.count=2", "eggs.count=1"]),
        ("dreaming-dragon", ["lizards.count=1", "eggs.count=1", "eggs.by_hand=true"]),
        ("conan-dragon", []),
        ("conan-dragon", ["referee=false"]),
    ],
)
def test_no_input_that_passes_the_decoder_stops_the_game(name, overrides):
    rng, sizes = np.random.default_rng(0), [0, 1e-320, -1e-320, 1, -1, 40, 1e6, -1e6]
    with Session.new(load_scene(name, overrides), 1, [Player(name="Ann"), Player(name="Bo")]) as session:
        names, orders = ["", "table", *session.game.layout.rows], []
        for _ in range(25):
            a, b, c, d, e, f, g = rng.choice(sizes, 7).tolist()
            sight = rng.permutation([rng.choice([1, -1]), a * (abs(a) < 1), 0]).tolist()
            piece, huge = str(rng.choice(names)), 1e300 * (a < 0) + 1
            inputs = [
                PincherCommand(a * huge, b, c, d * huge, e, f),
                Hold(piece=piece, at=(a * huge, b, c, d, e, f, g), letting_go=a > 1),
                Choice(option=10**30),
                Throw(dice=(piece, piece)),
            ]
            orders.append(
                Pointer((a, b, c), tuple(sight), d > 0, (e, f, g), a, [None, 90][int(b > 0)], c > 1)
            )
            orders += [PlayInput(move, inputs[rng.integers(4)]) for move in range(2)]
        assert any(isinstance(message, Frame) for message in served(session, orders))
