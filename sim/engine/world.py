"""A running simulation: built from a layout and a snapshot, and advanced a tick at a time."""

import hashlib
import math
from collections.abc import Container, Iterable
from typing import Self

import numpy as np

from sim.engine.backend import TOUCH_MM, Backend, Contact, ContactForce, backend_type
from sim.engine.geometry import ORIGIN, Array, Pose, Vector, pose
from sim.engine.inputs import PincherCommand
from sim.engine.layout import JAWS, Layout, Snapshot, ticks
from sim.engine.pincher import Pincher
from sim.engine.rest import REST_TICKS, RestDetector

SLEEP_TICKS = ticks(0.75)  # A world that has been still for this long goes to sleep.
FLOOR_MM = -750.0  # A piece that falls off the table is stopped at this height.


def state_hash(poses: Array) -> str:
    """Return a digest of every bit of every pose."""
    return hashlib.sha256(poses.astype("<f8").tobytes()).hexdigest()[:16]


class World:
    """Simulates the pieces of a layout. On one build, the same inputs give the same poses, bit for bit.

    Once everything is still the world sleeps, until the pincher is about to touch something or the pieces
    are disturbed. Use it as a context manager, or call `close`.
    """

    def __init__(self, layout: Layout, snapshot: Snapshot) -> None:
        self.layout = layout
        self._start(snapshot)

    def _start(self, snapshot: Snapshot) -> None:
        layout = self.layout
        self.backend: Backend = backend_type(layout.physics.engine)(layout)
        self.touched = False  # It is set once the pincher has met a piece, or the table has been jolted.
        self.pincher: Pincher | None = None
        # There is a row for each of `layout.rows`, which is NaN while that piece is out of the world.
        # The array is replaced and never changed, so callers may keep it.
        self.poses: Array = np.full((len(layout.rows), 7), np.nan)
        self.locked: set[str] = set()  # These moving pieces are fixed for now, and so are not `present`.
        self._present: dict[str, int] = {}  # Each name gives its row.
        self._rest = RestDetector(layout)
        for piece in layout.pieces:
            if piece.fixed_at is not None:
                self.backend.add(piece, piece.fixed_at, fixed=True)
            elif piece.name in snapshot:
                self._add(piece.name, snapshot[piece.name])
                self.poses[layout.rows[piece.name]] = snapshot[piece.name]
        if not (self.asleep and layout.physics.sleeping):
            self.wake()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the back end. The poses can still be read."""
        self.backend.close()

    def rebuild(self, snapshot: Snapshot) -> None:
        """Start afresh, exactly as a new world of this snapshot would, with no pincher."""
        self.close()
        self._start(snapshot)

    @property
    def present(self) -> tuple[str, ...]:
        """The moving pieces that are being simulated."""
        return tuple(self._present)

    @property
    def asleep(self) -> bool:
        """Whether ticks leave every piece where it is, at no cost."""
        return self.backend.asleep

    def pose_of(self, name: str) -> Pose:
        """Return where a moving piece is, or NaN while it is out of the world."""
        x, y, z, i, j, k, w = self.poses[self.layout.rows[name]].tolist()
        return x, y, z, i, j, k, w

    def snapshot(self, without: Iterable[str] = ()) -> Snapshot:
        """Return the pose of each piece that is present or locked, except those named."""
        return {name: self.pose_of(name) for name in sorted(self.locked.union(self.present) - set(without))}

    def place(self, name: str, at: Pose) -> None:
        """Put a moving piece into the world at rest, and wake the world. Play uses inputs instead."""
        is_new = name not in self._present
        self.set_down(name, at)
        self.backend.wake([name])
        # Other pieces may have rested on one that was already here, but not on a new one.
        self._rest.disturb(self.poses, self.layout.rows[name] if is_new else slice(None))

    def carry(self, name: str, at: Pose) -> None:
        """Show a piece in the air, outside the simulation, where it touches nothing."""
        self.remove(name, wake=False)
        self._set_row(name, at)

    def set_down(self, name: str, at: Pose) -> None:
        """Put a piece where it will rest, without waking the world."""
        self.carry(name, at)
        self._add(name, at)

    def remove(self, *names: str, wake: bool = True) -> None:
        """Take pieces out of the world.

        Pass `wake=False` only if the world is already awake or nothing rests on these pieces. Otherwise
        what rested on them would hang in the air.
        """
        for name in names:
            if name in self._present:
                self._stop_simulating(name)
            self._set_row(name, np.nan)
        if wake:
            self.wake()

    def lock(self, name: str) -> None:
        """Fix a piece that is present where it lies, until it is unlocked."""
        at = self.pose_of(name)
        self.carry(name, at)
        self.backend.add(self.layout.by_name[name], at, fixed=True)
        self.locked.add(name)

    def unlock(self, name: str) -> None:
        """Let a locked piece move again."""
        self.locked.remove(name)
        self.backend.remove(name)
        self.place(name, self.pose_of(name))

    def add_pincher(self, start: PincherCommand) -> Pincher:
        """Put the layout's pincher into the world."""
        build = self.layout.pincher
        if build is None:
            raise ValueError("this layout has no pincher")
        jaw_length_mm = self.layout.shapes[build.shape].below()
        self.pincher = Pincher(self.backend.add_pincher(build), build, jaw_length_mm, start)
        self.poses = np.vstack([self.poses[: -len(JAWS)], self.pincher.jaw_poses()])
        return self.pincher

    def tick(self, command: PincherCommand | None = None) -> None:
        """Advance by one sixtieth of a second."""
        pincher = self.pincher
        if self.layout.physics.sleeping and not self.asleep and self.at_rest(for_ticks=SLEEP_TICKS):
            self.sleep()
        if pincher:
            pincher.steer(command)
            if (self.asleep or not self.touched) and self._about_to_touch(pincher):
                self.touched = True
                self.backend.wake()
        poses = self.poses.copy()
        if not self.asleep:
            self._simulate(poses)
        elif pincher:
            pincher.glide()
        if pincher:
            poses[-len(JAWS) :] = pincher.jaw_poses()
        self.poses = poses

    def take_weight(self) -> None:
        """Let the contacts of a new world take up their load, so that its pieces do not drop and rebound."""
        self.backend.take_weight()

    def tilt(self, uphill: Vector, degrees: float) -> None:
        """Tip the table, by rotating gravity. `uphill` is a level unit vector."""
        angle = math.radians(degrees)
        down = -math.sin(angle) * np.array(uphill) - np.array([0, 0, math.cos(angle)])
        self.wake(self._present)
        self.backend.set_gravity(down * self.layout.physics.gravity_mm_s2)

    def knock(self, velocity_mm_s: Vector) -> None:
        """Jolt the table into this velocity at once. As the table sees it, each piece gains the opposite."""
        self.wake(self._present)
        for name in self._present:
            self.backend.add_velocity(name, np.negative(velocity_mm_s))

    def set_velocity(self, name: str, velocity_mm_s: Vector, spin_rad_s: Vector) -> None:
        """Set a piece moving, as fingers do that carry or throw it."""
        self.wake([name])
        self.backend.set_velocity(name, velocity_mm_s, spin_rad_s)

    def velocities(self) -> Array:
        """Return each moving piece's velocity in mm/s and spin in rad/s, in the rows of `poses`."""
        return self.backend.velocities()

    def wake(self, names: Iterable[str] = ()) -> None:
        """Simulate again until everything has been still for a while. Name any pieces that lost a support."""
        self.backend.wake(names)
        self._rest.disturb(self.poses)

    def sleep(self) -> None:
        """Put the world to sleep now, unless its scene forbids sleeping."""
        if self.layout.physics.sleeping and not self.asleep:
            self.backend.sleep()
            self._rest.calm()

    def at_rest(self, ignoring: Container[str] = (), for_ticks: int = REST_TICKS) -> bool:
        """Say whether every piece but those ignored has been still for this many ticks, and will stay so."""
        if self.asleep:
            return True
        for name in self._rest.restless(for_ticks):
            if name in self._present and name not in ignoring:
                return False
        return not self.backend.is_collapsing

    def warnings(self) -> list[str]:
        """Return a sentence for each way in which the world has so far been beyond the engine."""
        return self.backend.warnings()

    def contacts(self, of: str | None = None) -> list[Contact]:
        """Return every touching point, or those of one moving piece or the table, which is then `a`."""
        return self.backend.contacts(of)

    def touching(self, name: str) -> set[str]:
        """Return the names of all that touches a moving piece or the table, or nearly does."""
        return self.backend.touching(name)

    def contact_forces(self, of: str | None = None) -> list[ContactForce]:
        """Return every touching or loaded point, or one piece's, with its force at the end of the tick."""
        return self.backend.contact_forces(of)

    def jaw_contacts(self) -> list[Contact]:
        """Return every point where a jaw, which is `a`, touches something."""
        return self.backend.jaw_contacts()

    def depth_inside_mm(self, name: str, other: str) -> float:
        """Return how deep a moving piece reaches into another piece as they lie, or 0."""
        return self.backend.depth_inside_mm(name, other)

    def pieces_within(self, name: str, distance_mm: float) -> set[str]:
        """Return the other pieces, fixed or moving, that lie within a distance of a moving piece."""
        return self.backend.pieces_within(name, distance_mm)

    def cast_at_fixed(self, starts: Array, ends: Array) -> Array:
        """Return where each line first meets a fixed piece, or its end if it meets none."""
        return self.backend.cast_at_fixed(starts, ends)

    def _add(self, name: str, at: Pose) -> None:
        self.backend.add(self.layout.by_name[name], at, fixed=False)
        self._present[name] = self.layout.rows[name]

    def _stop_simulating(self, name: str) -> None:
        self.backend.remove(name)
        del self._present[name]

    def _set_row(self, name: str, value: Pose | float) -> None:
        self.poses = self.poses.copy()
        self.poses[self.layout.rows[name]] = value

    def _simulate(self, poses: Array) -> None:
        """Have the back end take one tick, and write the result into `poses`."""
        pincher, rest = self.pincher, self._rest
        rest.has_settled = rest.has_settled or self.at_rest()
        if pincher:
            pincher.drive()
        self.backend.tick(poses, rest, pincher.travel_mm if pincher and self.touched else None)
        if pincher:
            pincher.sense()
        rest.watch(poses)
        if rest.farthest_mm and np.count_nonzero(below := poses[:, 2] < FLOOR_MM):
            for name in [name for name, row in self._present.items() if below[row]]:
                self._stop_simulating(name)

    def _about_to_touch(self, pincher: Pincher) -> bool:
        margin = pincher.travel_mm + TOUCH_MM
        return self.backend.jaws_are_near_a_piece(*pincher.bounds(margin), margin)


def prepare_colliders(layout: Layout) -> None:
    """Build one piece of each shape now, so that the back end has cached its colliders before play."""
    one_of_each = {piece.shape: piece.name for piece in layout.moving}
    with World(layout, dict.fromkeys(one_of_each.values(), pose(ORIGIN))) as world:
        world.wake()
