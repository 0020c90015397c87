"""Splits a solid into convex parts by cutting along its own faces and inside edges.

For a model with few faces, as from a CAD program, that is quick and exact: flat faces stay flat, and a
small hole keeps its size. On curved shapes, CoACD sometimes does better.
"""

import heapq
from collections.abc import Iterator
from itertools import combinations, count

import numpy as np
import trimesh
from manifold3d import Manifold
from scipy.spatial import ConvexHull, QhullError

from sim.engine.geometry import Array
from sim.scene.meshes.booleans import arrays_of, loose_parts
from sim.scene.meshes.convex import heights

_TRIES = 8  # of faces, and of edges, for each cut
_CLEARANCE_MM = 0.001  # of a cut from the face that it follows, which would otherwise leave a film
_SPARE_PARTS = 24  # cut beyond twice those allowed, since many join up again
# No first cut through a ring shrinks its hulls. This power favours the one that halves it.
_EVENNESS = 1.2
_ALIKE = 1e-3  # cuts whose costs differ by less than this fraction are as good as each other


def cut_into_parts(solid: Manifold, most: int, tolerance_mm: float) -> Iterator[list[Array]]:
    """Yield one or two ways to split a solid, each as the points of at most `most` parts.

    The first stops cutting at that number. The second cuts on and joins up again, which finds parts such
    as a cup's floor. The parts are convex within a tolerance if so many suffice.
    """
    order, queue = count(), list[tuple[float, int, Manifold]]()  # the least convex first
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
        reach_mm = max(4 * reach_mm, 1)  # the parts that are left lie apart
