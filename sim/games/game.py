"""What every game offers to the window, the recorder and the command line."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Protocol

from pydantic import Field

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


class Checkpoint(Frozen):
    """All that a turn starts from. Random streams derive from the seed and `turns`, so none is stored."""

    turns: Annotated[int, Field(ge=0)] = 0  # finished so far
    pieces: Snapshot
    state: dict[str, Any] = Field(default_factory=dict)  # the game's own


class Turn(Protocol):
    """A function of its checkpoint and its commands: undo, resume and verification rely on that."""

    world: World
    result: Checkpoint | None  # where the next turn starts, once this one is over

    @property
    def listening(self) -> bool:
        """Whether the player has control."""

    def tick(self, command: Command | None) -> list[Event]: ...


class Game(Protocol):
    layout: Layout

    def set_up(self, players: Sequence[Player], watch: Watcher | None = None) -> Checkpoint: ...

    def begin(self, checkpoint: Checkpoint) -> Turn: ...

    def bot(self, checkpoint: Checkpoint, world: World) -> Iterator[Command] | None:
        """A command for each tick of this turn, if a bot is to play it."""

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]: ...

    def waits_for_a_person(self, checkpoint: Checkpoint) -> bool: ...

    def is_over(self, checkpoint: Checkpoint) -> bool: ...

    def fallen(self, world: World) -> set[str]: ...

    def summary(self, checkpoint: Checkpoint) -> dict[str, Any]:
        """The standing, ready for JSON."""

    def check(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if a checkpoint from a file could not have come from this game."""
