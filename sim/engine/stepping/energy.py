"""Keeps bounces from making energy.

Bullet bounces each point of a contact by itself. With several points, or with friction, a very bouncy
piece can then leave with more energy than it brought. Just that gain is taken back.
"""

import math

import numpy as np

from sim.engine.bullet.solver import Solver
from sim.engine.geometry import Array, rotate, vector
from sim.engine.stepping.members import Members
from sim.engine.stepping.motion import LIVELY_MM_S

BOUNCY = 0.5  # a piece with less restitution loses more in any bounce than it could gain


class EnergyGuard:
    """Notes the energy before a tick, and afterwards slows the moving pieces if it has risen."""

    def __init__(
        self, solver: Solver, members: Members, poses: Array, velocities: Array, substep_s: float
    ) -> None:
        self._solver, self._members, self._substep_s = solver, members, substep_s
        self._was_moving = members.speeds(velocities) > LIVELY_MM_S
        self._before = self._kinetic(poses, velocities) + self._potential(poses, velocities)

    def take_back_any_gain(self, poses: Array) -> None:
        """Call with the poses after the tick."""
        members, velocities = self._members, self._solver.velocities()
        moving = self._was_moving | (members.speeds(velocities) > LIVELY_MM_S)
        kinetic = self._kinetic(poses, velocities)
        gain = (kinetic + self._potential(poses, velocities) - self._before)[moving].sum()
        spare = kinetic[moving].sum()
        if (members.restitutions[moving] > BOUNCY).any() and gain > 1e-9 * spare > 0:
            slowed = velocities * math.sqrt(max(1 - gain / spare, 0))
            for row in np.flatnonzero(moving):
                self._solver.set_velocity(
                    members.names[row], vector(slowed[row, :3]), vector(slowed[row, 3:])
                )

    def _kinetic(self, poses: Array, velocities: Array) -> Array:
        linear, own_spin = velocities[:, :3], rotate(poses[:, 3:] * (-1, -1, -1, 1), velocities[:, 3:])
        twice: Array = np.vecdot(linear, linear) + np.vecdot(self._members.inertias * own_spin, own_spin)
        return self._members.grams * twice / 2

    def _potential(self, poses: Array, velocities: Array) -> Array:
        """Return it as it was half a substep ago, which is the form that Bullet's free flight conserves."""
        places = poses[:, :3] - velocities[:, :3] * self._substep_s / 2
        potential: Array = -self._members.grams * np.vecdot(places, self._solver.gravity)
        return potential
