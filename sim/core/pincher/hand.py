"""A program's hand: it carries the pincher along straight lines, with a slight tremor."""

import math
from collections.abc import Iterator

import numpy as np

from sim.core.pincher.grips import HOVER_MM
from sim.engine.geometry import Array
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World

CARRY_MM = 125.0  # above the top of the pile, so that a piece hanging from another is well clear of it

_TRAVEL_MM_S = 240.0
_CLOSING_S = 0.35
_TREMOR_RAD_S = math.tau * np.array([[1.3], [3.1]])
_ARRIVED_MM = 0.4  # beyond the tremor
_PROGRESS_MM = 0.1
_STUCK_TICKS = ticks(0.15)  # with no progress


class Hand:
    """Yields a pincher command for each tick of a movement, and keeps pace with a pincher of any speed."""

    def __init__(self, world: World, descent_mm_s: float, tremor_mm: float, rng: np.random.Generator) -> None:
        assert world.pincher and world.layout.pincher, "a turn has a pincher"
        self._pincher = world.pincher
        self._top_speed_mm_s = world.layout.pincher.speed_mm_s
        self._descent_mm_s = descent_mm_s
        self._tremor_mm = tremor_mm
        self._phases = rng.uniform(0, math.tau, size=(len(_TREMOR_RAD_S), 3))
        self._aim = np.array(self._pincher.state)
        self._tick = 0

    def relax(self) -> PincherCommand:
        """Stop pulling the pincher anywhere, and return where it is."""
        self._aim = np.array(self._pincher.state)
        return self._pincher.state

    def move(self, goal: PincherCommand, speed_mm_s: float) -> Iterator[PincherCommand]:
        """Carry the aim to a goal in a straight line. The jaws take their heading, gap and tilt at once."""
        start: Array = np.array([*self._aim[:3], *goal[3:]])
        seconds = math.dist(start[:3], goal.tip) / min(speed_mm_s, self._top_speed_mm_s)
        for aim in np.linspace(start, goal, ticks(seconds) + 2)[1:]:
            self._aim = aim
            yield self._trembling()

    def reach(self, goal: PincherCommand, speed_mm_s: float) -> Iterator[PincherCommand]:
        """Move to a goal, then wait for the pincher for as long as it keeps getting nearer."""
        yield from self.move(goal, speed_mm_s)
        nearest, stuck_ticks = math.inf, 0
        while stuck_ticks < _STUCK_TICKS:
            distance = self._pincher.distance_mm(goal)
            if distance < self._tremor_mm + _ARRIVED_MM:
                return
            if distance < nearest - _PROGRESS_MM:
                nearest, stuck_ticks = distance, 0
            stuck_ticks += 1
            yield self._trembling()

    def wait(self, seconds: float) -> Iterator[PincherCommand]:
        """Hold the aim for a time."""
        for _ in range(ticks(seconds)):
            yield self._trembling()

    def approach(self, astride: PincherCommand, top_mm: float) -> Iterator[PincherCommand]:
        """Travel above a pile of this height, then come down along the pincher's axis with open jaws."""
        yield from self.reach(astride.drawn_back(top_mm + HOVER_MM), _TRAVEL_MM_S)
        yield from self.reach(astride, self._descent_mm_s)

    def close(self, astride: PincherCommand) -> Iterator[PincherCommand]:
        """Squeeze, and give the jaws time to meet."""
        yield from self.move(astride._replace(gap_mm=0), self._descent_mm_s)
        yield from self.wait(_CLOSING_S)

    def withdraw(self, gap_mm: float, top_mm: float) -> Iterator[PincherCommand]:
        """Open the jaws, and draw them back along their axis to above a pile of this height."""
        here = self.relax()._replace(gap_mm=gap_mm)
        yield from self.reach(here.drawn_back(max(here.z, top_mm + HOVER_MM)), self._descent_mm_s)

    def _trembling(self) -> PincherCommand:
        self._tick += 1
        slow, fast = np.sin(_TREMOR_RAD_S * self._tick / TICKS_PER_SECOND + self._phases)
        aim = self._aim.copy()
        aim[:3] += (slow + fast) / 2 * self._tremor_mm
        return PincherCommand(*aim.tolist()).rounded()
