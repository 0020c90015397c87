"""Vectors, poses and quaternions. A quaternion is (x, y, z, w); a pose is a position, then a quaternion."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Pose = tuple[float, float, float, float, float, float, float]

ORIGIN: Vector = (0.0, 0.0, 0.0)
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)

_NEXT_AXIS, _LAST_AXIS = np.array([1, 2, 0]), np.array([2, 0, 1])


def vector(values: Sequence[float] | Array) -> Vector:
    """Return the first three values as a tuple of plain floats."""
    return (float(values[0]), float(values[1]), float(values[2]))


def pose(position: Sequence[float] | Array, rotation: Sequence[float] | Array = IDENTITY) -> Pose:
    """Join a position and a rotation into one tuple of seven plain floats."""
    x, y, z, w = map(float, rotation)
    return (*vector(position), x, y, z, w)


def clamped(value: float, low: float, high: float) -> float:
    """Return the value, or the nearer limit if it lies outside them."""
    return low if value < low else high if value > high else value


def eased(fraction: float) -> float:
    """Return the smoothstep of a fraction from 0 to 1, which starts and ends gently."""
    return fraction * fraction * (3 - 2 * fraction)


def capped(velocity: Array, limit: float) -> Array:
    """Return the vector, shortened to the limit if it is longer."""
    size = math.hypot(*velocity)
    return velocity * (limit / size) if size > limit else velocity


def from_degrees(x: float, y: float, z: float) -> Quaternion:
    """Return the rotation by these angles about the fixed X, Y and Z axes, in that order."""
    x, y, z = math.radians(x) / 2, math.radians(y) / 2, math.radians(z) / 2
    sx, sy, sz, cx, cy, cz = math.sin(x), math.sin(y), math.sin(z), math.cos(x), math.cos(y), math.cos(z)
    return (
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )


def compose(second: Quaternion, first: Quaternion) -> Quaternion:
    """Return the rotation that applies `first` and then `second`."""
    a, b = np.array(second[:3]), np.array(first[:3])
    return (*vector(second[3] * b + first[3] * a + np.cross(a, b)), second[3] * first[3] - float(a @ b))


def inverse(rotation: Quaternion) -> Quaternion:
    """Return the rotation that undoes this one."""
    x, y, z, w = rotation
    return (-x, -y, -z, w)


def rotation_between(start: Quaternion, end: Quaternion) -> Array:
    """Return the shortest rotation from `start` to `end`, as its axis times its angle in radians."""
    *axis, w = compose(end, inverse(start))
    size = math.hypot(*axis)
    angle = math.copysign(2 * math.atan2(size, abs(w)), w)
    return np.array([part * angle / size if size else 0.0 for part in axis])


def axis_aligned(rotation: Quaternion, upright: bool = False) -> Quaternion:
    """Return the nearest rotation with one of a piece's axes vertical; if `upright`, with its Z up."""
    axes = rotate(rotation, np.eye(3))
    if upright:
        return from_degrees(0, 0, math.degrees(math.atan2(axes[0, 1], axes[0, 0])))
    return compose(inverse(along(axes[np.abs(axes[:, 2]).argmax()])), rotation)


def along(direction: Array) -> Quaternion:
    """Return the shortest rotation that lays the Z axis along the line of `direction`."""
    x, y, z = vector(direction if direction[2] >= 0 else -direction)
    w = math.hypot(x, y, z) + z
    size = math.hypot(x, y, w)
    return (-y / size, x / size, 0.0, w / size) if size else IDENTITY


def rotate(rotation: ArrayLike, points: ArrayLike) -> Array:
    """Rotate points by quaternions; leading dimensions broadcast."""
    q, p = np.asarray(rotation, dtype=float), np.asarray(points, dtype=float)
    # Cross products by index, since np.cross spends most of its time checking its arguments.
    ahead, behind = q.take(_NEXT_AXIS, -1), q.take(_LAST_AXIS, -1)
    twice = 2 * (ahead * p.take(_LAST_AXIS, -1) - behind * p.take(_NEXT_AXIS, -1))
    swing = ahead * twice.take(_LAST_AXIS, -1) - behind * twice.take(_NEXT_AXIS, -1)
    rotated: Array = p + q[..., 3:] * twice + swing
    return rotated


def unrotate(rotation: ArrayLike, points: ArrayLike) -> Array:
    """Rotate points by the inverses of quaternions, as from the world's axes into a piece's own."""
    return rotate(np.multiply(rotation, (-1, -1, -1, 1)), points)


def transform(poses: ArrayLike, points: ArrayLike) -> Array:
    """Carry points from a body's frame to the world; leading dimensions broadcast."""
    placed = np.asarray(poses, dtype=float)
    carried: Array = rotate(placed[..., 3:], points) + placed[..., :3]
    return carried


def interpolate(before: Array, after: Array, fraction: float) -> Array:
    """Return the poses a fraction of the way from `before` to `after`.

    A piece that is missing from either takes its pose in `after`.
    """
    start = np.where(np.isnan(before), after, before)
    opposed = (start[:, 3:] * after[:, 3:]).sum(axis=1) < 0
    start[opposed, 3:] *= -1
    between: Array = start + (after - start) * fraction
    between[:, 3:] /= np.linalg.norm(between[:, 3:], axis=1, keepdims=True)
    return between
