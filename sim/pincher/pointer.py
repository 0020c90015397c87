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
    """Check that a vector has unit length, and zero any part so small that dividing by it overflows."""
    if not math.isclose(math.hypot(*direction), 1, abs_tol=0.01):
        raise ValueError("a direction is not a unit vector")
    x, y, z = (part if abs(part) > 1e-9 else 0.0 for part in direction)
    return x, y, z


class Pointer(NamedTuple):
    """The state of the mouse, in the table's coordinates."""

    eye: _Point
    # This is the direction of the line of sight through the pointer.
    direction: Annotated[_Point, AfterValidator(_usable)]
    pressed: bool = False
    drag_mm: _Point = ORIGIN  # The pointer has moved this far since the press.
    twist_deg: _Number = 0  # The keys have turned the pincher this far from its automatic heading.
    # A tilt from the keys or the wheel replaces the automatic one. Above 0 the pincher leans towards the eye.
    tilt_deg: Annotated[float, Field(ge=-90, le=90)] | None = None
    # While brushing, a press lowers the jaws and leaves them open, to push pieces aside.
    brushing: bool = False


class Aim(NamedTuple):
    """Where the pincher's tips will land if the button is pressed now."""

    landing: PincherCommand
    piece: str | None = None
    clear: bool = False  # An aim is clear if there is room to straddle the piece.
    # If the jaws have no room where the player points and must close elsewhere, this is the place pointed at.
    moved_from: Vector | None = None
    pushed: tuple[str, ...] = ()  # The jaws would push these pieces, which are not there to be lifted.


class GripPhase(StrEnum):
    """How far a grip by mouse has got."""

    HOVERING = auto()
    DESCENDING = auto()
    CLOSING = auto()
    HOLDING = auto()
    BRUSHING = auto()  # The open jaws follow the drag.
    CARRYING = auto()  # A block is out of a tower, and the pointer chooses its place on top.
    LOWERING = auto()  # A held piece is being set down.


class PointerController(Protocol):
    """Turns the pointer into pincher commands for one move.

    It may read the world, and must never change it: only its commands are recorded.
    """

    phase: GripPhase
    aim: Aim | None

    def command(self, pointer: Pointer | None) -> PincherCommand:
        """Return the command for the coming tick. The pointer is None until the mouse has been seen."""
