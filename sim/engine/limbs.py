"""Approximates any piece by capsules and spheres, from which bots and the mouse judge where to grip it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, rotate, vector
from sim.engine.shapes import Box, Capsule, Cylinder, Part, Shape

_SPACING = 1.1  # Beads are this many radii apart.
_SMALLEST_BEAD_MM = 1.2


class Beads(NamedTuple):
    """Spheres strung along a shape's parts, close enough to stand in for its surface."""

    centres: Array
    radii: Array


@lru_cache(maxsize=8)
def beads_of(shape: Shape) -> Beads:
    """Return the spheres that approximate a shape, in its own frame."""
    strings = [
        np.linspace(
            (*capsule.a, capsule.radius),
            (*capsule.b, capsule.radius),
            math.ceil(math.dist(capsule.a, capsule.b) / (capsule.radius * _SPACING)) + 1,
        )
        for part in shape.parts
        for capsule in _filling_capsules(part)
    ]
    beads = np.vstack(strings)
    return Beads(beads[:, :3], beads[:, 3])


@lru_cache(maxsize=8)
def limbs_of(shape: Shape) -> tuple[Capsule, ...]:
    """Return one capsule for each part, as wide as the jaws must open to straddle it."""
    limbs = []
    for part in shape.parts:
        if isinstance(part, Capsule):
            limbs.append(part)
        else:
            middle, axes, halves = _oriented_box(part)
            limbs.append(_capsule(middle, axes[0], halves[0], halves[1]))
    return tuple(limbs)


def _filling_capsules(part: Part) -> list[Capsule]:
    """Return capsules that fill a part. A flat part takes several, side by side."""
    if isinstance(part, Capsule):
        return [part]
    middle, axes, halves = _oriented_box(part)
    radius = max(halves[2], _SMALLEST_BEAD_MM)
    spare = max(halves[1] - radius, 0)
    rows = round(2 * spare / radius) + 1
    offsets = np.linspace(-spare, spare, rows) if rows > 1 else [0.0]
    return [_capsule(middle + axes[1] * offset, axes[0], halves[0], radius) for offset in offsets]


def _oriented_box(part: Part) -> tuple[Array, Array, Array]:
    """Return the middle, axes and half sizes of a box round a part, longest first."""
    points = part.corners()
    if isinstance(part, Box | Cylinder):  # With two equal sides, the corners would not show the axes.
        axes = rotate(part.rotation, np.eye(3)) if isinstance(part, Box) else np.eye(3)
    else:
        axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
    axes = axes[np.argsort(-np.ptp(points @ axes.T, axis=0))]
    along = points @ axes.T
    return (along.min(axis=0) + along.max(axis=0)) / 2 @ axes, axes, np.ptp(along, axis=0) / 2


def _capsule(middle: Array, axis: Array, half_length: float, radius: float) -> Capsule:
    reach = axis * max(half_length - radius, 0.05)
    return Capsule(name="body", a=vector(middle - reach), b=vector(middle + reach), radius=radius)
