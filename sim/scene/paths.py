"""Finds the files that a scene names, on whichever system it was written."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from sim.errors import SceneError
from sim.spelling import shortened

_LONGEST = 4096
# Windows connects to a server as soon as such a path is so much as looked at.
_REMOTE = re.compile(r"\s*(?:[/\\]{2}|[/\\]\?\?|[a-z][a-z0-9+.-]+:[/\\]{2})", re.IGNORECASE)

Stamp = tuple[int, int, int] | None  # It changes whenever a file is saved, and is None if there is no file.
Stamps = dict[Path, Stamp]

_noted: ContextVar[Stamps | None] = ContextVar("noted", default=None)


def stamp_of(path: Path) -> Stamp:
    """Return a file's time of change, size and identity, of which a save by any editor alters one."""
    with suppress(OSError):
        facts = path.stat()
        return facts.st_mtime_ns, facts.st_size, facts.st_ino
    return None


@contextmanager
def noting_files(stamps: Stamps) -> Iterator[None]:
    """Add the stamp of each new path that this thread locates in the block, even if it leads to no file."""
    token = _noted.set(stamps)
    try:
        yield
    finally:
        _noted.reset(token)


def is_remote(written: str) -> bool:
    """Say whether a path as written is a network path or a URL, without touching it."""
    return bool(_REMOTE.match(written))


def is_file(path: Path) -> bool:
    """Say whether a path is a file. One that the system refuses to look at is not."""
    with suppress(OSError):  # The name may be too long, or in a folder that may not be entered.
        return path.is_file()
    return False


def locate(written: str, folder: Path) -> Path:
    """Return the path that a scene in a folder means, ignoring letter case if there is no exact match.

    Windows and macOS ignore letter case, so a path written there may match its file only loosely. The path
    returned need not exist.
    """
    if is_remote(written):
        raise SceneError(f"{shortened(written)} is on a network. Copy the file next to the scene.")
    if len(written) > _LONGEST or "\0" in written:
        raise SceneError(f"{shortened(written)!r} cannot be a file's name.")
    path = folder / written.strip().replace("\\", "/")
    if not os.path.lexists(path):
        parts, path = path.parts, Path()
        for part in parts:
            path = path / part if os.path.lexists(path / part) else _match_ignoring_case(path, part)
    if (stamps := _noted.get()) is not None:
        stamps.setdefault(path, stamp_of(path))
    return path


def sections_with_models(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the sections, pieces and kinds of a scene's table that name a model file."""
    pieces, kinds = table.get("pieces"), table.get("kinds")
    sections = [*table.values(), *(pieces if isinstance(pieces, list) else ())]
    sections += kinds.values() if isinstance(kinds, dict) else ()
    return [
        section for section in sections if isinstance(section, dict) and isinstance(section.get("model"), str)
    ]


def _match_ignoring_case(folder: Path, name: str) -> Path:
    with suppress(OSError, ValueError):  # The folder may be missing, or may not hold exactly one match.
        (only,) = (path for path in folder.iterdir() if _folded(path.name) == _folded(name))
        return only
    return folder / name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
