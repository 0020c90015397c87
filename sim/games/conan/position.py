"""What a Conan checkpoint holds besides the pieces: the rules' state, the players and the log."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from sim.core.records import Checkpoint, Player
from sim.engine.layout import Snapshot
from sim.frozen import Frozen
from sim.games.conan.rules import HEROES, Side, State, from_json, to_json

LOG_LINES = 40


class _Stored(Frozen):
    seats: tuple[Player, Player]
    log: Annotated[tuple[str, ...], Field(max_length=LOG_LINES)]
    rules: dict[str, Any]


class Position(NamedTuple):
    """The players, the rules' state and the log at one moment of a game."""

    seats: tuple[Player, Player]  # the heroes', then the Overlord's
    state: State
    log: tuple[str, ...] = ()  # its latest lines

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Position":
        """Read the position from a checkpoint, or raise ValueError if it is malformed."""
        stored = _Stored.model_validate(checkpoint.state)
        return cls(stored.seats, from_json(stored.rules), stored.log)

    def seat(self, side: Side) -> Player:
        """Return the player of a side."""
        return self.seats[side != HEROES]

    def after(self, state: State, told: tuple[str, ...] = ()) -> "Position":
        """Return the position with this state, and with `told`, or else its own messages, in the log."""
        return Position(self.seats, state, (*self.log, *(told or state.told))[-LOG_LINES:])

    def checkpoint(self, moves: int, pieces: Snapshot) -> Checkpoint:
        """Return a checkpoint that holds this position and these pieces."""
        stored = _Stored(seats=self.seats, log=self.log, rules=to_json(self.state))
        turns = self.state.round - (self.state.winner is None)
        return Checkpoint(moves=moves, turns=turns, pieces=pieces, state=stored.model_dump(mode="json"))
