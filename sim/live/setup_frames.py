"""Shows a window the table being set up, without ever making the simulation wait for it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from sim.core.game import SetupObserver
from sim.engine.geometry import Array
from sim.live.protocol import SetupFrame

_TICKS_A_FRAME = 3  # a set-up is shown at least this much faster than life, so the others would not be seen


@contextmanager
def sending_frames(send: Callable[[SetupFrame], None]) -> Iterator[SetupObserver]:
    """Yield an observer that sends every third tick's poses, and the last, from another thread.

    The observer raises whatever `send` has raised, so that a set-up stops once its window has gone.
    """
    ticks, unsent, sent = 0, None, list[Future[None]]()

    def watch(poses: Array) -> None:
        nonlocal ticks, unsent
        while sent and sent[0].done():
            sent.pop(0).result()
        ticks, unsent = ticks + 1, poses.copy()
        if ticks % _TICKS_A_FRAME == 1:
            sent.append(sender.submit(send, SetupFrame(unsent)))
            unsent = None

    with ThreadPoolExecutor(max_workers=1) as sender:
        yield watch
        if unsent is not None:
            sender.submit(send, SetupFrame(unsent))
