"""The messages between a window (the client) and the simulation (the host), by a pipe or over a network.

docs/protocol.md describes them. A change that an older version would misread must raise `VERSION`.
"""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Base64Bytes, Field, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from sim.core.definition import WHOLE, Hint, Share
from sim.core.inputs import Input
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.engine.impacts import Impact
from sim.engine.layout import JAWS, MAX_PIECES, Layout
from sim.frozen import Frozen
from sim.live.drop_lines import DropLine
from sim.live.played_moves import PlayedMove
from sim.pincher.pointer import Aim, GripPhase, Pointer
from sim.replay.clips import MAX_STEPS, POSE_STEPS
from sim.replay.format import Cause, Setup
from sim.scene.schema import AnyScene

_Row = Annotated[int, Field(ge=0, lt=MAX_PIECES + len(JAWS))]
_Change = Annotated[int, Field(ge=-2 * MAX_STEPS, le=2 * MAX_STEPS)]

VERSION = 2

# A path that is not valid Unicode may be quoted in it, and JSON cannot carry that.
Text = Annotated[str, PlainSerializer(lambda text: text.encode(errors="replace").decode(), return_type=str)]
Request = Literal["undo", "pause"]


class _Changes(Frozen):
    rows: Annotated[int, Field(ge=0, le=MAX_PIECES + len(JAWS))]
    moved: list[tuple[_Row, _Change, _Change, _Change, _Change, _Change, _Change, _Change]]
    gone: list[_Row]


class PoseChanges:
    """One end's memory of the poses that last crossed a link. A piece that is out of play counts as all 0."""

    def __init__(self) -> None:
        self._steps = np.zeros((0, 7), np.int64)

    def since_last(self, poses: Array) -> dict[str, Any]:
        """Return the rows that have moved, with by how much, and those that have left play."""
        steps = np.clip(np.rint(np.nan_to_num(poses) * POSE_STEPS), -MAX_STEPS, MAX_STEPS).astype(np.int64)
        steps[np.isnan(poses).any(axis=1)] = 0
        change, self._steps = steps - self._resized(len(steps)), steps
        changed, present = change.any(axis=1), steps.any(axis=1)
        moved = np.flatnonzero(changed & present)
        return {
            "rows": len(steps),
            "moved": np.column_stack([moved, change[moved]]).tolist(),
            "gone": np.flatnonzero(changed & ~present).tolist(),
        }

    def after(self, given: object) -> Array:
        """Return the poses after some changes, or raise ValueError if those are malformed."""
        changes = _Changes.model_validate(given)
        moved = np.array(changes.moved, np.int64).reshape(-1, 8)
        if max([*changes.gone, *moved[:, 0]], default=-1) >= changes.rows:
            raise ValueError("a pose belongs to no piece")
        steps = self._resized(changes.rows).copy()
        steps[moved[:, 0]] += moved[:, 1:]
        steps[changes.gone] = 0
        self._steps = np.clip(steps, -MAX_STEPS, MAX_STEPS)
        poses: Array = self._steps / POSE_STEPS
        lengths = np.linalg.norm(poses[:, 3:], axis=1)
        poses[lengths == 0] = np.nan
        poses[:, 3:] /= lengths[:, None]
        return poses

    def _resized(self, rows: int) -> Any:
        return self._steps if len(self._steps) == rows else np.zeros((rows, 7), np.int64)


def _read(given: object, info: ValidationInfo) -> Array:
    assert isinstance(info.context, PoseChanges), "the codec gives it"
    return info.context.after(given)


def _written(poses: Array, info: SerializationInfo) -> dict[str, Any]:
    assert isinstance(info.context, PoseChanges), "the codec gives it"
    return info.context.since_last(poses)


# The type of a message's field that holds a row for each piece.
Poses = Annotated[Array, PlainValidator(_read), PlainSerializer(_written)]


class HintRequest(NamedTuple):
    """A request for a game's hints at the start of a move."""

    scene: AnyScene
    layout: Layout
    seed: int
    checkpoint: Checkpoint
    share: Share = WHOLE


class SetRunning(NamedTuple):
    """A request to start or stop the clock. It is stopped at first."""

    running: bool


class Hurry(NamedTuple):
    """A request to play the bots' moves faster and with no pause between them, or to stop doing so."""

    on: bool


class Undo(NamedTuple):
    """A request to take back the move under way, or else a person's last one."""


class PlayInput(NamedTuple):
    """An input from a person, with the number of the move that it is meant for."""

    # This names the move that was on the screen, since a click meant for it must not answer the next.
    move: int
    input: Input


class Dragged(NamedTuple):
    """A pointer whose button is down, and how long the window's frame took in which it moved."""

    pointer: Pointer
    seconds: Annotated[float, Field(ge=0, le=60)]


class Hello(NamedTuple):
    """A guest's first message."""

    version: int
    name: Annotated[str, Field(max_length=200)]
    watching: bool
    # A guest who rejoins gets their seat back by this secret.
    ticket: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Pause(NamedTuple):
    """A player's request to pause a shared game, which the others must agree to, or to go on with it.

    Going on also takes their seat back from a bot that is playing for them.
    """

    on: bool


class Answer(NamedTuple):
    """A player's answer to another's request."""

    request: int  # This is the number of the request that is answered.
    agrees: bool


class GiveToBot(NamedTuple):
    """The host's order that a bot play a seat until its guest comes."""

    seat: int


class FromSeats(NamedTuple):
    """A pointer or an input from whoever plays these seats. It counts only while one of them is to move."""

    seats: tuple[int, ...]
    message: Pointer | Dragged | PlayInput


class Vacate(NamedTuple):
    """The news that a seat's player has gone, or with None the hand at a table that has no seats.

    Whatever they hold is let go, as if they had released the button.
    """

    seat: int | None


class StandIn(NamedTuple):
    """An order that a kind of bot play a person's seat from now on, or with None stop after this move."""

    seat: int
    bot: str | None


# The last three pass only from a shared table to its simulation. From a guest, they are ignored.
ClientMessage = (
    Pointer
    | Dragged
    | PlayInput
    | SetRunning
    | Hurry
    | Undo
    | Hello
    | Pause
    | Answer
    | GiveToBot
    | FromSeats
    | Vacate
    | StandIn
)


class SetupFrame(NamedTuple):
    """The poses at one moment of setting the table up, before the first move."""

    poses: Poses


class EarlierMoves(NamedTuple):
    """The moves that a resumed game had already had. It comes before the first `MoveStarted`."""

    moves: list[PlayedMove]


class MoveStarted(NamedTuple):
    """The news that a move has begun: from which checkpoint, why, and how the game stands."""

    checkpoint: Checkpoint
    cause: Cause
    poses: Poses
    score_lines: list[str]
    over: bool  # The game has ended, so this move only shows the table.
    mover: int | None = None  # The seat whose move it is, or None at a table that has no seats.
    yours: bool = False  # Whether the person at this window is to make the move.
    seats: tuple[int, ...] = ()  # They may make it for any of these seats.


class Frame(NamedTuple):
    """The poses and the state of control after a tick. It is sent only when either has changed."""

    tick: int
    poses: Poses
    move: int = 0  # How many moves came before this one.
    under_way: bool = False
    accepts_input: bool = False  # Whether the person at this window is in control.
    phase: GripPhase | None = None  # None unless the mouse has the pincher
    aim: Aim | None = None
    drop_lines: tuple[DropLine, ...] = ()
    held: str | None = None  # the piece in another player's hand


class Impacts(NamedTuple):
    """The collisions of one tick, from which the window makes sounds."""

    impacts: list[Impact]


class Notice(NamedTuple):
    """A line of text to show to the player."""

    text: Text
    is_warning: bool = False


class HintsFinished(NamedTuple):
    """Every hint has been sent. A hint worker that ends without this has crashed."""


class Failed(NamedTuple):
    """The match cannot be played, for a reason that the user can put right."""

    text: Text


class Welcome(NamedTuple):
    """All that a guest needs to draw the table. Its seed is always 0, so that no die can be foreseen."""

    setup: Setup


class Person(NamedTuple):
    """Someone at a shared table, or a seat that waits for someone."""

    name: str
    seat: int | None
    status: Literal["playing", "watching", "bot", "awaited", "away", "replaced"]
    is_you: bool = False


class Question(NamedTuple):
    """A player's request that waits for the others' consent."""

    number: int
    request: Request
    asker: str
    yours_to_answer: bool = False


class Company(NamedTuple):
    """Who is at a shared table, and what they are waiting for. It is sent whenever that changes."""

    people: tuple[Person, ...]
    started: bool
    paused: bool = False
    question: Question | None = None
    hand: str = ""  # the name of whoever has a piece in hand


class RecordingPart(NamedTuple):
    """The next bytes of a finished game's recording."""

    data: Base64Bytes
    last: bool


HostMessage = (
    SetupFrame
    | EarlierMoves
    | MoveStarted
    | Frame
    | Impacts
    | Event
    | Notice
    | Failed
    | Hint
    | HintsFinished
    | Welcome
    | Company
    | RecordingPart
)
