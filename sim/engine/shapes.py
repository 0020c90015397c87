"""Colliders: convex parts, and the shapes that they make up. Lengths are in mm."""

import math
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sim.engine.geometry import (
    IDENTITY,
    ORIGIN,
    Array,
    Quaternion,
    Vector,
    from_degrees,
    rotate,
    transform,
    vector,
)
from sim.frozen import Frozen

# Every engine must take every shape, and Bullet drops the primitives of a compound beyond this number.
MAX_PRIMITIVES = 16
MAX_HULL_POINTS = 1024

# A hull of few points that is this many times as long as it is thick lies on a face, as a pencil does.
_FEW_POINTS, _LONG = 48, 2
_BLOCKY = 0.85  # So does one that fills this share of the box round it. A cylinder fills 0.79.

Length = Annotated[float, Field(gt=0, le=1e5)]


class Capsule(Frozen):
    """A sphere swept from `a` to `b`; a plain sphere where they coincide."""

    kind: Literal["capsule"] = "capsule"
    name: str = ""
    a: Vector = ORIGIN
    b: Vector = ORIGIN
    radius: Length

    def corners(self) -> Array:
        """Return the points of each end's sphere that lie farthest along each axis."""
        ends = np.array([self.a, self.b])
        return np.vstack([ends + step for step in np.vstack([np.eye(3), -np.eye(3)]) * self.radius])


class Box(Frozen):
    """A cuboid with sides of `size`, rotated about its centre."""

    kind: Literal["box"] = "box"
    name: str = ""
    size: tuple[Length, Length, Length]
    centre: Vector = ORIGIN
    rotation: Quaternion = IDENTITY

    def corners(self) -> Array:
        """Return the eight corners, in the shape's frame."""
        signs = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
        return transform((*self.centre, *self.rotation), signs * np.array(self.size) / 2)


class Cylinder(Frozen):
    """A cylinder that stands along Z, centred on the origin."""

    kind: Literal["cylinder"] = "cylinder"
    name: str = ""
    radius: Length
    height: Length

    def corners(self) -> Array:
        """Return the eight corners of the box round the cylinder."""
        return Box(size=(2 * self.radius, 2 * self.radius, self.height)).corners()


class Hull(Frozen):
    """The convex hull of some points."""

    kind: Literal["hull"] = "hull"
    name: str = ""
    points: Annotated[tuple[Vector, ...], Field(min_length=4, max_length=MAX_HULL_POINTS)]

    def corners(self) -> Array:
        """Return the hull's points as an array."""
        return np.array(self.points)


Part = Annotated[Capsule | Box | Cylinder | Hull, Field(discriminator="kind")]


class Shape(Frozen):
    """A solid about its centre of mass, along its principal axes.

    It carries its true volume and inertia, which its colliders only approximate.
    """

    parts: Annotated[tuple[Part, ...], Field(min_length=1, max_length=512)]
    volume_mm3: Annotated[float, Field(ge=0)] = 0
    inertia_mm2: Vector = ORIGIN  # These are the principal moments, divided by the mass.
    axes: Quaternion = IDENTITY  # The principal axes lie this way in the model as its author drew it.
    centre_mm: Vector = ORIGIN  # The centre of mass lies here in that model.

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if sum(not isinstance(part, Hull) for part in self.parts) > MAX_PRIMITIVES:
            raise ValueError(f"a shape has at most {MAX_PRIMITIVES} capsules, boxes and cylinders")
        if len({isinstance(part, Hull) for part in self.parts}) > 1:
            raise ValueError("a shape is all hulls, or has none")
        return self

    @cached_property
    def rolls(self) -> bool:
        """Whether the shape is treated as one that rolls: a single part that has no broad, flat sides."""
        capsules = [part for part in self.parts if isinstance(part, Capsule)]
        if len(capsules) == len(self.parts):
            return all(end[1:] == (0, 0) for part in capsules for end in (part.a, part.b))
        if len(self.parts) > 1 or isinstance(part := self.parts[0], Box):
            return False
        if not isinstance(part, Hull):
            return True
        sides = np.subtract(*self.bounds[::-1])
        is_a_bar = len(part.points) <= _FEW_POINTS and sides.max() > _LONG * sides.min()
        return not (is_a_bar or self.volume_mm3 > _BLOCKY * sides.prod())

    @property
    def lying(self) -> Quaternion:
        """The rotation that lays the shape down. Only a rod needs one, since a cylinder stands along Z."""
        part = self.parts[0]
        is_a_rod = len(self.parts) == 1 and isinstance(part, Cylinder) and part.height > 2 * part.radius
        return from_degrees(0, 90, 0) if is_a_rod else IDENTITY

    def corners(self) -> Array:
        """Return points whose bounding box is the shape's."""
        return np.vstack([part.corners() for part in self.parts])

    def below(self, rotation: Quaternion = IDENTITY) -> float:
        """Return how far the origin is above the table when the shape stands on it in this rotation."""
        if rotation == IDENTITY:
            return -self.bounds[0][2]
        return -float(rotate(rotation, self.corners())[:, 2].min())

    def reach(self) -> float:
        """Return about how far the surface extends from the origin."""
        return self._reach

    @cached_property
    def bounds(self) -> tuple[Vector, Vector]:
        """The low and high corners of the box round the shape."""
        corners = self.corners()
        return vector(corners.min(axis=0)), vector(corners.max(axis=0))

    @cached_property
    def _reach(self) -> float:
        return float(np.linalg.norm(self.corners(), axis=1).max())

    def scaled(self, scale: float) -> Self:
        """Return the shape with every length multiplied by a number."""
        return self.replace(
            parts=tuple(_scaled(part, scale) for part in self.parts),
            volume_mm3=self.volume_mm3 * scale**3,
            inertia_mm2=vector(np.multiply(self.inertia_mm2, scale**2)),
            centre_mm=vector(np.multiply(self.centre_mm, scale)),
        )


def _scaled(part: Part, scale: float) -> Part:
    match part:
        case Capsule():
            a, b = map(vector, np.multiply([part.a, part.b], scale))
            return part.replace(a=a, b=b, radius=part.radius * scale)
        case Box():
            size, centre = map(vector, np.multiply([part.size, part.centre], scale))
            return part.replace(size=size, centre=centre)
        case Cylinder():
            return part.replace(radius=part.radius * scale, height=part.height * scale)
    return part.replace(points=tuple(map(vector, part.corners() * scale)))


def box(size: Vector) -> Shape:
    """Return a solid cuboid with these sides, with its volume and inertia."""
    x, y, z = (side**2 for side in size)
    inertia = ((y + z) / 12, (x + z) / 12, (x + y) / 12)
    return Shape(parts=(Box(size=size),), volume_mm3=math.prod(size), inertia_mm2=inertia)


def sphere(diameter: float) -> Shape:
    """Return a solid ball, with its volume and inertia."""
    return Shape(
        parts=(Capsule(radius=diameter / 2),),
        volume_mm3=math.pi * diameter**3 / 6,
        inertia_mm2=vector([diameter**2 / 10] * 3),
    )


def cylinder(diameter: float, height: float) -> Shape:
    """Return a solid cylinder that stands along Z, with its volume and inertia."""
    across = diameter**2 / 16 + height**2 / 12
    return Shape(
        parts=(Cylinder(radius=diameter / 2, height=height),),
        volume_mm3=math.pi * diameter**2 * height / 4,
        inertia_mm2=(across, across, diameter**2 / 8),
    )
