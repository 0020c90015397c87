"""Holds numpy's linear algebra to one thread while a program is inside one of our calls.

Our arrays are small, and OpenBLAS's idle threads spin, which can double the processor time of a game. The
command line and the workers set this for their whole process, but a program's process is not ours.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_calls_under_way = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit the threads for a block or a decorated function. The last call to end restores the setting."""
    global _calls_under_way
    with _lock:
        if not _calls_under_way:
            _limit.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1))
        _calls_under_way += 1
    try:
        yield
    finally:
        with _lock:
            _calls_under_way -= 1
            if not _calls_under_way:
                _limit.close()


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """Find the loaded libraries, which takes milliseconds. SciPy brings a library of its own."""
    return ThreadpoolController().select(user_api="blas")
