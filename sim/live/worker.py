"""Carries out a window's orders in its child process: sets a table up, hosts a match, or works out hints."""

import os
from contextlib import ExitStack, suppress
from functools import partial

from sim import registry
from sim.engine.world import prepare_colliders
from sim.errors import InputError
from sim.live.codec import from_a_client
from sim.live.host import Host
from sim.live.orders import Play, Prepare, from_a_parent
from sim.live.pipe import Connection, Pipe
from sim.live.played_moves import played_moves
from sim.live.prepared_table import PreparedTable
from sim.live.protocol import ClientMessage, EarlierMoves, Failed, HintRequest, HintsFinished, Notice
from sim.live.setup_frames import sending_frames
from sim.replay.format import Cause
from sim.replay.recording import open_recording
from sim.session.match import Match


def serve(orders: Connection, from_client: Connection, to_client: Connection) -> None:
    """Carry out orders until the client hangs up or dies; either way a recording is closed properly."""
    client, decoder = Pipe(from_client, to_client, from_a_client()), from_a_parent()
    with suppress(EOFError, ConnectionError):
        order, table = decoder.decode(orders.recv_bytes()), None
        if isinstance(order, Prepare):
            # A table that cannot be laid is tried again, and reported, only if it is to be played.
            with suppress(InputError), sending_frames(client.send) as watch:
                table = PreparedTable(*order, watch)
            order = decoder.decode(orders.recv_bytes())
        if isinstance(order, Play):
            _play(client, Match(*order), table)
        elif isinstance(order, HintRequest):
            _send_hints(client, order)


def _play(client: Pipe[ClientMessage], match: Match, table: PreparedTable | None) -> None:
    def warn(text: str) -> None:
        client.send(Notice(text, is_warning=True))

    with ExitStack() as held:
        try:
            if claim := match.claim(handed_over=True):
                held.enter_context(claim)
            if match.resume:
                client.send(EarlierMoves(played_moves(open_recording(match.resume))))
            with sending_frames(client.send) as watch:
                open_session = partial(table.open_session, match) if table else match.open_session
                session = held.enter_context(open_session(warn, watch, claim))
        except InputError as error:
            client.send(Failed(str(error)))
            return
        if not table:
            prepare_colliders(session.game.layout)
        Host(session, client).run(Cause.RESUME if match.resume else Cause.SET_UP)


def _send_hints(client: Pipe[ClientMessage], request: HintRequest) -> None:
    """Send each hint as it is found, and then `HintsFinished`."""
    if hasattr(os, "nice"):
        os.nice(2)  # the game itself comes first
    hints = registry.definition(request.game).hints
    for hint in hints(request.layout, request.seed, request.checkpoint, request.share) if hints else ():
        client.send(hint)
    client.send(HintsFinished())
