"""The user's folders that the window writes into and shows. Needs no Panda3D."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import typer

from sim.errors import InputError
from sim.files.reading import describe_os_error
from sim.replay import storage


def scenes_folder() -> Path:
    """Return the folder in the user's data whose scene files the menu offers."""
    return storage.data_folder() / "scenes"


def make_folder(folder: Path) -> Path:
    """Make a folder unless it exists, and return it, or raise InputError."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {describe_os_error(error)}.") from error
    return folder


def show_folder(folder: Path) -> str:
    """Open a folder in the system's file manager, making it if need be, and return a line that names it.

    Raises:
        InputError: if it cannot be made.
    """
    path = str(make_folder(folder).absolute())
    if sys.platform == "win32":
        # typer.launch runs `start` as a program, but only the shell has that command.
        with suppress(OSError):  # The line still says where the folder is.
            os.startfile(path)
    else:
        typer.launch(path)
    return f"The folder is {folder}"
