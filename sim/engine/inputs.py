"""The inputs that move things in a world: a command to the pincher, and a hold on a piece."""

from typing import NamedTuple

from sim.engine.geometry import Pose, Vector
from sim.frozen import Frozen


class PincherCommand(NamedTuple):
    """Where the player wants the pincher."""

    x: float  # of the point between the tips, in mm
    y: float
    z: float
    yaw_deg: float  # the heading of a limb that the jaws would straddle
    gap_mm: float  # between the tips; 0 squeezes

    @property
    def tip(self) -> Vector:
        """The point between the tips."""
        return (self.x, self.y, self.z)

    @property
    def squeezes(self) -> bool:
        """Whether the jaws are told to close on whatever is between them."""
        return self.gap_mm <= 0

    def rounded(self) -> "PincherCommand":
        """Round to a hundredth, which no hand can feel and a recording stores exactly in few bytes."""
        return PincherCommand(*(round(value * 100) / 100 for value in self))


class Hold(Frozen):
    """Where the player wants a piece that their fingers carry."""

    piece: str
    at: Pose
    letting_go: bool = False  # take it there, lower it until it touches, and release it
