"""The window's side: starts simulations' processes, keeps some ready, and exchanges messages with them."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Full, Queue
from threading import Lock, Thread
from typing import Protocol

from sim.live import CLOSING_A_MATCH_S, start_simulation
from sim.live.codec import Encoder, ProtocolError, from_a_host
from sim.live.orders import Order, Play, Prepare
from sim.live.protocol import ClientMessage, Failed, HintRequest, HostMessage
from sim.processes import Child
from sim.scene.schema import Scene
from sim.session.match import Match

_CLOSING_A_PREPARED_TABLE_S = 2.0  # Its process has temporary files to delete.

_MOST_WAITING = 5000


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
        child: Child | None = None,
    ) -> None:
        """Give a job to a new process, or to a `child` that was started early.

        `deliver`, if given, is called by another thread in place of `received`.
        """
        self._child = child or start_simulation()
        self._inbox: deque[HostMessage] = deque()
        self._deliver = deliver or self._inbox.append
        self._encoder, self._sending = Encoder(), Lock()
        self._playing = self._closing = False
        self._close_timeout_s = _CLOSING_A_PREPARED_TABLE_S if isinstance(job, Prepare) else 0
        if isinstance(job, Match):
            self.play(job)
        elif isinstance(job, Prepare):
            self._write(job)
        else:  # A request for hints holds a whole layout, which is too slow to send between two frames.
            Thread(target=self._write, args=(job,), daemon=True).start()
        Thread(target=self._listen, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        """Whether the child process is still running."""
        return self._child.is_alive

    def play(self, match: Match) -> None:
        """Start a match, which must have the scene and the seed of any table that was prepared."""
        self._write(Play.of(match))
        self._playing, self._close_timeout_s = True, CLOSING_A_MATCH_S

    def send(self, message: ClientMessage) -> None:
        """Send a message to the match. It is dropped if none has been started, or its process has died."""
        if self._playing:
            self._write(message)

    def received(self) -> Iterator[HostMessage]:
        """Yield the messages that have arrived since the last call, without waiting for more."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()

    def close(self) -> None:
        """Hang up, and wait for the recording to be closed."""
        self._closing = True
        self._child.close(self._close_timeout_s)

    def _write(self, message: Order | ClientMessage) -> None:
        with self._sending, suppress(OSError):  # The listener reports a dead simulation.
            self._child.send(self._encoder.encode(message))

    def _listen(self) -> None:
        decoder = from_a_host()
        with suppress(ProtocolError):
            for data in self._child.messages():
                if self._closing:
                    break
                self._deliver(decoder.decode(data))
        if not self._closing:
            self._deliver(Failed("The simulation stopped unexpectedly."))


class Standby:
    """At most two prepared games: the first, which the menu shows being set up, and the latest."""

    def __init__(self) -> None:
        self._games: list[tuple[Prepare, Transport]] = []

    def prepare(self, order: Prepare) -> Transport:
        """Start setting a game up, unless its scene and seed are prepared already. Return its transport."""
        if not (transport := self._find(order.scene, order.seed)):
            self._drop(keep=1)
            self._games.append((order, transport := Transport(order)))
        return transport

    def start(self, match: Match) -> Transport:
        """Start a match, on a prepared table if one fits. The caller closes the transport."""
        if not (transport := self._find(match.scene, match.seed)):
            return Transport(match)
        self._games = [game for game in self._games if game[1] is not transport]
        transport.play(match)
        return transport

    def close(self) -> None:
        """End the games that were not started, without waiting for their processes."""
        self._drop(keep=0)

    def _find(self, scene: Scene, seed: int) -> Transport | None:
        fitting = (each for order, each in self._games if (order.seed, order.scene) == (seed, scene))
        return next((transport for transport in fitting if transport.is_alive), None)

    def _drop(self, keep: int) -> None:
        for _, transport in self._games[keep:]:
            # The thread is not a daemon, so Python waits for it before exiting.
            Thread(target=transport.close).start()
        del self._games[keep:]


class Sender:
    """A queue in front of a function that may wait. What comes while the queue is full is dropped."""

    def __init__(self, send: Callable[[ClientMessage], None]) -> None:
        self._queue: Queue[ClientMessage | None] = Queue(_MOST_WAITING)

        def work() -> None:
            while (message := self._queue.get()) is not None:
                send(message)

        Thread(target=work, daemon=True).start()

    def send(self, message: ClientMessage | None) -> None:
        """Queue a message. None ends the thread, once it has sent all before it."""
        with suppress(Full):
            self._queue.put_nowait(message)
