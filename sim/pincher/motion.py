"""Scripted motion of the pincher, for bots, programs, referees and the mouse's controllers.

A script is an iterator that reads the world and yields a command for each tick. It never moves a piece.
A `Hand` chains scripts for a bot or a program. `descent` and `Withdrawal` are scripts that take over from a
person. Where the goal changes at every tick, as it does under the mouse, a function gives the next command.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain

import numpy as np

from sim.engine.geometry import Vector, capped
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.pincher import LAG_S
from sim.engine.world import World
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.grips import HOVER_MM
from sim.pincher.pile_geometry import PileGeometry

# A load is lifted this far above the pile, so that even a piece hanging from another is well clear.
CARRY_MM = 125.0

# These govern a `Hand`.
_TRAVEL_MM_S = 240.0
_CLOSING_S = 0.35
_TREMOR_RAD_S = (math.tau * 1.3, math.tau * 3.1)
_ARRIVED_MM = 0.4  # The pincher has arrived when it is within this distance, plus the tremor, of its goal.
_PROGRESS_MM = 0.1
_STUCK_TICKS = ticks(0.15)  # A pincher that gets no nearer to its goal for this long is stuck.
_PULL_DESCENT_MM_S = 70.0
_PULL_HOLD_S = 10.0  # A pull holds its load up this long, which is longer than any referee needs.

# These govern the pincher under the mouse.
_HOVER_MM_S = 400.0  # At a higher speed, the engine would expect a touch and wake the pile below.
_RETREAT_MM_S = 150.0
_DESCENT_MM_S = 110.0
_MAX_DESCENT_TICKS = ticks(30)  # This leaves the slowest pincher time to cross the pile first.
_LINED_UP_MM = 0.8
_LANDED_MM = 0.3
_STOPPED_MM = 0.2  # Jaws that press on something and sink less than this in a tick have been stopped.
_STOPPED_TICKS = 2
_CARRY_MM_S = 200.0
_LOWERING_MM_S = 55.0

# These govern a `Withdrawal`.
_WITHDRAWN_MM = 2.0
_SPARE_S = 1.0  # A pincher that is this much later than its speed allows for is stuck.


def shifted(start: PincherCommand, bearing: float, level_mm: float, rise_mm: float) -> PincherCommand:
    """Return a command moved horizontally along a bearing in radians, and raised."""
    x, y = start.x + level_mm * math.cos(bearing), start.y + level_mm * math.sin(bearing)
    return start._replace(x=x, y=y, z=start.z + rise_mm)


def backed(start: PincherCommand, distance_mm: float) -> PincherCommand:
    """Return a command drawn back along the pincher's axis."""
    x, y, z = (at + way * distance_mm for at, way in zip(start.tip, start.axis, strict=True))
    return start._replace(x=x, y=y, z=z)


def _above(landing: PincherCommand, top_mm: float) -> PincherCommand:
    return landing.drawn_back(top_mm + HOVER_MM)


def _step_towards(start: PincherCommand, goal: PincherCommand, most_mm: float) -> PincherCommand:
    x, y, z = start.tip + capped(np.subtract(goal.tip, start.tip), most_mm)
    return goal._replace(x=x, y=y, z=z)


def hovering(now: PincherCommand, landing: PincherCommand, top_mm: float) -> PincherCommand:
    """Return the next command that takes the pincher above a pile, pointing at its landing place."""
    above = _above(landing, top_mm)
    if now.z < above.z - HOVER_MM + 2:  # It first backs out along its axis, so as not to rake the pile.
        return now.drawn_back(now.z + _RETREAT_MM_S * LAG_S)._replace(gap_mm=max(now.gap_mm, 8))
    return _step_towards(now, above, _HOVER_MM_S * LAG_S)


def carrying(last: PincherCommand, landing: PincherCommand, height_mm: float) -> PincherCommand:
    """Return the next command of a carry: straight up to near a height, then across to above a landing."""
    over = landing if last.z > height_mm - HOVER_MM else last
    goal = PincherCommand(over.x, over.y, height_mm, landing.yaw_deg, 0)
    return _step_towards(last, goal, _CARRY_MM_S / TICKS_PER_SECOND)


def lowering(last: PincherCommand, slow_below_mm: float) -> PincherCommand:
    """Return the next command that lowers a load straight down, and slowly below a height."""
    speed = _LOWERING_MM_S if last.z < slow_below_mm else _CARRY_MM_S / 2
    return last._replace(z=last.z - speed / TICKS_PER_SECOND)


def descent(
    world: World, landing: PincherCommand, top_mm: float, may_graze: bool
) -> Iterator[PincherCommand]:
    """Line the pincher up above a pile, then lower it along its axis until it lands or is stopped.

    Unless the jaws `may_graze` pieces on the way, the first that they press on stops them.
    """
    assert world.pincher, "a turn has a pincher"
    pincher, tick = world.pincher, 0
    while tick <= _MAX_DESCENT_TICKS and pincher.distance_mm(_above(landing, top_mm)) >= _LINED_UP_MM:
        yield hovering(pincher.state, landing, top_mm)
        tick += 1
    last_mm, stopped_ticks = math.inf, 0
    for _ in range(tick, _MAX_DESCENT_TICKS + 1):
        now = pincher.state
        pressing = any(contact.pressed for contact in world.jaw_contacts())
        stopped = last_mm - now.z < (_STOPPED_MM if pressing else 0.01)
        stopped_ticks, last_mm = (stopped_ticks + 1) * stopped, now.z
        if (pressing and not may_graze) or stopped_ticks >= _STOPPED_TICKS or now.z < landing.z + _LANDED_MM:
            return
        yield landing.drawn_back(max(now.z - _DESCENT_MM_S * LAG_S * landing.axis[2], landing.z))


def landed(now: PincherCommand, landing: PincherCommand) -> PincherCommand:
    """Return the command that holds the jaws where a `descent` has ended."""
    return landing.drawn_back(max(now.z - _LANDED_MM, landing.z))


class Hand:
    """Scripts the pincher for a bot or a program: in straight lines, with a tremor, at a pace it can follow.

    Each script starts where the last one ended. `top_mm` is always the height of the pile.
    """

    def __init__(self, world: World, descent_mm_s: float, tremor_mm: float, rng: np.random.Generator) -> None:
        assert world.pincher and world.layout.pincher, "a turn has a pincher"
        self._world, self._pincher = world, world.pincher
        self._top_speed_mm_s = world.layout.pincher.speed_mm_s
        self._descent_mm_s = descent_mm_s
        self._tremor_mm = tremor_mm
        self._phases = rng.uniform(0, math.tau, size=(len(_TREMOR_RAD_S), 3)).T.tolist()
        self._aim: Sequence[float] = self._pincher.state
        self._tick = 0

    def wait(self, seconds: float) -> Iterator[PincherCommand]:
        """Hold the aim for a time."""
        for _ in range(ticks(seconds)):
            yield self._trembling()

    def grip(self, astride: PincherCommand, top_mm: float) -> Generator[PincherCommand, None, set[str]]:
        """Come down astride a limb and squeeze. Return the pieces that were gripped at any tick of that."""
        yield from self._approach(astride, top_mm)
        gripped: set[str] = set()
        closed = astride._replace(gap_mm=0)
        for command in chain(self._move(closed, self._descent_mm_s), self.wait(_CLOSING_S)):
            yield command
            gripped |= ContactGraph(self._world).squeezed
        return gripped

    def lift(
        self, bends: Sequence[PincherCommand], height_mm: float, speed_mm_s: float
    ) -> Iterator[PincherCommand]:
        """Move through each bend in turn, and from the last go straight up to a height."""
        for bend in bends:
            yield from self._move(bend, speed_mm_s)
        yield from self._reach(bends[-1]._replace(z=height_mm), speed_mm_s)

    def set_down(self) -> Iterator[PincherCommand]:
        """Lower the load until it meets the pile."""
        for command in self._reach(self._relax()._replace(z=0, gap_mm=0), self._descent_mm_s):
            if not ContactGraph(self._world).carried():
                return
            yield command

    def brush(
        self, astride: PincherCommand, top_mm: float, bearing: float, distance_mm: float, speed_mm_s: float
    ) -> Iterator[PincherCommand]:
        """Straddle a piece, push it along a bearing in radians with the face of an open jaw, and withdraw."""
        yield from self._approach(astride._replace(yaw_deg=math.degrees(bearing) + 90), top_mm)
        here = self._relax()._replace(gap_mm=astride.gap_mm)
        yield from self._reach(shifted(here, bearing, distance_mm, 0), speed_mm_s)
        yield from self.withdraw(astride.gap_mm, top_mm)

    def withdraw(self, gap_mm: float, top_mm: float) -> Iterator[PincherCommand]:
        """Open the jaws, and draw them back along their axis to above a pile of this height."""
        here = self._relax()._replace(gap_mm=gap_mm)
        yield from self._reach(here.drawn_back(max(here.z, top_mm + HOVER_MM)), self._descent_mm_s)

    def _relax(self) -> PincherCommand:
        """Stop pulling the pincher anywhere, and return where it is."""
        self._aim = self._pincher.state
        return self._pincher.state

    def _move(self, goal: PincherCommand, speed_mm_s: float) -> Iterator[PincherCommand]:
        """Carry the aim to a goal in a straight line. The jaws take their heading, gap and tilt at once."""
        start = (*self._aim[:3], *goal[3:])
        seconds = math.dist(start[:3], goal.tip) / min(speed_mm_s, self._top_speed_mm_s)
        for aim in np.linspace(start, goal, ticks(seconds) + 2)[1:].tolist():
            self._aim = aim
            yield self._trembling()

    def _reach(self, goal: PincherCommand, speed_mm_s: float) -> Iterator[PincherCommand]:
        """Move to a goal, then wait for the pincher for as long as it keeps getting nearer."""
        yield from self._move(goal, speed_mm_s)
        nearest, stuck_ticks = math.inf, 0
        while stuck_ticks < _STUCK_TICKS:
            distance = self._pincher.distance_mm(goal)
            if distance < self._tremor_mm + _ARRIVED_MM:
                return
            if distance < nearest - _PROGRESS_MM:
                nearest, stuck_ticks = distance, 0
            stuck_ticks += 1
            yield self._trembling()

    def _approach(self, astride: PincherCommand, top_mm: float) -> Iterator[PincherCommand]:
        """Travel above a pile of this height, then come down along the pincher's axis with open jaws."""
        yield from self._reach(_above(astride, top_mm), _TRAVEL_MM_S)
        yield from self._reach(astride, self._descent_mm_s)

    def _trembling(self) -> PincherCommand:
        self._tick += 1
        slow, fast = (rate * self._tick / TICKS_PER_SECOND for rate in _TREMOR_RAD_S)
        x, y, z = [
            aim + (math.sin(slow + slow_phase) + math.sin(fast + fast_phase)) / 2 * self._tremor_mm
            for aim, (slow_phase, fast_phase) in zip(self._aim, self._phases, strict=False)
        ]
        return PincherCommand(x, y, z, *self._aim[3:]).rounded()


class Withdrawal(Iterator[PincherCommand]):
    """Draws the pincher back along its own axis, so that tilted jaws leave the way that they came.

    The script never ends: once it is `done`, it holds the pincher up while the pile settles.
    """

    def __init__(self, world: World, top_mm: float, speed_mm_s: float, open_by_mm: float | None) -> None:
        """Start to raise the tips to `top_mm`. The jaws open by `open_by_mm`, or with None they squeeze.

        A level pincher goes back by as much as another would rise.
        """
        limits = world.layout.pincher
        assert limits, "the layout has a pincher"
        assert world.pincher, "the world has a pincher"
        self._pincher = world.pincher
        now = self._pincher.state
        self._start = now._replace(
            gap_mm=0 if open_by_mm is None else min(now.gap_mm + open_by_mm, limits.gap_mm)
        )
        self._gone_mm = 0.0
        self._way_mm = way_mm = max(top_mm - now.z, 0) / (1 if limits.level else now.axis[2])
        speed = min(speed_mm_s, limits.speed_mm_s)
        self._step_mm = speed / TICKS_PER_SECOND
        self._ticks_left = ticks(way_mm / speed + 2 * speed / limits.acceleration_mm_s2 + _SPARE_S)

    @property
    def squeezes(self) -> bool:
        """Whether the jaws keep their hold."""
        return self._start.squeezes

    @property
    def done(self) -> bool:
        """Whether the pincher has arrived, or has had all the time that it could need."""
        arrived = self._gone_mm >= self._way_mm and self._reached_mm() > self._way_mm - _WITHDRAWN_MM
        return arrived or self._ticks_left <= 0

    def __next__(self) -> PincherCommand:
        self._ticks_left -= 1
        # A pincher that was rising fast runs on while it brakes, and is not pushed back down.
        self._gone_mm = min(max(self._gone_mm, self._reached_mm()) + self._step_mm, self._way_mm)
        return backed(self._start, self._gone_mm)

    def _reached_mm(self) -> float:
        now, start = self._pincher.state, self._start
        return sum((at - began) * way for at, began, way in zip(now.tip, start.tip, start.axis, strict=True))


def pull_commands(
    world: World,
    survey: Callable[[World], PileGeometry],
    astride: PincherCommand,
    first_mm: Vector,
    speed_mm_s: float,
) -> Iterator[PincherCommand]:
    """Script a program's whole attempt: close the jaws at `astride`, move by `first_mm`, then lift.

    The hand has no tremor. It tries the same place again until the referee ends the attempt.
    """
    hand = Hand(world, _PULL_DESCENT_MM_S, 0, np.random.default_rng(0))
    x, y, z = np.add(astride.tip, first_mm).tolist()
    bend = astride._replace(x=x, y=y, z=z, gap_mm=0)
    while True:
        geometry = survey(world)
        yield from hand.grip(astride, geometry.top_mm)
        if not ContactGraph(world).squeezed.isdisjoint(geometry.targets):
            yield from hand.lift([bend], max(z, geometry.top_mm + CARRY_MM), speed_mm_s)
            yield from hand.wait(_PULL_HOLD_S if ContactGraph(world).carried() else 0)
        yield from hand.withdraw(astride.gap_mm, geometry.top_mm)
