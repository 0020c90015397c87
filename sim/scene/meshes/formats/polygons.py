"""Splits polygons into triangles that stay inside them, whether they are convex or concave."""

from collections.abc import Sequence

import manifold3d
import numpy as np

from sim.engine.geometry import Array, along, inverse, rotate
from sim.scene.meshes.formats.triangles import Indices, check_count


def split_polygons(corners: Array, sizes: Indices) -> tuple[Indices, Indices]:
    """Return the triangles of polygons whose corners are listed one after another, and each one's polygon.

    A triangle is three places in `corners`. A polygon of fewer than three corners gives none.
    """
    counts = np.maximum(sizes - 2, 0)
    check_count(int(counts.sum()))
    starts, first_triangles = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    polygons = np.repeat(np.arange(len(sizes)), counts)
    steps = np.arange(len(polygons)) - first_triangles[polygons]
    triangles = starts[polygons, None] + np.column_stack([0 * steps, steps + 1, steps + 2])
    # That is a fan, which is right unless some of its triangles face against their polygon.
    a, b, c = corners[triangles].transpose(1, 0, 2)
    normals, whole = np.cross(b - a, c - a), np.zeros((len(sizes), 3))
    np.add.at(whole, polygons, normals)
    for polygon in np.unique(polygons[(normals * whole[polygons]).sum(axis=1) < 0]):
        start, first = starts[polygon], first_triangles[polygon]
        outline = corners[start : start + sizes[polygon]]
        triangles[first : first + counts[polygon]] = start + fill_outlines([outline])
    return triangles, polygons


def fill_outlines(outlines: Sequence[Array]) -> Indices:
    """Return triangles that fill the first outline, less the others: holes, which run the other way round.

    A triangle is three places in all the outlines' points, listed one after another.
    """
    normal = area_vector(outlines[0])
    flat = [flattened(outline, normal) for outline in outlines]
    return np.asarray(manifold3d.triangulate(flat, allow_convex=False), dtype=np.intp)


def area_vector(outline: Array) -> Array:
    """Return the normal of a closed outline, with the length of the area that it encloses."""
    spokes = outline - outline[0]
    area: Array = np.cross(spokes[:-1], spokes[1:]).sum(axis=0) / 2
    return area


def flattened(points: Array, normal: Array) -> Array:
    """Return points in two dimensions, as seen from the side that a normal points to."""
    seen = rotate(inverse(along(normal)), points)
    return np.ascontiguousarray(seen[:, :2] if normal[2] >= 0 else seen[:, 1::-1])
