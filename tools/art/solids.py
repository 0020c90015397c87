"""Convex solids. Each gives distances for sculpting and extreme points for colliders, so the two agree."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from tools.art.geometry import Floats, floats, length, mix


class Solid(Protocol):
    """A convex shape that can be sculpted with, and wrapped in a collider."""

    def distance(self, points: Floats) -> Floats:
        """Return signed distances, negative inside. They need only be accurate near the surface."""

    def support(self, directions: Floats) -> Floats:
        """Return the solid's furthest point in each unit direction."""


@dataclass(frozen=True)
class Limb:
    """A capsule whose radius may taper."""

    start: Floats
    end: Floats
    start_radius: float
    end_radius: float

    def distance(self, points: Floats) -> Floats:
        """Return each point's signed distance from the tapered capsule."""
        span = float(length(self.end - self.start))
        axis = (self.end - self.start) / span
        along = (points - self.start) @ axis
        across = length(points - self.start - along[..., None] * axis)
        # On a taper the nearest inscribed sphere lies toward the thick end.
        taper = (self.end_radius - self.start_radius) / span
        fraction = np.clip((along + across * taper / np.sqrt(1 - taper**2)) / span, 0, 1)
        return floats(np.hypot(along - fraction * span, across) - self.start_radius - taper * fraction * span)

    def support(self, directions: Floats) -> Floats:
        """Return the furthest point in each unit direction, which is on one of the two end spheres."""
        end_leads = directions @ (self.end - self.start) > self.start_radius - self.end_radius
        return mix(
            self.start + directions * self.start_radius, self.end + directions * self.end_radius, end_leads
        )


@dataclass(frozen=True)
class Ellipsoid:
    """An ellipsoid whose radii lie along the rows of `axes`."""

    centre: Floats
    radii: Floats
    axes: Floats = field(default_factory=lambda: np.eye(3))

    def distance(self, points: Floats) -> Floats:
        """Return each point's approximate signed distance, which is accurate near the surface."""
        scaled = (points - self.centre) @ self.axes.T / self.radii + 1e-9
        level = length(scaled)
        return level * (level - 1) / length(scaled / self.radii)

    def support(self, directions: Floats) -> Floats:
        """Return the ellipsoid's furthest point in each unit direction."""
        stretched = directions @ self.axes.T * self.radii
        return self.centre + (stretched * self.radii / length(stretched)[..., None]) @ self.axes


def chain(joints: ArrayLike) -> list[Limb]:
    """Return limbs that join rows of x, y, z and radius."""
    return [Limb(a[:3], b[:3], a[3], b[3]) for a, b in pairwise(floats(joints))]


def bounds(solid: Solid) -> tuple[Floats, Floats]:
    """Return the lowest and highest corners of a solid's bounding box."""
    return np.diag(solid.support(-np.eye(3))), np.diag(solid.support(np.eye(3)))
