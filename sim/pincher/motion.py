"""Scripted motion of the pincher."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from sim.engine.geometry import Array, Vector
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.grips import HOVER_MM
from sim.pincher.pile_geometry import PileGeometry

CARRY_MM = 125.0  # above the top of the pile, so that a piece hanging from another is well clear of it

_TRAVEL_MM_S = 240.0
_CLOSING_S = 0.35
_TREMOR_RAD_S = math.tau * np.array([[1.3], [3.1]])
_ARRIVED_MM = 0.4  # beyond the tremor
_PROGRESS_MM = 0.1
_STUCK_TICKS = ticks(0.15)  # with no progress


_WITHDRAWN_MM = 2.0
_SPARE_S = 1.0  # beyond the time that the way takes; a pincher that is still short of the top is stuck


_PULL_DESCENT_MM_S = 70.0
_PULL_HOLD_S = 10.0  # at the top; any referee has taken the load sooner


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
        arrived = self._height_mm >= self._top_mm and self._pincher.state.z > self._top_mm - _WITHDRAWN_MM
        return arrived or self._ticks_left <= 0

    def command(self) -> PincherCommand:
        """Return the command for the coming tick."""
        self._ticks_left -= 1
        # A pincher that was rising fast runs on while it brakes, and is not pushed back down.
        reached = max(self._height_mm, self._pincher.state.z)
        self._height_mm = min(reached + self._rise_per_tick_mm, self._top_mm)
        return self._start.drawn_back(self._height_mm)


def pull_commands(
    world: World,
    survey: Callable[[World], PileGeometry],
    astride: PincherCommand,
    first_mm: Vector,
    speed_mm_s: float,
) -> Iterator[PincherCommand]:
    """Yield a command for each tick: close the jaws at `astride`, move by `first_mm`, then lift.

    The hand has no tremor. It tries the same place again until the referee ends the attempt.
    """
    hand = Hand(world, _PULL_DESCENT_MM_S, 0, np.random.default_rng(0))
    x, y, z = np.add(astride.tip, first_mm).tolist()
    bend = astride._replace(x=x, y=y, z=z, gap_mm=0)
    while True:
        geometry = survey(world)
        yield from hand.approach(astride, geometry.top_mm)
        yield from hand.close(astride)
        if not ContactGraph(world).squeezed.isdisjoint(geometry.targets):
            yield from hand.move(bend, speed_mm_s)
            yield from hand.reach(bend._replace(z=max(z, geometry.top_mm + CARRY_MM)), speed_mm_s)
            yield from hand.wait(_PULL_HOLD_S if ContactGraph(world).carried() else 0)
        yield from hand.withdraw(astride.gap_mm, geometry.top_mm)
