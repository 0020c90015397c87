"""The inputs that move things in a world: a command to the pincher, and a hold on a piece."""

import math
from typing import Annotated, NamedTuple

from pydantic import Field

from sim.engine.geometry import Pose, Vector
from sim.engine.layout import MAX_PIECES
from sim.frozen import Frozen

MAX_GROUP = 100  # One input acts on at most this many pieces.

# Many pieces go by their rows in `Layout.rows`, which keeps an input small however long their names are.
Row = Annotated[int, Field(ge=0, lt=MAX_PIECES)]
Rows = Annotated[tuple[Row, ...], Field(max_length=MAX_GROUP)]


class PincherCommand(NamedTuple):
    """Where the player wants the pincher."""

    x: float  # These three give the point between the tips, in mm.
    y: float
    z: float
    yaw_deg: float  # The jaws would straddle a limb that lies along this heading.
    gap_mm: float  # The tips are this far apart. At 0 they squeeze.
    tilt_deg: float = 0  # The pincher leans about its tips, towards the heading if this is positive.

    @property
    def tip(self) -> Vector:
        """The point between the tips."""
        return (self.x, self.y, self.z)

    @property
    def axis(self) -> Vector:
        """The unit vector from the tips to the hinge."""
        yaw, tilt = math.radians(self.yaw_deg), math.radians(self.tilt_deg)
        return (math.sin(tilt) * math.cos(yaw), math.sin(tilt) * math.sin(yaw), math.cos(tilt))

    @property
    def squeezes(self) -> bool:
        """Whether the jaws are told to close on whatever is between them."""
        return self.gap_mm <= 0

    def drawn_back(self, height_mm: float) -> "PincherCommand":
        """Return the command whose tips are at another height on the same axis."""
        x, y, z = self.axis
        length = (height_mm - self.z) / z
        return PincherCommand(self.x + x * length, self.y + y * length, height_mm, *self[3:])

    def rounded(self) -> "PincherCommand":
        """Round to a hundredth, which no hand can feel and a recording stores exactly in few bytes."""
        return PincherCommand(*[round(value * 100) / 100 for value in self])


class Hold(Frozen):
    """Where the player wants a piece that their fingers carry.

    On a free table, other pieces may go along with it, and pieces that are out of play are brought in.
    """

    piece: str
    at: Pose
    letting_go: bool = False  # The fingers take it there, lower it until it touches, and release it.
    along: Rows = ()  # These pieces keep their places round it, and turn with it about the vertical.
    copy_of: Rows = ()  # The piece and those along with it are brought in as copies of how these lie.
