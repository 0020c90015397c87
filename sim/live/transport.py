"""The window's side: starts the simulation's process, and exchanges messages with it."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Protocol

from sim.live.codec import Encoder, ProtocolError, from_a_host
from sim.live.orders import Play, Prepare
from sim.live.pipe import Pipe
from sim.live.process import ChildProcess
from sim.live.protocol import ClientMessage, Failed, HintRequest, HostMessage
from sim.session.match import Match

_CLOSING_A_MATCH_S = 10.0  # which has a recording to finish
_CLOSING_A_PREPARED_TABLE_S = 2.0  # which has temporary files to delete


class Link(Protocol):
    """A window's connection to a game, wherever that runs."""

    def send(self, message: ClientMessage) -> None:
        """Send a message without waiting. If the game cannot be reached, the message is dropped."""

    def received(self) -> Iterator[HostMessage]:
        """Yield the messages that have arrived since the last call, without waiting for more."""

    def close(self) -> None:
        """Leave the game."""


class Transport:
    """A child process that hosts a match or works out hints, and the pipes to and from it."""

    def __init__(
        self,
        job: Match | Prepare | HintRequest,
        deliver: Callable[[HostMessage], object] | None = None,
        child: ChildProcess | None = None,
    ) -> None:
        """Give a job to a new process, or to a `child` that was started early.

        `deliver`, if given, is called by another thread in place of `received`.
        """
        self._child = child or ChildProcess()
        self._inbox: deque[HostMessage] = deque()
        self._deliver = deliver or self._inbox.append
        self._pipe = Pipe(self._child.from_host, self._child.to_host, from_a_host())
        self._orders: SimpleQueue[bytes | None] = SimpleQueue()
        self._closing = False
        self._close_timeout_s = _CLOSING_A_PREPARED_TABLE_S if isinstance(job, Prepare) else 0
        if isinstance(job, Match):
            self.play(job)
        else:
            self._orders.put(Encoder().encode(job))
        # By threads, so that neither a slow frame nor a busy simulation holds the other process up.
        Thread(target=self._send_orders, daemon=True).start()
        Thread(target=self._listen, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        """Whether the child process is still running."""
        return self._child.process.is_alive()

    def play(self, match: Match) -> None:
        """Start a match, which must have the scene and the seed of any table that was prepared."""
        order = Play.of(match)
        self._orders.put(Encoder().encode(order))
        self._close_timeout_s = _CLOSING_A_MATCH_S

    def send(self, message: ClientMessage) -> None:
        """Send a message to the child process. If that has died, the message is dropped."""
        with suppress(OSError):  # the listener reports a dead simulation
            self._pipe.send(message)

    def received(self) -> Iterator[HostMessage]:
        """Yield the messages that have arrived since the last call, without waiting for more."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()

    def close(self) -> None:
        """Hang up, and wait for the recording to be closed."""
        self._closing = True
        self._orders.put(None)
        self._child.to_host.close()
        self._child.process.join(self._close_timeout_s)
        self._child.process.kill()

    def _send_orders(self) -> None:
        with self._child.orders as pipe, suppress(OSError):  # the listener reports a dead simulation
            for order in iter(self._orders.get, None):
                pipe.send_bytes(order)

    def _listen(self) -> None:
        with self._child.from_host, suppress(EOFError, OSError, ProtocolError):
            while not self._closing:
                self._deliver(self._pipe.recv())
        if not self._closing:
            self._deliver(Failed("The simulation stopped unexpectedly."))
