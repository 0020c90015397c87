"""What the solver needs to know of a shape: its form, its sides and its thickness."""

from enum import Enum, auto
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.shapes import Box, Capsule, Cylinder, Hull, Part, Shape

_LEAST_MM = 0.01  # A flat hull counts as this thick.
_LARGE_FACE = 1 / 20  # A face is large if it has this share of its hull's surface.
_ROUND_CORNERS = 24  # A face with this many corners is as good as a disc.


class Form(Enum):
    """How a shape meets a flat surface, which decides how well Bullet holds it."""

    BOX = auto()  # Bullet finds all corners of a contact between boxes at once, but otherwise one a substep.
    BALL = auto()
    CYLINDER = auto()
    FOUR_CORNERED = auto()  # These hulls' large faces fit in the four points that Bullet keeps for a contact.
    MANY_CORNERED = auto()
    ROUNDED = auto()  # These are capsules, and hulls whose large faces are nearly discs.


class Outline(NamedTuple):
    """A shape's form and measures, in mm."""

    form: Form
    sides: Array  # These are the sides of its bounding box, the shortest first.
    thickness: float  # This is the median thickness of its parts.
    thinnest: float  # This is the least thickness of any part.


@lru_cache(maxsize=256)
def outline_of(shape: Shape) -> Outline:
    """Return a shape's form and measures."""
    thicknesses = [max(part_thickness(part), _LEAST_MM) for part in shape.parts]
    sides = np.sort(np.ptp(shape.corners(), axis=0)).clip(_LEAST_MM)
    return Outline(_form_of(shape), sides, median(thicknesses), min(thicknesses))


def part_thickness(part: Part) -> float:
    """Return the least width of a convex part."""
    match part:
        case Box():
            return min(part.size)
        case Capsule():
            return 2 * part.radius
        case Cylinder():
            return min(2 * part.radius, part.height)
    planes = _faces(part).planes
    return float(np.ptp(part.corners() @ planes[:, :3].T, axis=0).min()) if len(planes) else 0.0


@lru_cache(maxsize=4096)
def shrunk(hull: Hull, by_mm: float) -> Hull:
    """Return a hull with every face moved inwards, or the hull itself if it is too thin for that."""
    from scipy.spatial import ConvexHull, HalfspaceIntersection, QhullError

    planes, middle = _faces(hull).planes + np.array([0, 0, 0, by_mm]), hull.corners().mean(axis=0)
    if not len(planes) or (planes[:, :3] @ middle + planes[:, 3]).max() >= 0:
        return hull
    try:
        corners = HalfspaceIntersection(planes, middle).intersections
        # Where many faces meet, one corner comes apart into several, and each would slow every contact.
        corners = corners[np.unique((corners / by_mm).round(), axis=0, return_index=True)[1]]
        return hull.replace(points=tuple(map(tuple, corners[ConvexHull(corners).vertices].tolist())))
    except QhullError:
        return hull


class _Faces(NamedTuple):
    planes: Array  # Each row is an outward normal and an offset. A flat hull has none.
    most_corners: int  # No large face has more corners than this.


@lru_cache(maxsize=4096)
def _faces(part: Hull) -> _Faces:
    from scipy.spatial import ConvexHull, QhullError  # Importing it takes a third of a second.

    try:
        hull = ConvexHull(part.corners())
    except QhullError:
        return _Faces(np.empty((0, 4)), 0)
    _, first, face_of = np.unique(
        hull.equations.round(4) + 0.0, axis=0, return_index=True, return_inverse=True
    )
    a, b, c = hull.points[hull.simplices].transpose(1, 0, 2)
    areas = np.bincount(face_of.ravel(), np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)
    large = np.flatnonzero(areas > _LARGE_FACE * hull.area)
    corners = [len(np.unique(hull.simplices[face_of.ravel() == face])) for face in large]
    return _Faces(hull.equations[first], max(corners, default=0))


def _form_of(shape: Shape) -> Form:
    match shape.parts:
        case (Cylinder(),):
            return Form.CYLINDER
        case (Capsule(a=a, b=b),) if a == b:
            return Form.BALL
    if all(isinstance(part, Box) for part in shape.parts):
        return Form.BOX
    corners = max(
        _faces(part).most_corners if isinstance(part, Hull) else _ROUND_CORNERS for part in shape.parts
    )
    return (
        Form.FOUR_CORNERED
        if corners <= 4
        else Form.MANY_CORNERED
        if corners < _ROUND_CORNERS
        else Form.ROUNDED
    )
