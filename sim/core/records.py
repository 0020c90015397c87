"""The plain data that games, sessions and recordings exchange. Imports no physics."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from sim.engine.layout import Snapshot
from sim.frozen import Frozen


class Player(Frozen):
    """A person, or a bot of some kind."""

    name: str
    bot: str | None = None


class Event(Frozen):
    """Something that the referee saw, with the words to tell the players."""

    kind: str
    text: str = ""
    pieces: tuple[str, ...] = ()


@dataclass(frozen=True)
class GameEvent:
    """An event as a program sees it, with when it happened."""

    kind: str
    text: str
    pieces: tuple[str, ...]
    seconds: float
    turn: int  # Turns are counted from 1.


def game_event(event: Event, seconds: float, turn: int) -> GameEvent:
    """Return an event as a program sees it."""
    return GameEvent(event.kind, event.text, event.pieces, seconds, turn)


class Checkpoint(Frozen):
    """The state of a game between two moves, which is all that the next one starts from.

    Random streams derive from the seed and `moves`, so none is stored.
    """

    moves: Annotated[int, Field(ge=0)] = 0  # This many moves have been finished.
    turns: Annotated[int, Field(ge=0)] = 0  # This many turns have been finished. A turn is one move or many.
    pieces: Snapshot
    # Each game decides what its state holds, which must be ready for JSON.
    state: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Action:
    """One legal choice. `kind` says which of the other fields are set, and `text` says it in words."""

    kind: str
    text: str
    actor: str | None = None
    target: str | None = None
    area: int | None = None
    path: tuple[int, ...] = ()  # The path lists the areas entered, and ends with `area`.
    cards: tuple[str, ...] = ()
    spell: str | None = None
    tile: str | None = None
    die: int | None = None  # This is the die's index in the roll.
    gems: int = 0  # This is the action's whole cost.
