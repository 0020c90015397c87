"""What a Conan checkpoint holds besides the pieces: the rules' state, the players and the log."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from sim.core.records import Checkpoint, Player
from sim.engine.layout import Snapshot
from sim.frozen import Frozen
from sim.games.conan.rules import State, from_json, to_json
from sim.games.conan.rules.state import Count

LOG_LINES = 40
_MOST_SEATS = 5

# With "ask", a blow at a hero is one question, whose answer stands for like blows. With "each", every guard
# and every paid reroll is a question. With "auto" the tactician answers, and with "never" no gems are spent.
Habit = Literal["ask", "each", "auto", "never"]


class Standing(Frozen):
    """A player's standing choices: whether to be asked before gems are spent on a guard or a reroll."""

    guards: Habit = "ask"
    rerolls: Habit = "ask"


class Answered(Frozen):
    """The guard that a hero's player chose against a blow, which stands for like blows that follow."""

    harm: Annotated[int, Field(ge=1, le=1000)]  # The blow would have done this if nothing had stopped it.
    gems: Count
    card: str | None = None


class Agreed(Frozen):
    """What the players have settled among themselves. The rules know nothing of it."""

    done: tuple[int, ...] = ()  # These seats have finished the heroes' turn.
    called: int | None = None  # The bot in this seat has been asked to play before the people have finished.
    standing: dict[int, Standing] = Field(default_factory=dict)  # by seat
    answered: dict[str, Answered] = Field(default_factory=dict)  # by hero, in this turn
    volley: str | None = None  # Every model of the active tile that can attack this hero is to do so.


class _Stored(Frozen):
    seats: Annotated[tuple[Player, ...], Field(min_length=2, max_length=_MOST_SEATS)]
    log: Annotated[tuple[str, ...], Field(max_length=LOG_LINES)]
    rules: dict[str, Any]
    agreed: Agreed = Agreed()


class Position(NamedTuple):
    """The players, the rules' state and the log at one moment of a game."""

    seats: tuple[Player, ...]  # one for all the heroes or one for each, and then the Overlord's
    state: State
    log: tuple[str, ...] = ()  # its latest lines
    agreed: Agreed = Agreed()

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Position":
        """Read the position from a checkpoint, or raise ValueError if it is malformed."""
        stored = _Stored.model_validate(checkpoint.state)
        return cls(stored.seats, from_json(stored.rules), stored.log, stored.agreed)

    def seat_of(self, model: str | None) -> int:
        """Return the seat that plays a hero, or for anyone else the Overlord's.

        A player who has several heroes plays them all from the first of those seats.
        """
        heroes = [hero.id for hero in self.state.heroes]
        if model not in heroes:
            return len(self.seats) - 1
        return self.seats.index(self.seats[heroes.index(model)]) if len(self.seats) > 2 else 0

    def standing(self, seat: int) -> Standing:
        """Return a seat's standing choices."""
        return self.agreed.standing.get(seat, Standing())

    def agreeing(self, **changes: Any) -> "Position":
        """Return the position with these fields of `agreed` changed."""
        return self._replace(agreed=self.agreed.replace(**changes))

    def after(self, state: State, told: tuple[str, ...] = ()) -> "Position":
        """Return the position with this state, and with `told`, or else its own messages, in the log."""
        return self._replace(state=state, log=(*self.log, *(told or state.told))[-LOG_LINES:])

    def checkpoint(self, moves: int, pieces: Snapshot) -> Checkpoint:
        """Return a checkpoint that holds this position and these pieces."""
        stored = _Stored(seats=self.seats, log=self.log, rules=to_json(self.state), agreed=self.agreed)
        state = stored.model_dump(mode="json", exclude={"agreed"} if self.agreed == Agreed() else None)
        turns = self.state.round - (self.state.winner is None)
        return Checkpoint(moves=moves, turns=turns, pieces=pieces, state=state)
