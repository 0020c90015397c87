"""Small vector and curve helpers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def floats(values: ArrayLike) -> Floats:
    """Return the values as an array of 64-bit floats."""
    return np.asarray(values, dtype=np.float64)


def length(vectors: ArrayLike) -> Floats:
    """Return the length of each vector along the last axis."""
    return floats(np.linalg.norm(floats(vectors), axis=-1))


def unit(vectors: ArrayLike) -> Floats:
    """Return each vector scaled to length 1. A zero vector stays zero."""
    return floats(vectors) / np.maximum(length(vectors), 1e-12)[..., None]


UP = floats((0, 0, 1))
# A reference for frames that must cope with pointing straight up.
NEARLY_UP = unit((0.01, 0.02, 1))


def smoothstep(start: float, end: float, values: ArrayLike) -> Floats:
    """Ease from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    fraction = np.clip((floats(values) - start) / (end - start), 0, 1)
    return floats(fraction * fraction * (3 - 2 * fraction))


def mix(first: ArrayLike, second: ArrayLike, fraction: ArrayLike) -> Floats:
    """Blend points or colours, with one fraction for each result."""
    return floats(first) + (floats(second) - floats(first)) * floats(fraction)[..., None]


def spline(knots: ArrayLike, count: int) -> Floats:
    """Return evenly spaced rows along a curve through the knots. Columns after x, y, z are carried along."""
    rows = floats(knots)
    travelled = np.r_[0, np.cumsum(length(np.diff(rows[:, :3], axis=0)))]
    return floats(CubicSpline(travelled, rows, bc_type="natural")(np.linspace(0, travelled[-1], count)))


def frame(forward: ArrayLike, up: ArrayLike = UP) -> Floats:
    """Return right-handed axes as the rows forward, left and up."""
    left = unit(np.cross(floats(up), floats(forward)))
    return np.stack([unit(forward), left, np.cross(unit(forward), left)])


def sphere_directions(count: int) -> Floats:
    """Return unit vectors spread evenly, on a Fibonacci spiral."""
    index = np.arange(count) + 0.5
    height = 1 - 2 * index / count
    angle = index * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - height**2)
    return np.stack([ring * np.cos(angle), ring * np.sin(angle), height], axis=-1)
