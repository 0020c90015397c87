"""The protocols that a game implements."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, runtime_checkable

from sim.core.inputs import Input
from sim.core.records import Checkpoint, Event, Player
from sim.engine.geometry import Array
from sim.engine.layout import Layout, ticks
from sim.engine.world import World
from sim.pincher.pointer import PointerController

# Once a world has been asleep and unchanged for this long, only an input can change it.
IDLE_TICKS = ticks(2)

SetupObserver = Callable[[Array], None]  # An observer is shown the poses at each tick of setting up.


class Move(Protocol):
    """One stretch of play, from a checkpoint to the next.

    Its poses, events and result must depend on the game's seed, the checkpoint and the inputs alone:
    undo, resume and verification rely on that.
    """

    # The result is None until the last tick. It is then the next checkpoint, with `moves` one higher.
    result: Checkpoint | None

    @property
    def world(self) -> World:
        """The world in which the move is played. Whoever began the move closes it."""

    @property
    def accepts_input(self) -> bool:
        """Whether the player has control. While it is false, `tick` is given None."""

    @property
    def under_way(self) -> bool:
        """Whether anything has happened yet that an undo would take back."""

    def tick(self, given: Input | None) -> list[Event]:
        """Advance by one tick, and return what happened in it.

        An input that means nothing here must be ignored. Once the world has been asleep and unchanged for
        `IDLE_TICKS`, nothing may happen until the input changes, since such ticks may be skipped.
        """


class Game(Protocol):
    """One scene with one seed. It keeps no state of play: that is all in the checkpoints."""

    layout: Layout
    bot_pause_s: float  # In the window, a bot waits this long so that people can see how the last move ended.

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Lay the table for these players, and return the first checkpoint.

        It must accept a lone player even where the game needs more, since `simulate` seats one onlooker.

        Raises:
            InputError: if the scene cannot be laid.
        """

    def begin(self, checkpoint: Checkpoint) -> Move:
        """Build a new world from the checkpoint, and return the move to be played in it.

        It is also called when the game is over, to show the table; that move is never ticked.
        """

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Input] | None:
        """Return an input for each tick of this move if a bot is to play it, and otherwise None.

        The iterator must last as long as the move accepts input, and may read the world but not change it.
        `stand_in` is the kind of bot that makes the move for a person who is away.
        """

    def controller(self, move: Move) -> PointerController | None:
        """Return what turns a person's pointer into this move's inputs, or None if it takes no pointer."""

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return who has each seat. A table with no referee has no seats."""

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return the seat that is to move, or None if the game is over or has no seats."""

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return each seat's score. When the game is over, the highest has won, bar `GameDef.loser`."""

    def is_over(self, checkpoint: Checkpoint) -> bool:
        """Say whether no more moves can be made."""

    def fallen(self, world: World) -> set[str]:
        """Return the pieces that count as fallen in this game."""

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return how the game has gone, ready for JSON. `history` is each move's start, the latest last."""

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        """Return how the game stands in a few short phrases, for a window's title or a list of games."""

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if a checkpoint from a file could not have come from this game.

        Every other method may rely on a checkpoint that has passed.
        """


@runtime_checkable
class TeamGame(Protocol):
    """What a game adds if several seats may make the same move, of which `mover` is the first."""

    def people_asked(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return the seats whose people may make the move. There are none if `bot` gives its inputs."""

    def allows(self, checkpoint: Checkpoint, seat: int, given: Input) -> bool:
        """Say whether an input is a seat's to give."""


@runtime_checkable
class ChangesPlayers(Protocol):
    """What a game adds if its moves have the same results whoever sits in a seat."""

    def with_player(self, checkpoint: Checkpoint, seat: int, player: Player) -> Checkpoint:
        """Return a checkpoint in which another player has a seat, with all that it has won and lost."""


def people_asked(game: Game, checkpoint: Checkpoint) -> tuple[int, ...]:
    """Return the seats whose people may make the move that starts at a checkpoint."""
    if isinstance(game, TeamGame):
        return game.people_asked(checkpoint)
    mover = game.mover(checkpoint)
    return () if mover is None or game.players(checkpoint)[mover].bot else (mover,)


def waits_for_a_person(game: Game, checkpoint: Checkpoint) -> bool:
    """Say whether the move that starts at a checkpoint is a person's."""
    if game.mover(checkpoint) is None:
        return not game.is_over(checkpoint)
    return bool(people_asked(game, checkpoint))
