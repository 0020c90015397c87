"""Where the product's own files lie."""

import os
import tempfile
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data inside the package; a checkout has it at the top.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
ASSETS = _DATA / "assets"
SCENES = _DATA / "scenes"


def cache_folder() -> Path:
    """Return the user's folder for what is kept only to save time, and can be made again."""
    return platformdirs.user_cache_path("dragon-tabletop", appauthor=False)


def plain_temporary_folder() -> str:
    """Return a temporary folder whose path is ASCII, if there is one.

    On Windows, C libraries cannot open a file under a user such as José.
    """
    folders = (tempfile.gettempdir(), os.environ.get("PROGRAMDATA", ""))
    return next((folder for folder in folders if folder and folder.isascii()), folders[0])
