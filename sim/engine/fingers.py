"""Fingers that pick a piece up and carry it. It stays a rigid body, and shoves what it bumps."""

import math

import numpy as np

from sim.engine.geometry import ORIGIN, capped, rotation_between, vector
from sim.engine.inputs import Hold
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World

_GAIN_PER_S = 30.0  # each tick closes half of the remaining distance
_SPEED_MM_S = 1100.0
_LOWERING_MM_S = 330.0
_SPIN_RAD_S = 12.0
_ARRIVED_MM = 2.0
_RISE_FIRST_MM = 3.0  # a piece that is lower than this goes straight up, clear of its neighbours
_MAX_CATCH_UP_TICKS = ticks(1.5)
_MAX_LOWERING_TICKS = ticks(1.5)


class Fingers:
    """Carries one piece at a time towards the pose that a `Hold` asks for, by setting its velocity."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._hold: Hold | None = None
        self._catching_up = self._lowering = 0

    @property
    def held(self) -> str | None:
        """The name of the piece being carried, if any."""
        return self._hold.piece if self._hold else None

    def steer(self, hold: Hold | None) -> str | None:
        """Follow a hold for the coming tick, and return the piece that has just been released, if any.

        Call it before each tick of the world.
        A piece that is being let go is set down before another is taken.
        """
        if self._hold is None:
            # A command outlasts the release, so only a fresh one takes a piece.
            if hold and not hold.letting_go and hold.piece in self._world.present:
                self._hold, self._catching_up, self._lowering = hold, 0, 0
        elif not self._hold.letting_go:
            self._hold = hold if hold and hold.piece == self.held else self._hold.replace(letting_go=True)
        if self._hold is None or self._move(self._hold):
            return None
        released, self._hold = self.held, None
        return released

    def _move(self, hold: Hold) -> bool:
        """Set the held piece's velocity for one tick, and say whether it is still held."""
        world = self._world
        if hold.piece not in world.present:
            return False
        now = world.pose_of(hold.piece)
        error = np.subtract(hold.at[:3], now[:3])
        velocity = error * _GAIN_PER_S
        velocity[:2] = capped(velocity[:2], _SPEED_MM_S) * np.clip(2 - error[2] / _RISE_FIRST_MM, 0, 1)
        velocity = capped(velocity, _SPEED_MM_S)
        rotation = rotation_between(now[3:], hold.at[3:])
        if hold.letting_go:
            self._catching_up += 1
            arrived = math.hypot(*error) < _ARRIVED_MM and math.hypot(*rotation) < 0.05
            if self._lowering or arrived or self._catching_up > _MAX_CATCH_UP_TICKS:
                self._lowering += 1
                velocity[2] = -_LOWERING_MM_S
                if self._lowering > _MAX_LOWERING_TICKS or any(
                    contact.pressed for contact in world.contacts(hold.piece)
                ):
                    world.set_velocity(hold.piece, ORIGIN, ORIGIN)
                    return False
        physics = world.layout.physics
        rate = world.steps * TICKS_PER_SECOND or math.inf
        # What gravity takes from the mean speed over the substeps of one tick.
        velocity[2] += physics.gravity_mm_s2 * (1 / TICKS_PER_SECOND + 1 / rate) / 2
        world.set_velocity(hold.piece, vector(velocity), vector(capped(rotation * _GAIN_PER_S, _SPIN_RAD_S)))
        return True
