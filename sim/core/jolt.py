"""The jolts that a program gives during a move: it tilts or knocks the table, or pushes or places a piece.

Whatever falls after any of these counts as if the mover had touched it.
"""

import math
from typing import Annotated

from pydantic import Field, field_validator

from sim.core.disturbance import MAX_KNOCK_MM_S, MAX_TABLE_TILT_DEG, away_from
from sim.core.inputs import MAX_INPUT
from sim.engine.geometry import Pose, vector
from sim.engine.world import FLOOR_MM, World
from sim.frozen import Frozen

_Speed = Annotated[float, Field(ge=-MAX_KNOCK_MM_S, le=MAX_KNOCK_MM_S)]
PushVelocity = tuple[_Speed, _Speed, _Speed]


class Jolt(Frozen):
    """A knock, a tilt, or both. A tilt lasts until the next tilt or the end of the move."""

    bearing_deg: float  # Pieces are sent towards this bearing, anticlockwise from +X.
    tilt_deg: Annotated[float, Field(ge=0, le=MAX_TABLE_TILT_DEG)] | None = None
    speed_mm_s: Annotated[float, Field(ge=0, le=MAX_KNOCK_MM_S)] = 0

    def apply(self, world: World) -> None:
        """Jolt a world between two ticks."""
        world.touched = True
        if self.tilt_deg is not None:
            world.tilt(vector(away_from(self.bearing_deg)), self.tilt_deg)
        if self.speed_mm_s:
            world.knock(vector(away_from(self.bearing_deg) * self.speed_mm_s))


class Push(Frozen):
    """A blow through a piece's centre of mass, which adds to its velocity."""

    push: str
    velocity_mm_s: PushVelocity

    def fits(self, world: World) -> bool:
        """Say whether the piece is loose in a world."""
        return self.push in world.present

    def apply(self, world: World) -> None:
        """Push the piece between two ticks, if it is loose."""
        if self.fits(world):
            world.touched = True
            now = world.velocities()[world.layout.rows[self.push]]
            world.set_velocity(self.push, vector(now[:3] + self.velocity_mm_s), vector(now[3:]))


class Place(Frozen):
    """A piece put somewhere at once, at rest."""

    place: str
    at: Pose

    @field_validator("at")
    @classmethod
    def _within_limits(cls, at: Pose) -> Pose:
        if max(map(abs, at[:3])) > MAX_INPUT or not math.isclose(math.hypot(*at[3:]), 1, abs_tol=1e-6):
            raise ValueError("a piece is placed where none can lie")
        return at

    def fits(self, world: World) -> bool:
        """Say whether the piece is loose in a world, or lies on the floor."""
        name = self.place
        is_a_piece = name in world.layout.by_name and name in world.layout.rows
        return name in world.present or (is_a_piece and world.pose_of(name)[2] < FLOOR_MM)

    def apply(self, world: World) -> None:
        """Place the piece between two ticks, if it fits."""
        if self.fits(world):
            world.touched = True
            world.place(self.place, self.at)
            world.wake(world.present)  # Any of them may have lain on it.


AnyJolt = Jolt | Push | Place
