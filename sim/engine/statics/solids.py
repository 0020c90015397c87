"""Convex solids in the table's frame, and the planes that separate two of them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, Pose, rotate
from sim.engine.shapes import Box, Capsule, Cylinder, Part

# A circle is taken as this polygon. Its sides are 0.2% short of the radius, which costs 0.06° at most.
_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_BOX_EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
_TINY = 1e-9


class Solid(NamedTuple):
    """A polytope, a capsule or a cylinder. The last two have their axis as their one edge."""

    vertices: Array
    edges: Array  # Each has its two ends.
    normals: Array  # These point out of the flat faces.
    radius: float = 0
    is_cylinder: bool = False

    def placed(self, at: Pose) -> "Solid":
        """Return this solid on a piece that has a pose."""
        turn, shift = rotate(at[3:], np.eye(3)), np.array(at[:3])
        vertices, edges = self.vertices @ turn + shift, self.edges @ turn + shift
        return self._replace(vertices=vertices, edges=edges, normals=self.normals @ turn)

    def reach(self, directions: Array) -> Array:
        """Return how far the solid extends along each of some unit vectors: its support function."""
        farthest: Array = (directions @ self.vertices.T).max(axis=1)
        if self.is_cylinder:
            across: Array = np.sqrt(np.maximum(1 - (directions @ self.normals[0]) ** 2, 0))
            return farthest + self.radius * across
        return farthest + self.radius

    def bounds(self) -> Array:
        """Return the low and the high corner of the box round the solid."""
        return np.array([-self.reach(-np.eye(3)), self.reach(np.eye(3))])

    def feature(self, direction: Array, depth_mm: float) -> Array:
        """Return the corners of the foremost face, edge or point along a direction, to within a depth."""
        points = self.vertices + self.radius * direction
        if self.is_cylinder:
            axis = self.normals[0]
            outward = direction - axis * (direction @ axis)
            if 2 * self.radius * np.linalg.norm(outward) <= depth_mm:
                return circle(self.vertices[np.argmax(self.vertices @ direction)], axis, self.radius)
            points = self.vertices + self.radius * unit(outward)
        heights = points @ direction
        foremost: Array = points[heights >= heights.max() - depth_mm]
        return foremost


@lru_cache(maxsize=4096)
def solid_of(part: Part) -> Solid:
    """Return a part of a shape as a solid, in the shape's frame."""
    match part:
        case Capsule():
            ends = np.array([part.a, part.b])
            return Solid(np.unique(ends, axis=0), ends[None], np.empty((0, 3)), part.radius)
        case Cylinder():
            axis = np.array([[0, 0, 1.0], [0, 0, -1.0]])
            return Solid(axis * part.height / 2, axis[None] * part.height / 2, axis, part.radius, True)
        case Box():
            corners, axes = part.corners(), rotate(part.rotation, np.eye(3))
            return Solid(corners, corners[_BOX_EDGES], np.vstack([axes, -axes]))
    from scipy.spatial import ConvexHull, QhullError

    try:
        hull = ConvexHull(part.corners())
    except QhullError:  # A flat hull is given a trace of thickness.
        hull = ConvexHull(part.corners(), qhull_options="QJ")
    normals = hull.equations[:, :3]
    # Each triangle's side lies opposite one of its corners, and is an edge if the neighbour there is bent.
    triangle, corner = np.nonzero(np.vecdot(normals[:, None], normals[hull.neighbors]) < 1 - 1e-8)
    sides = hull.simplices[triangle[:, None], (corner[:, None] + (1, 2)) % 3]
    edges = hull.points[np.unique(np.sort(sides), axis=0)]
    return Solid(hull.points[hull.vertices], edges, distinct(normals, 5))


def separations(first: Solid, second: Solid, enough_mm: float) -> tuple[Array, Array]:
    """Return some directions from the first solid to the second, and the gap along each, the widest first.

    This is the separating axis test. The widest gap is negative by the depth of an overlap. The faces alone
    are tried if one of them shows a gap of over `enough_mm`.
    """

    def gaps_along(directions: Array) -> Array:
        return -second.reach(-directions) - first.reach(directions)

    directions = np.vstack([first.normals, -second.normals])
    gaps = gaps_along(directions)
    if gaps.max(initial=-np.inf) <= enough_mm:
        more = _other_directions(first, second, enough_mm)
        more_gaps = gaps_along(more)
        # A face's normal is exact, so it is preferred to another direction that is only as good.
        better = more_gaps > gaps.max(initial=-np.inf) + 1e-4
        directions, gaps = np.vstack([directions, more[better]]), np.append(gaps, more_gaps[better])
    if not len(gaps):  # Two balls have one centre.
        directions = np.array([[0, 0, 1.0]])
        gaps = gaps_along(directions)
    order = np.argsort(-gaps, kind="stable")
    return directions[order], gaps[order]


def _other_directions(first: Solid, second: Solid, margin_mm: float) -> Array:
    """Return the directions in which two solids may meet edge to edge, or on a round surface."""
    ours, theirs = _edges_near(first, second, margin_mm), _edges_near(second, first, margin_mm)
    found = [cross(np.diff(ours, axis=1), np.diff(theirs, axis=1)[:, 0]).reshape(-1, 3)]
    if first.radius or second.radius:
        found += [_offsets(first.vertices, theirs), _offsets(second.vertices, ours)]
    for cylinder, other, edges in ((first, second, theirs), (second, first, ours)):
        if cylinder.is_cylinder:
            found += [_from_rim(cylinder, end, other, edges) for end in cylinder.vertices]
    vectors = np.vstack(found)
    directions = unit(vectors[np.vecdot(vectors, vectors) > _TINY])
    return np.vstack([directions, -directions])


def _edges_near(solid: Solid, other: Solid, margin_mm: float) -> Array:
    if len(solid.edges) <= len(_BOX_EDGES):
        return solid.edges
    low, high = other.bounds()
    near = (solid.edges.max(axis=1) > low - margin_mm) & (solid.edges.min(axis=1) < high + margin_mm)
    edges: Array = solid.edges[near.all(axis=1)]
    return edges


def _offsets(points: Array, edges: Array) -> Array:
    """Return the vector to each point from the nearest place on each edge."""
    along, apart = edges[:, 1] - edges[:, 0], points[:, None] - edges[:, 0]
    shares = np.clip(np.vecdot(apart, along) / np.maximum(np.vecdot(along, along), _TINY), 0, 1)
    offsets: Array = (apart - shares[..., None] * along).reshape(-1, points.shape[1])
    return offsets


def _from_rim(cylinder: Solid, centre: Array, other: Solid, edges: Array) -> Array:
    """Return the directions in which the rim round one end of a cylinder may meet another solid."""
    axis = cylinder.normals[0]
    rim = circle(centre, axis, cylinder.radius)
    if other.radius:
        apart = other.vertices - centre
        nearest = centre + cylinder.radius * unit(apart - np.outer(apart @ axis, axis))
        return np.vstack([other.vertices - nearest, _offsets(rim, edges)])
    return cross(cross(axis, rim - centre)[:, None], edges[:, 1] - edges[:, 0]).reshape(-1, 3)


def overlap_of(first: Array, second: Array, slack_mm: float) -> Array:
    """Return the corners of what two convex figures in a plane share. Either may be a line or a point."""
    first, second = outline(first), outline(second)
    ours, theirs = _sides(first), _sides(second)
    along, other_along = ours[:, 1] - ours[:, 0], theirs[:, 1] - theirs[:, 0]
    apart, turn = theirs[:, 0] - ours[:, :1], _cross_2d(along[:, None], other_along)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares, other_shares = _cross_2d(apart, other_along) / turn, _cross_2d(apart, along[:, None]) / turn
    crossing = (np.abs(turn) > _TINY) & (np.abs(shares - 0.5) <= 0.5) & (np.abs(other_shares - 0.5) <= 0.5)
    side = np.nonzero(crossing)[0]
    crossings = ours[side, 0] + shares[crossing][:, None] * along[side]
    shared = np.vstack([_within(first, theirs, 0), _within(second, ours, 0), crossings])
    if not len(shared):
        shared = np.vstack([_within(first, theirs, slack_mm), _within(second, ours, slack_mm)])
    return outline(shared)


def outline(points: Array) -> Array:
    """Return the corners of the convex hull of points in a plane, anticlockwise, by the monotone chain.

    SciPy's hull refuses points that lie in a line, which is what an edge on a face gives.
    """
    ordered = sorted({(round(x, 6), round(y, 6)) for x, y in points.tolist()})
    corners: list[tuple[float, float]] = []
    for run in (ordered, ordered[::-1]):
        chain: list[tuple[float, float]] = []
        for x, y in run:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) - (by - ay) * (x - ax) > _TINY:
                    break
                chain.pop()
            chain.append((x, y))
        corners += chain[:-1]
    return np.array(corners or ordered).reshape(-1, 2)


def _sides(corners: Array) -> Array:
    return np.stack([corners, np.concatenate([corners[1:], corners[:1]])], axis=1)


def _within(points: Array, sides: Array, slack_mm: float) -> Array:
    """Return the points that are inside a convex figure, or within a distance of its sides."""
    inside = (_cross_2d(sides[:, 1] - sides[:, 0], points[:, None] - sides[:, 0]) > 0).all(axis=1)
    offsets = _offsets(points, sides).reshape(len(points), -1, 2)
    within: Array = points[inside | (np.vecdot(offsets, offsets).min(axis=1) <= (slack_mm + 1e-5) ** 2)]
    return within


def _cross_2d(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def cross(a: Array, b: Array) -> Array:
    """Return the cross products of vectors. `np.cross` spends most of its time checking its arguments."""
    product: Array = a[..., (1, 2, 0)] * b[..., (2, 0, 1)] - a[..., (2, 0, 1)] * b[..., (1, 2, 0)]
    return product


def unit(vectors: Array) -> Array:
    """Return vectors scaled to a length of 1. A zero vector stays zero."""
    scaled: Array = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), _TINY)[..., None]
    return scaled


def distinct(vectors: Array, decimals: int) -> Array:
    """Return the first of each group of vectors that are equal when rounded."""
    first: Array = vectors[np.sort(np.unique(vectors.round(decimals) + 0.0, axis=0, return_index=True)[1])]
    return first


def tangents(normal: Array) -> Array:
    """Return two unit vectors that are square to a normal and to each other."""
    first = unit(cross(np.eye(3)[np.abs(normal).argmin()], normal))
    return np.array([first, cross(normal, first)])


def circle(centre: Array, normal: Array, radius: float) -> Array:
    """Return the corners of the polygon that stands for a circle."""
    corners: Array = centre + radius * _CIRCLE @ tangents(normal)
    return corners
