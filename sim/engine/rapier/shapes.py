"""Makes Rapier's shapes from ours. Every world shares them, so a new world takes a millisecond."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import rapier3d as rapier

from sim.engine.geometry import Array, from_degrees
from sim.engine.shapes import Box, Capsule, Cylinder, Hull, Part, Shape
from sim.engine.statics.solids import cross, outline, solid_of, tangents
from sim.engine.stepping.demands import BALL_GAP_MM
from sim.engine.stepping.forms import part_thickness, shrunk

CM_PER_MM = 0.1  # Rapier works in single precision, which is most even for sizes near 1. Masses are in g.

_ON_END = (0, 0, 0, *from_degrees(90, 0, 0))  # Rapier's cylinders stand along Y.
# In single precision, faces that touch exactly give false normals, so hulls and cylinders have margins.
_MARGIN_MM = 0.05
_BLOCK_MARGIN = 0.002  # A hull's margin is this share of its thickness, since more would weaken an arch.
_LONG_MM, _LONG_MARGIN_MM = 300.0, 0.4  # Rounding errors grow with a hull's length.
_LARGE_FACE = 0.5  # A face is large if it spans this share of its hull.
_MOST_FACE_CORNERS = 16  # A face with more corners is nearly a disc, and four of them will do.


def isometry(at: Sequence[float]) -> rapier.Isometry3:
    """Return a pose in Rapier's units."""
    x, y, z, i, j, k, w = at
    place = rapier.Vec3(x * CM_PER_MM, y * CM_PER_MM, z * CM_PER_MM)
    return rapier.Isometry3(place, rapier.Rotation3.from_quaternion(w, i, j, k))


class _Same:
    """A shape as a key that is equal only to itself, since hashing a shape is slow."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape

    def __hash__(self) -> int:
        return id(self.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.shape is self.shape


def collider_of(
    shape: Shape, exact: bool = False, grown_mm: float = 0
) -> tuple[rapier.Isometry3, rapier.SharedShape]:
    """Return a shape's collider, and its pose on the piece. It may be grown outwards, for a query.

    In an `exact` collider, a hull is cut up so that it can be stacked.
    """
    return _collider(_Same(shape), exact, grown_mm)


@lru_cache(maxsize=512)
def _collider(key: _Same, exact: bool, grown_mm: float) -> tuple[rapier.Isometry3, rapier.SharedShape]:
    parts = key.shape.parts
    if exact and len(parts) == 1 and isinstance(parts[0], Hull):
        parts = tuple(Hull(points=tuple(map(tuple, each.tolist()))) for each in _four_cornered(parts[0]))
    made = [_part(part, exact, grown_mm * CM_PER_MM) for part in parts]
    return made[0] if len(made) == 1 else (rapier.Isometry3.identity(), rapier.SharedShape.compound([*made]))


def _part(part: Part, exact: bool, grown: float) -> tuple[rapier.Isometry3, rapier.SharedShape]:
    shapes, here = rapier.SharedShape, rapier.Isometry3.identity()
    match part:
        case Capsule() if part.a == part.b:
            return isometry((*part.a, 0, 0, 0, 1)), shapes.ball(
                (part.radius - BALL_GAP_MM / 2) * CM_PER_MM + grown
            )
        case Capsule():
            a, b = (tuple(np.multiply(end, CM_PER_MM).tolist()) for end in (part.a, part.b))
            return here, shapes.capsule(a, b, part.radius * CM_PER_MM + grown)
        case Box():
            x, y, z = (side * CM_PER_MM / 2 for side in part.size)
            box = shapes.round_cuboid(x, y, z, grown) if grown else shapes.cuboid(x, y, z)
            return isometry((*part.centre, *part.rotation)), box
        case Cylinder():
            margin = min(_MARGIN_MM, part.height / 8, part.radius / 8) * CM_PER_MM
            sizes = part.height * CM_PER_MM / 2 - margin, part.radius * CM_PER_MM - margin
            return isometry(_ON_END), shapes.round_cylinder(*sizes, margin + grown)
    if exact:
        margin_mm = min(max(_BLOCK_MARGIN * part_thickness(part), _MARGIN_MM / 10), _MARGIN_MM)
        if np.ptp(part.corners(), axis=0).max() > _LONG_MM:
            margin_mm = min(_LONG_MARGIN_MM, part_thickness(part) / 4)
        if margin_mm:
            part, grown = _inside_margin(part, margin_mm), grown + margin_mm * CM_PER_MM
    points = part.corners()
    if np.linalg.matrix_rank(points - points[0], tol=1e-4) < 3:  # Rapier refuses a flat hull.
        points = np.vstack([points + step for step in np.eye(3) * 0.01])
    points = (points * CM_PER_MM).astype(np.float32)
    return here, shapes.round_convex_hull(points, grown) if grown else shapes.convex_hull(points)


def _inside_margin(hull: Hull, margin_mm: float) -> Hull:
    """Return a hull that is smaller by a margin, and whose faces are still flat."""
    smaller, points = shrunk(hull, margin_mm), solid_of(hull).vertices
    if smaller is not hull and len(smaller.points) == len(points):
        return smaller
    low, high = points.min(axis=0), points.max(axis=0)
    scaled = points - (2 * points - low - high) * margin_mm / (high - low)
    return hull.replace(points=tuple(map(tuple, scaled.tolist())))


def _four_cornered(hull: Hull) -> Iterator[Array]:
    """Yield the corners of slices of a hull, each of which has at most four corners of its largest face.

    Rapier makes contact at only the first four corners of a face, so a stack of hexagons would fall.
    """
    solid = solid_of(hull)
    faces = [(solid.feature(normal, 1e-3), normal) for normal in solid.normals]
    size = np.ptp(solid.vertices, axis=0).max()
    faces = [each for each in faces if 4 < len(each[0]) <= _MOST_FACE_CORNERS]
    face, normal = max(
        faces, key=lambda each: np.ptp(each[0], axis=0).max(), default=(solid.vertices[:1], None)
    )
    points = solid.vertices
    if normal is not None and np.ptp(face, axis=0).max() > _LARGE_FACE * size / 2:
        plane = tangents(normal)
        rim = outline(face @ plane.T) @ plane
        for step in range(1, (len(rim) - 1) // 2):
            across = cross(normal, rim[-2 - step] - rim[step])
            ahead = (
                (points - rim[step])
                @ across
                * np.sign((rim[0] - rim[step]) @ across)
                / np.linalg.norm(across)
            )
            edges = solid_of(Hull(points=tuple(map(tuple, points.tolist())))).edges
            ends = (edges - rim[step]) @ across
            crossing = ends[:, 0] * ends[:, 1] < -1e-6
            shares = ends[crossing, :1] / (ends[crossing, :1] - ends[crossing, 1:])
            cut = edges[crossing, 0] + shares * (edges[crossing, 1] - edges[crossing, 0])
            yield np.vstack([points[ahead > -1e-4], cut])
            points = np.vstack([points[ahead < 1e-4], cut])
    yield points
