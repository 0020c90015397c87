"""Checks that there is a screen before anything slow is loaded, and sizes the window for it."""

import os
import sys

from sim.errors import InputError

NO_DISPLAY = "There is no display to open a window on. Use a desktop, or autoplay, simulate or screenshot."

_MOST_OF_THE_DISPLAY = 0.88  # The rest is left for the title bar and the task bar.


def has_display() -> bool:
    """Say whether there seems to be a desktop to open a window on."""
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


def opengl_advice() -> str:
    """Return what to do on this system if OpenGL does not work."""
    if sys.platform == "linux":
        return "Install OpenGL. On Debian or Ubuntu: apt install libgl1 libegl1 libgl1-mesa-dri"
    if sys.platform == "darwin":
        return "Run it from the Mac's own desktop. A remote login or virtual machine may have no OpenGL."
    return "Update the graphics driver. A remote desktop or virtual machine may have no OpenGL."


def require_display() -> None:
    """Raise InputError if there is no desktop to open a window on."""
    if not has_display():
        raise InputError(NO_DISPLAY)


def scaled_size(size: tuple[int, int], scale: float, display: tuple[int, int]) -> tuple[int, int]:
    """Return a window's size enlarged by a display's scaling, as far as it fits on a display of this size."""
    room = (_MOST_OF_THE_DISPLAY * whole / side for whole, side in zip(display, size, strict=True))
    factor = max(min(scale, *room), 1)
    return round(size[0] * factor), round(size[1] * factor)
