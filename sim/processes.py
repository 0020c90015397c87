"""Starts and ends child processes: `Child` for one that runs a function, and `Pool` for many short jobs.

Every child ignores Ctrl+C, which its parent answers, and ends when its parent does, however that happens.
None runs the user's script again. Pickles pass only along the private pipes between a parent and its child.

`Pool` is loky's. `Child` uses `subprocess`, because loky's processes take longer to start, cannot be started
by a daemon process, and cannot outlive their parent. This module imports little, so that a child can be
started before anything else is loaded.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from io import BufferedReader, RawIOBase
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from concurrent.futures import Future
    from multiprocessing.connection import Connection

POLL_S = 0.2  # On Windows, Ctrl+C cannot interrupt a wait, and is seen only when one ends.

_COMMAND = [sys.executable, "-P", "-c", "from sim.processes import _run_child; _run_child()"]
_LENGTH_BYTES = 8
_KILLING_S = 5.0
# Workers would fight over numpy's threads, and would import from the current folder before anything else.
_POOL_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}


class Channel:
    """One end of the pipes between a parent and its child. A message is anything that can be pickled."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        """Take over two unbuffered pipes."""
        self._incoming, self._outgoing = _read_messages(incoming), outgoing
        self._sending = Lock()
        self._inbox: SimpleQueue[bytes] | None = None
        self._next: bytes | None = None  # This is empty once the other end has hung up.

    def send(self, message: object) -> None:
        """Send a message, from any thread. Raise OSError if either end has hung up."""
        data = pickle.dumps(message)
        unsent = memoryview(len(data).to_bytes(_LENGTH_BYTES) + data)
        with self._sending:
            try:
                while unsent:
                    unsent = unsent[self._outgoing.write(unsent) :]
            except ValueError:
                raise BrokenPipeError("the pipe is closed") from None

    def poll(self, timeout_s: float | None = 0) -> bool:
        """Say whether `receive` would not have to wait, after waiting up to `timeout_s` for that."""
        if self._next is None:
            with suppress(Empty):
                self._next = (self._inbox or self._read_ahead()).get(timeout=timeout_s)
        return self._next is not None

    def receive(self) -> Any:
        """Wait for the next message and return it. Raise EOFError if the other end has hung up."""
        self.poll(None)
        if not self._next:
            raise EOFError
        data, self._next = self._next, None
        return pickle.loads(data)

    def _read_ahead(self, at_end: Callable[[], object] = lambda: None) -> "SimpleQueue[bytes]":
        """Start a thread that queues what arrives. It must not refer to `self`, or that is never freed."""
        incoming, inbox = self._incoming, SimpleQueue[bytes]()

        def read() -> None:
            for data in incoming:
                inbox.put(data)
            inbox.put(b"")
            at_end()

        Thread(target=read, daemon=True).start()
        self._inbox = inbox
        return inbox


class Child(Channel):
    """A process that calls one function with a `Channel` to its parent. It is killed when this is freed."""

    def __init__(
        self, module: str, function: str, grace_s: float | None = 0, stderr: IO[bytes] | int | None = None
    ) -> None:
        """Start the process. The function is given by name, so that the parent need not import it.

        The child has `grace_s` to finish once its parent has hung up or died. With None it is left to run
        to its end, and Ctrl+C stops it. What it prints to stdout is discarded.
        """
        with _ctrl_c_deferred():
            self._process = process = subprocess.Popen(
                [*_COMMAND, module, function, "" if grace_s is None else str(grace_s)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
            )
        assert process.stdout and process.stdin, "both were asked for"
        super().__init__(process.stdout, process.stdin)
        if grace_s is not None:
            weakref.finalize(self, _end, process, 0)

    @property
    def is_alive(self) -> bool:
        """Whether the process is still running."""
        return self._process.poll() is None

    def ask(self, message: object, timeout_s: float) -> Any:
        """Send a message, and return the child's answer.

        Raises:
            EOFError: if the child has ended.
            TimeoutError: if it has not answered in time.
        """
        deadline = time.monotonic() + timeout_s
        with suppress(OSError):  # If the child has died, `receive` says so.
            self.send(message)
        while not self.poll(POLL_S):
            if time.monotonic() > deadline:
                raise TimeoutError
        return self.receive()

    def messages(self) -> Iterator[Any]:
        """Yield each message until the child ends. It is for a listening thread, in place of `receive`."""
        try:
            yield from map(pickle.loads, self._incoming)
        finally:
            self._incoming.close()

    def close(self, timeout_s: float = 0) -> int | None:
        """Hang up, give the child `timeout_s` to end, and then kill it. Return its exit status."""
        return _end(self._process, timeout_s)


class Pool:
    """Processes that share jobs. A job may be a function from a notebook, or from the user's script."""

    def __init__(self, count: int) -> None:
        from multiprocessing import Pipe

        from loky import ProcessPoolExecutor

        # The workers hold the reading end. When this process closes the other, or is killed, they stop.
        lifeline, self._held = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            count, initializer=_start_pool_worker, initargs=(lifeline,), env=_POOL_ENVIRONMENT
        )

    def submit(self, work: Callable[[Any], Any], job: object) -> "Future[Any]":
        """Queue `work(job)`. This and the future raise BrokenProcessPool if a worker has been killed."""
        with _ctrl_c_deferred():
            return cast("Future[Any]", self._executor.submit(work, job))

    def close(self, abandon_jobs: bool) -> None:
        """End the workers, either at once or when their jobs are done."""
        if abandon_jobs:
            self._held.close()
        self._executor.shutdown()
        self._held.close()


@contextmanager
def loading_code() -> Iterator[None]:
    """Keep the garbage collector away from a block of imports, which makes them a tenth quicker."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def cores() -> int:
    """Return the number of processor cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def lower_priority(niceness: int) -> None:
    """Let other processes run before this one, where the system allows that."""
    if sys.platform != "win32":
        os.nice(niceness)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Put off Ctrl+C. A process started meanwhile inherits that, and so is safe from it while it loads."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _read_messages(pipe: IO[bytes]) -> Generator[bytes, None, None]:
    """Yield each whole message that comes along a pipe, still pickled."""
    with BufferedReader(cast(RawIOBase, pipe)) as stream, suppress(OSError):
        while (length := int.from_bytes(stream.read(_LENGTH_BYTES))) > 0:
            if len(data := stream.read(length)) == length:
                yield data


def _end(process: "subprocess.Popen[bytes]", timeout_s: float) -> int | None:
    assert process.stdin, "it was asked for"
    process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        return process.wait(timeout_s)
    process.kill()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_KILLING_S)
    return process.returncode


def _run_child() -> None:
    module, function, grace_s = sys.argv[1:]

    def exit_after_grace() -> None:
        if grace_s:
            time.sleep(float(grace_s))
            os._exit(1)

    if grace_s:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    # The pipes are moved off stdin and stdout, since drivers and C libraries print there.
    nowhere = os.open(os.devnull, os.O_RDWR)
    # The outgoing one stays open until the process exits, so its end tells the parent of that.
    parent = Channel(os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0, closefd=False))
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    parent._read_ahead(exit_after_grace)
    with loading_code():
        serve = getattr(import_module(module), function)
    with suppress(EOFError, ConnectionError):  # The parent has hung up.
        serve(parent)


def _start_pool_worker(lifeline: "Connection") -> None:
    from multiprocessing.connection import wait

    def exit_when_cut() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=exit_when_cut, daemon=True).start()
