"""Where recordings are kept, and how they are named so that none is overwritten."""

import os
import re
import secrets
from datetime import datetime
from itertools import count
from pathlib import Path

import platformdirs

from sim.errors import InputError
from sim.replay.format import SUFFIX

_DEFAULT_STEM = re.compile(r"\d{4}-\d\d-\d\d_\d{6}_[a-z\d-]+")


def data_folder() -> Path:
    """Return the folder that holds the user's recordings and scenes."""
    return platformdirs.user_data_path("dragon-tabletop", appauthor=False)


def recordings_folder() -> Path:
    """Return the folder in the user's data where games are recorded by default."""
    return data_folder() / "recordings"


def deleted_folder() -> Path:
    """Return the folder that keeps the recordings that were deleted in the library."""
    return data_folder() / "deleted-recordings"


def cache_folder() -> Path:
    """Return the folder for what can be worked out again from the user's data."""
    return platformdirs.user_cache_path("dragon-tabletop", appauthor=False)


def default_path(game: str) -> Path:
    """Return an unused path in the recordings folder, named by the time and the game."""
    return unused(recordings_folder() / f"{datetime.now():%Y-%m-%d_%H%M%S}_{game}{SUFFIX}")


def has_default_name(path: Path) -> bool:
    """Say whether a file is named as `default_path` names them."""
    return _DEFAULT_STEM.fullmatch(path.stem) is not None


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
