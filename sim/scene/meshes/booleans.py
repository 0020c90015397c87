"""Makes one solid of closed shells, with Manifold: overlaps count once, and cavities are empty."""

from collections.abc import Sequence

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64, OpType
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.scene.meshes.formats.triangles import Indices, ModelError, rows_by_label
from sim.scene.meshes.shells import components

_SHEET_MM = 0.002  # A shell with less volume than this for its area is a label or a stray face.
_WITHIN = 1e-4  # This fraction of a cavity may stick out of its solid.


def solid_of(points: Array, faces: Indices, labels: Indices) -> tuple[Manifold, NDArray[np.bool_]]:
    """Return the solid that closed shells bound, and which of their faces look into it instead of out.

    A shell that faces inwards is a cavity if it lies within others, and otherwise a solid inside out.
    """
    volumes, areas = volumes_and_areas(points, faces, labels)
    largest_first = np.argsort(-np.abs(volumes), kind="stable").tolist()
    kept = [shell for shell in largest_first if abs(volumes[shell]) > _SHEET_MM * areas[shell]]
    if not kept:
        raise ModelError("is a flat or open shell with no volume. Make it solid.")
    rows = rows_by_label(labels)
    shells = {
        shell: manifold_of(points, faces[rows[shell], :: int(np.sign(volumes[shell]))]) for shell in kept
    }
    inverted = volumes < 0
    bodies = [shells[shell] for shell in kept if inverted[shell] == inverted[kept[0]]]
    boxes = np.array([body.bounding_box() for body in bodies])
    for shell in (shell for shell in kept if inverted[shell] != inverted[kept[0]]):
        if hosts := _hosts(shells[shell], bodies, boxes):
            inverted[shell] = not inverted[shell]
            for host in hosts:
                bodies[host] -= shells[shell]
        else:
            bodies.append(shells[shell])
            boxes = np.vstack([boxes, shells[shell].bounding_box()])
    return union(bodies), inverted[labels]


def without_cavities(solid: Manifold) -> Manifold:
    """Return a solid with its sealed cavities filled, which is all that can be touched from outside."""
    points, faces = arrays_of(solid)
    labels = components(faces[:, :2].ravel(), faces[:, 1:].ravel(), len(points))[faces[:, 0]]
    volumes, rows = volumes_and_areas(points, faces, labels)[0], rows_by_label(labels)
    if volumes.min() >= 0:
        return solid
    return union([manifold_of(points, faces[rows[shell]]) for shell in np.flatnonzero(volumes > 0)])


def loose_parts(solid: Manifold) -> list[Manifold]:
    """Return a solid's separate parts. One with a cavity stays whole, or the cavity would be a part too."""
    parts: list[Manifold] = solid.decompose()
    return [solid] if any(part.volume() < -_SHEET_MM * part.surface_area() for part in parts) else parts


def union(solids: Sequence[Manifold]) -> Manifold:
    """Return the space that lies in any of the solids."""
    return Manifold.batch_boolean(solids, OpType.Add)


def arrays_of(solid: Manifold) -> tuple[Array, Indices]:
    """Return a solid's points, and its triangles as places in them."""
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties, dtype=float)[:, :3], np.array(mesh.tri_verts, dtype=np.intp)


def _hosts(cavity: Manifold, bodies: list[Manifold], boxes: Array) -> list[int]:
    """Return the smallest body that holds a cavity, or else the several that hold it together, or none."""
    box = np.array(cavity.bounding_box())
    near = np.flatnonzero(
        (boxes[:, :3] < box[3:]).all(axis=1) & (boxes[:, 3:] > box[:3]).all(axis=1)
    ).tolist()
    for hosts in (*([body] for body in reversed(near)), near):
        if (cavity - union([bodies[host] for host in hosts])).volume() <= _WITHIN * cavity.volume():
            return list(hosts)
    return []


def manifold_of(points: Array, faces: Indices) -> Manifold:
    """Return the solid within a closed surface, or raise ModelError if that has an open edge."""
    used, places = np.unique(faces, return_inverse=True)
    try:
        return Manifold(Mesh64(points[used], np.ascontiguousarray(places.reshape(-1, 3), dtype=np.uint64)))
    except ManifoldError as error:
        raise ModelError("has a surface that cannot be closed. Mend it in your modelling program.") from error


def volumes_and_areas(points: Array, faces: Indices, labels: Indices) -> tuple[Array, Array]:
    """Measure each shell. Its volume is negative if it faces inwards."""
    a, b, c = (points - points.mean(axis=0))[faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    volumes, areas = (a * normals).sum(axis=1) / 6, np.linalg.norm(normals, axis=1) / 2
    return np.bincount(labels, volumes).astype(float), np.bincount(labels, areas).astype(float)
