"""Repeats a kitchen experiment on one of a game's pieces, with the game's own engine and solver settings."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from sim.core.disturbance import how_it_gave_way
from sim.core.surfaces import shape_points
from sim.engine import shapes
from sim.engine.geometry import IDENTITY, ORIGIN, Array, Pose, Quaternion, compose, from_degrees, pose
from sim.engine.layout import TABLE, TICKS_PER_SECOND, Layout, ticks
from sim.engine.shapes import Cylinder, Shape
from sim.engine.statics import How
from sim.engine.world import World
from sim.lab.calibrate.measurements import Measurement
from sim.scene.built_in import TABLE_THICKNESS_MM
from sim.session.inspection import size_mm

_BOARD_MM = 1200  # The board is this wide, and wider for a large piece.
_UPHILL = (-1.0, 0.0, 0.0)
_HALVINGS = 10  # These find an angle to a tenth of a degree.
_RAISING_TICKS, _MAX_HOLD_TICKS = ticks(0.25), ticks(3)
_GONE_MM = 10.0  # A piece that has gone this far has given way, and has not merely shifted.
_ROUND_RATIO = 1.1  # An outline is round if its widths differ by less than this factor.
# No hand drops a piece quite level, so each drop is askew by these angles about X and Y.
_ASKEW_DEG = ((1, 2), (-3, 1), (2, -4), (-1, -3), (4, 2), (-5, -2), (3, 5), (-2, 4), (5, -1))


class Outcome(NamedTuple):
    """What an experiment gave, in the unit of its measurement."""

    value: float
    how: How | None = None  # This is how the piece gave way on a tilted board.
    deviation: float = 0  # This is the standard deviation of a bounce, over several drops.


class Posture(NamedTuple):
    """How a person would lay a shape on a board that slopes down along X."""

    flat: Quaternion  # It lies on its broadest side, and points downhill.
    rolling: Quaternion  # It has its roundest outline upright, facing downhill.
    is_round: bool  # It is round about some axis, as a ball, an egg and a cylinder are.
    can_slide: bool  # When it is laid flat, it does not simply roll away.


def simulate(layout: Layout, piece: str, measurement: Measurement) -> Outcome:
    """Take a measurement of one of a layout's pieces."""
    if measurement.quantity == "mass_g":
        return Outcome(layout.mass_g(layout.by_name[piece]))
    if measurement.quantity == "length_mm":
        return Outcome(float(size_mm(layout, layout.by_name[piece]).max()))
    bench, posture = _bench(layout, piece, measurement.on or TABLE), posture_of(layout.shape_of(piece))
    resting = _settled(
        bench, piece, posture.rolling if measurement.quantity == "rolls_at_deg" else posture.flat
    )
    if measurement.dropped_from_mm is None:
        return _tilt(bench, piece, resting)
    heights = [_bounce(bench, piece, resting, measurement.dropped_from_mm, askew) for askew in _ASKEW_DEG]
    return Outcome(float(np.mean(heights)), deviation=float(np.std(heights, ddof=1)))


@lru_cache(maxsize=256)
def posture_of(shape: Shape) -> Posture:
    """Return the ways of laying a shape on a board."""

    def points(rotation: Quaternion) -> Array:
        return shape_points(shape, pose(ORIGIN, rotation))

    # The principal axes of a cube are arbitrary, and a model may be drawn askew. The tighter box is right.
    frame = min(IDENTITY, shape.axes, key=lambda rotation: np.ptp(points(rotation), axis=0).prod())
    outline, axes = points(frame), np.eye(3)
    longest_first = np.argsort(-np.ptp(outline, axis=0).round(2), kind="stable").tolist()
    angles = np.linspace(0, math.pi, 24, endpoint=False)

    def unevenness(axis: int) -> float:
        widths = np.ptp(np.delete(outline, axis, axis=1) @ [np.cos(angles), np.sin(angles)], axis=0)
        return float(widths.max() / widths.min())

    def laid(downhill: int, up: int) -> Quaternion:
        x, y, z, w = Rotation.from_matrix(
            [axes[downhill], np.cross(axes[up], axes[downhill]), axes[up]]
        ).as_quat()
        return compose((x, y, z, w), frame)

    axle = min(longest_first, key=lambda axis: round(unevenness(axis), 2))
    is_round = unevenness(axle) < _ROUND_RATIO
    # A rod slides along its axis, and a disc on its face. An egg turns aside and rolls.
    can_slide = not is_round or axle == longest_first[2] or isinstance(shape.parts[0], Cylinder)
    rolling = laid(*(axis for axis in longest_first if axis != axle))
    return Posture(laid(longest_first[0], longest_first[2]), rolling, is_round, can_slide)


def _bench(layout: Layout, piece: str, surface: str) -> Layout:
    """Return a layout with no fixed piece but a board of some material, which takes the table's place."""
    own = layout.by_name[piece]
    # One piece of each other shape is kept, out of play, since the thinnest decides a heap's step.
    one_of_each = {each.shape: each for each in layout.moving} | {own.shape: own}
    side_mm = max(_BOARD_MM, 8 * layout.shape_of(piece).reach())
    return layout.replace(
        pieces=(layout.by_name[TABLE].replace(material=surface), *one_of_each.values()),
        shapes=layout.shapes | {TABLE: shapes.box((side_mm, side_mm, TABLE_THICKNESS_MM))},
    )


@contextmanager
def _world(bench: Layout, piece: str, at: Pose) -> Iterator[World]:
    """Yield a new world that holds only the board and the piece, over the middle of the board."""
    with World(bench, {piece: pose((0, 0, at[2]), at[3:])}) as world:
        world.wake([piece])
        yield world


def _above_the_board(bench: Layout, piece: str, rotation: Quaternion, gap_mm: float = 0) -> Pose:
    lowest_mm = shape_points(bench.shape_of(piece), pose(ORIGIN, rotation))[:, 2].min()
    return pose((0, 0, gap_mm - lowest_mm), rotation)


def _settled(bench: Layout, piece: str, rotation: Quaternion) -> Pose:
    """Lay a piece on the level board, and return the pose in which it comes to rest."""
    with _world(bench, piece, _above_the_board(bench, piece, rotation)) as world:
        for _ in range(_MAX_HOLD_TICKS):
            world.tick()
            if world.at_rest():
                break
        return world.pose_of(piece)


def _tilt(bench: Layout, piece: str, resting: Pose) -> Outcome:
    """Find the least tilt at which a piece gives way, by bisection.

    Each trial raises the board from the steepest tilt that held, with the piece as it lay then.
    """
    held_deg, gone_deg, row = 0.0, 90.0, bench.rows[piece]
    fall: list[Array] = []
    for _ in range(_HALVINGS):
        degrees = (held_deg + gone_deg) / 2
        with _world(bench, piece, resting) as world:
            world.tilt(_UPHILL, held_deg)
            world.take_weight()
            path, has_gone = [world.poses], False
            for tick in range(1, _RAISING_TICKS + _MAX_HOLD_TICKS):
                if tick <= _RAISING_TICKS:
                    world.tilt(_UPHILL, held_deg + (degrees - held_deg) * tick / _RAISING_TICKS)
                world.tick()
                path.append(world.poses)
                has_gone = math.dist(path[0][row, :3], path[-1][row, :3]) > _GONE_MM
                if has_gone or world.at_rest():
                    break
            if has_gone:
                gone_deg, fall = degrees, path
            else:
                held_deg, resting = degrees, world.pose_of(piece)
    return Outcome((held_deg + gone_deg) / 2, how_it_gave_way(bench, piece, fall) if fall else None)


def _bounce(
    bench: Layout, piece: str, resting: Pose, drop_mm: float, askew_deg: tuple[float, float]
) -> float:
    """Drop a piece, and return how far its middle rises above where it would rest."""
    start = _above_the_board(bench, piece, compose(from_degrees(*askew_deg, 0), resting[3:]), drop_mm)
    fall_ticks = math.ceil(math.sqrt(2 * drop_mm / bench.physics.gravity_mm_s2) * TICKS_PER_SECOND)
    heights_mm = []
    with _world(bench, piece, start) as world:
        # No bounce takes longer to reach its top than the fall did.
        for _ in range(2 * fall_ticks + 2):
            world.tick()
            heights_mm.append(world.pose_of(piece)[2])
    return max(0, max(heights_mm[fall_ticks:]) - resting[2])
