"""Tints the targets by what came of trying for each in a copy of the world."""

from sim.core.definition import Hint, Share
from sim.games.dexterity import wording
from sim.games.dexterity.rules import Rulebook
from sim.live.protocol import HintRequest, HintsFinished
from sim.live.transport import Transport
from sim.processes import Child, cores

_SAFE, _STUCK, _COSTLY, BURIED, UNTRIED = "#35e06b", "#4f86e8", "#e8281e", "#161314", "#8f8a88"
_LEGEND = "{} came away safely, {} {mishap}, {} stuck. Black is buried, and grey is untried."
_TRYING, _CRASHED = " Still trying…", " The hints broke off."
_NAMES = {False: ("Green", "red", "blue"), True: ("Blue", "orange", "white")}  # by the palette
_MOST_WORKERS = 4  # Each takes about 100 MB.


class Hints:
    """One move's hints, as a colour for each target in the pile. Workers share them out, and fill them in."""

    def __init__(self, book: Rulebook, request: HintRequest, ready: Child | None = None) -> None:
        """Start the workers. The first is `ready`, if a process has been kept waiting."""
        count = min(cores(), _MOST_WORKERS)
        self._busy = [
            Transport(request._replace(share=Share(index, count)), child=None if index else ready)
            for index in range(count)
        ]
        self._crashed = False
        self.tints = {name: UNTRIED for name in book.targets if name in request.checkpoint.pieces}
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
        """Return what the colours mean, and whether the workers are still busy or have crashed."""
        status = _TRYING if self._busy else _CRASHED * self._crashed
        return _LEGEND.format(*_NAMES[colour_blind], mishap=self._mishap) + status

    def update(self) -> None:
        """Take in the hints that have arrived."""
        for worker in list(self._busy):
            for message in worker.received():
                if not isinstance(message, Hint):
                    self._crashed |= not isinstance(message, HintsFinished)
                    self._busy.remove(worker)
                    worker.close()
                    break
                self.tints[message.piece] = tint_of(message)


def tint_of(hint: Hint) -> str:
    """Return the colour that shows a hint."""
    return BURIED if hint.is_buried else _COSTLY if hint.lost else _SAFE if hint.gained else _STUCK
