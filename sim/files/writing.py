"""Writes users' files so that a failure loses nothing."""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from sim.errors import InputError
from sim.files.reading import describe_os_error

_RETRY_PAUSES_S = (0.02, 0.1, 0.4)
_DRAFTS = f".{'[0-9a-f]' * 12}.part*"
_ABANDONED_AFTER_S = 3600


@contextmanager
def written_atomically(path: Path, *, make_folder: bool = False) -> Iterator[Path]:
    """Yield a draft to write, which becomes `path` only if the block finishes.

    A file that is replaced keeps its permissions. `make_folder` creates any missing folders; without it, a
    mistyped folder is refused. A process that is killed leaves its draft until a later write there. For slow
    work, use `written_slowly`, which leaves none.

    Raises:
        InputError: if the file cannot be written.
    """
    draft = draft_beside(path)
    try:
        with _explained(path):
            if make_folder:
                path.parent.mkdir(parents=True, exist_ok=True)
            mode = path.stat().st_mode & 0o777 if path.is_file() else None
            draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
            _remove_abandoned_drafts(path.parent, draft.stat().st_mtime)
            yield draft
            with draft.open("rb+") as finished:
                os.fsync(finished.fileno())
            if mode is not None:
                with suppress(OSError):  # Some file systems have no permissions.
                    draft.chmod(mode)
            try:
                with_retries(lambda: draft.replace(path))
            except PermissionError as error:
                raise OSError("it is read-only, or open in another program") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def draft_beside(path: Path) -> Path:
    """Return a hidden name with the same folder and suffix. A later write removes such a file, if old."""
    return path.parent / f".{secrets.token_hex(6)}.part{path.suffix}"


def move_to_free_name(file: Path, path: Path) -> Path:
    """Move a file to `path`, or to the first numbered name that is free. Return that, or raise InputError."""
    with claimed_name(path) as free, _explained(free):
        with_retries(lambda: file.replace(free))
    return free


def numbered(path: Path, number: int) -> Path:
    """Return a path with a number before its suffix, as in `game-2.mcap`."""
    return path.with_name(f"{path.stem}-{number}{path.suffix}")


def names_like(path: Path) -> Iterator[Path]:
    """Yield a path and then its numbered variants from 2, without end."""
    yield path
    yield from (numbered(path, number) for number in count(2))


@contextmanager
def claimed_name(path: Path, *, make_folder: bool = False) -> Iterator[Path]:
    """Yield `path`, or the first numbered name that is free, for the block to write a new file to.

    Use it for any name that the user did not give. An empty file holds the name against other programs, and
    is removed if the block leaves it empty.

    Raises:
        InputError: if no file can be made there.
    """
    with _explained(path):
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        claimed = next(filter(_create_empty, names_like(path)))
    try:
        yield claimed
    finally:
        with suppress(OSError):
            if not claimed.stat().st_size:
                claimed.unlink()


def _create_empty(path: Path) -> bool:
    """Create an empty file unless the name is taken, and say whether it did. Of two rivals, only one does."""
    if os.path.lexists(path):  # Windows would answer "permission denied" for a folder
        return False
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _copy(source: IO[bytes], draft: Path) -> None:
    with draft.open("wb") as target:
        shutil.copyfileobj(source, target)


@contextmanager
def written_slowly(path: Path, copy: Callable[[IO[bytes], Path], None] = _copy) -> Iterator[IO[bytes]]:
    """Yield a nameless file to write, which is copied to `path` only if the block finishes.

    The system removes such a file however the process ends.
    """
    with _explained(path), tempfile.TemporaryFile(dir=path.parent) as nameless:
        if path.is_dir():  # This is checked now, so that the work is not done in vain.
            raise OSError("it is a folder")
        yield nameless
        nameless.seek(0)
        with written_atomically(path) as draft:
            copy(nameless, draft)


def with_retries(act: Callable[[], object]) -> None:
    """Do something to a file, trying again for half a second while it raises PermissionError.

    Windows refuses while a file is open elsewhere, and its virus scanner opens each changed one briefly.
    """
    for pause in _RETRY_PAUSES_S:
        with suppress(PermissionError):
            act()
            return
        time.sleep(pause)
    act()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {describe_os_error(error)}.") from error


def _remove_abandoned_drafts(folder: Path, now: float) -> None:
    """Remove the drafts that have long been untouched. `now` is by the folder's clock, which may differ."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if now - draft.lstat().st_mtime > _ABANDONED_AFTER_S:
                draft.unlink()


def as_spreadsheet_text(name: str) -> str:
    """Return a name for a CSV cell, escaped if a spreadsheet would run it as a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
