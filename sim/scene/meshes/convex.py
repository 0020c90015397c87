"""Makes hulls of few points, measures how far a solid is from convex, and cuts it into convex parts.

The cuts follow the solid's own faces and inside edges. For a model with few faces, as from a CAD program,
that is quick and exact: flat faces stay flat, and a small hole keeps its size. On curved shapes, CoACD
sometimes does better.
"""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, count

import numpy as np
import trimesh
from manifold3d import Manifold
from scipy.spatial import ConvexHull, QhullError

from sim.engine.geometry import Array, vector
from sim.engine.shapes import Hull
from sim.scene.meshes.booleans import arrays_of, loose_parts

POINTS_PER_HULL = 40  # The cost of a contact grows with a hull's points.

_NEEDLESS_MM = 0.005  # A point that sticks out less than this from the others is dropped.
_ROWS_AT_ONCE = 4096

_TRIES = 8  # Each cut is chosen from this many faces and this many edges.
_CLEARANCE_MM = 0.001  # A cut stays this far from the face that it follows, or it would leave a film.
_SPARE_PARTS = 24  # This many parts are cut beyond twice those allowed, since many join up again.
# Any first cut through a ring leaves as much air in the hulls. Costs are raised to this power, so that the
# cut which halves the ring wins.
_EVENNESS = 1.2
_ALIKE = 1e-3  # Cuts whose costs differ by less than this fraction are as good as each other.


def hull_of(points: Array, most: int = POINTS_PER_HULL) -> Hull | None:
    """Return a hull of at most so many corners, none on a face or an edge, or None for a sliver."""
    try:
        corners = _outstanding(points[ConvexHull(points).vertices], most)
    except (QhullError, ValueError):
        return None
    for row in reversed(range(len(corners))):
        others = np.delete(corners, row, axis=0)
        with suppress(QhullError):  # The other points are flat, and so have no hull.
            planes = ConvexHull(others).equations
            if heights(corners[[row]], planes)[0] < _NEEDLESS_MM and _is_near(corners[row], others):
                corners = others
    return Hull(points=tuple(map(vector, corners.round(4))))


def cut(hull: Hull, level_mm: float) -> tuple[Hull | None, Hull | None]:
    """Return the parts of a hull below and above a level. A side with no volume is None."""
    above, below = Manifold.hull_points(hull.corners()).split_by_plane((0, 0, 1), level_mm)
    most = 2 * POINTS_PER_HULL
    return hull_of(arrays_of(below)[0], most), hull_of(arrays_of(above)[0], most)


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
    """Return at most `most` corners, chosen by adding the one that sticks out farthest each time."""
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
    """Say whether a point is close to the others. A blade's tip is not, though it is near their planes."""
    outwards = point - others.mean(axis=0)
    return bool(((point - others) @ outwards).min() < 10 * _NEEDLESS_MM * np.linalg.norm(outwards))


def cut_into_parts(solid: Manifold, most: int, tolerance_mm: float) -> Iterator[list[Array]]:
    """Yield one or two ways to split a solid, each as the points of at most `most` parts.

    The first stops cutting at that number. The second cuts on and joins up again, which finds parts such
    as a cup's floor. The parts are convex within a tolerance if so many suffice.
    """
    order, queue = count(), list[tuple[float, int, Manifold]]()  # The least convex part comes first.
    done: list[Manifold] = []

    def add(parts: list[Manifold]) -> None:
        for part in parts:
            heapq.heappush(queue, (part.volume() - part.hull().volume(), next(order), part))

    add(loose_parts(solid))
    for enough in (most, 2 * most + _SPARE_PARTS):
        while queue and len(queue) + len(done) < enough:
            part = heapq.heappop(queue)[2]
            if pieces := _best_cut(part, tolerance_mm):
                add(pieces)
            else:
                done.append(part)
        yield join_hulls(
            [part.hull() for part in (*done, *(entry[2] for entry in queue))], most, tolerance_mm
        )
        if not queue:
            return


def _best_cut(part: Manifold, tolerance_mm: float) -> list[Manifold]:
    """Return the pieces left by the cut whose hulls hold least air, or none if the part is convex."""
    best, least = [], np.inf
    for normal, offset in _planes(part, tolerance_mm):
        halves = part.split_by_plane(tuple(normal), offset)
        pieces = [piece for half in halves for piece in loose_parts(half) if not _is_film(piece)]
        cost = sum(max(piece.hull().volume() - piece.volume(), 0) ** _EVENNESS for piece in pieces)
        if len(pieces) > 1 and cost < least * (1 - _ALIKE):
            best, least = pieces, cost
    return best


def _is_film(piece: Manifold) -> bool:
    return bool(piece.volume() <= 2 * _CLEARANCE_MM * piece.surface_area())


def _planes(part: Manifold, tolerance_mm: float) -> Iterator[tuple[Array, float]]:
    """Yield planes that may be worth cutting along, the likeliest first."""
    mesh = trimesh.Trimesh(*arrays_of(part), process=False)
    try:
        sunken = -heights(mesh.triangles_center, ConvexHull(mesh.vertices).equations) > tolerance_mm
    except QhullError:
        return
    if not (sunken := sunken & (mesh.area_faces > tolerance_mm**2)).any():
        return
    normals, middle = mesh.face_normals, mesh.center_mass
    offsets = (normals * mesh.triangles_center).sum(axis=1) + _CLEARANCE_MM
    # Halfway between the faces at an inside edge, a cut leaves both sides convex there.
    inside = ~mesh.face_adjacency_convex & (mesh.face_adjacency_angles > 0.01)
    inside &= sunken[mesh.face_adjacency].any(axis=1)
    across = np.diff(normals[mesh.face_adjacency[inside]], axis=1)[:, 0]
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    starts, ends = mesh.vertices[mesh.face_adjacency_edges[inside]].transpose(1, 0, 2)
    sharpness = np.linalg.norm(ends - starts, axis=1) * mesh.face_adjacency_angles[inside]
    # Of edges that are alike, as round a cup, the middle one halves the work.
    sharpness /= 1 + np.abs(((starts - middle) * across).sum(axis=1)) / mesh.scale
    yield from _heaviest(normals[sunken], offsets[sunken], mesh.area_faces[sunken])
    yield from _heaviest(across, (across * starts).sum(axis=1), sharpness)
    for axis in np.linalg.eigh(mesh.moment_inertia)[1].T:
        yield axis, float(axis @ middle)


def _heaviest(normals: Array, offsets: Array, weights: Array) -> Iterator[tuple[Array, float]]:
    """Yield the few distinct planes that have the most weight."""
    planes = np.column_stack([normals.round(3), offsets.round(2)]) + 0.0
    _, first, which = np.unique(planes, return_index=True, return_inverse=True, axis=0)
    for plane in first[np.argsort(-np.bincount(which.ravel(), weights), kind="stable")[:_TRIES]]:
        yield normals[plane], float(offsets[plane])


def join_hulls(parts: list[Manifold], most: int, tolerance_mm: float) -> list[Array]:
    """Return the points of at most `most` hulls, by joining the pair that adds least each time.

    A pair that is convex together is joined in any case.
    """
    hulls = dict(enumerate(parts))
    boxes = {number: np.array(hull.bounding_box()) for number, hull in hulls.items()}
    pairs: list[tuple[float, int, int]] = []

    def consider(a: int, b: int, reach_mm: float) -> None:
        if max(*(boxes[a][:3] - boxes[b][3:]), *(boxes[b][:3] - boxes[a][3:])) <= reach_mm:
            added = Manifold.batch_hull([hulls[a], hulls[b]]).volume() - hulls[a].volume() - hulls[b].volume()
            heapq.heappush(pairs, (added, a, b))

    reach_mm, numbers = tolerance_mm, count(len(parts))
    while True:
        for a, b in combinations(hulls, 2):
            consider(a, b, reach_mm)
        while pairs:
            added, a, b = heapq.heappop(pairs)
            if a in hulls and b in hulls:
                both = Manifold.batch_hull([hulls[a], hulls[b]])
                if len(hulls) > most or added <= 2 * _CLEARANCE_MM * both.surface_area():
                    del hulls[a], hulls[b]
                    new = next(numbers)
                    hulls[new], boxes[new] = both, np.array(both.bounding_box())
                    for other in list(hulls)[:-1]:
                        consider(other, new, reach_mm)
        if len(hulls) <= most:
            return [arrays_of(hull)[0] for hull in hulls.values()]
        reach_mm = max(4 * reach_mm, 1)  # The parts that are left lie apart.
