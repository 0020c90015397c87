"""The convex parts that the physics sees."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull

from tools.art.geometry import Floats, sphere_directions

MAX_HULL_POINTS = 60
HULL_TOLERANCE = 0.12


@dataclass(frozen=True)
class Capsule:
    """A collider that holds every point within `radius` of the segment from `a` to `b`."""

    name: str
    a: Floats
    b: Floats
    radius: float

    def in_frame(self, origin: Floats, axes: Floats) -> "Capsule":
        """Return the same capsule measured from `origin` along the rows of `axes`."""
        return replace(self, a=axes @ (self.a - origin), b=axes @ (self.b - origin))


@dataclass(frozen=True)
class Box:
    """A collider that is a rotated box."""

    name: str
    size: Floats
    centre: Floats
    rotation: Floats  # a quaternion, as x, y, z, w


@dataclass(frozen=True)
class Hull:
    """A collider that is the convex hull of some points."""

    name: str
    points: Floats


Part = Capsule | Box | Hull


def fit_hull(name: str, cloud: Floats, most: int = MAX_HULL_POINTS) -> Hull:
    """Wrap a cloud in few points, by adding whichever lies furthest outside those chosen so far."""
    corners = cloud[ConvexHull(cloud).vertices]
    chosen = set((sphere_directions(12) @ corners.T).argmax(axis=1))
    while True:
        # Joggling lets the first few points be coplanar.
        planes = ConvexHull(corners[sorted(chosen)], qhull_options="QJ").equations
        outside = (corners @ planes[:, :3].T + planes[:, 3]).max(axis=1)
        if outside.max() < HULL_TOLERANCE or len(chosen) >= most:
            return Hull(name, np.round(corners[sorted(chosen)], 2))
        chosen.add(outside.argmax())
