"""Raises the pincher once the player no longer has it."""

import math

from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World

_ARRIVED_MM = 2.0
_SPARE_S = 1.0  # beyond the time that the way takes; a pincher that is still short of the top is stuck


class Withdrawal:
    """Draws the pincher back along its own axis, so that tilted jaws leave the way that they came."""

    def __init__(self, world: World, top_mm: float, gap_mm: float, speed_mm_s: float) -> None:
        """Start from where the pincher is, to take its tips up to `top_mm` with the jaws at `gap_mm`."""
        limits = world.layout.pincher
        assert limits, "the layout has a pincher"
        assert world.pincher, "the world has a pincher"
        self._pincher = world.pincher
        self._start = self._pincher.state._replace(gap_mm=gap_mm)
        self._height_mm, self._top_mm = self._start.z, max(top_mm, self._start.z)
        speed = min(speed_mm_s, limits.speed_mm_s)
        self._rise_per_tick_mm = speed * self._start.axis[2] / TICKS_PER_SECOND
        way_mm = math.dist(self._start.tip, self._start.drawn_back(self._top_mm).tip)
        self._ticks_left = ticks(way_mm / speed + 2 * speed / limits.acceleration_mm_s2 + _SPARE_S)

    @property
    def squeezes(self) -> bool:
        """Whether the jaws keep their hold."""
        return self._start.squeezes

    @property
    def done(self) -> bool:
        """Whether the pincher has arrived, or has had all the time that it could need."""
        arrived = self._height_mm >= self._top_mm and self._pincher.state.z > self._top_mm - _ARRIVED_MM
        return arrived or self._ticks_left <= 0

    def command(self) -> PincherCommand:
        """Return the command for the coming tick."""
        self._ticks_left -= 1
        # A pincher that was rising fast runs on while it brakes, and is not pushed back down.
        reached = max(self._height_mm, self._pincher.state.z)
        self._height_mm = min(reached + self._rise_per_tick_mm, self._top_mm)
        return self._start.drawn_back(self._height_mm)
