"""Where recordings are kept, and how they are named so that none is overwritten."""

import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

import platformdirs

from sim.errors import InputError, RecordingError
from sim.replay.format import SUFFIX
from sim.replay.recording import Recording, open_recording

_MOST_OPENED = 20  # when looking for recent games among damaged files


def recordings_folder() -> Path:
    return platformdirs.user_data_path("dragon-tabletop", appauthor=False) / "recordings"


def default_path(game: str) -> Path:
    return unused(recordings_folder() / f"{datetime.now():%Y-%m-%d_%H%M%S}_{game}{SUFFIX}")


def fresh_seed() -> int:
    """Short enough to read off the screen and type again."""
    return secrets.randbelow(1_000_000)


def numbered(path: Path, number: int) -> Path:
    return path.with_name(f"{path.stem}-{number}{path.suffix}")


def unused(path: Path) -> Path:
    """The path itself, or the first numbered one after it that is free."""
    if not os.path.lexists(path):
        return path
    return next(free for number in count(2) if not os.path.lexists(free := numbered(path, number)))


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and a recording never overwrites. Choose another name.")


def recent() -> Iterator[Recording]:
    """The readable recordings on the shelf, the last played first."""
    try:
        paths = sorted(
            recordings_folder().glob(f"[!.]*{SUFFIX}"), key=lambda path: path.lstat().st_mtime, reverse=True
        )
    except OSError:
        return
    for path in paths[:_MOST_OPENED]:
        with suppress(RecordingError):
            yield open_recording(path)
