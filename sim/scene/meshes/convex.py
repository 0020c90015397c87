"""Makes hulls of few points, and measures how far a solid is from convex."""

from contextlib import suppress

import numpy as np
from manifold3d import Manifold
from scipy.spatial import ConvexHull, QhullError

from sim.engine.geometry import Array, vector
from sim.engine.shapes import Hull
from sim.scene.meshes.booleans import arrays_of

POINTS_PER_HULL = 40  # the cost of a contact grows with them

_NEEDLESS_MM = 0.005  # a point that sticks out less than this from the others is dropped
_ROWS_AT_ONCE = 4096


def hull_of(points: Array, most: int = POINTS_PER_HULL) -> Hull | None:
    """Return a hull of at most so many corners, none on a face or an edge, or None for a sliver."""
    try:
        corners = _outstanding(points[ConvexHull(points).vertices], most)
    except (QhullError, ValueError):
        return None
    for row in reversed(range(len(corners))):
        others = np.delete(corners, row, axis=0)
        with suppress(QhullError):  # the others are flat
            planes = ConvexHull(others).equations
            if heights(corners[[row]], planes)[0] < _NEEDLESS_MM and _is_near(corners[row], others):
                corners = others
    return Hull(points=tuple(map(vector, corners.round(4))))


def cut(hull: Hull, level_mm: float) -> tuple[Hull | None, Hull | None]:
    """Return the parts of a hull below and above a level. A side with no volume is None."""
    above, below = Manifold.hull_points(hull.corners()).split_by_plane((0, 0, 1), level_mm)
    return hull_of(arrays_of(below)[0], 2 * POINTS_PER_HULL), hull_of(
        arrays_of(above)[0], 2 * POINTS_PER_HULL
    )


def heights(points: Array, planes: Array) -> Array:
    """Return how far each point is above the highest of some planes, which is negative inside a hull."""
    batches = np.split(points, range(_ROWS_AT_ONCE, len(points), _ROWS_AT_ONCE))
    return np.concatenate([(batch @ planes[:, :3].T + planes[:, 3]).max(axis=1) for batch in batches])


def thickness(points: Array) -> float:
    """Return about how far apart two planes must be to hold the points between them."""
    hull = ConvexHull(points)
    normals = hull.equations[:: len(hull.equations) // 500 + 1, :3]
    return float(np.ptp(points[hull.vertices] @ normals.T, axis=0).min())


def _outstanding(corners: Array, most: int) -> Array:
    """Keep adding the corner that sticks out farthest, until there are enough."""
    if len(corners) <= most:
        return corners
    kept = sorted(
        {*corners.argmin(axis=0), *corners.argmax(axis=0), *range(0, len(corners), len(corners) // 4)}
    )
    while len(kept) < most:
        above = heights(corners, ConvexHull(corners[kept], qhull_options="QJ").equations)
        if above.max() < _NEEDLESS_MM:
            break
        kept.append(int(above.argmax()))
    return corners[sorted(set(kept))]


def _is_near(point: Array, others: Array) -> bool:
    """Say whether a point adds no length: the tip of a blade is close to its faces' planes, yet far out."""
    outwards = point - others.mean(axis=0)
    return bool(((point - others) @ outwards).min() < 10 * _NEEDLESS_MM * np.linalg.norm(outwards))
