"""Finds the files that a scene names, on whichever system it was written."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from sim.errors import SceneError
from sim.spelling import shortened

_LONGEST = 4096
# Windows connects to a server as soon as such a path is so much as looked at.
_REMOTE = re.compile(r"\s*(?:[/\\]{2}|[/\\]\?\?|[a-z][a-z0-9+.-]+:[/\\]{2})", re.IGNORECASE)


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
    if os.path.lexists(path):
        return path
    found = Path()
    for part in path.parts:
        found = found / part if os.path.lexists(found / part) else _match_ignoring_case(found, part)
    return found


def sections_with_models(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the sections and pieces of a scene's table that name a model file."""
    pieces = table.get("pieces")
    sections = [*table.values(), *(pieces if isinstance(pieces, list) else ())]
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
