"""Turns what a person has sent into one input for each tick."""

from collections import deque

from sim.core.inputs import Input
from sim.core.pointer import Pointer, PointerController
from sim.engine.inputs import Hold


class InputQueue:
    """One move's inputs from a person, waiting for their ticks."""

    def __init__(self, controller: PointerController | None) -> None:
        self.controller = controller
        self._waiting: deque[Input] = deque()
        self._hold: Hold | None = None

    def put(self, given: Input) -> None:
        """Queue an input. Each gets a tick, except a place on a drag that a later one has overtaken."""
        match self._waiting[-1] if self._waiting else None, given:
            case Hold(letting_go=False), Hold(letting_go=False):
                self._waiting[-1] = given
            case _:
                self._waiting.append(given)

    def take(self, pointer: Pointer | None) -> Input | None:
        """Return the next input that waits, or else the pointer's command, or else the hold that lasts."""
        if not self._waiting:
            return self.controller.command(pointer) if self.controller else self._hold
        given = self._waiting.popleft()
        self._hold = given if isinstance(given, Hold) else None
        return given
