"""Moves the pieces as the rules move them, and stands up whatever was knocked over."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sim.core.records import Event
from sim.engine.geometry import Pose, interpolate, pose, rotation_between
from sim.engine.layout import Snapshot, ticks
from sim.engine.world import World
from sim.games.conan.table.floor_plan import BOX
from sim.games.conan.table.pieces import MODEL

_UNSEEN_MM = 0.3
_STAGGER_TICKS = 3
_MOST_STAGGERED = 8
_WALK_MM_S = 420.0
_WALK_HEIGHT_MM = 50.0  # over the other models

Script = Iterator[list[Event]]  # the events of each tick, for as long as something plays out


def steps(seconds: float) -> Iterator[float]:
    """Yield the fraction of a time that has passed after each of its ticks."""
    count = ticks(seconds)
    return (tick / count for tick in range(1, count + 1))


def wait(seconds: float) -> Script:
    """Let some time pass."""
    return ([] for _ in steps(seconds))


def fly(world: World, name: str, end: Pose, seconds: float, arc_mm: float) -> Script:
    """Carry one piece through the air to a pose."""
    start = world.pose_of(name)
    for fraction in steps(seconds):
        world.carry(name, _in_flight(start, end, fraction, arc_mm))
        yield []
    world.set_down(name, end)


def walk(world: World, name: str, through: Sequence[Sequence[float]], end: Pose) -> Script:
    """Carry a model over some points on the board to a pose, so that its way can be followed."""
    world.sleep()
    start = world.pose_of(name)
    points = np.array([start[:2], *through, end[:2]])
    along = np.cumsum([0, *np.linalg.norm(np.diff(points, axis=0), axis=1)])
    for fraction in steps(0.3 + along[-1] / _WALK_MM_S):
        at = np.array(_in_flight(start, end, fraction, 0))
        at[:2] = [np.interp(_eased(fraction) * along[-1], along, values) for values in points.T]
        at[2] += _WALK_HEIGHT_MM * math.sqrt(abs(math.sin(math.pi * fraction)))
        world.carry(name, pose(at[:3], at[3:]))
        yield []
    world.set_down(name, end)


def arrange(world: World, homes: Snapshot) -> Script:
    """Carry each piece home through the air, tick by tick, and those with no home to the box."""
    world.sleep()
    flights: dict[str, tuple[Pose, Pose]] = {}
    present = set(world.present)
    for name in sorted(present | homes.keys()):
        start = world.pose_of(name) if name in present else pose(BOX, homes[name][3:])
        end = homes.get(name) or pose(BOX, start[3:])
        if (
            math.dist(start[:3], end[:3]) + 20 * math.hypot(*rotation_between(start[3:], end[3:]))
            > _UNSEEN_MM
        ):
            flights[name] = start, end
        elif start != end:
            world.set_down(name, end)
    delays = {name: _STAGGER_TICKS * min(order, _MOST_STAGGERED) for order, name in enumerate(flights)}
    tick = 0
    while flights:
        tick += 1
        for name, (start, end) in list(flights.items()):
            distance = math.dist(start[:3], end[:3])
            fraction = (tick - delays[name]) / ticks(0.35 + distance / 1400)
            if fraction >= 1:
                del flights[name]
                if name in homes:
                    world.set_down(name, end)
                else:
                    world.remove(name, wake=False)
            elif fraction > 0:
                tallest = 70 if world.layout.by_name[name].kind == MODEL else 35
                world.carry(name, _in_flight(start, end, fraction, min(tallest, 10 + distance)))
        yield []


def _eased(fraction: float) -> float:
    return fraction * fraction * (3 - 2 * fraction)


def _in_flight(start: Pose, end: Pose, fraction: float, arc_mm: float) -> Pose:
    (between,) = interpolate(np.array([start]), np.array([end]), _eased(fraction))
    between[2] += arc_mm * math.sin(math.pi * fraction)
    return pose(between[:3], between[3:])
