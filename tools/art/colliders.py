"""The convex parts that the physics sees."""

from dataclasses import dataclass, replace

from tools.art.geometry import Floats


@dataclass(frozen=True)
class Capsule:
    name: str
    a: Floats
    b: Floats
    radius: float

    def in_frame(self, origin: Floats, axes: Floats) -> "Capsule":
        return replace(self, a=axes @ (self.a - origin), b=axes @ (self.b - origin))


@dataclass(frozen=True)
class Box:
    name: str
    size: Floats
    centre: Floats
    rotation: Floats  # a quaternion, as x, y, z, w


@dataclass(frozen=True)
class Hull:
    name: str
    points: Floats


Part = Capsule | Box | Hull
