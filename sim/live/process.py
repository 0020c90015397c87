"""Starts a simulation's process. It imports little, so that it can be started before anything is loaded."""

import gc
import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.live.codec import Connection


class ChildProcess:
    """A process that loads the simulation's code and waits for orders, with our ends of its pipes."""

    def __init__(self) -> None:
        # Spawned, since a fork would share the window's GL context.
        context = multiprocessing.get_context("spawn")
        orders, self.orders = context.Pipe(duplex=False)
        from_client, self.to_host = context.Pipe(duplex=False)
        self.from_host, to_client = context.Pipe(duplex=False)
        self.process = context.Process(target=_run, args=(orders, from_client, to_client), daemon=True)
        self.process.start()
        for childs_end in (orders, from_client, to_client):
            childs_end.close()


@contextmanager
def loading_code() -> Iterator[None]:
    """Collect no garbage in a block of imports, nor ever look at what it made. That saves a tenth of it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _run(orders: "Connection", from_client: "Connection", to_client: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer
    with loading_code():
        from sim.live.worker import serve

    serve(orders, from_client, to_client)
