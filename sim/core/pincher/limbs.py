"""Sees any piece as capsules, which is how bots and the mouse judge where it is and where to grip it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, vector
from sim.engine.shapes import Capsule, Part, Shape

_SPACING = 1.1  # between beads, in radii
_SMALLEST_BEAD_MM = 1.2


class Beads(NamedTuple):
    """Spheres strung along a shape's parts, close enough to stand in for its surface."""

    centres: Array
    radii: Array


@lru_cache(maxsize=8)
def beads_of(shape: Shape) -> Beads:
    strings = [
        np.linspace(
            (*capsule.a, capsule.radius),
            (*capsule.b, capsule.radius),
            math.ceil(math.dist(capsule.a, capsule.b) / (capsule.radius * _SPACING)) + 1,
        )
        for part in shape.parts
        for capsule in _filling(part)
    ]
    beads = np.vstack(strings)
    return Beads(beads[:, :3], beads[:, 3])


@lru_cache(maxsize=8)
def limbs_of(shape: Shape) -> tuple[Capsule, ...]:
    """One capsule for each part, as wide as the jaws must open to straddle it."""
    limbs = []
    for part in shape.parts:
        if isinstance(part, Capsule):
            limbs.append(part)
        else:
            middle, axes, halves = _boxed(part)
            limbs.append(_capsule(middle, axes[0], halves[0], halves[1]))
    return tuple(limbs)


def _filling(part: Part) -> list[Capsule]:
    """A flat part takes several capsules, side by side."""
    if isinstance(part, Capsule):
        return [part]
    middle, axes, halves = _boxed(part)
    radius = max(halves[2], _SMALLEST_BEAD_MM)
    spare = max(halves[1] - radius, 0)
    rows = round(2 * spare / radius) + 1
    offsets = np.linspace(-spare, spare, rows) if rows > 1 else [0.0]
    return [_capsule(middle + axes[1] * offset, axes[0], halves[0], radius) for offset in offsets]


def _boxed(part: Part) -> tuple[Array, Array, Array]:
    """The middle, axes and half sizes of a box round a part, longest first."""
    points = part.corners()
    axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
    axes = axes[np.argsort(-np.ptp(points @ axes.T, axis=0))]
    along = points @ axes.T
    return (along.min(axis=0) + along.max(axis=0)) / 2 @ axes, axes, np.ptp(along, axis=0) / 2


def _capsule(middle: Array, axis: Array, half_length: float, radius: float) -> Capsule:
    reach = axis * max(half_length - radius, 0.05)
    return Capsule(name="body", a=vector(middle - reach), b=vector(middle + reach), radius=radius)
