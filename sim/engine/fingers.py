"""Fingers that pick pieces up and carry them. Each stays a rigid body, and shoves what it bumps."""

import math

import numpy as np

from sim.engine.geometry import (
    ORIGIN,
    Array,
    Pose,
    capped,
    compose,
    from_degrees,
    inverse,
    pose,
    rotate,
    rotation_between,
    vector,
)
from sim.engine.inputs import Hold
from sim.engine.layout import Snapshot, ticks
from sim.engine.world import World

_GAIN_PER_S = 30.0  # Each tick closes half of the remaining distance.
_SPEED_MM_S = 1100.0
_LOWERING_MM_S = 330.0
_SPIN_RAD_S = 12.0
_ARRIVED_MM = 2.0
_RISE_FIRST_MM = 3.0  # A piece this far below its goal first goes straight up, to clear its neighbours.
_MAX_CATCH_UP_TICKS = ticks(1.5)
_MAX_LOWERING_TICKS = ticks(1.5)


def keeping_place(piece: Pose, leader: Pose, goal: Pose) -> Pose:
    """Return a piece's pose once its leader has gone to a goal. It turns only about the vertical."""
    _, _, z, w = compose(goal[3:], inverse(leader[3:]))
    yaw = from_degrees(0, 0, math.degrees(2 * math.atan2(z, w)))
    return pose(rotate(yaw, np.subtract(piece[:3], leader[:3])) + goal[:3], compose(yaw, piece[3:]))


class Fingers:
    """Carries a piece or a group towards the pose that a `Hold` asks for, by setting their velocities."""

    def __init__(self, world: World, takes_groups: bool = False) -> None:
        self._world = world
        self._takes_groups = takes_groups
        self._hold: Hold | None = None
        self._taken_from: Snapshot = {}
        self._in_hand: list[str] = []  # The lowest is first, since a stack lands in that order.
        self._catching_up = self._lowering = 0

    @property
    def held(self) -> str | None:
        """The name of the piece being carried, or of the one that leads a group, if any."""
        return self._hold.piece if self._hold else None

    def steer(self, hold: Hold | None) -> str | None:
        """Follow a hold for the coming tick, and return the piece that has just been released, if any.

        Call it before each tick of the world.
        A piece that is being let go is set down before another is taken.
        """
        if self._hold is None:
            # A command outlasts the release, so only a fresh one takes a piece.
            if hold and not hold.letting_go and hold.piece in self._world.present:
                self._take(hold)
        elif not self._hold.letting_go:
            self._hold = hold if hold and hold.piece == self.held else self._hold.replace(letting_go=True)
        if self._hold is None or self._move(self._hold):
            return None
        released, self._hold = self.held, None
        return released

    def _take(self, hold: Hold) -> None:
        world = self._world
        along = set(hold.along if self._takes_groups else ())
        names = [name for name in world.present if name == hold.piece or world.layout.rows[name] in along]
        self._taken_from = {name: world.pose_of(name) for name in names}
        self._in_hand = sorted(names, key=lambda name: self._taken_from[name][2])
        self._hold, self._catching_up, self._lowering = hold, 0, 0

    def _move(self, hold: Hold) -> bool:
        """Set the velocity of each piece in hand for one tick, and say whether any is still held."""
        world, present = self._world, set(self._world.present)
        self._in_hand = [name for name in self._in_hand if name in present]
        errors = {name: self._errors(name, hold) for name in self._in_hand}
        if hold.letting_go:
            self._catching_up += 1
            arrived = all(
                math.hypot(*way) < _ARRIVED_MM and math.hypot(*rotation) < 0.05
                for way, rotation in errors.values()
            )
            if self._lowering or arrived or self._catching_up > _MAX_CATCH_UP_TICKS:
                self._lowering += 1
        for name, (way, rotation) in errors.items():
            if self._lowering > _MAX_LOWERING_TICKS or (self._lowering and self._has_landed(name)):
                world.set_velocity(name, ORIGIN, ORIGIN)
                self._in_hand.remove(name)
            else:
                self._drive(name, way, rotation)
        return bool(self._in_hand)

    def _errors(self, name: str, hold: Hold) -> tuple[Array, Array]:
        """Return the shift and the rotation that would take a piece to where the hold wants it."""
        now, goal = self._world.pose_of(name), hold.at
        if name != hold.piece:
            goal = keeping_place(self._taken_from[name], self._taken_from[hold.piece], goal)
        return np.subtract(goal[:3], now[:3]), rotation_between(now[3:], goal[3:])

    def _has_landed(self, name: str) -> bool:
        return any(each.pressed and each.b not in self._in_hand for each in self._world.contacts(name))

    def _drive(self, name: str, way: Array, rotation: Array) -> None:
        world, velocity = self._world, way * _GAIN_PER_S
        velocity[:2] = capped(velocity[:2], _SPEED_MM_S) * np.clip(2 - way[2] / _RISE_FIRST_MM, 0, 1)
        velocity = capped(velocity, _SPEED_MM_S)
        if self._lowering:
            velocity[2] = -_LOWERING_MM_S
        # The piece falls freely during the tick, so it starts upwards by as much as gravity will take.
        velocity[2] += world.layout.physics.gravity_mm_s2 * world.backend.mean_fall_s
        world.set_velocity(name, vector(velocity), vector(capped(rotation * _GAIN_PER_S, _SPIN_RAD_S)))
