"""The messages in a recording. docs/replays.md describes the format."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sim.core.disturbance import Disturbance
from sim.core.inputs import Input, within_limits
from sim.core.jolt import Jolt
from sim.core.records import Checkpoint, Event
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.frozen import Frozen
from sim.scene.schema import AnyScene

FORMAT = 2
SUFFIX = ".mcap"
STOP = "stop"  # the kind of the event that is written when a session closes
MAX_SEED = 2**63 - 1
MAX_TICK = TICKS_PER_SECOND * 86_400 * 365

Tick = Annotated[int, Field(ge=0, le=MAX_TICK)]


class Topic(StrEnum):
    """The MCAP topics: one for each kind of message."""

    SETUP = "/setup"
    TURNS = "/turns"
    INPUTS = "/inputs"
    EVENTS = "/events"
    POSES = "/poses"
    HASHES = "/hashes"


class Cause(StrEnum):
    """Why a move starts from its checkpoint."""

    SET_UP = "set-up"
    PLAYED = "played"  # the move before it finished
    UNDO = "undo"
    RESUME = "resume"


class Setup(Frozen):
    """A recording's first message: all that is needed to make its game again."""

    format: Literal[1, 2] = 2  # format 1 lacks some optional keys, and so needs no migration
    started: str  # ISO 8601, with the offset from UTC
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    scene: AnyScene
    layout: Layout
    disturbance: Disturbance | None = None  # the tilt or knock test that is recorded, in place of play


def timestamp() -> str:
    """Return the present time, for `Setup.started`."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Start(Frozen):
    """A move's start, which has a tick to itself: the poses of that tick are the rebuilt world's."""

    tick: Tick
    cause: Cause
    engine: str
    checkpoint: Checkpoint


def _require_within_limits(given: Input | None) -> Input | None:
    if within_limits(given) != given:
        raise ValueError("an input is out of range")
    return given


class Inputs(Frozen):
    """The inputs that changed in a stretch of ticks. Each holds until the next, or until the move ends."""

    commands: list[tuple[Tick, Annotated[Input | None, AfterValidator(_require_within_limits)]]]
    jolts: list[tuple[Tick, Jolt]] = Field(default_factory=list)  # each comes just before its tick


class TimedEvent(Event):
    """An event with the tick at which it happened."""

    tick: Tick


class Hash(Frozen):
    """The state hash of the exact poses at a clip's last tick."""

    tick: Tick
    state_hash: str
