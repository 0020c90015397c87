"""Spreads tasks over this computer's cores, or over a Dask cluster."""

import re
import sys
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from sim.engine import Engine
from sim.errors import InputError
from sim.processes import POLL_S, Pool, cores
from sim.replay.fingerprint import build_fingerprints

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_RESTARTS = 2  # The pool is restarted at most this many times with no job finished in between.
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?[^/\s]+:(?P<port>\d{1,5})")
_CONNECT_S = 4
_WITHOUT_WORKERS_S = 30
_CLUSTER_POLL_S = 2
_MOST_SUBMITTED = 10_000  # No more tasks than this are submitted at once, to bound the scheduler's memory.


class Task(NamedTuple):
    """A job, the function that does it, and the key by which its result is known."""

    key: str
    work: Callable[[Any], Any]
    job: Any


class Workers(ABC):
    """Does tasks in the order in which they were added, and hands back each result as soon as it is ready."""

    def __init__(self) -> None:
        self._waiting: deque[Task] = deque()

    def add(self, task: Task) -> None:
        """Queue a task. It starts no sooner than the next call of `next_result`."""
        self._waiting.append(task)

    @abstractmethod
    def next_result(self) -> tuple[str, Any]:
        """Wait for any task to finish, and return its key and result.

        Raises:
            InputError: if the workers are lost.
        """

    def __call__(self, work: Callable[[Job], Result], jobs: Iterable[Job], /) -> Iterator[Result]:
        """Apply `work` to each job, and yield the results in the jobs' order, as `map` does."""
        tasks = [Task(str(number), work, job) for number, job in enumerate(jobs)]
        self._waiting += tasks
        ready: dict[str, Result] = {}
        for task in tasks:
            while task.key not in ready:
                ready.update([self.next_result()])
            yield ready.pop(task.key)


@contextmanager
def local_workers(workers: int | None, jobs: int) -> Iterator[Workers]:
    """Yield local workers: a process for each core by default, and no more than there are jobs.

    With only one, the jobs run in this process.
    """
    count = min(workers or cores(), jobs)
    if sys.platform == "win32":
        count = min(count, 61)  # On Windows a pool cannot wait for more processes than this.
    if count <= 1:
        yield _ThisProcess()
    else:
        with closing(_Processes(count)) as processes:
            yield processes


class _ThisProcess(Workers):
    def next_result(self) -> tuple[str, Any]:
        key, work, job = self._waiting.popleft()
        return key, work(job)


class _Processes(Workers):
    """A pool of processes. If one is killed, the pool is started again with the tasks that were under way."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._count = count
        self._running: dict[Future[Any], Task] = {}
        self._pool = Pool(self._count)

    def next_result(self) -> tuple[str, Any]:
        for _ in range(_MOST_RESTARTS + 1):
            try:
                self._feed()
                while not (finished := wait(self._running, POLL_S, FIRST_COMPLETED).done):
                    continue
                future = min(finished, key=lambda each: each.exception() is not None)
                result = future.result()
                return self._running.pop(future).key, result
            except BrokenProcessPool:
                self._waiting.extendleft(reversed(self._running.values()))
                self._running.clear()
                self.close()
                self._pool = Pool(self._count)
        raise InputError("Workers keep being killed, perhaps for lack of memory. Try fewer --workers.")

    def close(self) -> None:
        self._pool.close(abandon_jobs=bool(self._running))

    def _feed(self) -> None:
        # Each worker has a second task queued, so that it never idles.
        while self._waiting and len(self._running) < 2 * self._count:
            task = self._waiting[0]
            self._running[self._pool.submit(task.work, task.job)] = task
            self._waiting.popleft()


@contextmanager
def cluster_workers(address: str, engines: Sequence[Engine]) -> Iterator[Workers]:
    """Connect to a Dask scheduler, and yield its workers, which must have our builds of these engines."""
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
        yield _Cluster(client, address, engines)
    finally:
        with suppress(OSError):  # The scheduler may be gone.
            client.close(timeout=_CONNECT_S)


class _Cluster(Workers):
    """A scheduler's workers. Dask runs a lost worker's tasks again elsewhere."""

    def __init__(self, client: Any, address: str, engines: Sequence[Engine]) -> None:
        super().__init__()
        self._client, self._address, self._engines = client, address, engines
        self._keys: dict[Any, str] = {}  # This maps each unfinished future to its task's key.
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
            opaque = _OpaqueTask(task, self._engines)
            future = self._client.submit(opaque, pure=False, priority=next(self._priorities))
            self._keys[future] = task.key
            future.add_done_callback(self._finished.put)

    def _wait(self) -> Any:
        client, last_worker = self._client, time.monotonic()
        while time.monotonic() - last_worker < _WITHOUT_WORKERS_S:
            with suppress(Empty):
                return self._finished.get(timeout=_CLUSTER_POLL_S)
            if client.status != "running":
                raise ConnectionError
            if client.sync(client.scheduler.ncores, callback_timeout=_WITHOUT_WORKERS_S):
                last_worker = time.monotonic()
        raise InputError(
            f"The scheduler at {self._address} has no workers. "
            f"Start some: dask worker {self._address} --nthreads 1"
        )


class _OpaqueTask:
    """Wraps a task, since Dask would read a tuple as a task graph and take it apart."""

    def __init__(self, task: Task, engines: Sequence[Engine]) -> None:
        self._task, self._engines, self._build = task, engines, build_fingerprints(engines)

    def __call__(self) -> Any:
        try:
            build = build_fingerprints(self._engines)
        except InputError as error:
            raise InputError(f"A worker cannot run this engine. {error}") from None
        if build != self._build:
            raise InputError(
                f"A worker runs {build}, and this machine {self._build}. "
                "Their figures would differ; install the same version everywhere."
            )
        return self._task.work(self._task.job)
