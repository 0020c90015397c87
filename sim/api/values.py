"""The plain values that a program gives to a table and gets back."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, InstanceOf

from sim.api.checking import checked_fields
from sim.core.inputs import MAX_INPUT
from sim.engine.geometry import Quaternion, Vector
from sim.engine.pincher import MAX_GAP_MM, MAX_TILT_DEG

Millimetres = Annotated[float, Field(ge=-MAX_INPUT, le=MAX_INPUT)]
Point = tuple[Millimetres, Millimetres, Millimetres]
Gap = Annotated[float, Field(ge=0, le=MAX_GAP_MM)]
Lean = Annotated[float, Field(ge=-MAX_TILT_DEG, le=MAX_TILT_DEG)]


@dataclass(frozen=True)
class Pose:
    """Where a piece is. The table top is at a height of 0, with Z up."""

    position_mm: Vector
    rotation: Quaternion  # x, y, z, w


@dataclass(frozen=True)
class Contact:
    """Two pieces that touch, and the whole force of `b` on `a`, friction included."""

    a: str
    b: str
    at_mm: Vector  # the centre of pressure
    force_n: Vector


@dataclass(frozen=True)
class Pincher:
    """Where the pincher is, which lags behind where it was sent."""

    at_mm: Vector  # the point between its tips
    yaw_deg: float  # the heading of a limb that the jaws would straddle
    tilt_deg: float  # from upright, along that heading
    gap_mm: float


@checked_fields
@dataclass(frozen=True)
class Grip:
    """A place where the jaws can close on a piece. Get one from `Table.grips`."""

    piece: str
    limb: str
    at_mm: Point  # where the tips go
    yaw_deg: float
    tilt_deg: Lean  # 0 comes from above
    gap_mm: Gap
    bite_mm: float  # how far past the limb's middle the tips can get, up to 3; under 1 seldom holds
    crowded: bool  # another piece is between the jaws too
    covered_by: tuple[str, ...]  # the pieces that this one would meet if it were lifted straight up


@checked_fields
@dataclass(frozen=True)
class Pull:
    """A whole attempt: close the jaws at a grip, move them by `first_mm`, and then lift straight up."""

    grip: InstanceOf[Grip]
    speed_mm_s: Annotated[float, Field(ge=5, le=MAX_INPUT)] = 45.0
    first_mm: Point = (0.0, 0.0, 0.0)
