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
    """Return the folder in the user's data where games are recorded by default."""
    return platformdirs.user_data_path("dragon-tabletop", appauthor=False) / "recordings"


def default_path(game: str) -> Path:
    """Return an unused path in the recordings folder, named by the time and the game."""
    return unused(recordings_folder() / f"{datetime.now():%Y-%m-%d_%H%M%S}_{game}{SUFFIX}")


def fresh_seed() -> int:
    """Return a random seed that is short enough to read off the screen and type again."""
    return secrets.randbelow(1_000_000)


def numbered(path: Path, number: int) -> Path:
    """Return a path with a number before its suffix, as in `game-2.mcap`."""
    return path.with_name(f"{path.stem}-{number}{path.suffix}")


def unused(path: Path) -> Path:
    """Return the path itself if it is free, or else the first numbered one that is."""
    if not os.path.lexists(path):
        return path
    return next(free for number in count(2) if not os.path.lexists(free := numbered(path, number)))


def refuse_existing(path: Path) -> None:
    """Raise InputError if anything is at the path, since a recording never overwrites."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and a recording never overwrites. Choose another name.")


def recent() -> Iterator[Recording]:
    """Yield the newest readable recordings in the recordings folder, the last played first."""
    try:
        paths = sorted(
            recordings_folder().glob(f"[!.]*{SUFFIX}"), key=lambda path: path.lstat().st_mtime, reverse=True
        )
    except OSError:
        return
    for path in paths[:_MOST_OPENED]:
        with suppress(RecordingError):
            yield open_recording(path)
