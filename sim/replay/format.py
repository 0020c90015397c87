"""The messages in a recording. docs/replays.md describes the format."""

import hashlib
import platform
from enum import StrEnum
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sim.engine.bullet import pybullet
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.frozen import Frozen
from sim.games.game import Checkpoint, Event, Input
from sim.scene.schema import Scene

FORMAT = 1
SUFFIX = ".mcap"
STOP = "stop"  # the kind of the event that ends a sitting
MAX_SEED = 2**63 - 1
MAX_TICK = TICKS_PER_SECOND * 86_400 * 365

Tick = Annotated[int, Field(ge=0, le=MAX_TICK)]


class Topic(StrEnum):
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
    format: Literal[1] = 1
    started: str  # ISO 8601, with the offset from UTC
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    scene: Annotated[Scene, Field(discriminator="game")]
    layout: Layout


class Start(Frozen):
    """A move's start, which has a tick to itself: the poses of that tick are the rebuilt world's."""

    tick: Tick
    cause: Cause
    engine: str
    checkpoint: Checkpoint


class Inputs(Frozen):
    """Each command holds from its tick until the next, or until the move ends."""

    commands: list[tuple[Tick, Input | None]]


class TimedEvent(Event):
    tick: Tick


class Hash(Frozen):
    tick: Tick
    state_hash: str


@cache
def this_engine() -> str:
    """Names the version and build. Two runs are promised to agree only where this does."""
    package = Path(__file__).parents[1]
    code = hashlib.sha256()
    for source in sorted([*package.glob("engine/*.py"), *package.glob("games/**/*.py")]):
        code.update(source.read_text(encoding="utf-8").encode())
    return (
        f"dragon-tabletop {metadata.version('dragon-tabletop')} ({code.hexdigest()[:8]}), "
        f"Bullet API {pybullet.getAPIVersion()} ({Path(pybullet.__file__).stat().st_size} bytes), "
        f"numpy {metadata.version('numpy')}, {platform.system()} {platform.machine()}"
    )
