"""Recognises a convex model as a box, a cylinder or a sphere, which Bullet handles far better than a hull."""

import math
from typing import NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold

from sim.engine.geometry import Array, along, rotate, vector
from sim.engine.shapes import Box, Capsule, Cylinder
from sim.scene.meshes.booleans import arrays_of

# How far a model may stray from its primitive: a fraction of its least side, within these bounds in mm.
_TOLERANCE, _TOLERANCES_MM = 0.005, (0.005, 0.1)
_FEWEST_SIDES = 24  # a prism with fewer is meant to lie on them
_ROUND_ENOUGH = 0.975  # the middle of a sphere's flattest facet, as a fraction of its radius


class Primitive(NamedTuple):
    """A part about its own centre and along its own axes, and where those lie in the model."""

    part: Box | Cylinder | Capsule
    centre: Array
    axes: Array  # as columns


def primitive_of(solid: Manifold) -> Primitive | None:
    """Return the primitive that a solid's convex hull is, however it lies, or None."""
    hull = trimesh.Trimesh(*arrays_of(solid.hull()), process=False)
    return _box(hull) or _sphere(hull) or _cylinder(hull)


def tolerance_mm(least_side_mm: float) -> float:
    """Return how far a model may stray from a primitive of this size."""
    return float(np.clip(_TOLERANCE * least_side_mm, *_TOLERANCES_MM))


def _box(hull: trimesh.Trimesh) -> Primitive | None:
    normals, areas = hull.face_normals, hull.area_faces
    first = normals[areas.argmax()]
    second = normals[(areas * (np.abs(normals @ first) < 0.1)).argmax()]
    axes = np.linalg.qr(np.column_stack([first, second, np.cross(first, second)]))[0]
    points = hull.vertices @ axes
    size, centre = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    box = Box(size=vector(size))
    misses = [np.abs(points - centre - corner).max(axis=1).min() for corner in box.corners()]
    return Primitive(box, axes @ centre, axes) if max(misses) <= tolerance_mm(size.min()) else None


def _sphere(hull: trimesh.Trimesh) -> Primitive | None:
    centre, radii = _fitted_round(hull.vertices)
    radius = float(radii.mean())
    facets = ((hull.triangles_center - centre) * hull.face_normals).sum(axis=1)[hull.area_faces > 1e-8]
    if np.ptp(radii) > tolerance_mm(2 * radius) or facets.min() < _ROUND_ENOUGH * radius:
        return None
    return Primitive(Capsule(radius=radius), centre, np.eye(3))


def _cylinder(hull: trimesh.Trimesh) -> Primitive | None:
    # The axis is a principal one, unless the length makes all three moments alike. Then an end is the
    # largest flat, however it is split into triangles.
    _, flats = np.unique(hull.face_normals.round(2) + 0.0, return_inverse=True, axis=0)
    end = flats.ravel() == np.bincount(flats.ravel(), hull.area_faces).argmax()
    for axis in (hull.area_faces[end] @ hull.face_normals[end], *np.linalg.eigh(hull.moment_inertia)[1].T):
        axes = rotate(along(axis), np.eye(3)).T
        points = (hull.vertices - hull.center_mass) @ axes
        radii, height = np.hypot(*points[:, :2].T), float(np.ptp(points[:, 2]))
        radius = float(radii.max())
        tolerance = tolerance_mm(min(2 * radius, height))
        on_wall = radii > radius - tolerance
        rims = (points[on_wall & (side * points[:, 2] > height / 2 - tolerance)] for side in (-1, 1))
        if all(_widest_gap(rim) < math.tau / (_FEWEST_SIDES - 0.5) for rim in rims):
            return Primitive(Cylinder(radius=radius, height=height), hull.center_mass, axes)
    return None


def _fitted_round(points: Array) -> tuple[Array, Array]:
    """Return the centre of the sphere that fits points best, and how far each is from it."""
    middle = points.mean(axis=0)
    spokes = points - middle
    equations = np.column_stack([2 * spokes, np.ones(len(spokes))])
    shift = np.linalg.lstsq(equations, (spokes**2).sum(axis=1))[0][:3]
    return middle + shift, np.linalg.norm(spokes - shift, axis=1)


def _widest_gap(rim: Array) -> float:
    """Return the largest angle about Z between one point and the next."""
    angles = np.sort(np.arctan2(rim[:, 1], rim[:, 0]))
    return float(np.diff(angles, append=angles[0] + math.tau).max()) if len(rim) else math.tau
