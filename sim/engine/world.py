"""A running simulation: built from a layout and a snapshot, and advanced a tick at a time."""

import hashlib
import math
from collections.abc import Container, Iterable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from sim.engine.bodies import FIXED_GROUP, BodyFactory, units
from sim.engine.bullet import UNITS_PER_MM, Client, pybullet
from sim.engine.geometry import ORIGIN, Array, Pose, Vector, pose
from sim.engine.layout import JAWS, TABLE, Layout, Snapshot, ticks
from sim.engine.pace import Pace
from sim.engine.pincher import JAW_LINKS, Command, Pincher
from sim.engine.stillness import Stillness

TOUCH_MM = 0.25  # surfaces nearer than this touch
REST_TICKS = ticks(0.25)
SLEEP_TICKS = ticks(0.75)
FLOOR_MM = -750.0  # a piece that leaves the table is stopped here

_BOUNCE_SPEED_MM_S = 100.0  # slower impacts do not bounce, or resting pieces would jitter
_MAX_RAYS = 1000  # in one batch


class Contact(NamedTuple):
    a: str
    b: str
    gap_mm: float  # negative where they overlap
    pressed: bool


def state_hash(poses: Array) -> str:
    """A digest of every bit of every pose."""
    return hashlib.sha256(poses.astype("<f8").tobytes()).hexdigest()[:16]


class World:
    """The same layout, snapshot and commands give the same poses, bit for bit, on one build.

    A world sleeps as a whole: once everything is still it is no longer stepped, which keeps its
    contacts warm, until the pincher is about to touch something or a piece is added or removed.
    """

    def __init__(self, layout: Layout, snapshot: Snapshot) -> None:
        self.layout = layout
        self.asleep = False
        self.touched = False  # whether the pincher has yet come up against anything but the table
        self.pincher: Pincher | None = None
        # A row for each of `layout.rows`, NaN while that piece is out of the world. Never changed in place.
        self.poses: Array = np.full((len(layout.rows), 7), np.nan)
        self._bodies: dict[str, int] = {}
        self._rows = np.empty(0, dtype=np.intp)  # of those bodies, in their order
        self._names: dict[int, str] = {}
        self._stillness = Stillness(layout)
        self._settled = False  # whether all has come to rest since it was last woken
        self._build(snapshot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if "_factory" in vars(self):
            self._client.close()
            self._factory.close()

    @property
    def present(self) -> tuple[str, ...]:
        """The moving pieces that are being simulated."""
        return tuple(self._bodies)

    @property
    def steps(self) -> int:
        """How many of the solver's steps the latest tick took."""
        return 0 if self.asleep else self._pace.steps

    def pose_of(self, name: str) -> Pose:
        row = self.poses[self.layout.rows[name]]
        return pose(row[:3], row[3:])

    def snapshot(self, without: Iterable[str] = ()) -> Snapshot:
        left_out = set(without)
        return {name: self.pose_of(name) for name in sorted(self.present) if name not in left_out}

    def place(self, name: str, at: Pose) -> None:
        """Put a moving piece into the world, at rest. For setting up; play goes through a hand."""
        self.remove(name)
        self._embody(name, at)
        self._set_row(name, at)
        self.wake()

    def remove(self, name: str) -> None:
        self.take_away([name])
        self.wake()

    def take_away(self, names: Iterable[str]) -> None:
        """Remove pieces that touch none of the others, which therefore rest on as they were."""
        for name in names:
            if name in self._bodies:
                self._discard(name)
            self._set_row(name, np.nan)

    def add_pincher(self, start: Command) -> Pincher:
        build = self.layout.pincher
        if build is None:
            raise ValueError("this layout has no pincher")
        jaw = self._factory.collider(build.shape)
        self.pincher = Pincher(self._client, self.layout, build, jaw, start)
        self.poses = np.vstack([self.poses[: -len(JAWS)], self.pincher.jaw_poses()])
        return self.pincher

    def tick(self, command: Command | None = None) -> None:
        """Advance by one sixtieth of a second."""
        pincher = self.pincher
        if self.layout.physics.sleeping and self.at_rest(for_ticks=SLEEP_TICKS):
            self.sleep()
        if pincher:
            pincher.steer(command)
            if (self.asleep or not self.touched) and self._about_to_touch(pincher):
                self.touched, self.asleep = True, False
        poses = self.poses.copy()
        if not self.asleep:
            self._settled = self._settled or self.at_rest()
            self._pace.choose(self._settled, pincher.travel_mm if pincher and self.touched else None)
            if pincher:
                pincher.drive()
            for _ in range(self._pace.steps):
                self._pace.step()
            self._read(poses)
            if pincher:
                pincher.sense()
        elif pincher:
            pincher.glide()
        if pincher:
            poses[-len(JAWS) :] = pincher.jaw_poses()
        self.poses = poses

    def seat(self, steps: int) -> None:
        """Let contacts take up their load while no piece may gather speed.

        A new world has no contact forces, so its pile would drop and rebound by a fraction of a mm.
        """
        self._pace.choose(settled=False)
        for _ in range(steps):
            self._pace.step()
            for body in self._bodies.values():
                self._client.resetBaseVelocity(body, ORIGIN, ORIGIN)

    def tilt(self, uphill: Vector, degrees: float) -> None:
        """Tip the table, by turning gravity. `uphill` is a level unit vector."""
        angle = math.radians(degrees)
        down = -math.sin(angle) * np.array(uphill) - np.array([0, 0, math.cos(angle)])
        self._client.setGravity(*units(down * self.layout.physics.gravity_mm_s2))
        self.wake()

    def knock(self, velocity_mm_s: Vector) -> None:
        """Jolt the table into this velocity at once. As the table sees it, each piece gains the opposite."""
        for body in self._bodies.values():
            linear, angular = self._client.getBaseVelocity(body)
            self._client.resetBaseVelocity(body, np.subtract(linear, units(velocity_mm_s)).tolist(), angular)
        self.wake()

    def impel(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        """Set a piece moving, as fingers do that carry or throw it."""
        self.wake()
        self._client.resetBaseVelocity(self._bodies[name], units(velocity_mm_s), spin_rad_s)

    def wake(self) -> None:
        self.asleep = self._settled = False
        self._stillness.disturb(self.poses)

    def sleep(self) -> None:
        self.asleep = self.layout.physics.sleeping

    def at_rest(self, ignoring: Container[str] = (), for_ticks: int = REST_TICKS) -> bool:
        return self.asleep or not any(
            name in self._bodies and name not in ignoring for name in self._stillness.restless(for_ticks)
        )

    def contacts(self, of: str | None = None) -> list[Contact]:
        """Every touching point, or those of one moving piece or the table, which is then `a`."""
        if of is None:
            return self._touching(self._client.getContactPoints())
        body = self._table if of == TABLE else self._bodies[of]
        return self._touching(self._client.getContactPoints(body))

    def jaw_contacts(self) -> list[Contact]:
        """Every point where a jaw, which is `a`, touches something."""
        return self._touching(self._client.getContactPoints(self.pincher.body)) if self.pincher else []

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        """Where each line first meets a fixed piece, or its end if it meets none."""
        shares = [
            hit[2]
            for first in range(0, len(starts), _MAX_RAYS)
            for hit in self._client.rayTestBatch(
                (starts[first : first + _MAX_RAYS] * UNITS_PER_MM).tolist(),
                (ends[first : first + _MAX_RAYS] * UNITS_PER_MM).tolist(),
                collisionFilterMask=FIXED_GROUP,
            )
        ]
        hits: Array = starts + (ends - starts) * np.array(shares)[:, None]
        return hits

    @property
    def _table(self) -> int:
        return next(body for body, name in self._names.items() if name == TABLE)

    @cached_property
    def _client(self) -> Client:
        return Client()

    @cached_property
    def _factory(self) -> BodyFactory:
        return BodyFactory(self._client, self.layout)

    def _build(self, snapshot: Snapshot) -> None:
        self._configure()
        for piece in self.layout.pieces:
            if piece.fixed_at is not None:
                self._names |= dict.fromkeys(self._factory.fixed(piece, piece.fixed_at), piece.name)
            elif piece.name in snapshot:
                self.place(piece.name, snapshot[piece.name])

    def _embody(self, name: str, at: Pose) -> int:
        body = self._factory.moving(self.layout.by_name[name], at)
        self._bodies[name], self._names[body] = body, name
        self._rows = np.append(self._rows, self.layout.rows[name])
        return body

    def _configure(self) -> None:
        physics = self.layout.physics
        self._client.resetSimulation(pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD)  # no soft bodies to step
        self._client.setGravity(*units((0, 0, -physics.gravity_mm_s2)))
        self._client.setPhysicsEngineParameter(
            solverResidualThreshold=0,
            frictionERP=0.8,  # how firmly a friction anchor draws a slipping contact back
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            # With split impulses, an overlap of over 0.4 mm is left as it is under load.
            useSplitImpulse=0,
            restitutionVelocityThreshold=_BOUNCE_SPEED_MM_S * UNITS_PER_MM,
        )
        self._pace = Pace(self._client, self.layout)

    def _set_row(self, name: str, value: Pose | float) -> None:
        self.poses = self.poses.copy()
        self.poses[self.layout.rows[name]] = value

    def _discard(self, name: str) -> None:
        body = self._bodies.pop(name)
        del self._names[body]
        self._rows = self._rows[self._rows != self.layout.rows[name]]
        self._client.removeBody(body)

    def _read(self, poses: Array) -> None:
        poses[self._rows] = read = self._client.poses(self._bodies.values())
        travels_mm2 = self._stillness.watch(poses)
        self._pace.follow(travels_mm2)
        if travels_mm2 is not None and read[:, 2].min(initial=0) < FLOOR_MM:
            for name, height in zip(tuple(self._bodies), read[:, 2], strict=True):
                if height < FLOOR_MM:
                    self._discard(name)

    def _about_to_touch(self, pincher: Pincher) -> bool:
        margin = pincher.travel_mm + TOUCH_MM
        low, high = pincher.bounds(margin)
        near = self._client.getOverlappingObjects(units(low.tolist()), units(high.tolist())) or ()
        return any(
            self._client.getClosestPoints(pincher.body, body, margin * UNITS_PER_MM)
            for body, _ in near
            if self._names.get(body, TABLE) != TABLE
        )

    def _touching(self, points: Iterable[tuple[Any, ...]]) -> list[Contact]:
        def name(body: int, link: int) -> str:
            return self._names[body] if link < 0 else JAWS[JAW_LINKS.index(link)]

        return [
            Contact(name(a, link_a), name(b, link_b), gap / UNITS_PER_MM, force > 0)
            for _, a, b, link_a, link_b, _, _, _, gap, force, *_ in points
            if force > 0 or gap < TOUCH_MM * UNITS_PER_MM
        ]
