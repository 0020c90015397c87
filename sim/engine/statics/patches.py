"""Finds where pieces touch from their geometry alone, by clipping face against face.

An engine's own contacts would not do: for hulls that touch exactly, their normals can be 20° off.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, Pose
from sim.engine.layout import Layout, Snapshot
from sim.engine.statics.solids import (
    Solid,
    circle,
    cross,
    distinct,
    overlap_of,
    separations,
    solid_of,
    tangents,
    unit,
)

WRITTEN_TOUCH_MM = 0.02  # Pieces that are written this near to each other touch.
SETTLED_TOUCH_MM = 0.1  # Pieces that an engine has brought to rest are less exact.

_SAME_DIRECTION = math.cos(math.radians(1))
_MOST_TRIES = 6  # Only this many of the directions that fit equally well are tried as a face's normal.
_MOST_DROPS = 30  # This limits the steps by which a piece is lowered on to another.


class Patch(NamedTuple):
    """The face, line or point at which one convex part of the piece `a` touches one of the piece `b`."""

    a: str  # This piece always moves.
    b: str
    normal: Array  # It points from `b` towards `a`.
    corners: Array
    gap_mm: float  # It is negative where they overlap.
    friction: float
    is_face: bool
    is_ridge: bool  # Whether two edges meet along it, so that any of a fan of normals would fit.
    rolls: bool  # Whether it is on the round surface of a ball or a cylinder.


class _Placed:
    """The solids of a piece at a pose, with the boxes round them."""

    def __init__(self, layout: Layout, name: str, at: Pose) -> None:
        self.name = name
        self.material = layout.material_of(name)
        self.solids = [solid_of(part).placed(at) for part in layout.shape_of(name).parts]
        self.boxes = np.array([solid.bounds() for solid in self.solids])
        self.box = np.array([self.boxes[:, 0].min(axis=0), self.boxes[:, 1].max(axis=0)])


def patches_of(layout: Layout, poses: Snapshot, touch_mm: float) -> list[Patch]:
    """Return each patch of a moving piece that has a pose. Surfaces within `touch_mm` count as touching."""
    fixed = _fixed_pieces(layout)
    pieces = fixed + [_Placed(layout, name, at) for name, at in poses.items()]
    boxes = np.array([piece.box for piece in pieces])
    found = [
        each
        for row in range(len(fixed), len(pieces))
        for other in np.flatnonzero(_meet(boxes[:row], boxes[row], touch_mm))
        for each in _between(pieces[row], pieces[other], touch_mm)
    ]
    faces: dict[str, list[Array]] = {}
    for patch in (patch for patch, _ in found if patch.is_face):
        for name in {patch.a, patch.b} & poses.keys():
            faces.setdefault(name, []).append(patch.normal)

    def is_seam(patch: Patch, fitting: Array) -> bool:
        """Say whether two edges meet only because a flat support goes on past them, as flush tiles do."""
        normals = np.reshape(faces.get(patch.a, []) + faces.get(patch.b, []), (-1, 3))
        return bool(patch.is_ridge and (np.abs(fitting @ normals.T) > _SAME_DIRECTION).any())

    return [patch for patch, fitting in found if not is_seam(patch, fitting)]


def lowered(layout: Layout, poses: Snapshot, touch_mm: float) -> tuple[Snapshot, dict[str, float]]:
    """Lower each piece straight down until it touches something, the lowest first.

    Return the new poses, and the gap that each piece had beneath it. A piece with nothing beneath it stays
    where it is, and has an infinite gap.
    """
    placed = {name: _Placed(layout, name, at) for name, at in poses.items()}
    pieces = {piece.name: piece for piece in _fixed_pieces(layout)} | placed
    poses, gaps_mm = dict(poses), {}
    drops_mm = dict.fromkeys(pieces, 0.0)
    for name in sorted(placed, key=lambda name: placed[name].box[0, 2]):
        piece = pieces.pop(name)
        column = piece.box - [(0, 0, math.inf), (0, 0, 0)]
        boxes = np.array([other.box for other in pieces.values()])
        below = [each for each, meets in zip(pieces.values(), _meet(boxes, column, 0), strict=True) if meets]
        drop_mm, support = math.inf, name
        for other in sorted(below, key=lambda other: -other.box[1, 2]):
            if drop_mm <= touch_mm or piece.box[0, 2] - other.box[1, 2] >= drop_mm:
                break
            if (way_mm := _drop_mm(piece, other, touch_mm)) < drop_mm:
                drop_mm, support = way_mm, other.name
        gaps_mm[name] = drop_mm - drops_mm[support]
        if touch_mm < drop_mm < math.inf:
            x, y, z = poses[name][:3]
            poses[name], drops_mm[name] = (x, y, z - drop_mm, *poses[name][3:]), drop_mm
            piece = _Placed(layout, name, poses[name])
        pieces[name] = piece
    return poses, gaps_mm


def _drop_mm(piece: _Placed, other: _Placed, touch_mm: float) -> float:
    """Return how far a piece can go down before it lands on another, by conservative advancement."""
    least_mm = math.inf
    for solid, box in zip(piece.solids, piece.boxes, strict=True):
        for row in np.flatnonzero(_meet(other.boxes, box - [(0, 0, math.inf), (0, 0, 0)], 0)):
            drop_mm = 0.0
            for _ in range(_MOST_DROPS):
                moved = solid.placed((0, 0, -drop_mm, 0, 0, 0, 1))
                directions, gaps = separations(other.solids[row], moved, touch_mm)
                # A plane that is upright, or that has the piece below it, is never crossed on the way down.
                if (directions[gaps >= -touch_mm, 2] < 1e-3).any():
                    break
                if gaps[0] <= touch_mm:
                    least_mm = min(least_mm, drop_mm)
                    break
                drop_mm += float((gaps[gaps > 0] / directions[gaps > 0, 2]).max())
    return least_mm


def _fixed_pieces(layout: Layout) -> list[_Placed]:
    return [_Placed(layout, piece.name, piece.fixed_at) for piece in layout.pieces if piece.fixed_at]


def _meet(boxes: Array, box: Array, margin_mm: float) -> Array:
    """Return which of some boxes come within a margin of another."""
    meets: Array = np.all((boxes[:, 0] <= box[1] + margin_mm) & (boxes[:, 1] >= box[0] - margin_mm), axis=1)
    return meets


def _between(a: _Placed, b: _Placed, touch_mm: float) -> Iterator[tuple[Patch, Array]]:
    """Yield each patch between two pieces, with all the normals that would fit it."""
    friction = math.sqrt(a.material.friction * b.material.friction)
    resistance_mm = max(a.material.rolling_friction_mm, b.material.rolling_friction_mm)
    for upper, box in zip(a.solids, a.boxes, strict=True):
        for row in np.flatnonzero(_meet(b.boxes, box, touch_mm)):
            lower = b.solids[row]
            directions, gaps = separations(lower, upper, touch_mm)
            if gaps[0] > touch_mm:
                continue
            is_round = bool(lower.radius or upper.radius)
            fitting = directions[gaps >= gaps[0] - (1e-4 if is_round else touch_mm)]
            for normal in fitting[:_MOST_TRIES]:
                corners = _corners(lower, upper, normal, touch_mm)
                if is_face := width_mm(corners) > touch_mm:
                    break
            else:
                # Where two edges meet, as at the ridge of two cards, any of a fan of normals fits.
                normal = unit(distinct(fitting, 2).sum(axis=0))
                corners = _corners(lower, upper, normal, touch_mm)
            rollers = [each for each in (upper, lower) if not is_face and _rolls_on(each, normal)]
            is_ridge = not is_face and bool((fitting @ normal).min() < _SAME_DIRECTION)
            if len(corners):
                if rollers and resistance_mm:
                    corners = _widened(corners, normal, rollers[0], resistance_mm)
                yield (
                    Patch(
                        a.name, b.name, normal, corners, gaps[0], friction, is_face, is_ridge, bool(rollers)
                    ),
                    fitting,
                )


def _corners(lower: Solid, upper: Solid, normal: Array, touch_mm: float) -> Array:
    """Return the corners of the patch in which two solids touch, if this is its normal."""
    top, bottom = lower.reach(normal[None])[0], -upper.reach(-normal[None])[0]
    depth_mm, plane = touch_mm + max(top - bottom, 0), tangents(normal)
    faces = lower.feature(normal, depth_mm) @ plane.T, upper.feature(-normal, depth_mm) @ plane.T
    corners: Array = overlap_of(*faces, 2 * touch_mm) @ plane + normal * (top + bottom) / 2
    return corners


def width_mm(corners: Array) -> float:
    """Return about how wide a patch is at its narrowest: twice its area over its length."""
    if len(corners) < 3:
        return 0
    spokes = corners - corners[0]
    return float(np.linalg.norm(cross(spokes[:-1], spokes[1:]).sum(axis=0)) / np.abs(spokes).max())


def _rolls_on(solid: Solid, normal: Array) -> bool:
    return bool(solid.radius) and not (solid.is_cylinder and abs(solid.normals[0] @ normal) > 0.02)


def _widened(corners: Array, normal: Array, roller: Solid, resistance_mm: float) -> Array:
    """Return a round surface's patch, widened by the rolling resistance, which has just that effect."""
    if len(corners) == 1:
        return circle(corners[0], normal, resistance_mm)
    across = unit(cross(normal, roller.edges[0, 1] - roller.edges[0, 0])) * resistance_mm
    return np.vstack([corners + across, corners[::-1] - across])
