"""Moves the pieces as the rules move them, acts out blows, and stands up what was knocked over."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sim.core.records import Event
from sim.engine.geometry import (
    Array,
    Pose,
    compose,
    eased,
    from_degrees,
    interpolate,
    pose,
    rotate,
    rotation_between,
)
from sim.engine.layout import Snapshot, ticks
from sim.engine.world import World
from sim.games.conan.rules import Rules, State
from sim.games.conan.rules.state import Deed
from sim.games.conan.table.floor_plan import BOX
from sim.games.conan.table.pieces import ITEM, MODEL, named

_UNSEEN_MM = 0.3
_STAGGER_TICKS = 1
_MOST_STAGGERED = 8
_WALK_MM_S = 560.0
_WALK_HEIGHT_MM = 50.0  # A walking model is lifted this high, to clear the others.

Script = Iterator[list[Event]]  # the events of each tick, for as long as something plays out

FLIGHT_S = 0.45  # A thrown weapon, an arrow or a spell takes this long to arrive.
_WOUND_S = 0.13  # The wounds of one blow are shown this far apart.
_LUNGE_S, _FALL_S = 0.16, 0.4
_AFTERMATH_S = 0.3
_HAND_MM = 45.0  # the height at which a weapon leaves a model's hand
_HEADINGS = np.arange(0, 360, 30)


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
    for fraction in steps(0.22 + along[-1] / _WALK_MM_S):
        at = np.array(_in_flight(start, end, fraction, 0))
        at[:2] = [np.interp(eased(fraction) * along[-1], along, values) for values in points.T]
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
            fraction = (tick - delays[name]) / ticks(0.2 + distance / 2400)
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


def _in_flight(start: Pose, end: Pose, fraction: float, arc_mm: float) -> Pose:
    (between,) = interpolate(np.array([start]), np.array([end]), eased(fraction))
    between[2] += arc_mm * math.sin(math.pi * fraction)
    return pose(between[:3], between[3:])


def duel(deed: Deed | None) -> tuple[str, ...]:
    """Return the pieces of a deed's attacker and target, or none if it has no target."""
    return (named(MODEL, deed.actor), named(MODEL, deed.target)) if deed and deed.target else ()


def act_out(world: World, rules: Rules, deed: Deed, before: State, after: State) -> Script:
    """Play out the blow that led from one state to the next, with an event for each wound."""
    world.sleep()
    attacker, target = duel(deed)
    home = world.pose_of(attacker)
    lunges = deed.kind == "melee" and attacker in world.present
    thrown = [card for card in deed.cards if deed.kind == "ranged" and rules.cards[card].thrown]
    if lunges or thrown:
        yield [Event(kind="struck", pieces=(attacker, target))]
    if lunges:
        yield from _lunge(world, attacker, target)
    elif thrown:
        yield from _throw(world, named(ITEM, thrown[0]), attacker, target)
    elif deed.kind != "beyond":
        yield [Event(kind="shot" if deed.kind == "ranged" else "cast", pieces=(attacker, target))]
        yield from wait(FLIGHT_S)
    # A Circular Strike may have hurt others too.
    wounds = {named(MODEL, was.id): was.life - after.model(was.id).life for was in before.models}
    if not wounds[target]:
        yield [Event(kind="unhurt", pieces=(target,))]
    for piece in sorted(wounds, key=lambda piece: piece != target):
        for _ in range(wounds[piece]):
            yield [Event(kind="wounded", pieces=(piece,))]
            yield from wait(_WOUND_S)
    if lunges:
        yield from fly(world, attacker, home, _LUNGE_S, arc_mm=4)


def aftermath(world: World, rules: Rules, before: State, after: State) -> Script:
    """Topple the models that a blow has killed, and leave time to see what it did."""
    for was in before.models:
        if was.life and not after.model(was.id).life:
            yield [Event(kind="slain" if was.id == rules.dragon else "died", pieces=(named(MODEL, was.id),))]
            yield from _topple(world, named(MODEL, was.id))
    yield from wait(_AFTERMATH_S)


def _heading(way: Array) -> float:
    return math.degrees(math.atan2(way[1], way[0]))


def _lunge(world: World, attacker: str, target: str) -> Script:
    """Carry a model up to its target, and lean it over the other's base."""
    start = np.array(world.pose_of(attacker))
    way = np.array(world.pose_of(target)[:3]) - start[:3]
    way[2] = 0
    apart = float(np.linalg.norm(way))
    reach = sum(np.abs(world.layout.shape_of(piece).corners()[:, 1]).max() for piece in (attacker, target))
    at = start[:3] + way * max(1 - reach / apart, 0.3) + (0, 0, 12)
    leaning = compose(from_degrees(0, 0, _heading(way)), from_degrees(0, 30, 0))
    yield from fly(world, attacker, pose(at, leaning), _LUNGE_S + apart / 900, arc_mm=min(apart / 2, 45))


def _throw(world: World, card: str, thrower: str, target: str) -> Script:
    """Carry a weapon's card to its owner's hand, and then end first through the air to the target."""
    start, end = (np.array([*world.pose_of(piece)[:2], _HAND_MM]) for piece in (thrower, target))
    way, aim = end - start, from_degrees(0, 0, _heading(end - start))
    distance = float(np.linalg.norm(way))
    arc = 15 + distance / 5
    yield from fly(world, card, pose(start, aim), 0.5, arc_mm=30)
    for fraction in steps(FLIGHT_S):
        climb = math.degrees(math.atan2(4 * arc * (1 - 2 * fraction), distance))
        at = start + way * fraction + (0, 0, 4 * arc * fraction * (1 - fraction))
        world.carry(card, flying := pose(at, compose(aim, from_degrees(0, -climb, 0))))
        yield []
    world.set_down(card, flying)


def _topple(world: World, piece: str) -> Script:
    """Tip a model over the edge of its base, the way that has most room."""
    standing, corners = world.pose_of(piece), world.layout.shape_of(piece).corners()
    others = [world.pose_of(name)[:2] for name in world.layout.names(MODEL) if name != piece]
    ways = np.column_stack([np.cos(np.radians(_HEADINGS)), np.sin(np.radians(_HEADINGS))])
    heads = standing[:2] + ways * 0.7 * np.ptp(corners[:, 2])
    room = np.nanmin(np.linalg.norm(heads[:, None] - others, axis=2), axis=1, initial=1000)
    heading, way = _HEADINGS[room.argmax()], ways[room.argmax()]
    for fraction in steps(_FALL_S):
        angle = 90 * fraction**2
        tipped = compose(from_degrees(0, 0, heading), from_degrees(0, angle, 0))
        rotation = compose(compose(tipped, from_degrees(0, 0, -heading)), standing[3:])
        x, y = standing[:2] + way * standing[2] * math.sin(math.radians(angle))
        world.carry(piece, lying := pose((x, y, -rotate(rotation, corners)[:, 2].min()), rotation))
        yield []
    world.set_down(piece, lying)
