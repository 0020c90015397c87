"""The mouse as the simulation sees it, and the protocol that turns it into inputs."""

import math
from enum import StrEnum, auto
from typing import Annotated, NamedTuple, Protocol

from pydantic import AfterValidator, Field

from sim.engine.geometry import ORIGIN, Vector
from sim.engine.inputs import PincherCommand

_Number = Annotated[float, Field(ge=-1e6, le=1e6)]
_Point = tuple[_Number, _Number, _Number]


def _usable(direction: Vector) -> Vector:
    """Return a unit vector that no division by a part of it can overflow, or raise ValueError."""
    if not math.isclose(math.hypot(*direction), 1, abs_tol=0.01):
        raise ValueError("a direction is not a unit vector")
    x, y, z = (part if abs(part) > 1e-9 else 0.0 for part in direction)
    return x, y, z


class Pointer(NamedTuple):
    """The state of the mouse, in the table's coordinates."""

    eye: _Point
    direction: Annotated[_Point, AfterValidator(_usable)]  # of the line of sight through the pointer
    pressed: bool = False
    drag_mm: _Point = ORIGIN  # since the press
    twist_deg: _Number = 0  # by the keys, away from the automatic heading
    # By the keys or the wheel, in place of the automatic tilt. Above 0 the pincher leans towards the eye.
    tilt_deg: Annotated[float, Field(ge=-90, le=90)] | None = None
    brushing: bool = False  # a press lowers the jaws and leaves them open, to push pieces aside


class Aim(NamedTuple):
    """Where the pincher's tips will land if the button is pressed now."""

    landing: PincherCommand
    piece: str | None = None
    clear: bool = False  # there is room to straddle the piece


class GripPhase(StrEnum):
    """How far a grip by mouse has got."""

    HOVERING = auto()
    DESCENDING = auto()
    CLOSING = auto()
    HOLDING = auto()
    BRUSHING = auto()  # following the drag with open jaws
    LOWERING = auto()  # a held piece, to set it down


class PointerController(Protocol):
    """Turns the pointer into pincher commands for one move.

    It may read the world, and must never change it: only its commands are recorded.
    """

    phase: GripPhase
    aim: Aim | None

    def command(self, pointer: Pointer | None) -> PincherCommand:
        """Return the command for the coming tick. The pointer is None until the mouse has been seen."""
