"""Where the product's files lie, and how users' files are written."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sim.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data inside the package; a checkout has it at the top.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
ASSETS = _DATA / "assets"
SCENES = _DATA / "scenes"


def why(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


@contextmanager
def written_atomically(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which becomes `path` only if the block finishes."""
    draft = path.parent / f".{secrets.token_hex(6)}.part{path.suffix}"
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("rb+") as finished:
            os.fsync(finished.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {why(error)}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def as_spreadsheet_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
