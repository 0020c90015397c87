"""One Bullet world, in which bodies go by their pieces' names and lengths are in mm."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import starmap
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from sim.engine.backend import NEWTON, TOUCH_MM, Contact, ContactForce
from sim.engine.bullet.bodies import ASLEEP, FIXED_GROUP, BodyFactory, rolling_properties
from sim.engine.bullet.client import UNITS_PER_MM, Client, Clock, Moment, StepSettings, pybullet, units
from sim.engine.bullet.colliders import SKIN_MM
from sim.engine.bullet.gantry import JAW_LINKS, Gantry
from sim.engine.geometry import ORIGIN, Array, Pose, Vector, pose, vector
from sim.engine.layout import JAWS, TABLE, Arrangement, Layout, Piece, PincherBuild
from sim.engine.stepping.bodies import ManifoldPoint, Wrench

_MAX_RAYS = 1000  # PyBullet is given at most this many in one batch.
_FEW_BODIES = 10  # For more bodies, it is quicker to fetch all the contacts than each body's.

# This is a contact point as PyBullet gives it. Items 1 and 2 are the bodies, 3 and 4 their links, 5 the
# place, 7 the normal, 8 the gap and 9 the normal force. 10 to 13 are two friction forces with their axes.
_Point = tuple[Any, ...]


class Surroundings(NamedTuple):
    """What some pieces and the jaws press on."""

    at_jaws: set[str]  # A jaw touches these moving pieces, or all but touches them.
    forces: dict[str, float]  # This is the greatest force at one point of each moving piece, in g mm/s².
    overlap_mm: float  # This is the deepest overlap between two pieces.
    jaw_overlap_mm: float


class Solver:
    """Holds the bodies of one layout, steps them, and answers questions about them."""

    def __init__(self, layout: Layout) -> None:
        self.client = Client(reusable=layout.arrangement is Arrangement.HEAP)
        self.bodies: dict[str, int] = {}  # Only moving pieces are here.
        self._layout = layout
        self._factory = BodyFactory(self.client, layout)
        self._names: dict[int, str] = {}  # Fixed pieces are here too, and may have several bodies.
        self._gantry: Gantry | None = None
        self._clock = Clock(self.client)
        # The referee, a bot and the stepper all ask for the same few bodies' contacts in a tick.
        self._points_of: dict[int, Sequence[_Point]] = {}
        self._at_jaws: tuple[Sequence[_Point], list[Contact]] = ((), [])
        self._fell_asleep: dict[int, Moment] = {}
        self._passing: set[tuple[int, int]] = set()
        self._beneath: dict[str, list[int]] = {}  # `pieces_beneath` last found these bodies under each.
        self.gravity: Array = np.zeros(3)
        # The default world would also step soft bodies.
        self.client.resetSimulation(pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD)
        self.set_gravity((0, 0, -layout.physics.gravity_mm_s2))
        self.client.setPhysicsEngineParameter(
            solverResidualThreshold=0,
            # This sets how firmly a friction anchor draws a slipping contact back.
            frictionERP=0.8 if layout.arrangement is Arrangement.HEAP else 0.5,
            contactSlop=SKIN_MM * UNITS_PER_MM,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            # With split impulses, an overlap of over 0.4 mm is left as it is under load.
            useSplitImpulse=0,
        )

    @property
    def awake_count(self) -> int:
        """The number of moving pieces that have not been set asleep."""
        return len(self.bodies) - len(self._fell_asleep)

    def awake(self) -> list[str]:
        """Return the moving pieces that have not been set asleep."""
        return [name for name, body in self.bodies.items() if body not in self._fell_asleep]

    def is_awake(self, name: str) -> bool:
        """Say whether a piece is in the world, and has not been set asleep."""
        return name in self.bodies and self.bodies[name] not in self._fell_asleep

    def close(self) -> None:
        """Free the Bullet world. Any later call raises RuntimeError."""
        self.client.close()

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
        self._gantry = Gantry(
            self.client,
            self._factory.colliders.whole(build.shape),
            length_mm,
            material,
            self._factory.units_per_gram,
            build.grip_force_n,
        )
        return self._gantry

    def remove(self, name: str) -> None:
        """Remove a piece, whether it moves or is fixed."""
        self.bodies.pop(name, None)
        for body in [body for body, owner in self._names.items() if owner == name]:
            self._remove_body(body)

    def deactivate(self, name: str) -> None:
        """Leave a piece out of the solving until something bumps it."""
        self.client.changeDynamics(self.bodies[name], -1, activationState=ASLEEP)

    def activate(self, name: str) -> None:
        """Solve a piece at every substep from now on."""
        always = pybullet.ACTIVATION_STATE_DISABLE_SLEEPING
        self.client.changeDynamics(self.bodies[name], -1, activationState=always)

    def set_asleep(self, name: str, asleep: bool) -> None:
        """Leave a piece out of the solving even while it touches some that are in it, or bring it back.

        Bullet wakes all that touch together, so a sleeper has to pass for a fixed body. Its contacts keep
        their forces for when it wakes.
        """
        body = self.bodies[name]
        if asleep:
            self._fell_asleep[body] = self._clock.now
            self.client.resetBaseVelocity(body, ORIGIN, ORIGIN)
            self.client.changeDynamics(body, -1, mass=0, activationState=ASLEEP)
        else:
            del self._fell_asleep[body]
            inertia = self._factory.inertia(self._layout.by_name[name])
            self.client.changeDynamics(body, -1, **inertia)
            # ACTIVATION_STATE_WAKE_UP would let Bullet freeze the piece after 2 s below 8 mm/s.
            self.activate(name)
            self.set_gravity(self.gravity)  # Bullet passes a change of gravity only to bodies that are awake.

    def set_gravity(self, mm_s2: Iterable[float]) -> None:
        """Set the acceleration of free fall."""
        self.gravity = np.fromiter(mm_s2, float)
        self.client.setGravity(*units(self.gravity))

    def set_velocity(self, name: str, velocity_mm_s: Vector = ORIGIN, spin_rad_s: Vector = ORIGIN) -> None:
        """Set a piece's velocity and spin."""
        self.client.resetBaseVelocity(self.bodies[name], units(velocity_mm_s), spin_rad_s)

    def add_velocity(self, name: str, velocity_mm_s: Iterable[float]) -> None:
        """Add to a piece's velocity, and leave its spin."""
        linear, angular = self.client.getBaseVelocity(self.bodies[name])
        self.client.resetBaseVelocity(
            self.bodies[name], np.add(linear, units(velocity_mm_s)).tolist(), angular
        )

    def step(self, settings: StepSettings, substeps: int, wrenches: Iterable[Wrench] = ()) -> None:
        """Take so many substeps, with steady forces on some pieces."""
        scale = self._factory.units_per_gram * UNITS_PER_MM
        pushes = [
            (self.bodies[name], (force * scale).tolist(), (torque * scale * UNITS_PER_MM).tolist())
            for name, force, torque in wrenches
        ]
        self._points_of.clear()
        self._clock.step(settings, substeps, pushes)

    def set_passing(self, supports: Mapping[str, Collection[str]]) -> None:
        """Keep just these pieces from colliding with the supports that are listed for each."""
        if supports or self._passing:
            self._filter_pairs(
                {(self.bodies[name], body) for name in supports for body in self._beneath[name]}
            )

    def lowest_mm(self, name: str) -> float:
        """Return the height of the bottom of the box round a moving piece."""
        return float(self.client.getAABB(self.bodies[name])[0][2] / UNITS_PER_MM)

    def pieces_beneath(self, name: str, distance_mm: float, level_mm: float) -> set[str]:
        """Return the pieces near a piece that are wholly below a level, or none if any other is that near."""
        body, distance, self._beneath[name] = self.bodies[name], distance_mm * UNITS_PER_MM, []
        for other in self._bodies_near(body, distance):
            if self.client.getAABB(other)[1][2] < level_mm * UNITS_PER_MM:
                self._beneath[name].append(other)
            elif self.client.getClosestPoints(body, other, distance):
                return set()
        return {self._names[other] for other in self._beneath[name]}

    def set_speculative(self, name: str, speculative: bool) -> None:
        """Choose whether Bullet slows a piece for contacts that are yet to come. That eats into a bounce."""
        self.swap_collider(name, alternative=False)  # Contacts keep the choice with which they were made.
        if not speculative:
            self.client.changeDynamics(self.bodies[name], -1, contactProcessingThreshold=0)

    def find_contacts(self) -> None:
        """Bring the contacts up to date without moving anything."""
        self._points_of.clear()
        self.client.performCollisionDetection()

    def set_anchored(self, name: str, anchored: bool) -> None:
        """Choose whether friction draws a piece's new contacts back to where they began."""
        self.client.changeDynamics(self.bodies[name], -1, frictionAnchor=anchored)

    def set_rolling_resistance(self, name: str, roll_mm: float, spin_mm: float, against: str) -> None:
        """Have Bullet resist a piece's rolling and spinning on another piece, with these coefficients."""
        material = self._layout.material_of(against)
        self.client.changeDynamics(self.bodies[name], -1, **rolling_properties(roll_mm, spin_mm, material))

    def swap_collider(self, name: str, alternative: bool) -> None:
        """Give a piece its alternative collider, or its usual one. Its motion is unchanged."""
        old = self.bodies[name]
        (at,), velocity = self.client.poses([old]), self.client.getBaseVelocity(old)
        self._remove_body(old)
        body = self._factory.moving(self._layout.by_name[name], pose(at[:3], at[3:]), alternative)
        self.bodies[name], self._names[body] = body, name
        self.client.resetBaseVelocity(body, *velocity)

    def velocity(self, name: str) -> Array:
        """Return one moving piece's velocity and spin."""
        velocity: Array = self.client.velocities([self.bodies[name]])[0]
        return velocity

    def spin(self, name: str) -> Vector:
        """Return one moving piece's spin, in radians a second."""
        spin: Vector = self.client.getBaseVelocity(self.bodies[name])[1]
        return spin

    def velocities(self) -> Array:
        """Return each moving piece's velocity and spin, in the order of `poses`."""
        return self.client.velocities(self.bodies.values())

    def manifold_points(self, of: str | None = None) -> list[ManifoldPoint]:
        """Return every point that Bullet is keeping, or those of one moving piece, which is then `a`."""
        points = self.client.getContactPoints() if of is None else self._points(self.bodies[of])
        name_of, scale = self._name_of, self._force_scale
        return [
            ManifoldPoint(
                name_of(p[1], p[3]),
                name_of(p[2], p[4]),
                p[7],
                p[8] / UNITS_PER_MM,
                p[9] * scale * self._sleep_factor(p),
            )
            for p in points
        ]

    def contact_forces(self, of: str | None) -> list[ContactForce]:
        """Return every point that touches or carries a force, or those of one piece, with that force."""
        scale = self._force_scale / NEWTON
        return [
            ContactForce(
                self._name_of(p[1], p[3]),
                self._name_of(p[2], p[4]),
                vector(np.divide(p[5], UNITS_PER_MM)),
                p[7],
                vector(np.dot((p[9], p[10], p[12]), (p[7], p[11], p[13])) * scale * self._sleep_factor(p)),
            )
            for p in (self.client.getContactPoints() if of is None else self._points(self._body_of(of)))
            if p[9] > 0 or p[8] < TOUCH_MM * UNITS_PER_MM
        ]

    @property
    def _force_scale(self) -> float:
        # PyBullet divides one substep's impulse by the time of the whole batch.
        return self._clock.batch / (self._factory.units_per_gram * UNITS_PER_MM)

    def _sleep_factor(self, point: _Point) -> float:
        """Return the factor that corrects a sleeping contact's force for the substep that last solved it."""
        if point[1] not in self._fell_asleep and point[2] not in self._fell_asleep:
            return 1
        movers = [body for body in point[1:3] if self._names.get(body) not in self._layout.fixed_names]
        moments = [self._fell_asleep.get(body, self._clock.now) for body in movers]
        return max(moments, default=self._clock.now).substeps / self._clock.now.substeps

    def poses(self, names: Iterable[str] | None = None) -> Array:
        """Return a row for each of some moving pieces, or for all in the order in which they were added."""
        return self.client.poses(
            self.bodies.values() if names is None else [self.bodies[name] for name in names]
        )

    def contacts(self, of: str | None = None) -> list[Contact]:
        """Return every touching point, or those of one moving piece or the table, which is then `a`."""
        if of is None:
            return self._touching(self.client.getContactPoints())
        return self._touching(self._points(self._body_of(of)))

    def touching(self, name: str) -> set[str]:
        """Return all that touches a moving piece or the table."""
        points, gap = self._points(self._body_of(name)), TOUCH_MM * UNITS_PER_MM
        return set(starmap(self._name_of, {(p[2], p[4]) for p in points if p[9] > 0 or p[8] < gap}))

    def pressed_on(self, name: str) -> set[str]:
        """Return all that a moving piece presses on."""
        return set(
            starmap(self._name_of, {(p[2], p[4]) for p in self._points(self.bodies[name]) if p[9] > 0})
        )

    def surroundings(self, names: Iterable[str]) -> Surroundings:
        """Return what the jaws, the pieces at the jaws and these moving pieces press on."""
        at_jaws = self._points(self._gantry.body) if self._gantry else ()
        held = self.bodies.keys() & {self._names[point[2]] for point in at_jaws}
        bodies = {self.bodies[name] for name in held.union(names)}
        if len(bodies) > _FEW_BODIES:
            points = [
                point for point in self.client.getContactPoints() if point[1] in bodies or point[2] in bodies
            ]
        else:
            points = [point for body in bodies for point in self._points(body)]
        strongest = sorted([point for point in points if point[9] > 0], key=itemgetter(9))
        forces = {body: point[9] for point in strongest for body in point[1:3]}
        scale, owners = self._force_scale, self._names
        return Surroundings(
            held,
            {
                owners[body]: force * scale
                for body, force in forces.items()
                if owners.get(body) in self.bodies
            },
            -min([point[8] for point in points if point[3] == point[4]], default=0.0) / UNITS_PER_MM,
            -min([point[8] for point in at_jaws], default=0.0) / UNITS_PER_MM,
        )

    def touches_any(self, name: str, others: Collection[str]) -> bool:
        """Say whether a piece presses on any of some pieces, or is one of them and presses on anything."""
        names = self._names
        return any(
            point[9] > 0 and (name in others or names.get(point[2]) in others)
            for point in self._points(self.bodies[name])
        )

    def jaw_contacts(self) -> list[Contact]:
        """Return every point where a jaw, which is `a`, touches something."""
        points = self._points(self._gantry.body) if self._gantry else ()
        if points is not self._at_jaws[0]:  # The referee and a bot both ask in each tick.
            self._at_jaws = points, self._touching(points)
        return self._at_jaws[1]

    def jaws_are_near_a_piece(self, low: Vector, high: Vector, distance_mm: float) -> bool:
        """Say whether a jaw is within a distance of anything but the table that reaches into a box."""
        assert self._gantry, "only a world with a pincher has jaws"
        boxed = self.client.getOverlappingObjects(units(low), units(high)) or ()
        if near := [body for body, _ in boxed if self._names.get(body, TABLE) != TABLE]:
            self._gantry.place()
        jaws, distance = self._gantry.body, distance_mm * UNITS_PER_MM
        return any(self.client.getClosestPoints(jaws, body, distance) for body in near)

    def depth_inside_mm(self, name: str, other: str) -> float:
        """Return how deep a moving piece reaches into any other piece as they lie, or 0."""
        others = (body for body, owner in self._names.items() if owner == other)
        points = (
            point for body in others for point in self.client.getClosestPoints(self.bodies[name], body, 0)
        )
        return max((-gap / UNITS_PER_MM for _, _, _, _, _, _, _, _, gap, *_ in points), default=0.0)

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        """Return the other pieces, fixed or moving, that lie within a distance of a moving piece."""
        body, distance = self.bodies[name], distance_mm * UNITS_PER_MM
        near = self._bodies_near(body, distance)
        return {self._names[other] for other in near if self.client.getClosestPoints(body, other, distance)}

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

    def _filter_pairs(self, passing: set[tuple[int, int]]) -> None:
        for pair in sorted(passing ^ self._passing):
            self.client.setCollisionFilterPair(*pair, -1, -1, pair not in passing)
        self._passing = passing

    def _bodies_near(self, body: int, distance: float) -> list[int]:
        """Return the other pieces' bodies whose boxes come within a distance of a body's."""
        low, high = self.client.getAABB(body)
        near = self.client.getOverlappingObjects(np.subtract(low, distance), np.add(high, distance)) or ()
        return sorted(other for other, _ in near if other != body and other in self._names)

    def _remove_body(self, body: int) -> None:
        self._filter_pairs({pair for pair in self._passing if body not in pair})  # Bullet reuses ids.
        del self._names[body]
        self._fell_asleep.pop(body, None)
        self._points_of.clear()
        self.client.removeBody(body)

    def _body_of(self, name: str) -> int:
        if name == TABLE:
            return next(body for body, owner in self._names.items() if owner == TABLE)
        return self.bodies[name]

    def _points(self, body: int) -> Sequence[_Point]:
        if body not in self._points_of:
            self._points_of[body] = self.client.getContactPoints(body)
        return self._points_of[body]

    def _touching(self, points: Iterable[_Point]) -> list[Contact]:
        return [
            Contact(self._name_of(p[1], p[3]), self._name_of(p[2], p[4]), p[8] / UNITS_PER_MM, p[9] > 0)
            for p in points
            if p[9] > 0 or p[8] < TOUCH_MM * UNITS_PER_MM
        ]

    def _name_of(self, body: int, link: int) -> str:
        return self._names[body] if link < 0 else JAWS[JAW_LINKS.index(link)]
