"""Keeps the chatter of C libraries off the console."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_STDERR = 2


@contextmanager
def silenced_stderr() -> Iterator[None]:
    """Discard all that is written to stderr within the block, by C libraries too.

    C code writes to the descriptor itself, so replacing `sys.stderr` would not do.
    """
    try:
        saved = os.dup(_STDERR)
    except OSError:  # no console at all, as under pythonw
        yield
        return
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
            yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
