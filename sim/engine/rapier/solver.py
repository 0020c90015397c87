"""One Rapier world, in which bodies go by their pieces' names and lengths are in mm."""

import math
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
import rapier3d as rapier

from sim.engine.backend import NEWTON, TOUCH_MM, Contact, ContactForce
from sim.engine.geometry import ORIGIN, Array, Pose, Vector, pose, vector
from sim.engine.layout import JAWS, TABLE, TICKS_PER_SECOND, Arrangement, Layout, Material, Piece
from sim.engine.rapier.shapes import CM_PER_MM, collider_of, isometry, stackable_collider_of
from sim.engine.shapes import Box, Shape
from sim.engine.statics.solids import separations, solid_of
from sim.engine.stepping.bodies import ManifoldPoint, Wrench

PREDICTION_MM = 0.4

_POSE_UNITS = np.array([CM_PER_MM] * 3 + [1] * 4)
# As bytes, a pose is a header of two words, the rotation and the position.
_WORDS_IN_A_POSE, _POSE_COLUMNS = 9, np.array([6, 7, 8, 2, 3, 4, 5])
_MEAN = rapier.CoefficientCombineRule.GEOMETRIC_MEAN
_GROUP = rapier.Group
# A piece over the table rests on a half-space, and one near its edge on the box. In single precision a large
# box is not quite flat, and drives a lying cylinder along. A heap has only the box, since a half-space has no
# bounds, and testing every limb against it would take a third of each step.
_PIECE, _JAW, _PLANE, _SLAB, _GLIDER = (getattr(_GROUP, f"GROUP_{bit}") for bit in range(1, 6))
_EDGE_MM = 60.0  # A piece changes from the one to the other with this much room to spare.
_ROUNDING_MM = 0.1
_DAMPING_RATIO = 5  # With less a knocked tower sways for seconds, and with more a deck of cards shakes.
_NEVER_S = 1e9
# In a heap, pieces that touch sleep together once all have been slower than this for a while.
_STILL_MM_S, _STILL_S = 1.0, 0.15

_Pair = tuple[rapier.ColliderHandle, rapier.ColliderHandle]


class StepSettings(NamedTuple):
    """How the solver takes a tick."""

    rounds: int  # Contacts are found this many times in the tick.
    substeps: int  # Each round has this many.
    iterations: int
    hertz: float  # Contacts are springs of this frequency.
    prediction_mm: float = PREDICTION_MM  # Surfaces this near are kept from passing into each other.
    recycle_mm: float = 0.005  # A contact is not found afresh until its pieces have moved this far.
    firm_friction: bool = False  # Friction is solved while overlaps are pushed out, as well as afterwards.


class Solver:
    """Holds the bodies of one layout, steps them, and answers questions about them."""

    def __init__(self, layout: Layout) -> None:
        self.world = rapier.PhysicsWorld()
        self.world.set_num_threads(1)  # A result must not depend on the number of cores.
        self.bodies: dict[str, rapier.RigidBody] = {}  # Only moving pieces are here.
        self.handles: dict[str, rapier.RigidBodyHandle] = {}
        self.is_closed = False
        self._layout = layout
        self._is_exact = layout.arrangement is not Arrangement.HEAP
        self._colliders: dict[str, list[rapier.ColliderHandle]] = {}
        self._names: dict[rapier.ColliderHandle, str] = {}
        self._narrow_phase, self._queries = self.world.narrow_phase, self.world.query_pipeline
        # Fetching a contact pair copies all its manifolds, so events keep track of which pairs there are.
        self._events = rapier.ChannelEventCollector()
        self.world.event_handler = self._events  # type: ignore[assignment]  # Its stubs leave this one out.
        self._neighbours: dict[str, dict[_Pair, str]] = {}
        self._jaw_contacts: list[Contact] | None = None
        self._queries_are_stale = True
        self._settings: StepSettings | None = None
        self._near_the_edge: set[str] = set()
        self._gliders: set[str] = set()
        self._glided_on: set[str] = set()
        self._table_corners: Array | None = None
        self._reach_mm = max(layout.reaches_mm, default=0)
        self.gravity: Array = np.zeros(3)
        self.set_gravity((0, 0, -layout.physics.gravity_mm_s2))
        parameters = self.parameters = self.world.integration_parameters
        parameters.max_ccd_substeps = 0  # Strides are kept short instead.
        parameters.normalized_allowed_linear_error = 0.001 * CM_PER_MM
        parameters.normalized_prediction_distance = PREDICTION_MM * CM_PER_MM
        parameters.normalized_max_corrective_velocity = 100 * CM_PER_MM
        parameters.normalized_max_linear_velocity = 1e4
        parameters.warmstart_joints = True  # Otherwise the pincher's joints stretch by millimetres.
        # The Coulomb model lets a block slip several degrees too soon.
        parameters.friction_model = rapier.FrictionModel.SIMPLIFIED

    def add_fixed(self, piece: Piece, at: Pose) -> None:
        """Add a piece that never moves."""
        shape, material = self._layout.shapes[piece.shape], self._layout.materials[piece.material]
        self.add_body(piece.name, rapier.RigidBody.fixed().position(isometry(at)), shape, material)
        if piece.name == TABLE and self._is_exact:
            self._table_corners = np.array(solid_of(shape.parts[0]).placed(at).bounds())
            top = isometry((0, 0, self._table_corners[1, 2] - at[2], 0, 0, 0, 1))
            plane = _surface(rapier.Collider.halfspace((0, 0, 1)).position(top), material)
            handle = self.world.add_collider(plane, self.handles[TABLE])
            self._colliders[TABLE].append(handle)
            self._names[handle] = TABLE
        self._set_groups(piece.name)

    def add_moving(self, piece: Piece, at: Pose, asleep: bool = False) -> None:
        """Add a moving piece, at rest. If it is asleep, it is not solved until something bumps it."""
        layout = self._layout
        shape, material, grams = (
            layout.shapes[piece.shape],
            layout.materials[piece.material],
            layout.mass_g(piece),
        )
        x, y, z = (grams * each * CM_PER_MM**2 for each in shape.inertia_mm2)
        builder = (
            rapier.RigidBody.dynamic()
            .position(isometry(at))
            .additional_mass_properties(rapier.MassProperties(ORIGIN, grams, (x, y, z)))
            .angular_damping(material.spin_damping_per_s)
            .allow_fast_rotation(True)
            .gyroscopic_forces(True)
        )
        may_sleep = layout.arrangement in (Arrangement.HEAP, Arrangement.TOWER) and layout.physics.sleeping
        builder = builder.sleeping(True) if asleep else builder.can_sleep(may_sleep)
        body = self.bodies[piece.name] = self.add_body(piece.name, builder, shape, material)
        if asleep or may_sleep:  # Rapier's own thresholds would stop a piece that still moves slowly.
            activation = body.activation
            activation.time_until_sleep = _NEVER_S if asleep else _STILL_S
            activation.linear_threshold = _STILL_MM_S * CM_PER_MM
            activation.angular_threshold = _STILL_MM_S / shape.reach()
            body.activation = activation
        self._near_the_edge.discard(piece.name)
        self._set_groups(piece.name)
        self.mind_the_edge([piece.name], np.array([at]))

    def add_body(
        self, name: str, builder: rapier.RigidBodyBuilder, shape: Shape, material: Material
    ) -> rapier.RigidBody:
        """Add a body with a collider, and return it."""
        row = self._layout.rows.get(name, 0)
        at, collider = stackable_collider_of(shape, row) if self._is_exact else collider_of(shape)
        handle = self.world.add_body(
            builder, [_surface(rapier.Collider.new(collider).position(at), material)]
        )
        body = self.world.rigid_bodies[handle]
        self.handles[name], self._colliders[name] = handle, body.colliders
        self._names[self._colliders[name][0]], self._neighbours[name] = name, {}
        self._queries_are_stale = True
        if name in JAWS:
            self._set_groups(name)
        return body

    def round_edges(self, name: str, box: Box) -> None:
        """Round a box's edges, so that it meets another's edge with the normal between their faces'."""
        radius_mm = min(min(box.size) / 4, _ROUNDING_MM)
        x, y, z, radius = (
            length * CM_PER_MM for length in (*(side / 2 - radius_mm for side in box.size), radius_mm)
        )
        self.world.colliders[self._colliders[name][0]].shape = rapier.SharedShape.round_cuboid(
            x, y, z, radius
        )

    def remove(self, name: str) -> None:
        """Remove a piece, whether it moves or is fixed."""
        self.bodies.pop(name, None)
        self.world.remove_body(self.handles.pop(name))
        for collider in self._colliders.pop(name):
            del self._names[collider]
        for (own, theirs), other in self._neighbours.pop(name).items():
            del self._neighbours[other][theirs, own]
        self._jaw_contacts = None
        self._gliders.discard(name)
        self._glided_on.discard(name)

    def mind_the_edge(self, names: Iterable[str], poses: Array) -> None:
        """Put each of some pieces on the table's half-space or on its box, by how near it is to the edge."""
        if self._table_corners is None or not len(poses):
            return
        low, high = self._table_corners
        room = np.minimum(poses[:, :2] - low[:2], high[:2] - poses[:, :2]).min(axis=1) - self._reach_mm
        near = (room < _EDGE_MM) | (poses[:, 2] < high[2] - self._reach_mm)
        if near.any() or self._near_the_edge:
            for name, is_near in zip(names, near.tolist(), strict=True):
                if is_near != (name in self._near_the_edge):
                    self._near_the_edge ^= {name}
                    self._set_groups(name)

    def set_gravity(self, mm_s2: Iterable[float]) -> None:
        """Set the acceleration of free fall."""
        self.gravity = np.fromiter(mm_s2, float)
        self.world.gravity = rapier.Vec3(*(self.gravity * CM_PER_MM).tolist())
        if not self._is_exact:
            # Rapier solves friction only in these iterations. A tilted heap needs nearly all its friction,
            # and with one of them it gives way about a degree too soon.
            is_tilted = self.gravity[:2].any()
            self.world.integration_parameters.num_internal_stabilization_iterations = 2 if is_tilted else 1

    def set_velocity(self, name: str, velocity_mm_s: Vector = ORIGIN, spin_rad_s: Vector = ORIGIN) -> None:
        """Set a piece's velocity and spin."""
        body, (x, y, z) = self.bodies[name], velocity_mm_s
        body.linvel = rapier.Vec3(x * CM_PER_MM, y * CM_PER_MM, z * CM_PER_MM)
        body.angvel = rapier.Vec3(*spin_rad_s)

    def add_velocity(self, name: str, velocity_mm_s: Vector) -> None:
        """Add to a piece's velocity, and leave its spin."""
        body = self.bodies[name]
        body.linvel = body.linvel + rapier.Vec3(*velocity_mm_s) * CM_PER_MM

    def step(
        self, settings: StepSettings, wrenches: Collection[Wrench] = (), rounds: int | None = None
    ) -> None:
        """Take a tick, or some rounds of one, with steady forces on some pieces."""
        if self.is_closed:
            raise RuntimeError("this world has been closed")
        if settings != self._settings:
            self._settings, parameters = settings, self.parameters
            parameters.dt = 1 / (settings.rounds * TICKS_PER_SECOND)
            parameters.num_solver_iterations = settings.substeps
            parameters.num_internal_pgs_iterations = settings.iterations
            parameters.normalized_prediction_distance = settings.prediction_mm * CM_PER_MM
            parameters.contact_recycling = settings.prediction_mm >= PREDICTION_MM
            parameters.normalized_contact_recycle_distance = settings.recycle_mm * CM_PER_MM
            softness = rapier.SpringCoefficients(settings.hertz, _DAMPING_RATIO)
            parameters.friction_in_bias_pass = settings.firm_friction
            parameters.contact_softness = parameters.static_contact_softness = softness
        for name, force, torque in wrenches:
            self.bodies[name].add_force(rapier.Vec3(*force.tolist()) * CM_PER_MM, False)
            self.bodies[name].add_torque(rapier.Vec3(*torque.tolist()) * CM_PER_MM**2, False)
        for _ in range(rounds or settings.rounds):
            self.world.step()
        for name, *_ in wrenches:
            self.bodies[name].reset_forces(False)
            self.bodies[name].reset_torques(False)
        self._note_contacts()
        self._queries_are_stale = False

    def find_contacts(self) -> None:
        """Find the contacts of a new world. Later, those of the last step will do."""
        if self._settings is None:
            # After `detect_collisions` new bodies would never move, so this is a weightless instant.
            gravity, self.world.gravity, self.parameters.dt = self.world.gravity, rapier.Vec3.zeros(), 1e-7
            self.world.step()
            self.world.gravity = gravity
            self._note_contacts()

    def poses(self, names: Iterable[str] | None = None) -> Array:
        """Return a row for each of some moving pieces, or for all in the order in which they were added."""
        bodies = self.bodies.values() if names is None else map(self.bodies.__getitem__, names)
        # A pose's bytes are read three times as quickly as its numbers.
        words = np.frombuffer(b"".join([body.position.to_bytes() for body in bodies]), "<f4")
        rows: Array = words.reshape(-1, _WORDS_IN_A_POSE).take(_POSE_COLUMNS, 1) / _POSE_UNITS
        return rows

    def velocities(self) -> Array:
        """Return each moving piece's velocity and spin, in the order of `poses`."""
        numbers = [body.linvel.to_tuple() + body.angvel.to_tuple() for body in self.bodies.values()]
        rows: Array = (
            np.fromiter(chain.from_iterable(numbers), float, 6 * len(numbers)).reshape(-1, 6)
            / _POSE_UNITS[:6]
        )
        return rows

    def pairs(self, of: str | None) -> Iterator[tuple[str, str, rapier.ContactPair]]:
        """Yield each pair of pieces that are in contact, or those of one piece, which is then first."""
        if of is not None:
            for colliders, other in self._neighbours[of].items():
                if pair := self._narrow_phase.contact_pair(*colliders):
                    yield of, other, pair
            return
        for pair in self._narrow_phase.contact_pairs():
            if pair.has_any_active_contact:
                a, b = self._names.get(pair.collider1), self._names.get(pair.collider2)
                if a and b:
                    yield a, b, pair

    def impulses(self, name: str, among: Container[str]) -> list[tuple[str, rapier.Vec3]]:
        """Return each of some pieces that is in contact with a piece, and the impulse along their normals."""
        return [
            (other, pair.total_impulse())
            for colliders, other in self._neighbours[name].items()
            if other in among and (pair := self._narrow_phase.contact_pair(*colliders))
        ]

    def touching(self, name: str) -> set[str]:
        """Return all that is within PREDICTION_MM of a piece, which is known without fetching a contact."""
        if self._settings and self._settings.prediction_mm > PREDICTION_MM:
            return {contact.b for contact in self.contacts(name)}
        return set(self._neighbours[name].values())

    @property
    def are_jaws_touching(self) -> bool:
        """Whether both jaws touch something, or nearly do."""
        return all(map(self._neighbours.get, JAWS))

    @property
    def is_a_jaw_grounded(self) -> bool:
        """Whether either jaw touches a fixed piece, or nearly does."""
        return not all(self._layout.fixed_names.isdisjoint(self._neighbours[jaw].values()) for jaw in JAWS)

    def jaw_contacts(self) -> list[Contact]:
        """Return the deepest point at which each jaw, which is `a`, touches each piece."""
        if self._jaw_contacts is None:
            self._jaw_contacts = [contact for jaw in JAWS for contact in self.contacts(jaw)]
        return self._jaw_contacts

    def contacts(self, of: str | None = None) -> list[Contact]:
        """Return the deepest point of each pair that touches, or of those of one piece, which is then `a`."""
        found = []
        for a, b, pair in self.pairs(of):
            if deepest := pair.find_deepest_contact():
                gap_mm, pressed = deepest.dist / CM_PER_MM, pair.total_impulse_magnitude() > 0
                if pressed or gap_mm < TOUCH_MM:
                    found.append(Contact(a, b, gap_mm, pressed))
        return found

    @property
    def force_scale(self) -> float:
        """The force in g mm/s² that one of Rapier's impulses stands for."""
        return 1 / (self.parameters.dt * CM_PER_MM)

    def manifold_points(self) -> list[ManifoldPoint]:
        """Return the deepest point of each manifold."""
        return [
            ManifoldPoint(
                b, a, manifold.data.normal.to_tuple(), min(each.dist for each in points) / CM_PER_MM, 0
            )
            for a, b, pair in self.pairs(None)
            for manifold in pair.manifolds
            if (points := manifold.points)
        ]

    def contact_forces(self, of: str | None) -> list[ContactForce]:
        """Return every point that touches or carries a force, or those of one piece, with that force."""
        # Only the Coulomb model reports its friction, so a copy of the world takes a step with that.
        twin = rapier.PhysicsWorld.restore(self.world.snapshot())
        twin.set_num_threads(1)
        twin.integration_parameters.friction_model = rapier.FrictionModel.COULOMB
        if any(len(pair.manifolds) > 1 for pair in twin.narrow_phase.contact_pairs()):
            # Rapier hides the points of pieces that meet in several places, unless it finds them afresh and
            # does not merge them.
            twin.integration_parameters.contact_clustering = False
            twin.integration_parameters.contact_recycling = False
            for name in self.bodies:
                twin.rigid_bodies[self.handles[name]].wake_up(True)
        twin.step()
        found, scale = [], self.force_scale / NEWTON
        for pair in twin.narrow_phase.contact_pairs():
            a, b = self._names[pair.collider1], self._names[pair.collider2]
            for manifold in pair.manifolds if of in (None, a, b) else ():
                if not (points := manifold.points):
                    continue
                data = manifold.data
                axes = _force_axes(-data.normal.to_ndarray().astype(float))
                for contact in data.solver_contacts:
                    point = points[contact.contact_id]
                    if point.impulse > 0 or point.dist < TOUCH_MM * CM_PER_MM:
                        at, _ = data.solver_contact_world_points(contact, twin.rigid_bodies)
                        force_n = np.dot((point.impulse, *point.tangent_impulse), axes) * scale
                        found.append(
                            ContactForce(
                                a, b, vector(at.to_ndarray() / CM_PER_MM), vector(axes[0]), vector(force_n)
                            )
                        )
        return found

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        """Return the other pieces that lie within a distance of a moving piece or a jaw."""
        layout = self._layout
        shape = (
            layout.shapes[layout.pincher.shape] if layout.pincher and name in JAWS else layout.shape_of(name)
        )
        # Grown shapes are kept, so the distance is rounded up to one of a few.
        grown_mm = distance_mm if distance_mm % 1 == 0 else 2 ** (math.ceil(4 * math.log2(distance_mm)) / 4)
        at, grown = collider_of(shape, grown_mm=grown_mm)
        place = self.world.rigid_bodies[self.handles[name]].position * at
        found: list[rapier.ColliderHandle] = []

        def keep(hit: rapier.ColliderHandle) -> bool:
            found.append(hit)
            return True

        self._fresh_queries().intersect_shape(place, grown, keep, _NOT_THE_PLANE)
        return {self._names[hit] for hit in found} - {name, *JAWS}

    def box_meets_a_piece(self, low: Vector, high: Vector) -> bool:
        """Say whether a box meets the box round any piece but the table."""
        corners = [(x * CM_PER_MM, y * CM_PER_MM, z * CM_PER_MM) for x, y, z in (low, high)]
        return self._fresh_queries().test_aabb(rapier.Aabb(*corners), _ONLY_PIECES)

    def depth_inside_mm(self, name: str, other: str) -> float:
        """Return how deep a moving piece reaches into another piece as they lie, or 0."""
        ours, theirs = (
            [solid_of(part).placed(self._pose_of(each)) for part in self._layout.shape_of(each).parts]
            for each in (name, other)
        )
        boxes = np.array([solid.bounds() for solid in theirs])
        return max(
            [0.0]
            + [
                -float(separations(solid, theirs[row], 0)[1][0])
                for solid in ours
                for low, high in [solid.bounds()]
                for row in np.flatnonzero(((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1))
            ]
        )

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        """Return where each line first meets a fixed piece, or its end if it meets none."""
        cast = self._fresh_queries().cast_ray
        rays = map(
            rapier.Ray,
            zip(*(starts.T * CM_PER_MM).tolist(), strict=True),
            zip(*((ends - starts).T * CM_PER_MM).tolist(), strict=True),
        )
        shares = [hit[1] if (hit := cast(ray, 1.0, True, _ONLY_FIXED)) else 1.0 for ray in rays]
        hits: Array = starts + (ends - starts) * np.array(shares)[:, None]
        return hits

    def lowest_mm(self, name: str) -> float:
        """Return the height of the lowest point of a moving piece."""
        return -self._reach_along(name, np.array([[0, 0, -1.0]]))

    def pieces_beneath(self, name: str, distance_mm: float, level_mm: float) -> set[str]:
        """Return the pieces near a piece that are wholly below a level, or none if any other is that near."""
        near = self.pieces_within(name, distance_mm)
        return (
            near
            if all(self._reach_along(each, np.array([[0, 0, 1.0]])) < level_mm for each in near)
            else set()
        )

    def set_passing(self, supports: Mapping[str, Collection[str]]) -> None:
        """Keep just these pieces from colliding with the supports that are listed for each."""
        gliders, glided_on = set(supports), set().union(*supports.values())
        changed = (gliders ^ self._gliders) | (glided_on ^ self._glided_on)
        self._gliders, self._glided_on = gliders, glided_on
        for name in sorted(changed):
            self._set_groups(name)

    def _note_contacts(self) -> None:
        """Take in the contacts that began or ended in the latest steps."""
        self._jaw_contacts = None
        for event in self._events.drain_collision_events():
            first, second = event.collider1, event.collider2
            if (a := self._names.get(first)) and (b := self._names.get(second)):
                if event.started:
                    self._neighbours[a][first, second], self._neighbours[b][second, first] = b, a
                else:
                    self._neighbours[a].pop((first, second), None)
                    self._neighbours[b].pop((second, first), None)

    def _set_groups(self, name: str) -> None:
        """Set what a piece collides with. A pair collides only if each is in a group that the other lists."""
        others = _PIECE | _JAW if name in self._glided_on else _PIECE | _JAW | _GLIDER
        if name == TABLE:
            groups = [(_SLAB, others), (_PLANE, others)] if self._is_exact else [(_SLAB, others)]
        elif name in JAWS:
            groups = [(_JAW, _PIECE | _GLIDER | _SLAB)]
        else:
            floor = _PLANE if self._is_exact and name not in self._near_the_edge else _SLAB
            groups = [(_GLIDER if name in self._gliders else _PIECE, others | floor)]
        for handle, (own, listed) in zip(self._colliders[name], groups, strict=True):
            self.world.colliders[handle].collision_groups = rapier.InteractionGroups(own, listed)

    def _pose_of(self, name: str) -> Pose:
        body = self.world.rigid_bodies[self.handles[name]]
        turn = body.rotation
        return pose(body.translation.to_ndarray() / CM_PER_MM, (turn.i, turn.j, turn.k, turn.w))

    def _reach_along(self, name: str, direction: Array) -> float:
        at = self._pose_of(name)
        return max(
            float(solid_of(part).placed(at).reach(direction)[0]) for part in self._layout.shape_of(name).parts
        )

    def _fresh_queries(self) -> rapier.QueryPipeline:
        if self._queries_are_stale:
            self.world.update_query_pipeline()
            self._queries_are_stale = False
        return self._queries


def _looking_for(groups: rapier.Group) -> rapier.InteractionGroups:
    return rapier.InteractionGroups(_PIECE, groups)


_NOT_THE_PLANE = rapier.QueryFilter(groups=_looking_for(_PIECE | _GLIDER | _SLAB))
_ONLY_PIECES = rapier.QueryFilter(groups=_looking_for(_PIECE | _GLIDER))
_ONLY_FIXED = rapier.QueryFilter.only_fixed().groups(_looking_for(_PIECE | _SLAB))


def _surface(collider: rapier.ColliderBuilder, material: Material) -> rapier.ColliderBuilder:
    rough = collider.density(0).friction(material.friction).friction_combine_rule(_MEAN)
    bouncy = rough.restitution(material.restitution).restitution_combine_rule(_MEAN)
    return bouncy.active_events(rapier.ActiveEvents.COLLISION_EVENTS)


def _force_axes(normal: Array) -> Array:
    """Return a contact's normal and the two tangents that Rapier gives it, by Duff's method."""
    x, y, z = normal.tolist()
    sign = math.copysign(1, z)
    scale = -1 / (sign + z)
    i, j, k = x * y * scale, sign + y * y * scale, -y
    return np.array([(x, y, z), (i, j, k), (y * k - z * j, z * i - x * k, x * j - y * i)])
