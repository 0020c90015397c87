"""Counts a finished game's scores up, piece by piece. Needs no Panda3D."""

import math

from sim.games.dexterity.rules import Rulebook, Seat, State

_OPENING_S = 0.5
_GAIN_S, _LOSS_S = 0.14, 0.36  # for each piece that was taken, and each that was dropped
_LONGEST_S = 2.2  # Neither half of the count takes longer, however many pieces there are.
_HOP_S = 0.35


class Count:
    """Counts all the seats at once: first what they took, and then what they dropped."""

    def __init__(self, book: Rulebook, state: State) -> None:
        self._book, self._state, self._clock_s = book, state, 0.0
        self._due_s: dict[str, float] = {}  # when each piece is counted
        self._end_s = _OPENING_S
        gains, losses = [seat.taken for seat in state.seats], [book.scoring(s.dropped) for s in state.seats]
        for lists, each_s in (gains, _GAIN_S), (losses, _LOSS_S):
            if most := max(map(len, lists)):
                step_s = min(each_s, _LONGEST_S / most)
                for pieces in lists:
                    self._due_s |= {name: self._end_s + step_s * place for place, name in enumerate(pieces)}
                self._end_s += step_s * (most - 1) + _OPENING_S

    @property
    def is_done(self) -> bool:
        """Whether the verdict is due."""
        return self._clock_s >= self._end_s

    @property
    def seats(self) -> list[Seat]:
        """The seats, with only what has been counted so far."""
        seats = []
        for seat in self._state.seats:
            taken, dropped = (tuple(filter(self._is_counted, each)) for each in (seat.taken, seat.dropped))
            seats.append(seat.replace(taken=taken, dropped=dropped, score=self._book.score(taken, dropped)))
        return seats

    def advance(self, seconds: float) -> list[str]:
        """Count on for some seconds, and return the pieces that were counted in them."""
        before, self._clock_s = self._clock_s, self._clock_s + seconds
        return [name for name, due_s in self._due_s.items() if before < due_s <= self._clock_s]

    def hop(self, piece: str) -> float:
        """Return how high a piece is in the hop that it makes as it is counted, from 0 to 1."""
        share = (self._clock_s - self._due_s.get(piece, math.inf)) / _HOP_S
        return 4 * share * (1 - share) if 0 < share < 1 else 0

    def _is_counted(self, piece: str) -> bool:
        return self._due_s.get(piece, 0) <= self._clock_s
