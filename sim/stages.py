"""Lets slow work say what it is doing, to whoever is showing progress."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Display = Callable[[str], AbstractContextManager[object]]  # It shows some words for the length of a block.

_display: ContextVar[Display] = ContextVar("display", default=nullcontext)


def stage(doing: str) -> AbstractContextManager[object]:
    """Return a context in which the user, if one is watching, is told what is being done."""
    return _display.get()(doing)


@contextmanager
def stages_shown_by(display: Display) -> Iterator[None]:
    """Show the stages that this thread goes through within the block."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
