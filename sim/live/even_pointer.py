"""Evens out a drag that arrives a frame of the window at a time."""

import numpy as np

from sim.engine.geometry import vector
from sim.engine.layout import ticks
from sim.pincher.pointer import Pointer

_LONGEST_S = 0.25  # a longer frame is a stall, and the pincher should not lag by as much again


class EvenPointer:
    """The latest pointer, with each frame's drag spread over as many ticks as the frame took.

    The pincher is quick enough to follow every step, so at a low frame rate a slow pull would otherwise
    be a row of small jerks.
    """

    def __init__(self) -> None:
        self._given: Pointer | None = None
        self._goal: Pointer | None = None
        self._ticks_left = 1

    def put(self, pointer: Pointer, seconds: float = 0) -> None:
        """Take in a pointer that has been dragged to where it is over so many seconds."""
        if not (pointer.pressed and self._goal and self._goal.pressed):
            self._given = pointer
        self._goal, self._ticks_left = pointer, max(ticks(min(seconds, _LONGEST_S)), 1)

    def release(self) -> None:
        """Let the button go, wherever the pointer is."""
        if self._goal:
            self.put(self._goal._replace(pressed=False))

    def take(self) -> Pointer | None:
        """Return the pointer for the coming tick, or None until there has been one."""
        if self._given and self._goal and self._ticks_left > 1:
            step = np.subtract(self._goal.drag_mm, self._given.drag_mm) / self._ticks_left
            self._given = self._goal._replace(drag_mm=vector(self._given.drag_mm + step))
            self._ticks_left -= 1
        else:
            self._given = self._goal
        return self._given
