"""The window's side: starts the simulation's process, and exchanges messages with it."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Thread
from typing import Protocol

from sim.live import hint_worker, host
from sim.live.codec import ProtocolError, from_a_host
from sim.live.pipe import Pipe
from sim.live.protocol import ClientMessage, Failed, HintRequest, HostMessage
from sim.session.match import Match

_CLOSE_TIMEOUT_S = 10.0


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
        self, job: Match | HintRequest, deliver: Callable[[HostMessage], object] | None = None
    ) -> None:
        """Start the process. `deliver`, if given, is called by another thread in place of `received`."""
        serve = host.serve if isinstance(job, Match) else hint_worker.serve
        # A match has a recording to close; a hint request can simply be dropped.
        self._close_timeout_s = _CLOSE_TIMEOUT_S if isinstance(job, Match) else 0
        # Spawned, since a fork would share the window's GL context.
        context = multiprocessing.get_context("spawn")
        from_client, self._to_host = context.Pipe(duplex=False)
        self._from_host, to_client = context.Pipe(duplex=False)
        self._process = context.Process(target=serve, args=(from_client, to_client, job), daemon=True)
        self._process.start()
        from_client.close()
        to_client.close()
        self._inbox: deque[HostMessage] = deque()
        self._deliver = deliver or self._inbox.append
        self._pipe = Pipe(self._from_host, self._to_host, from_a_host())
        self._closing = False
        # A thread drains the pipe, so that a slow frame never holds the simulation up.
        Thread(target=self._listen, daemon=True).start()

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
        self._to_host.close()
        self._process.join(self._close_timeout_s)
        self._process.kill()

    def _listen(self) -> None:
        with self._from_host, suppress(EOFError, OSError, ProtocolError):
            while not self._closing:
                self._deliver(self._pipe.recv())
        if not self._closing:
            self._deliver(Failed("The simulation stopped unexpectedly. Finished turns are in the recording."))
