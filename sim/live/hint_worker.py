"""Works out a game's hints in a process of its own, so that the pincher stays quick meanwhile."""

import os
import signal
from contextlib import suppress
from multiprocessing.connection import Connection

from sim import registry
from sim.live.codec import from_a_client
from sim.live.pipe import Pipe
from sim.live.protocol import HintRequest, HintsFinished


def serve(from_client: Connection, to_client: Connection, request: HintRequest) -> None:
    """Send each hint as it is found, and then `HintsFinished`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer
    if hasattr(os, "nice"):
        os.nice(2)  # the game itself comes first
    hints = registry.definition(request.game).hints
    client = Pipe(from_client, to_client, from_a_client())
    with suppress(ConnectionError):
        for hint in hints(request.layout, request.seed, request.checkpoint) if hints else ():
            client.send(hint)
        client.send(HintsFinished())
