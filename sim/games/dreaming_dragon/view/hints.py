"""Tints the lizards by what came of trying for each in a copy of the world."""

from sim.core.definition import Hint
from sim.games.dreaming_dragon.schema import LIZARD
from sim.live.protocol import HintRequest, HintsFinished
from sim.live.transport import Transport

_SAFE, _STUCK, _COSTLY, _UNKNOWN = "#35e06b", "#4f86e8", "#e8281e", "#6f6a68"
_LEGEND = "{} came away safely, {} dropped an egg, {} stuck."
_TRYING, _FINISHED, _CRASHED = "Still trying…", "Grey is buried.", "The hints broke off, so grey is untried."
_NAMES = {False: ("Green", "red", "blue"), True: ("Blue", "orange", "white")}  # by the palette


class Hints:
    """One move's hints, as a colour for each lizard. A hint worker fills them in."""

    def __init__(self, request: HintRequest) -> None:
        self._transport = Transport(request)
        self._status = _TRYING
        self.tints = dict.fromkeys(request.layout.names(LIZARD), _UNKNOWN)

    def destroy(self) -> None:
        """Stop the hint worker."""
        self._transport.close()

    def legend(self, colour_blind: bool) -> str:
        """Return what the colours mean, and whether the worker is busy, has finished or has crashed."""
        colours = _LEGEND.format(*_NAMES[colour_blind])
        return f"{colours} {self._status}"

    def update(self) -> None:
        """Take in the hints that have arrived."""
        for message in self._transport.received():
            if isinstance(message, Hint):
                self.tints[message.piece] = _COSTLY if message.lost else _SAFE if message.gained else _STUCK
            elif self._status == _TRYING:
                self._status = _FINISHED if isinstance(message, HintsFinished) else _CRASHED
