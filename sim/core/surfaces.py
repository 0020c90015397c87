"""Points on a placed piece's collider, from which to find its extent and to draw its outline."""

import numpy as np

from sim.engine.geometry import Array, Pose, transform
from sim.engine.shapes import Capsule, Cylinder, Part, Shape

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)])
_GREAT_CIRCLES = np.vstack([np.roll(_RING, axis, axis=1) for axis in range(3)])


def part_points(part: Part, at: Pose) -> Array:
    """Return points whose convex hull, seen along any axis of the world, has a placed part's outline."""
    if isinstance(part, Capsule):
        return np.vstack([end + _GREAT_CIRCLES * part.radius for end in transform(at, [part.a, part.b])])
    if isinstance(part, Cylinder):
        ends = np.array([[0, 0, -0.5], [0, 0, 0.5]]) * part.height
        return transform(at, np.vstack([end + _RING * part.radius for end in ends]))
    return transform(at, part.corners())


def shape_points(shape: Shape, at: Pose) -> Array:
    """Return the points of all the parts of a placed shape."""
    return np.vstack([part_points(part, at) for part in shape.parts])
