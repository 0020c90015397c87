"""The rules: each stick that is lifted clear is a point, and a game has two turns for each stick."""

from typing import Annotated

from pydantic import Field

from sim.core.records import Player
from sim.frozen import Frozen


class State(Frozen):
    """The players, and how many sticks each turn so far has won."""

    players: Annotated[tuple[Player, ...], Field(min_length=1)]
    sticks: int
    won: tuple[int, ...] = ()

    @property
    def mover(self) -> int | None:
        """The seat whose turn it is, or None once the game is over."""
        over = sum(self.won) >= self.sticks or len(self.won) >= 2 * self.sticks
        return None if over else len(self.won) % len(self.players)

    @property
    def scores(self) -> tuple[int, ...]:
        """The sticks that each seat has won."""
        return tuple(sum(self.won[seat :: len(self.players)]) for seat in range(len(self.players)))
