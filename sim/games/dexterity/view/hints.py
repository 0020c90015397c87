"""Tints the targets by what came of trying for each in a copy of the world."""

import os

from sim.core.definition import Hint, Share
from sim.games.dexterity import wording
from sim.games.dexterity.rules import Rulebook
from sim.live.protocol import HintRequest, HintsFinished
from sim.live.transport import Transport
from sim.processes import Child

_SAFE, _STUCK, _COSTLY, _UNKNOWN = "#35e06b", "#4f86e8", "#e8281e", "#6f6a68"
_LEGEND = "{} came away safely, {} {mishap}, {} stuck."
_TRYING, _FINISHED, _CRASHED = "Still trying…", "Grey is buried.", "The hints broke off, so grey is untried."
_NAMES = {False: ("Green", "red", "blue"), True: ("Blue", "orange", "white")}  # by the palette
_MOST_WORKERS = 4  # Each takes about 100 MB.


class Hints:
    """One move's hints, as a colour for each target. Workers share the targets out, and fill them in."""

    def __init__(self, book: Rulebook, request: HintRequest, ready: Child | None = None) -> None:
        """Start the workers. The first is `ready`, if a process has been kept waiting."""
        count = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._busy = [
            Transport(request._replace(share=Share(index, count)), child=None if index else ready)
            for index in range(count)
        ]
        self._crashed = False
        self.tints = dict.fromkeys(book.targets, _UNKNOWN)
        self._mishap = wording.mishap(book)

    @property
    def are_coming(self) -> bool:
        """Whether any worker is still trying targets."""
        return bool(self._busy)

    def destroy(self) -> None:
        """Stop the workers."""
        for worker in self._busy:
            worker.close()

    def legend(self, colour_blind: bool) -> str:
        """Return what the colours mean, and whether the workers are busy, have finished or have crashed."""
        status = _TRYING if self._busy else _CRASHED if self._crashed else _FINISHED
        return f"{_LEGEND.format(*_NAMES[colour_blind], mishap=self._mishap)} {status}"

    def update(self) -> None:
        """Take in the hints that have arrived."""
        for worker in list(self._busy):
            for message in worker.received():
                if not isinstance(message, Hint):
                    self._crashed |= not isinstance(message, HintsFinished)
                    self._busy.remove(worker)
                    worker.close()
                    break
                self.tints[message.piece] = _COSTLY if message.lost else _SAFE if message.gained else _STUCK
