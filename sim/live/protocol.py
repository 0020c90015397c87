"""The messages that pass between the window (the client) and the simulation (the host)."""

from typing import NamedTuple

from sim.core.definition import Hint
from sim.core.inputs import Input
from sim.core.pointer import Aim, GripPhase, Pointer
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.engine.impacts import Impact
from sim.engine.layout import Layout
from sim.live.drop_lines import DropLine
from sim.live.played_moves import PlayedMove
from sim.replay.format import Cause


class HintRequest(NamedTuple):
    """A request for a game's hints at the start of a move."""

    game: str
    layout: Layout
    seed: int
    checkpoint: Checkpoint


class SetRunning(NamedTuple):
    """A request to start or stop the clock. It is stopped at first."""

    running: bool


class Undo(NamedTuple):
    """A request to take back the move under way, or else a person's last one."""


class PlayInput(NamedTuple):
    """An input from a person, with the number of the move that it is meant for."""

    move: int  # that was on the screen; a click meant for it must not answer the next
    input: Input


class Dragged(NamedTuple):
    """A pointer whose button is down, and how long the window's frame took in which it moved."""

    pointer: Pointer
    seconds: float


ClientMessage = Pointer | Dragged | PlayInput | SetRunning | Undo


class SetupFrame(NamedTuple):
    """The poses at one tick of setting the table up, before the first move."""

    poses: Array


class EarlierMoves(NamedTuple):
    """The moves that a resumed game had already had. It comes before the first `MoveStarted`."""

    moves: list[PlayedMove]


class MoveStarted(NamedTuple):
    """The news that a move has begun: from which checkpoint, why, and how the game stands."""

    checkpoint: Checkpoint
    cause: Cause
    poses: Array
    score_lines: list[str]
    over: bool  # the game has ended, so this move only shows the table


class Frame(NamedTuple):
    """The poses and the state of control after a tick. It is sent only when either has changed."""

    tick: int
    poses: Array
    move: int = 0  # how many came before this one
    under_way: bool = False
    accepts_input: bool = False  # to a person
    phase: GripPhase | None = None  # None unless the mouse has the pincher
    aim: Aim | None = None
    drop_lines: tuple[DropLine, ...] = ()


class Impacts(NamedTuple):
    """The collisions of one tick, from which the window makes sounds."""

    impacts: list[Impact]


class Notice(NamedTuple):
    """A line of text to show to the player."""

    text: str
    is_warning: bool = False


class HintsFinished(NamedTuple):
    """Every hint has been sent. A hint worker that ends without this has crashed."""


class Failed(NamedTuple):
    """The match cannot be played, for a reason that the user can put right."""

    text: str


HostMessage = (
    SetupFrame | EarlierMoves | MoveStarted | Frame | Impacts | Event | Notice | Failed | Hint | HintsFinished
)
