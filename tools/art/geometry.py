"""Small vector and curve helpers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def length(vectors: ArrayLike) -> Floats:
    return floats(np.linalg.norm(floats(vectors), axis=-1))


def unit(vectors: ArrayLike) -> Floats:
    return floats(vectors) / np.maximum(length(vectors), 1e-12)[..., None]


UP = floats((0, 0, 1))
# A reference for frames that must cope with pointing straight up.
NEARLY_UP = unit((0.01, 0.02, 1))


def smoothstep(start: float, end: float, values: ArrayLike) -> Floats:
    """Ease from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    share = np.clip((floats(values) - start) / (end - start), 0, 1)
    return floats(share * share * (3 - 2 * share))


def mix(first: ArrayLike, second: ArrayLike, share: ArrayLike) -> Floats:
    """Blend points or colours, with one share for each result."""
    return floats(first) + (floats(second) - floats(first)) * floats(share)[..., None]


def spline(knots: ArrayLike, count: int) -> Floats:
    """Evenly spaced rows along a curve through the knots. Columns after x, y, z are carried along."""
    rows = floats(knots)
    travelled = np.r_[0, np.cumsum(length(np.diff(rows[:, :3], axis=0)))]
    return floats(CubicSpline(travelled, rows, bc_type="natural")(np.linspace(0, travelled[-1], count)))


def frame(forward: ArrayLike, up: ArrayLike = UP) -> Floats:
    """Right-handed axes as the rows forward, left and up."""
    left = unit(np.cross(floats(up), floats(forward)))
    return np.stack([unit(forward), left, np.cross(unit(forward), left)])


def sphere_directions(count: int) -> Floats:
    """Unit vectors spread evenly, on a Fibonacci spiral."""
    index = np.arange(count) + 0.5
    height = 1 - 2 * index / count
    angle = index * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - height**2)
    return np.stack([ring * np.cos(angle), ring * np.sin(angle), height], axis=-1)
