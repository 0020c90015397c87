"""Whether there is a screen, asked before anything slow is loaded."""

import os
import sys

from sim.errors import InputError

NO_DISPLAY = "There is no display to open a window on. Use a desktop, or autoplay, simulate or screenshot."


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


def require_display() -> None:
    if not has_display():
        raise InputError(NO_DISPLAY)
