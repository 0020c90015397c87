"""How commands report: JSON or text on stdout, progress and warnings on stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from sim.errors import InputError
from sim.stages import stages_shown_by

_LONG_S = 30  # With less than this left, starting again in a faster way would not be worth it.
# Scripts such as Persian and Japanese write names with these.
_HARMLESS = "\n\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"


def report(result: dict[str, Any], as_json: bool, text: str) -> None:
    """Print a command's result on stdout: as one JSON object if `as_json`, and otherwise as the text.

    Raises:
        InputError: if stdout cannot be written, as on a full disk.
    """
    try:
        print(json.dumps(result, allow_nan=False) if as_json else printable(text), flush=True)
    except OSError as error:
        from sim.files.reading import describe_os_error

        # Without this, Python would fail again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # A closed pipe only means that its reader wants no more.
            raise InputError(f"Cannot print the figures: {describe_os_error(error)}.") from error


def printable(text: str) -> str:
    """Return the text with ? for each control character, so that a name cannot command the terminal."""
    return "".join(letter if letter.isprintable() or letter in _HARMLESS else "?" for letter in text)


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return the headings and rows as text in aligned columns."""
    from rich.cells import cell_len, set_cell_size  # Some scripts' letters are two columns wide.

    lines = [list(heads), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)


def warn(text: str) -> None:
    """Print a warning on stderr."""
    print(f"Warning: {printable(text)}", file=sys.stderr)


@contextmanager
def progress(what: str, total: int | None, advice: str = "") -> Iterator[Callable[..., object]]:
    """Show a bar and the time left if stderr is a terminal, and yield the function to call after each step.

    That function takes the number of steps in all, if it has changed. `advice` on how to go faster is
    printed once, if the rest of the work turns out to be long.
    """
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    words = TextColumn("{task.description}", markup=False)
    columns = words, BarColumn(), TaskProgressColumn(), "{task.fields[left]}"
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task, began, done = bar.add_task(printable(what), total=total, left=""), monotonic(), 0

        def advance(revised: int | None = None) -> None:
            nonlocal advice, done, total
            done, total = done + 1, revised or total
            # Rich's own estimate looks back for 30 s, and so has none when a step takes longer.
            left_s = (monotonic() - began) / done * max((total or 0) - done, 0)
            bar.update(task, total=total, completed=done, left=_time_left(left_s))
            if advice and left_s > _LONG_S:
                bar.refresh()  # The advice makes sense only beside the time that is left.
                bar.console.print(advice, highlight=False)
                advice = ""

        @contextmanager
        def stage(doing: str) -> Iterator[None]:
            before = bar.tasks[0].description
            bar.update(task, description=printable(doing), refresh=True)
            yield
            bar.update(task, description=before)

        with stages_shown_by(stage):
            yield advance


def _time_left(seconds: float) -> str:
    if seconds < 1:
        return ""
    size, unit = (3600, "h") if seconds > 7200 else (60, "min") if seconds > 90 else (1, "s")
    return f"about {seconds / size:.0f} {unit} left"
