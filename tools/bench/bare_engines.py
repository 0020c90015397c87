"""A pile in each of our two engines, with none of our own work in a step."""

import math
from collections.abc import Iterable

import numpy as np

from sim.engine.bullet.bodies import contact_properties
from sim.engine.bullet.client import Client, pybullet
from sim.engine.geometry import Array, Pose, along
from sim.engine.layout import Layout, Material, Piece, Snapshot, ticks
from sim.engine.rapier.solver import Solver, StepSettings
from sim.engine.shapes import Box, Capsule, Hull, Shape

_STEPS_PER_SECOND = 240
_BARE_RAPIER = StepSettings(rounds=1, substeps=8, iterations=1, hertz=120, recycle_mm=0.1)
_METRES_PER_MM = 0.001
_HULL_MARGIN_M = 1e-5  # as in our engine; the default would swell the dragon by 1 mm, into the pile


def _metres(millimetres: Iterable[float]) -> list[float]:
    return [length * _METRES_PER_MM for length in millimetres]


class StockPyBullet:
    """A pile in PyBullet as it comes: multibodies, metres, and the default solver at 240 Hz."""

    def __init__(self, layout: Layout, pile: Snapshot) -> None:
        self._client = Client()
        self._layout = layout
        self._client.setGravity(0, 0, -layout.physics.gravity_mm_s2 / 1000)
        for piece in layout.pieces:
            if piece.fixed_at:
                self._fix(piece, piece.fixed_at)
        colliders = {key: self._capsules(layout.shapes[key]) for key in {p.shape for p in layout.moving}}
        self._bodies = [self._add(piece, colliders[piece.shape], pile[piece.name]) for piece in layout.moving]

    def run(self, seconds: float) -> None:
        """Step PyBullet at 240 Hz for so many simulated seconds."""
        step = self._client.stepSimulation
        for _ in range(round(seconds * _STEPS_PER_SECOND)):
            step()

    def places_mm(self) -> Array:
        """Return each moving piece's position, in the layout's order."""
        locate = self._client.getBasePositionAndOrientation
        places: Array = 1000 * np.array([locate(body)[0] for body in self._bodies])
        return places

    def overlap_mm(self) -> float:
        """Return the depth of the deepest contact."""
        return -1000 * float(min(point[8] for point in self._client.getContactPoints()))

    def close(self) -> None:
        """Disconnect from PyBullet, which frees the world."""
        self._client.close()

    def _fix(self, piece: Piece, at: Pose) -> None:
        create = self._client.createCollisionShape
        for part in self._layout.shapes[piece.shape].parts:
            if isinstance(part, Hull):
                collider = create(pybullet.GEOM_MESH, vertices=list(map(_metres, part.points)))
            else:
                assert isinstance(part, Box), "the table is the only other fixed shape"
                collider = create(pybullet.GEOM_BOX, halfExtents=_metres(side / 2 for side in part.size))
            # A fixed multibody would be stepped like any other, and 130 of them would slow the peer unfairly.
            body = self._client.createMultiBody(
                0, collider, -1, _metres(at[:3]), at[3:], useMaximalCoordinates=True
            )
            material = self._layout.materials[piece.material]
            self._client.changeDynamics(body, -1, collisionMargin=_HULL_MARGIN_M, **_surface(material))

    def _capsules(self, shape: Shape) -> int:
        capsules = [part for part in shape.parts if isinstance(part, Capsule)]
        assert len(capsules) == len(shape.parts), "lizards and eggs are made of capsules"
        collider: int = self._client.createCollisionShapeArray(
            [pybullet.GEOM_CAPSULE] * len(capsules),
            radii=_metres(part.radius for part in capsules),
            lengths=_metres(math.dist(part.a, part.b) for part in capsules),
            collisionFramePositions=[_metres(np.add(part.a, part.b) / 2) for part in capsules],
            collisionFrameOrientations=[along(np.subtract(part.b, part.a)) for part in capsules],
        )
        return collider

    def _add(self, piece: Piece, collider: int, at: Pose) -> int:
        shape, material = self._layout.shapes[piece.shape], self._layout.materials[piece.material]
        mass = self._layout.mass_g(piece) / 1000
        body: int = self._client.createMultiBody(mass, collider, -1, _metres(at[:3]), at[3:])
        self._client.changeDynamics(
            body,
            -1,
            localInertiaDiagonal=[mass * moment / 1e6 for moment in shape.inertia_mm2],
            **_surface(material),
        )
        return body


class BareRapier:
    """A pile in Rapier at 60 steps of 8 substeps, with no rolling resistance and no poses read."""

    def __init__(self, layout: Layout, pile: Snapshot) -> None:
        self._solver = Solver(layout)
        for piece in layout.pieces:
            if piece.fixed_at:
                self._solver.add_fixed(piece, piece.fixed_at)
            else:
                self._solver.add_moving(piece, pile[piece.name])

    def run(self, seconds: float) -> None:
        """Step Rapier for so many simulated seconds."""
        self._solver.step(_BARE_RAPIER, rounds=ticks(seconds))

    def places_mm(self) -> Array:
        """Return each moving piece's position, in the layout's order."""
        return self._solver.poses()[:, :3]

    def overlap_mm(self) -> float:
        """Return the depth of the deepest contact."""
        return -min(contact.gap_mm for contact in self._solver.contacts())

    def close(self) -> None:
        """Do nothing, since Python frees Rapier's world."""


def _surface(material: Material) -> dict[str, float]:
    lever_m = material.rolling_friction_mm * _METRES_PER_MM
    return contact_properties(material) | {"rollingFriction": lever_m, "spinningFriction": lever_m}
