"""Turns what a person has sent into one input for each tick."""

from collections import deque

from sim.core.inputs import Edit, Input
from sim.engine.inputs import Hold
from sim.pincher.pointer import Pointer, PointerController

_MOST_WAITING = 60  # more than a hand can send in the second that they would take


class InputQueue:
    """One move's inputs from a person, waiting for their ticks."""

    def __init__(self, controller: PointerController | None) -> None:
        self.controller = controller
        self._waiting: deque[Input] = deque(maxlen=_MOST_WAITING)
        self._hold: Hold | None = None

    def put(self, given: Input) -> None:
        """Queue an input. Each gets a tick, except a place on a drag that a later one has overtaken."""
        match self._waiting[-1] if self._waiting else None, given:
            case Hold(letting_go=False), Hold(letting_go=False):
                self._waiting[-1] = given
            case _:
                self._waiting.append(given)

    def let_go(self) -> None:
        """Forget what waits, and set down any piece that is carried."""
        self._waiting.clear()
        self._hold = None

    def take(self, pointer: Pointer | None) -> Input | None:
        """Return the next input that waits, or else the pointer's command, or else the hold that lasts."""
        if not self._waiting:
            return self.controller.command(pointer) if self.controller else self._hold
        given = self._waiting.popleft()
        if not isinstance(given, Edit):  # which does not interrupt a drag
            self._hold = given if isinstance(given, Hold) else None
        return given
