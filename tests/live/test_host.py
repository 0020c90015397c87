"""The host, with no window and no other process."""

from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest

from sim.core.inputs import Choice, Throw
from sim.core.players import seat_players
from sim.core.records import Player
from sim.engine.inputs import Hold, PincherCommand
from sim.games.conan.table.pieces import DIE, MODEL
from sim.games.dexterity.bots import safest_grips
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.live import host
from sim.live.codec import Encoder, from_a_client, from_a_host
from sim.live.host import Host
from sim.live.protocol import Frame, FromSeats, Hurry, MoveStarted, PlayInput, SetRunning, StandIn, Vacate
from sim.pincher.pointer import Pointer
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


def followed(session, script):
    """Runs a host by a script that yields a message, or None for a tick, and returns the host's starts."""
    heard, waiting = [], [SetRunning(True)]
    steps = script(heard)

    def poll(timeout):
        assert session.tick < 3000, "the script never ends"
        if not waiting and (message := next(steps)) is not None:
            waiting.append(message)
        return bool(waiting)

    with pytest.raises(StopIteration):
        Host(session, SimpleNamespace(poll=poll, recv=waiting.pop, send=heard.append)).run(Cause.SET_UP)
    return [each for each in heard if isinstance(each, MoveStarted)]


def until(holds):
    while not holds():
        yield None


@pytest.mark.parametrize("orders", [[Vacate(0)], [Vacate(0), StandIn(0, "careful")], [StandIn(0, "careful")]])
def test_an_attempt_is_never_taken_back_because_its_player_has_gone(orders):
    scene = load_scene(overrides=["lizards.count=2", "eggs.count=0"])
    with Session.new(scene, 1, [Player(name="Ann"), Player(name="Bo")]) as session:

        def script(heard):
            pile = dragon_pile(session.move.world)
            x, y, z = next(safest_grips(pile, pile.targets, np.random.default_rng(0))).centre
            yield FromSeats((0,), pointer := Pointer((x, y, z + 400), (0, 0, -1)))
            yield None
            yield FromSeats((0,), pointer._replace(pressed=True))
            yield from until(lambda: any(getattr(each, "kind", "") == "gripped" for each in heard))
            yield from orders
            yield from until(lambda: session.checkpoint.moves)

        assert [(each.cause, each.mover) for each in followed(session, script)[1:]] == [(Cause.PLAYED, 1)]
        assert session.game.scores(session.checkpoint) == (0, 0)


def test_dice_that_were_thrown_at_a_free_table_stand_when_a_hand_leaves():
    with Session.new(load_scene("conan-dragon", ["referee=false"]), 1, []) as session:

        def script(heard):
            dice = set(session.game.layout.names(DIE)).intersection(session.checkpoint.pieces)
            yield PlayInput(0, Throw(dice=(min(dice),)))
            yield from until(lambda: session.move.under_way)
            yield Vacate(None)
            yield from until(lambda: session.checkpoint.moves)

        assert [each.cause for each in followed(session, script)[1:]] == [Cause.PLAYED]


def test_a_model_that_a_lost_player_was_carrying_goes_back_and_decides_nothing():
    with Session.new(load_scene("conan-dragon"), 1, [Player(name="Ann"), Player(name="Bo")]) as session:
        model, first = session.game.layout.names(MODEL)[0], session.checkpoint
        x, y, *_ = home = first.pieces[model]

        def script(heard):
            yield FromSeats((0,), PlayInput(0, Hold(piece=model, at=(x + 90, y, 80, *home[3:]))))
            yield from until(lambda: session.move.world.pose_of(model)[0] > x + 80)
            yield Vacate(0)

        followed(session, script)
        assert session.history == [first] and session.move.world.pose_of(model) == pytest.approx(
            home, abs=0.1
        )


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
