"""Makes Rapier's shapes from ours. Every world shares them, so a new world takes a millisecond."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import rapier3d as rapier
from numpy.typing import NDArray

from sim.engine.geometry import Array, clamped, from_degrees
from sim.engine.shapes import Box, Capsule, Cylinder, Hull, Part, Shape
from sim.engine.statics.solids import cross, outline, solid_of, tangents
from sim.engine.stepping.demands import BALL_GAP_MM
from sim.engine.stepping.forms import part_thickness, shrunk
from sim.frozen import ByIdentity

CM_PER_MM = 0.1  # Rapier works in single precision, which is most even for sizes near 1. Masses are in g.

Collider = tuple[rapier.Isometry3, rapier.SharedShape]  # A shape, after its pose on the piece.

_ON_END = (0, 0, 0, *from_degrees(90, 0, 0))  # Rapier's cylinders stand along Y.
# In single precision, faces that touch exactly give false normals, so hulls and cylinders have margins.
_MARGIN_MM = 0.05
_BLOCK_MARGIN = 0.002  # A hull's margin is this share of its thickness, since more would weaken an arch.
_LONG_MM, _LONG_MARGIN_MM = 300.0, 0.4  # Rounding errors grow with a hull's length.
_MARGIN_FACTORS = (1, 1.5, 2, 1.25, 1.75)
_LARGE_FACE = 0.5  # A face is large if it spans this share of its hull.
_MOST_FACE_CORNERS = 16  # A face with more corners is nearly a disc, and four of them will do.


def isometry(at: Sequence[float]) -> rapier.Isometry3:
    """Return a pose in Rapier's units."""
    x, y, z, i, j, k, w = at
    place = rapier.Vec3(x * CM_PER_MM, y * CM_PER_MM, z * CM_PER_MM)
    return rapier.Isometry3(place, rapier.Rotation3.from_quaternion(w, i, j, k))


def collider_of(shape: Shape, grown_mm: float = 0) -> Collider:
    """Return a shape's collider. It may be grown outwards, for a query."""
    return _collider(ByIdentity(shape), 0, grown_mm)


def stackable_collider_of(shape: Shape, row: int) -> Collider:
    """Return a collider whose hulls lie truly on their faces.

    Rapier loses corners of the contact between two faces whose outlines coincide, as those of an arch do. So
    the margin of a hull depends on its piece's row, which puts one outline just inside the other.
    """
    has_hulls = any(isinstance(part, Hull) for part in shape.parts)
    return _collider(ByIdentity(shape), _MARGIN_FACTORS[row * has_hulls % len(_MARGIN_FACTORS)], 0)


@lru_cache(maxsize=512)
def _collider(key: ByIdentity[Shape], margin_factor: float, grown_mm: float) -> Collider:
    parts = key.value.parts
    if margin_factor and len(parts) == 1 and isinstance(parts[0], Hull):
        parts = tuple(Hull(points=tuple(map(tuple, each.tolist()))) for each in _four_cornered(parts[0]))
    made = [_part(part, margin_factor, grown_mm * CM_PER_MM) for part in parts]
    return made[0] if len(made) == 1 else (rapier.Isometry3.identity(), rapier.SharedShape.compound([*made]))


def _part(part: Part, margin_factor: float, grown: float) -> Collider:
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
    if margin_factor:
        thickness = part_thickness(part)
        margin_mm = margin_factor * clamped(_BLOCK_MARGIN * thickness, _MARGIN_MM / 10, _MARGIN_MM)
        if np.ptp(part.corners(), axis=0).max() > _LONG_MM:
            margin_mm = _LONG_MARGIN_MM
        if margin_mm := min(margin_mm, thickness / 4):
            part, grown = _inside_margin(part, margin_mm), grown + margin_mm * CM_PER_MM
    points = part.corners()
    if np.linalg.matrix_rank(points - points[0], tol=1e-4) < 3:  # Rapier refuses a flat hull.
        points = np.vstack([points + step for step in np.eye(3) * 0.01])
    if margin_factor:
        mesh = _hull_mesh(points * CM_PER_MM)
        return here, shapes.round_convex_mesh(*mesh, grown) if grown else shapes.convex_mesh(*mesh)
    points = (points * CM_PER_MM).astype(np.float32)
    return here, shapes.round_convex_hull(points, grown) if grown else shapes.convex_hull(points)


def _hull_mesh(points: Array) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    """Return the corners and triangles of a hull. Rapier's own hull warps the faces beside a fine bevel."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    is_inward = np.vecdot(cross(b - a, c - a), hull.equations[:, :3]) < 0
    triangles = np.where(is_inward[:, None], hull.simplices[:, ::-1], hull.simplices)
    return points[hull.vertices].astype(np.float32), np.searchsorted(hull.vertices, triangles).astype(
        np.uint32
    )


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
