"""Makes Bullet's bodies from shapes and materials."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np

from sim.engine.bullet.client import UNITS_PER_GRAM, UNITS_PER_MM, Client, pybullet
from sim.engine.geometry import IDENTITY, ORIGIN, Pose, from_degrees
from sim.engine.layout import Layout, Material, Piece
from sim.engine.shapes import Box, Capsule, Cylinder, Hull, Shape
from sim.files.locations import plain_temporary_folder

# Collision groups. Group 1 is Bullet's own for rays, which it tests against every mask.
FIXED_GROUP = 2
ASLEEP = pybullet.ACTIVATION_STATE_ENABLE_SLEEPING | pybullet.ACTIVATION_STATE_SLEEP

_VERTICES_IN_USE = Lock()  # a cluster's worker may run several worlds in threads
_TRIANGLE = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]


@cache
def _vertices(count: int) -> list[list[float]]:
    """Return the one reusable list of this many vertices.

    PyBullet never lets go of a list that it is given, so it is given the same ones every time.
    """
    return [[0.0] * 3 for _ in range(count)]


def units(millimetres: Iterable[float]) -> list[float]:
    """Convert lengths in mm to Bullet's units."""
    return [length * UNITS_PER_MM for length in millimetres]


def contact_properties(material: Material, units_per_mm: float = UNITS_PER_MM) -> dict[str, float]:
    """Return a material's friction and restitution as keywords for `changeDynamics`.

    Bullet multiplies the two bodies' figures, so roots make them meet at the geometric mean.
    """
    return {
        "lateralFriction": math.sqrt(material.friction),
        "restitution": math.sqrt(material.restitution),
        "rollingFriction": material.rolling_friction_mm * units_per_mm,
        "spinningFriction": material.rolling_friction_mm * units_per_mm,
    }


class BodyFactory:
    """Makes the bodies of one world, sharing each shape's colliders among them."""

    def __init__(self, client: Client, layout: Layout) -> None:
        self._client = client
        self._layout = layout
        self._colliders: dict[str, int] = {}

    def collider(self, key: str) -> int:
        """Return the id of the collider for a whole shape, making it on first use."""
        if key not in self._colliders:
            parts = self._layout.shapes[key].parts
            hulls = [part for part in parts if isinstance(part, Hull)]
            primitives = [part for part in parts if not isinstance(part, Hull)]
            self._colliders[key] = self._hulls(hulls) if hulls else self._compound(primitives)
        return self._colliders[key]

    def fixed(self, piece: Piece, at: Pose) -> list[int]:
        """Create the bodies of a fixed piece, and return their ids.

        Each hull gets its own body, so that the broad phase passes over those far from the pile.
        """
        hulls = [
            self._hull(part) for part in self._layout.shapes[piece.shape].parts if isinstance(part, Hull)
        ]
        bodies = [self._body(0, collider, at) for collider in hulls or [self.collider(piece.shape)]]
        material = self._layout.materials[piece.material]
        for body in bodies:
            # Awake, even a fixed body has its bounds worked out at every substep.
            self._client.changeDynamics(body, -1, activationState=ASLEEP, **contact_properties(material))
        return bodies

    def moving(self, piece: Piece, at: Pose) -> int:
        """Create the body of a moving piece, and return its id."""
        shape: Shape = self._layout.shapes[piece.shape]
        material = self._layout.materials[piece.material]
        mass = self._layout.mass_g(piece) * UNITS_PER_GRAM
        body = self._body(mass, self.collider(piece.shape), at)
        self._client.changeDynamics(
            body,
            -1,
            mass=mass,
            localInertiaDiagonal=[mass * moment * UNITS_PER_MM**2 for moment in shape.inertia_mm2],
            linearDamping=0,
            angularDamping=1 - math.exp(-material.spin_damping_per_s),
            # Without anchors a pile creeps by millimetres a second, however long the solver runs.
            # But an anchored contact lags behind a rolling piece, and drives it on for ever.
            frictionAnchor=not shape.rolls,
            **contact_properties(material),
        )
        return body

    def _body(self, mass: float, collider: int, at: Pose) -> int:
        # Maximal coordinates make a plain rigid body, over twice as fast as a multibody.
        body: int = self._client.createMultiBody(
            mass, collider, self._placeholder_visual, units(at[:3]), at[3:], useMaximalCoordinates=True
        )
        return body

    @cached_property
    def _placeholder_visual(self) -> int:
        """A one-triangle visual that every body shares.

        A body with no visual has its colliders meshed for PyBullet's renderer, which triples a rebuild.
        """
        visual: int = self._client.createVisualShape(
            pybullet.GEOM_MESH, vertices=_TRIANGLE, indices=[0, 1, 2]
        )
        return visual

    def _hull(self, hull: Hull) -> int:
        with _VERTICES_IN_USE:
            vertices = _vertices(len(hull.points))
            for vertex, (x, y, z) in zip(vertices, hull.points, strict=True):
                vertex[:] = x * UNITS_PER_MM, y * UNITS_PER_MM, z * UNITS_PER_MM
            collider: int = self._client.createCollisionShape(pybullet.GEOM_MESH, vertices=vertices)
        return collider

    def _hulls(self, hulls: Sequence[Hull]) -> int:
        """Create one collider from several hulls, and return its id.

        PyBullet makes a compound of hulls only from an OBJ file that has an object for each.
        """
        lines, first = [], 1
        for number, hull in enumerate(hulls):
            last = first + len(hull.points) - 1
            lines += [
                f"o hull{number}",
                *("v {:.6f} {:.6f} {:.6f}".format(*units(point)) for point in hull.points),
            ]
            # It reads only the points that faces use, and takes no notice of the faces' shape.
            lines += [f"f {at} {at + 1} {at + 2}" for at in (*range(first, last - 2, 3), last - 2)]
            first = last + 1
        path = Path(self._scratch.name, f"{len(self._colliders)}.obj")
        path.write_text("\n".join(lines), encoding="ascii")
        collider: int = self._client.createCollisionShape(pybullet.GEOM_MESH, fileName=str(path))
        return collider

    def close(self) -> None:
        """Delete the temporary files that colliders were read from."""
        if "_scratch" in vars(self):
            self._scratch.cleanup()

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        """The temporary folder for OBJ files.

        It is kept while the world lasts, since PyBullet reads the file again for each body.
        """
        return TemporaryDirectory(prefix="tabletop-", dir=plain_temporary_folder())

    def _compound(self, parts: Sequence[Capsule | Box | Cylinder]) -> int:
        # Lists throughout: PyBullet reads a tuple here as if it were a list, and crashes.
        columns = map(list, zip(*map(_primitive, parts), strict=True))
        kinds, radii, lengths, half_sizes, centres, rotations = columns
        collider: int = self._client.createCollisionShapeArray(
            kinds,
            radii=units(radii),
            lengths=units(lengths),
            halfExtents=list(map(units, half_sizes)),
            collisionFramePositions=list(map(units, centres)),
            collisionFrameOrientations=rotations,
        )
        return collider


def _primitive(
    part: Capsule | Box | Cylinder,
) -> tuple[int, float, float, Sequence[float], Sequence[float], Sequence[float]]:
    """Return Bullet's kind, radius, length, half sizes, centre and rotation for a part."""
    if isinstance(part, Box):
        return pybullet.GEOM_BOX, 0, 0, [side / 2 for side in part.size], part.centre, part.rotation
    if isinstance(part, Cylinder):
        return pybullet.GEOM_CYLINDER, part.radius, part.height, ORIGIN, ORIGIN, IDENTITY
    a, b = np.array(part.a), np.array(part.b)
    length = math.dist(part.a, part.b)
    kind = pybullet.GEOM_CAPSULE if length else pybullet.GEOM_SPHERE
    # Bullet bounds a capsule by the box round it, which is tightest with one side level.
    x, y, z = b - a
    rotation = from_degrees(0, math.degrees(math.atan2(math.hypot(x, y), z)), math.degrees(math.atan2(y, x)))
    return kind, part.radius, length, ORIGIN, ((a + b) / 2).tolist(), rotation
