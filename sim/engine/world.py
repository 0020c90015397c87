"""A running simulation: built from a layout and a snapshot, and advanced a tick at a time."""

import hashlib
import math
from collections.abc import Container, Iterable
from functools import cached_property
from typing import Self

import numpy as np

from sim.engine.bullet.solver import Solver
from sim.engine.contact import TOUCH_MM, Contact, ContactForce, Push
from sim.engine.geometry import ORIGIN, Array, Pose, Vector, pose
from sim.engine.inputs import PincherCommand
from sim.engine.layout import JAWS, Layout, Snapshot, ticks
from sim.engine.pincher import Pincher
from sim.engine.rest import REST_TICKS, RestDetector
from sim.engine.stepping.pile import PileStepper
from sim.engine.stepping.stacks import StackStepper
from sim.engine.stepping.stepper import Stepper

SLEEP_TICKS = ticks(0.75)
FLOOR_MM = -750.0  # a piece that leaves the table is stopped here


def state_hash(poses: Array) -> str:
    """Return a digest of every bit of every pose."""
    return hashlib.sha256(poses.astype("<f8").tobytes()).hexdigest()[:16]


class World:
    """Simulates the pieces of a layout. On one build, the same inputs give the same poses, bit for bit.

    Once everything is still the world sleeps: it is no longer stepped, which keeps its contacts warm,
    until the pincher is about to touch something or a piece is added or removed. The pieces of a pile
    also sleep one by one.
    """

    def __init__(self, layout: Layout, snapshot: Snapshot) -> None:
        self.layout = layout
        self._start(snapshot)

    def _start(self, snapshot: Snapshot) -> None:
        self.asleep = False
        self.touched = False  # whether the pincher has yet come up against a piece, or the table been jolted
        self.stepped = False  # until then, no contact carries any force
        self.pincher: Pincher | None = None
        # A row for each of `layout.rows`, NaN while that piece is out of the world. Never changed in place.
        self.poses: Array = np.full((len(self.layout.rows), 7), np.nan)
        self.locked: set[str] = set()  # moving pieces that are fixed for now, and so not `present`
        self._rows: dict[str, int] = {}  # of the pieces that have a body, in the solver's order
        self._rest = RestDetector(self.layout)
        self._settled = False  # whether all has come to rest since it was last woken
        self._build(snapshot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the solver. The poses can still be read."""
        if "_solver" in vars(self):
            self._solver.close()

    def rebuild(self, snapshot: Snapshot) -> None:
        """Start afresh, exactly as a new world of this snapshot would, with no pincher."""
        self.close()
        for cached in ("_solver", "_stepper"):
            vars(self).pop(cached, None)
        self._start(snapshot)

    @property
    def present(self) -> tuple[str, ...]:
        """The moving pieces that are being simulated."""
        return tuple(self._rows)

    @property
    def steps(self) -> int:
        """The number of substeps that the latest tick took."""
        return 0 if self.asleep else self._stepper.steps

    @property
    def awake_count(self) -> int:
        """The number of pieces that the latest tick solved."""
        return 0 if self.asleep else self._solver.awake_count

    def pose_of(self, name: str) -> Pose:
        """Return where a moving piece is, or NaN while it is out of the world."""
        row = self.poses[self.layout.rows[name]]
        return pose(row[:3], row[3:])

    def snapshot(self, without: Iterable[str] = ()) -> Snapshot:
        """Return the pose of each piece that is present or locked, except those named."""
        return {name: self.pose_of(name) for name in sorted(self.locked.union(self.present) - set(without))}

    def place(self, name: str, at: Pose) -> None:
        """Put a moving piece into the world, at rest. For setting up; play goes through inputs."""
        joins_a_pile = self.layout.is_pile and name not in self._rows
        self.remove(name, wake=not joins_a_pile)
        self._create_body(name, at)
        self._set_row(name, at)
        if joins_a_pile:  # what it does not come near may sleep on
            self.asleep = self._settled = False
            self._rest.disturb(self.poses, self.layout.rows[name])
        else:
            self.wake()

    def remove(self, *names: str, wake: bool = True) -> None:
        """Take pieces out of the world. Leave it unwoken only if they touch nothing, or it is in motion."""
        for name in names:
            if name in self._rows:
                self._destroy_body(name)
            self._set_row(name, np.nan)
        if wake:
            self.wake()

    def lock(self, name: str) -> None:
        """Fix a piece that is present where it lies, until it is unlocked."""
        at = self.pose_of(name)
        self.remove(name, wake=False)
        self._solver.add_fixed(self.layout.by_name[name], at)
        self._set_row(name, at)
        self.locked.add(name)

    def unlock(self, name: str) -> None:
        """Let a locked piece move again."""
        self.locked.remove(name)
        self._solver.remove_fixed(name)
        self.place(name, self.pose_of(name))

    def add_pincher(self, start: PincherCommand) -> Pincher:
        """Put the layout's pincher into the world."""
        build = self.layout.pincher
        if build is None:
            raise ValueError("this layout has no pincher")
        self.pincher = Pincher(self._solver.add_gantry(build), build, start)
        self.poses = np.vstack([self.poses[: -len(JAWS)], self.pincher.jaw_poses()])
        return self.pincher

    def tick(self, command: PincherCommand | None = None) -> None:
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
            self._settled, self.stepped = self._settled or self.at_rest(), True
            if pincher:
                pincher.drive()
            pincher_mm = pincher.travel_mm if pincher and self.touched else None
            self._take_in(self._stepper.tick(self.poses, self._settled, pincher_mm), poses)
            if pincher:
                pincher.sense()
        elif pincher:
            pincher.glide()
        if pincher:
            poses[-len(JAWS) :] = pincher.jaw_poses()
        self.poses = poses

    def preload_contacts(self, steps: int) -> None:
        """Let contacts take up their load for some substeps, while no piece may gather speed.

        A new world has no contact forces, so its pile would drop and rebound by a fraction of a mm.
        """
        for _ in range(steps):
            self._stepper.preload()
            for name in self._rows:
                self._solver.set_velocity(name)

    def tilt(self, uphill: Vector, degrees: float) -> None:
        """Tip the table, by rotating gravity. `uphill` is a level unit vector."""
        angle = math.radians(degrees)
        down = -math.sin(angle) * np.array(uphill) - np.array([0, 0, math.cos(angle)])
        self._solver.set_gravity(down * self.layout.physics.gravity_mm_s2)
        self.wake()

    def knock(self, velocity_mm_s: Vector) -> None:
        """Jolt the table into this velocity at once. As the table sees it, each piece gains the opposite."""
        for name in self._rows:
            self._solver.add_velocity(name, np.negative(velocity_mm_s))
        self.wake()

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        """Set a piece moving, as fingers do that carry or throw it."""
        self.wake()
        self._solver.set_velocity(name, velocity_mm_s, spin_rad_s)

    def wake(self) -> None:
        """Step the world again, at least until everything has been still for a while."""
        self.asleep = self._settled = False
        self._rest.disturb(self.poses)

    def wake_pieces(self, names: Iterable[str]) -> None:
        """Wake the world, and see that these pieces are among those that it solves."""
        self.wake()

    def sleep(self) -> None:
        """Stop stepping the world, unless its scene forbids sleeping."""
        if self.layout.physics.sleeping and not self.asleep:
            self.asleep = True
            self._rest.calm()

    def at_rest(self, ignoring: Container[str] = (), for_ticks: int = REST_TICKS) -> bool:
        """Say whether every piece but those ignored has been still for so long."""
        return self.asleep or not any(
            name in self._rows and name not in ignoring for name in self._rest.restless(for_ticks)
        )

    def warnings(self) -> list[str]:
        """Return a sentence for each way in which the world has so far been beyond the solver."""
        return self._stepper.warnings()

    def contacts(self, of: str | None = None) -> list[Contact]:
        """Return every touching point, or those of one moving piece or the table, which is then `a`."""
        return self._solver.contacts(of)

    def contact_forces(self) -> list[ContactForce]:
        """Return how hard the pieces pressed together at each point in the latest substep."""
        return self._solver.contact_forces()

    def pushes(self) -> list[Push]:
        """Return where pieces pressed together in the latest substep, and the force with its friction."""
        return self._solver.pushes()

    def jaw_contacts(self) -> list[Contact]:
        """Return every point where a jaw, which is `a`, touches something."""
        return self._solver.jaw_contacts()

    def depth_inside_mm(self, name: str, other: str) -> float:
        """Return how deep a moving piece reaches into any other piece as they lie, or 0."""
        return self._solver.depth_inside_mm(name, other)

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        """Return the other pieces, fixed or moving, that lie within a distance of a moving piece."""
        return self._solver.pieces_within(name, distance_mm)

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        """Return where each line first meets a fixed piece, or its end if it meets none."""
        return self._solver.cast_at_fixed(starts, ends)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.layout)

    @cached_property
    def _stepper(self) -> Stepper:
        if self.layout.is_pile:
            return PileStepper(self._solver, self.layout, self._rest)
        return StackStepper(self._solver, self.layout)

    def _build(self, snapshot: Snapshot) -> None:
        for piece in self.layout.pieces:
            if piece.fixed_at is not None:
                self._solver.add_fixed(piece, piece.fixed_at)
            elif piece.name in snapshot:
                self.place(piece.name, snapshot[piece.name])

    def _create_body(self, name: str, at: Pose) -> None:
        self._solver.add_moving(self.layout.by_name[name], at)
        self._rows[name] = self.layout.rows[name]
        self._stepper.add(name)

    def _destroy_body(self, name: str) -> None:
        self._solver.remove(name)
        del self._rows[name]

    def _set_row(self, name: str, value: Pose | float) -> None:
        self.poses = self.poses.copy()
        self.poses[self.layout.rows[name]] = value

    def _take_in(self, read: Array, poses: Array) -> None:
        poses[list(self._rows.values())] = read
        travels_mm2 = self._rest.watch(poses)
        self._stepper.follow(travels_mm2)
        if travels_mm2 is not None and read[:, 2].min(initial=0) < FLOOR_MM:
            for name, height in zip(tuple(self._rows), read[:, 2], strict=True):
                if height < FLOOR_MM:
                    self._destroy_body(name)

    def _about_to_touch(self, pincher: Pincher) -> bool:
        margin = pincher.travel_mm + TOUCH_MM
        return self._solver.jaws_are_near_a_piece(*pincher.bounds(margin), margin)


def prepare_colliders(layout: Layout) -> None:
    """Do now the work that the first world of a layout would do once, so that play never waits for it."""
    if not layout.is_pile:
        one_of_each = {piece.shape: piece.name for piece in layout.moving}
        World(layout, dict.fromkeys(one_of_each.values(), pose(ORIGIN))).close()
