"""The window's side: starts the simulation's process, sends it orders and collects its reports."""

import multiprocessing
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from threading import Thread

from sim.live import host, scout
from sim.live.messages import Match, Order, Question, Refused, Report

_GOODBYE_S = 10.0


class Link:
    def __init__(self, job: Match | Question) -> None:
        serve = host.serve if isinstance(job, Match) else scout.scout
        # A match has a recording to close; a question can simply be dropped.
        self._patience = _GOODBYE_S if isinstance(job, Match) else 0
        # Spawned, since a fork would share the window's GL context.
        context = multiprocessing.get_context("spawn")
        their_orders, self._orders = context.Pipe(duplex=False)
        self._reports, their_reports = context.Pipe(duplex=False)
        self._process = context.Process(target=serve, args=(their_orders, their_reports, job), daemon=True)
        self._process.start()
        their_orders.close()
        their_reports.close()
        self._inbox: deque[Report] = deque()
        self._closing = False
        # A thread drains the pipe, so that a slow frame never holds the simulation up.
        Thread(target=self._listen, daemon=True).start()

    def send(self, order: Order) -> None:
        with suppress(OSError):  # the listener reports a dead simulation
            self._orders.send(order)

    def reports(self) -> Iterator[Report]:
        """What has arrived so far."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()

    def close(self) -> None:
        """Hang up, and wait for the recording to be closed."""
        self._closing = True
        self._orders.close()
        self._process.join(self._patience)
        self._process.kill()

    def _listen(self) -> None:
        with self._reports, suppress(EOFError, OSError):
            while not self._closing:
                self._inbox.append(self._reports.recv())
        self._inbox.append(
            Refused("The simulation stopped unexpectedly. Finished turns are in the recording.")
        )
