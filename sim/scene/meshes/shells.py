"""Joins separate triangles into shells: connected surfaces whose triangles all face the same way."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sim.engine.geometry import Array
from sim.scene.meshes.formats.triangles import FlawError, Indices

_WELD_DIGITS = 4  # Corners that agree to this many decimal places of a mm are one point.


class Shells(NamedTuple):
    """The shells of a model. Each faces the way that most of its area did in the file."""

    points: Array
    faces: Indices  # three places in `points` for each triangle
    labels: Indices  # the shell of each face
    sources: Indices  # the triangle of the file that each face was made from
    flipped: NDArray[np.bool_]  # whether each face is its source reversed
    open_sides: NDArray[np.bool_]  # face, side: whether nothing lies across from that corner to the next


def find_shells(corners: Array) -> Shells:
    """Weld triangles at their corners, and sort them into shells. Those with no area are left out."""
    points, faces = welded(corners)
    sources = np.flatnonzero((faces != np.roll(faces, 1, axis=1)).all(axis=1))
    sources = sources[_one_side_only(faces[sources], len(points))]
    faces, count = faces[sources], len(sources)
    first, second = _neighbouring_sides(faces)
    # Each face is two nodes, as it is and reversed. Neighbours agree if they run oppositely along their edge.
    clash = faces.ravel()[first] == faces.ravel()[second]
    sides = components(
        np.concatenate([first // 3, first // 3 + count]),
        np.concatenate([second // 3 + count * clash, second // 3 + count * ~clash]),
        2 * count,
    ).reshape(2, -1)
    if (twisted := sides[0] == sides[1]).any():
        place = points[faces.ravel()[first[clash & twisted[first // 3]][0]]]
        raise FlawError(
            "has a surface with no inside or outside", place, "Mend it in your modelling program."
        )
    labels, flipped = np.unique(sides.min(axis=0), return_inverse=True)[1], sides[0] > sides[1]
    a, b, c = points[faces].transpose(1, 0, 2)
    votes = np.linalg.norm(np.cross(b - a, c - a), axis=1) * np.where(flipped, 1, -1)
    flipped ^= (np.bincount(labels, votes) > 0)[labels]
    open_sides = np.ones(faces.shape, dtype=bool)
    open_sides.flat[first] = open_sides.flat[second] = False
    faces[flipped], open_sides[flipped] = faces[flipped, ::-1], open_sides[flipped][:, [1, 0, 2]]
    return Shells(points, faces, labels, sources, flipped, open_sides)


def welded(corners: Array) -> tuple[Array, Indices]:
    """Return the distinct points among the corners of triangles, and the triangles as places in them."""
    listed = corners.reshape(-1, 3)
    _, first, places = np.unique(listed.round(_WELD_DIGITS) + 0.0, True, True, axis=0)
    return listed[first], places.reshape(-1, 3)


def components(starts: Indices, ends: Indices, nodes: int) -> Indices:
    """Return a label for each node of a graph, which is the same where links join them."""
    links = coo_array((np.ones(len(starts), dtype=bool), (starts, ends)), shape=(nodes, nodes))
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)


def _one_side_only(faces: Indices, points: int) -> Indices:
    """Return the faces to keep. Where a part has every face twice, to draw both sides, one copy is kept."""
    _, first, which, copies = np.unique(np.sort(faces), True, True, True, axis=0)
    parts = components(faces[:, :2].ravel(), faces[:, 1:].ravel(), points)[faces[:, 0]]
    keep = np.isin(parts, parts[copies[which.ravel()] == 1])
    keep[first] = True
    return np.flatnonzero(keep)


def _neighbouring_sides(faces: Indices) -> tuple[Indices, Indices]:
    """Return pairs of sides that lie along one edge, each as three times its face plus its corner.

    Where solids touch, more than two faces meet at an edge. A file lists one solid after another, so the
    first side that runs one way belongs with the first that runs the other, and so on.
    """
    starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends).astype(np.int64) * 2**32 + np.maximum(starts, ends)
    _, edges, crowds = np.unique(keys, return_inverse=True, return_counts=True)
    directed = 2 * edges + (starts < ends)
    order = np.argsort(directed, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(directed[order], directed[order])
    ranks[crowds[edges] == 2] = 0
    order = np.lexsort((ranks, edges))
    paired = (np.diff(edges[order]) == 0) & (np.diff(ranks[order]) == 0)
    return order[:-1][paired], order[1:][paired]
