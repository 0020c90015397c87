"""Where the product's files lie, and how users' files are read and written."""

import json
import os
import secrets
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sim.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data inside the package; a checkout has it at the top.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
ASSETS = _DATA / "assets"
SCENES = _DATA / "scenes"

_PAUSES_S = (0.02, 0.1, 0.4)


def plain_temporary_folder() -> str:
    """One with an ASCII path: on Windows, C libraries cannot open a file under a user such as José."""
    folders = (tempfile.gettempdir(), os.environ.get("PROGRAMDATA", ""))
    return next((folder for folder in folders if folder and folder.isascii()), folders[0])


def why(error: OSError) -> str:
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def read_bounded(path: Path, most_bytes: int) -> bytes:
    """Read a file that someone else may have named: a pipe or a device would never end.

    Raises:
        OSError: also if it is not an ordinary file, or is too large.
    """
    facts = path.stat()
    if not stat.S_ISREG(facts.st_mode):
        raise OSError("it is not an ordinary file")
    if facts.st_size > most_bytes:
        raise OSError(f"it is over the limit of {most_bytes // 10**6} MB")
    with path.open("rb") as file:
        return file.read(facts.st_size)


def as_text(data: bytes) -> str:
    """From any UTF, or else Windows-1252, with any line endings."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
        raise InputError(f"Cannot write {path}: {why(error)}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while either file is open, and its virus scanner opens each new one for a moment."""
    for pause in _PAUSES_S:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    try:
        draft.replace(path)
    except PermissionError as error:
        raise OSError("it is read-only, or open in another program") from error


def as_spreadsheet_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
