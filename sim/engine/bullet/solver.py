"""One Bullet world, in which bodies go by their pieces' names and lengths are in mm."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sim.engine.bullet.bodies import ASLEEP, FIXED_GROUP, BodyFactory, units
from sim.engine.bullet.client import UNITS_PER_MM, Client, pybullet
from sim.engine.bullet.gantry import JAW_LINKS, Gantry
from sim.engine.contact import TOUCH_MM, Contact
from sim.engine.geometry import ORIGIN, Array, Pose, Vector
from sim.engine.layout import JAWS, TABLE, TICKS_PER_SECOND, Layout, Piece, PincherBuild

_BOUNCE_SPEED_MM_S = 100.0  # slower impacts do not bounce, or resting pieces would jitter
_MAX_RAYS = 1000  # in one batch
# Hooked limbs converge slowly; carrying most of the last substep's force keeps them apart.
_WARM_START = 0.98


class Solver:
    """Holds the bodies of one layout, steps them, and answers questions about them."""

    def __init__(self, layout: Layout) -> None:
        self.client = Client()
        self.bodies: dict[str, int] = {}  # of the moving pieces
        self._layout = layout
        self._factory = BodyFactory(self.client, layout)
        self._names: dict[int, str] = {}  # of the fixed pieces too, which may have several bodies
        self._gantry: Gantry | None = None
        self._substeps = 0
        self._rate_has_changed = False
        self.client.resetSimulation(pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD)  # no soft bodies to step
        self.set_gravity((0, 0, -layout.physics.gravity_mm_s2))
        self.client.setPhysicsEngineParameter(
            solverResidualThreshold=0,
            frictionERP=0.8,  # how firmly a friction anchor draws a slipping contact back
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            # With split impulses, an overlap of over 0.4 mm is left as it is under load.
            useSplitImpulse=0,
            restitutionVelocityThreshold=_BOUNCE_SPEED_MM_S * UNITS_PER_MM,
        )

    def close(self) -> None:
        """Free the Bullet world. Any later call raises RuntimeError."""
        self.client.close()
        self._factory.close()

    def add_fixed(self, piece: Piece, at: Pose) -> None:
        """Add a piece that never moves."""
        self._names |= dict.fromkeys(self._factory.fixed(piece, at), piece.name)

    def add_moving(self, piece: Piece, at: Pose) -> None:
        """Add a moving piece, at rest."""
        body = self._factory.moving(piece, at)
        self.bodies[piece.name], self._names[body] = body, piece.name

    def add_gantry(self, build: PincherBuild) -> Gantry:
        """Add the pincher's mechanism."""
        length_mm = self._layout.shapes[build.shape].below()
        material = self._layout.materials[build.material]
        self._gantry = Gantry(self.client, self._factory.collider(build.shape), length_mm, material)
        return self._gantry

    def remove(self, name: str) -> None:
        """Remove a moving piece."""
        body = self.bodies.pop(name)
        del self._names[body]
        self.client.removeBody(body)

    def deactivate(self, name: str) -> None:
        """Leave a piece out of the solving until something bumps it."""
        self.client.changeDynamics(self.bodies[name], -1, activationState=ASLEEP)

    def activate(self, name: str) -> None:
        """Solve a piece at every substep from now on."""
        always = pybullet.ACTIVATION_STATE_DISABLE_SLEEPING
        self.client.changeDynamics(self.bodies[name], -1, activationState=always)

    def set_gravity(self, mm_s2: Iterable[float]) -> None:
        """Set the acceleration of free fall."""
        self.client.setGravity(*units(mm_s2))

    def set_velocity(self, name: str, velocity_mm_s: Vector = ORIGIN, spin_rad_s: Vector = ORIGIN) -> None:
        """Set a piece's velocity and spin."""
        self.client.resetBaseVelocity(self.bodies[name], units(velocity_mm_s), spin_rad_s)

    def add_velocity(self, name: str, velocity_mm_s: Iterable[float]) -> None:
        """Add to a piece's velocity, and leave its spin."""
        linear, angular = self.client.getBaseVelocity(self.bodies[name])
        self.client.resetBaseVelocity(
            self.bodies[name], np.add(linear, units(velocity_mm_s)).tolist(), angular
        )

    def set_substeps(self, substeps: int, iterations: int, recovery_per_s: float) -> None:
        """Set how many substeps make a tick, their iterations, and how fast they push overlaps out."""
        steps_per_second = substeps * TICKS_PER_SECOND
        self.client.setPhysicsEngineParameter(
            fixedTimeStep=1 / steps_per_second,
            numSolverIterations=iterations,
            contactERP=recovery_per_s / steps_per_second,
            # Bullet remembers impulses, which stand for the same forces only if scaled with the substep.
            warmStartingFactor=_WARM_START * self._substeps / substeps,
        )
        self._substeps, self._rate_has_changed = substeps, True

    def step(self) -> None:
        """Advance by one substep."""
        self.client.step()
        if self._rate_has_changed:
            self.client.setPhysicsEngineParameter(warmStartingFactor=_WARM_START)
            self._rate_has_changed = False

    def poses(self) -> Array:
        """Return a row for each moving piece, in the order in which they were added."""
        return self.client.poses(self.bodies.values())

    def contacts(self, of: str | None = None) -> list[Contact]:
        """Return every touching point, or those of one moving piece or the table, which is then `a`."""
        if of is None:
            return self._touching(self.client.getContactPoints())
        if of == TABLE:
            body = next(body for body, name in self._names.items() if name == TABLE)
        else:
            body = self.bodies[of]
        return self._touching(self.client.getContactPoints(body))

    def jaw_contacts(self) -> list[Contact]:
        """Return every point where a jaw, which is `a`, touches something."""
        return self._touching(self.client.getContactPoints(self._gantry.body)) if self._gantry else []

    def jaws_are_near_a_piece(self, low: Array, high: Array, distance_mm: float) -> bool:
        """Say whether a jaw is within a distance of anything but the table that reaches into a box."""
        assert self._gantry, "only a world with a pincher has jaws"
        near = self.client.getOverlappingObjects(units(low.tolist()), units(high.tolist())) or ()
        return any(
            self.client.getClosestPoints(self._gantry.body, body, distance_mm * UNITS_PER_MM)
            for body, _ in near
            if self._names.get(body, TABLE) != TABLE
        )

    def depth_inside_mm(self, name: str, other: str) -> float:
        """Return how deep a moving piece reaches into any other piece as they lie, or 0."""
        others = (body for body, owner in self._names.items() if owner == other)
        points = (
            point for body in others for point in self.client.getClosestPoints(self.bodies[name], body, 0)
        )
        return max((-gap / UNITS_PER_MM for _, _, _, _, _, _, _, _, gap, *_ in points), default=0.0)

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        """Return where each line first meets a fixed piece, or its end if it meets none."""
        fractions = [
            hit[2]
            for first in range(0, len(starts), _MAX_RAYS)
            for hit in self.client.rayTestBatch(
                (starts[first : first + _MAX_RAYS] * UNITS_PER_MM).tolist(),
                (ends[first : first + _MAX_RAYS] * UNITS_PER_MM).tolist(),
                collisionFilterMask=FIXED_GROUP,
            )
        ]
        hits: Array = starts + (ends - starts) * np.array(fractions)[:, None]
        return hits

    def _touching(self, points: Iterable[tuple[Any, ...]]) -> list[Contact]:
        def name(body: int, link: int) -> str:
            return self._names[body] if link < 0 else JAWS[JAW_LINKS.index(link)]

        return [
            Contact(name(a, link_a), name(b, link_b), gap / UNITS_PER_MM, force > 0)
            for _, a, b, link_a, link_b, _, _, _, gap, force, *_ in points
            if force > 0 or gap < TOUCH_MM * UNITS_PER_MM
        ]
