"""Checks that there is a screen, before anything slow is loaded."""

import os
import sys

from sim.errors import InputError

NO_DISPLAY = "There is no display to open a window on. Use a desktop, or autoplay, simulate or screenshot."


def has_display() -> bool:
    """Say whether there seems to be a desktop to open a window on."""
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


def require_display() -> None:
    """Raise InputError if there is no desktop to open a window on."""
    if not has_display():
        raise InputError(NO_DISPLAY)
