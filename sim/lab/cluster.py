"""Spreads work over a Dask cluster. Jobs and results travel whole, so workers need no shared disk."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from sim.errors import InputError
from sim.lab.workers import Task, Workers
from sim.replay.fingerprint import build_fingerprint

_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?[^/\s]+:(?P<port>\d{1,5})")
_CONNECT_S = 4
_WITHOUT_WORKERS_S = 30
_POLL_S = 2
_MOST_SUBMITTED = 10_000  # at a time, to bound the scheduler's memory


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Connect to a Dask scheduler, and yield its workers."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts["port"]) > 65535:
        raise InputError(f"--scheduler {address} must be a host and a port, such as tcp://host:8786.")
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--scheduler needs the cluster extra. In the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client: Any = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints, such as tcp://host:8786."
        ) from error
    try:
        yield _Cluster(client, address)
    finally:
        with suppress(OSError):  # the scheduler may be gone
            client.close(timeout=_CONNECT_S)


class _Cluster(Workers):
    """A scheduler's workers. Dask runs a lost worker's tasks again elsewhere."""

    def __init__(self, client: Any, address: str) -> None:
        super().__init__()
        self._client, self._address = client, address
        self._keys: dict[Any, str] = {}  # of the futures that are under way
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._priorities = count(0, -1)

    def next_result(self) -> tuple[str, Any]:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            self._feed()
            future = self._wait()
            return self._keys.pop(future), future.result(timeout=_WITHOUT_WORKERS_S)
        except KilledWorker as error:
            raise InputError("A job ended several workers in a row. Give them more memory.") from error
        except ImportError as error:
            raise InputError(
                "The cluster lacks this project. Install it on the scheduler and each worker."
            ) from error
        except (OSError, FutureCancelledError) as error:
            raise InputError(f"The Dask scheduler at {self._address} has stopped answering.") from error

    def _feed(self) -> None:
        while self._waiting and len(self._keys) < _MOST_SUBMITTED and self._client.status == "running":
            task = self._waiting.popleft()
            future = self._client.submit(_OpaqueTask(task), pure=False, priority=next(self._priorities))
            self._keys[future] = task.key
            future.add_done_callback(self._finished.put)

    def _wait(self) -> Any:
        client, last_worker = self._client, time.monotonic()
        while time.monotonic() - last_worker < _WITHOUT_WORKERS_S:
            with suppress(Empty):
                return self._finished.get(timeout=_POLL_S)
            if client.status != "running":
                raise ConnectionError
            if client.sync(client.scheduler.ncores, callback_timeout=_WITHOUT_WORKERS_S):
                last_worker = time.monotonic()
        raise InputError(
            f"The scheduler at {self._address} has no workers. "
            f"Start some: dask worker {self._address} --nthreads 1"
        )


class _OpaqueTask:
    """A task as one opaque object, since Dask would take a tuple apart as a graph."""

    def __init__(self, task: Task) -> None:
        self._task, self._engine = task, build_fingerprint()

    def __call__(self) -> Any:
        if build_fingerprint() != self._engine:
            raise InputError(
                f"A worker runs {build_fingerprint()}, and this machine {self._engine}. "
                "Their figures would differ; install the same version everywhere."
            )
        return self._task.work(self._task.job)
