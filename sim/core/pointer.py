"""The mouse as the simulation sees it, and the protocol that turns it into inputs."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from sim.engine.geometry import ORIGIN, Vector
from sim.engine.inputs import PincherCommand


class Pointer(NamedTuple):
    """The state of the mouse, in the table's coordinates."""

    eye: Vector
    direction: Vector  # of the line of sight through the pointer; a unit vector
    pressed: bool = False
    drag_mm: Vector = ORIGIN  # since the press
    twist_deg: float = 0  # by the keys, away from the automatic heading
    # By the keys or the wheel, in place of the automatic tilt. Above 0 the pincher leans towards the eye.
    tilt_deg: float | None = None
    brushing: bool = False  # a press lowers the jaws and leaves them open, to push pieces aside


class Aim(NamedTuple):
    """Where the pincher's tips will land if the button is pressed now."""

    landing: PincherCommand
    piece: str | None = None
    clear: bool = False  # there is room to straddle the piece


class GripPhase(Enum):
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
