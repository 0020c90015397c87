"""What every game offers to the window, the recorder and the command line."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Protocol

from pydantic import Field

from sim.engine.fingers import Hold
from sim.engine.geometry import Array
from sim.engine.layout import Layout, Snapshot
from sim.engine.pincher import Command
from sim.engine.world import World
from sim.frozen import Frozen

Watcher = Callable[[Array], None]  # is shown the poses at each tick of setting up


class Player(Frozen):
    name: str
    bot: str | None = None


class Event(Frozen):
    """Something that the referee saw, with the words to tell the players."""

    kind: str
    text: str = ""
    pieces: tuple[str, ...] = ()


class Choice(Frozen):
    """One of the actions that the rules list now, by its place in that list."""

    option: Annotated[int, Field(ge=0)]


class Throw(Frozen):
    """Throw these dice, where there is no referee to say which."""

    dice: Annotated[tuple[str, ...], Field(max_length=64)]


# All the ways in which a mouse, a bot or a replay acts on a game.
Input = Command | Hold | Choice | Throw


class Checkpoint(Frozen):
    """All that a move starts from. Random streams derive from the seed and `moves`, so none is stored."""

    moves: Annotated[int, Field(ge=0)] = 0  # finished so far
    turns: Annotated[int, Field(ge=0)] = 0  # finished, as the players count them: each is one move or many
    pieces: Snapshot
    state: dict[str, Any] = Field(default_factory=dict)  # the game's own


class Move(Protocol):
    """A function of its checkpoint and its inputs: undo, resume and verification rely on that."""

    result: Checkpoint | None  # where the next move starts, once this one is over

    @property
    def world(self) -> World: ...

    @property
    def listening(self) -> bool:
        """Whether the player has control."""

    @property
    def under_way(self) -> bool:
        """Whether there is anything in it yet for an undo to take back."""

    def tick(self, command: Input | None) -> list[Event]: ...


class Game(Protocol):
    layout: Layout
    bot_pause_s: float  # in the window, time to take in what the last move came to

    def set_up(self, players: Sequence[Player], watch: Watcher | None = None) -> Checkpoint: ...

    def begin(self, checkpoint: Checkpoint) -> Move: ...

    def bot(self, checkpoint: Checkpoint, world: World) -> Iterator[Input] | None:
        """An input for each tick of this move, if a bot is to play it."""

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]: ...

    def waits_for_a_person(self, checkpoint: Checkpoint) -> bool: ...

    def is_over(self, checkpoint: Checkpoint) -> bool: ...

    def fallen(self, world: World) -> set[str]: ...

    def summary(self, checkpoint: Checkpoint) -> dict[str, Any]:
        """The standing, ready for JSON."""

    def standing(self, checkpoint: Checkpoint) -> list[str]:
        """The same in a few words, for a window's title or a list of games."""

    def check(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if a checkpoint from a file could not have come from this game."""
