"""A tilt or a knock that a program gives the table during a move."""

from typing import Annotated

from pydantic import Field

from sim.core.disturbance import MAX_KNOCK_MM_S, MAX_TILT_DEG, away_from
from sim.engine.geometry import vector
from sim.engine.world import World
from sim.frozen import Frozen


class Jolt(Frozen):
    """A knock, a tilt, or both. A tilt lasts until the next tilt or the end of the move."""

    bearing_deg: float  # Pieces are sent towards this bearing, anticlockwise from +X.
    tilt_deg: Annotated[float, Field(ge=0, le=MAX_TILT_DEG)] | None = None
    speed_mm_s: Annotated[float, Field(ge=0, le=MAX_KNOCK_MM_S)] = 0

    def apply(self, world: World) -> None:
        """Jolt a world between two ticks. What falls then counts as if the mover had touched it."""
        world.touched = True
        if self.tilt_deg is not None:
            world.tilt(vector(away_from(self.bearing_deg)), self.tilt_deg)
        if self.speed_mm_s:
            world.knock(vector(away_from(self.bearing_deg) * self.speed_mm_s))
