"""All that passes between the window and the simulation."""

from typing import NamedTuple

from sim.core.definition import Hint
from sim.core.inputs import Input
from sim.core.pointer import Aim, GripPhase, Pointer
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.engine.impacts import Impact
from sim.engine.layout import Layout
from sim.replay.format import Cause


class HintRequest(NamedTuple):
    """Asks for a game's hints at the start of a move."""

    game: str
    layout: Layout
    seed: int
    checkpoint: Checkpoint


class SetRunning(NamedTuple):
    """Start or stop the clock. It is stopped at first."""

    running: bool


class Undo(NamedTuple):
    pass


class PlayInput(NamedTuple):
    move: int  # that was on the screen; a click meant for it must not answer the next
    input: Input


ClientMessage = Pointer | PlayInput | SetRunning | Undo


class SetupFrame(NamedTuple):
    poses: Array


class MoveStarted(NamedTuple):
    checkpoint: Checkpoint
    cause: Cause
    poses: Array
    score_lines: list[str]


class Frame(NamedTuple):
    tick: int
    poses: Array
    move: int = 0  # how many came before this one
    under_way: bool = False
    accepts_input: bool = False  # to a person
    phase: GripPhase | None = None  # None unless the mouse has the pincher
    aim: Aim | None = None


class Impacts(NamedTuple):
    impacts: list[Impact]


class Notice(NamedTuple):
    text: str
    is_warning: bool = False


class HintsFinished(NamedTuple):
    """Every hint has been sent. A hint worker that ends without this has crashed."""


class Failed(NamedTuple):
    """The match cannot be played, for a reason that the user can put right."""

    text: str


HostMessage = SetupFrame | MoveStarted | Frame | Impacts | Event | Notice | Failed | Hint | HintsFinished
