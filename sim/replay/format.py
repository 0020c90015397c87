"""The messages in a recording. docs/replays.md describes the format."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from sim.core.contest import FRIENDLY, Contest
from sim.core.definition import arranged_for
from sim.core.disturbance import Disturbance
from sim.core.inputs import Input, within_limits
from sim.core.jolt import AnyJolt
from sim.core.records import Checkpoint, Event
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.frozen import Frozen
from sim.scene.schema import AnyScene

FORMAT = 3
SUFFIX = ".mcap"
STOP = "stop"  # An event of this kind is written when a session closes.
MAX_SEED = 2**63 - 1
MAX_TICK = TICKS_PER_SECOND * 86_400 * 365

Tick = Annotated[int, Field(ge=0, le=MAX_TICK)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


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
    PLAYED = "played"  # The move before it finished.
    UNDO = "undo"
    RESUME = "resume"


class Setup(Frozen):
    """A recording's first message: all that is needed to make its game again."""

    format: Literal[1, 2, 3] = 3  # Earlier formats lack some optional keys, and so need no migration.
    started: str  # ISO 8601, with the offset from UTC
    seed: Seed
    scene: AnyScene
    layout: Layout
    disturbance: Disturbance | None = None  # A tilt or knock test may be recorded in place of play.
    hosted_as: Annotated[str, Field(max_length=100)] | None = None
    contest: Contest = FRIENDLY

    @property
    def started_in_utc(self) -> str:
        """`started` with no trace of the time zone, or nothing if it is not a time."""
        try:
            return datetime.fromisoformat(self.started).astimezone(UTC).isoformat()
        except (ValueError, OverflowError, OSError):
            return ""

    @property
    def hosting_key(self) -> str | None:
        """What the game's invitation and guests are stored under, if it has been hosted.

        Before format 3 that was the game and the seed.
        """
        return self.hosted_as if self.format >= 3 else f"{self.scene.game} {self.seed}"

    @field_validator("layout")
    @classmethod
    def _arranged(cls, layout: Layout, info: ValidationInfo) -> Layout:
        # The layouts of formats 1 and 2 have no arrangement, and it always follows from the scene.
        return arranged_for(info.data["scene"], layout) if "scene" in info.data else layout


def timestamp() -> str:
    """Return the present time, for `Setup.started`."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Start(Frozen):
    """A move's start, which has a tick to itself: the poses of that tick are the rebuilt world's."""

    tick: Tick
    cause: Cause
    engine: str
    checkpoint: Checkpoint
    secret_seed: Seed | None = None  # A hosted move follows this seed in place of the set-up's.


def _require_within_limits(given: Input | None) -> Input | None:
    if within_limits(given) != given:
        raise ValueError("an input is out of range")
    return given


class Inputs(Frozen):
    """The inputs that changed in a stretch of ticks. Each holds until the next, or until the move ends."""

    commands: list[tuple[Tick, Annotated[Input | None, AfterValidator(_require_within_limits)]]]
    jolts: list[tuple[Tick, AnyJolt]] = Field(default_factory=list)  # Each jolt comes just before its tick.


class TimedEvent(Event):
    """An event with the tick at which it happened."""

    tick: Tick


class Hash(Frozen):
    """The state hash of the exact poses at a clip's last tick."""

    tick: Tick
    state_hash: str
