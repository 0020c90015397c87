"""Writes users' files so that a failure loses nothing."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sim.errors import InputError
from sim.files.reading import describe_os_error

_RETRY_PAUSES_S = (0.02, 0.1, 0.4)


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which becomes `path` only if the block finishes."""
    draft = path.parent / f".{secrets.token_hex(6)}.part{path.suffix}"
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as finished:
            os.fsync(finished.fileno())
        _replace(draft, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {describe_os_error(error)}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    """Move the draft into place, trying again for half a second if that is refused.

    Windows refuses while either file is open, and its virus scanner opens each new one for a moment.
    """
    for pause in _RETRY_PAUSES_S:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    try:
        draft.replace(path)
    except PermissionError as error:
        raise OSError("it is read-only, or open in another program") from error


def as_spreadsheet_text(name: str) -> str:
    """Return a name for a CSV cell, escaped if a spreadsheet would run it as a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
