"""The host, with no window and no other process."""

from types import SimpleNamespace

import numpy as np
import pytest

from sim.core.players import seat_players
from sim.core.pointer import Pointer
from sim.games.dreaming_dragon.seating import SEATING
from sim.live.host import Host
from sim.live.protocol import SetRunning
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
            Host(session, SimpleNamespace(poll=poll, recv=recv), SimpleNamespace(send=lambda _: None)).run(
                Cause.SET_UP
            )
        return np.diff(asked_at), session


def test_the_host_stops_ticking_while_a_person_does_nothing_and_goes_on_when_they_move():
    (left_alone, pointed), session = ticks_between_orders(
        ["Ann"], [SetRunning(True), Pointer((30, 0, 500), (0, 0, -1))]
    )
    assert 0 < left_alone < pointed < 300
    assert abs(session.move.world.pincher.state.x - 30) < 15


def test_the_host_never_dozes_off_on_a_bot():
    assert ticks_between_orders(["bot:expert"], [SetRunning(True)])[1].over
