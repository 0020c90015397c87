"""Carries the protocol between a window's process and a simulation's."""

import sys
from threading import Lock
from typing import Generic

from sim.live.codec import Decoder, Encoder, Message
from sim.live.protocol import ClientMessage, HostMessage

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection as Connection


class Pipe(Generic[Message]):
    """One process's ends of two pipes. Each method raises OSError or EOFError once the other has gone."""

    def __init__(self, incoming: Connection, outgoing: Connection, decoder: Decoder[Message]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._encoder, self._decoder = Encoder(), decoder
        self._sending = Lock()

    def send(self, message: ClientMessage | HostMessage) -> None:
        """Send a message, from any thread."""
        with self._sending:
            self._outgoing.send_bytes(self._encoder.encode(message))

    def poll(self, timeout_s: float | None) -> bool:
        """Wait for a message, for so long or without end, and say whether one has come."""
        return self._incoming.poll(timeout_s)

    def recv(self) -> Message:
        """Wait for a message, and return it."""
        return self._decoder.decode(self._incoming.recv_bytes())
