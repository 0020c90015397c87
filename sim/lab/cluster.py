"""Spreads work over a Dask cluster. Jobs and results travel whole, so workers need no shared disk."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from sim.errors import InputError
from sim.lab.workers import ParallelMap
from sim.replay.fingerprint import build_fingerprint

Job = TypeVar("Job")
Result = TypeVar("Result")

_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?[^/\s]+:(?P<port>\d{1,5})")
_CONNECT_S = 4
_WITHOUT_WORKERS_S = 30
_POLL_S = 2


@contextmanager
def cluster_workers(address: str) -> Iterator[ParallelMap]:
    """Connect to a Dask scheduler, and yield a parallel map that runs on its workers."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts["port"]) > 65535:
        raise InputError(f"--scheduler {address} must be a host and a port, such as tcp://host:8786.")
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--scheduler needs the cluster extra. In the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    logging.disable()  # Dask and Tornado log tracebacks; what matters comes back as an error
    try:
        client: Any = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints, such as tcp://host:8786."
        ) from error
    try:
        yield partial(_map, client, address)
    finally:
        with suppress(OSError):  # the scheduler may be gone
            client.close(timeout=_CONNECT_S)


def _map(client: Any, address: str, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    # Dask runs a lost worker's jobs again elsewhere.
    futures = [client.submit(_Task(work, job, build_fingerprint()), pure=False, key=None) for job in jobs]
    while futures:
        yield _wait_for_result(client, address, futures.pop(0))


def _wait_for_result(client: Any, address: str, future: Any) -> Any:
    """Wait for a job's result, and raise InputError if the cluster cannot give it."""
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    lost = f"The Dask scheduler at {address} has stopped answering."
    last_worker = time.monotonic()
    while time.monotonic() - last_worker < _WITHOUT_WORKERS_S:
        try:
            try:
                return future.result(timeout=_POLL_S)
            except TimeoutError:
                if client.status != "running":
                    raise InputError(lost) from None
                if client.sync(client.scheduler.ncores, callback_timeout=_WITHOUT_WORKERS_S):
                    last_worker = time.monotonic()
        except KilledWorker as error:
            raise InputError("A job ended several workers in a row. Give them more memory.") from error
        except ImportError as error:
            raise InputError(
                "The cluster lacks this project. Install it on the scheduler and each worker."
            ) from error
        except (OSError, FutureCancelledError) as error:
            raise InputError(lost) from error
    raise InputError(
        f"The scheduler at {address} has no workers. Start some: dask worker {address} --nthreads 1"
    )


class _Task:
    """A job and its work as one opaque object, since Dask would take a tuple apart as a graph."""

    def __init__(self, work: Callable[[Any], Any], job: object, engine: str) -> None:
        self._work, self._job, self._engine = work, job, engine

    def __call__(self) -> Any:
        if build_fingerprint() != self._engine:
            raise InputError(
                f"A worker runs {build_fingerprint()}, and this machine {self._engine}. "
                "Their figures would differ; install the same version everywhere."
            )
        return self._work(self._job)
