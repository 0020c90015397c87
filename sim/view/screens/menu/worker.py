"""A process that does the menu's slow jobs, one at a time, so that the window never waits for one."""

import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from sim.errors import InputError
from sim.live.codec import Connection

_LONGEST_JOB_S = 90.0
_ENDING_S = 5.0

Result = TypeVar("Result")


def _serve(jobs: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer
    with suppress(EOFError, ConnectionError):
        while True:
            job, result = jobs.recv(), None
            with suppress(InputError):
                result = job()
            jobs.send(result)


class Worker:
    """Runs jobs in a child process, which it starts for the first one and again after a failure."""

    def __init__(self) -> None:
        self._child: tuple[BaseProcess, Connection] | None = None
        self._done: Callable[[Any], object] | None = None
        self._started = 0.0

    @property
    def busy(self) -> bool:
        """Whether a job is under way."""
        return self._done is not None

    def start(self, job: Callable[[], Result], done: Callable[[Result | None], object]) -> None:
        """Start a job that can be pickled. `poll` gives its result to `done`.

        That is None if the job raises InputError, ends the process or takes too long.
        """
        if not self._child:
            context = multiprocessing.get_context("spawn")  # a fork would share the window's GL context
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        self._done, self._started = done, time.monotonic()
        with suppress(OSError):  # `poll` finds that it has died
            self._child[1].send(job)

    def poll(self) -> bool:
        """Pass on the job's result if it has ended, and say whether it has."""
        if not (self._child and (done := self._done)):
            return False
        pipe, result = self._child[1], None
        try:
            if pipe.poll():
                result = pipe.recv()
            elif time.monotonic() - self._started > _LONGEST_JOB_S:
                self.close()
            else:
                return False
        except (EOFError, OSError):
            self.close()
        self._done = None
        done(result)
        return True

    def close(self) -> None:
        """End the process, and drop the job that is under way."""
        if self._child:
            process, pipe = self._child
            process.kill()
            process.join(_ENDING_S)
            pipe.close()
        self._child = self._done = None
