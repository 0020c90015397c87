"""Spreads work over the local computer's cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from threading import Thread
from typing import Protocol, TypeVar

from sim.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


class ParallelMap(Protocol):
    """A function like `map`, whose results come in the jobs' order however many workers there are."""

    def __call__(self, work: Callable[[Job], Result], jobs: Iterable[Job], /) -> Iterator[Result]:
        """Apply `work` to each job, and yield the results in order. All three must be picklable."""


def cores() -> int:
    """Return the number of processor cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(workers: int | None, jobs: int) -> Iterator[ParallelMap]:
    """Yield a parallel map over local processes: one for each core by default, and no more than jobs.

    With only one, the jobs run in this process.
    """
    count = min(workers or cores(), jobs)
    if sys.platform == "win32":
        count = min(count, 61)  # the most that Python's pool can wait for there
    if count <= 1:
        yield map
        return
    context = multiprocessing.get_context("spawn")
    # The workers hold the reading end. When this process closes the other, or is killed, they stop.
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, initializer=_start_worker, initargs=(lifeline,))
    try:
        yield pool.map
        pool.shutdown()
    except BrokenProcessPool as error:
        raise InputError("A worker was killed, perhaps for lack of memory. Try fewer --workers.") from error
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)


def _start_worker(lifeline: "multiprocessing.connection.Connection") -> None:
    def stop_when_cut() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    Thread(target=stop_when_cut, daemon=True).start()
