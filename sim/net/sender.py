"""Sends messages from a thread of its own, so that a receiver who is busy or gone holds nothing up."""

from collections.abc import Callable
from contextlib import suppress
from queue import Full, Queue
from threading import Thread

from sim.live.protocol import ClientMessage

_MOST_WAITING = 5000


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
