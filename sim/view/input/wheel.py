"""Keeps a trackpad from scrolling many times faster than a wheel. Needs no Panda3D."""

import sys
import time
from collections.abc import Callable

_NOTCHES_A_SECOND = 10.0  # of a wheel that is turned briskly
_BURST = 3.0  # notches that may come at once, as they do after a slow frame


def is_wheel(event: str) -> bool:
    """Say whether an event or a key's name is a notch of the wheel, with or without Ctrl."""
    return event.endswith(("wheel_up", "wheel_down"))


class WheelLimiter:
    """Lets through no more notches than a hand would turn.

    On macOS and Windows, Panda3D reports every scroll event of a trackpad as a whole notch, however small.
    X11 adds the small ones up first, so there all count.
    """

    def __init__(self) -> None:
        self._allowed, self._at = _BURST, time.monotonic()

    def limited(self, act: Callable[[], object]) -> Callable[[], object]:
        """Return a function to call at each notch, which calls `act` for those that count."""
        return lambda: act() if self._admits() else None

    def _admits(self) -> bool:
        now = time.monotonic()
        self._allowed, self._at = min(self._allowed + (now - self._at) * _NOTCHES_A_SECOND, _BURST), now
        if self._allowed >= 1:
            self._allowed -= 1
            return True
        return sys.platform not in ("darwin", "win32")
