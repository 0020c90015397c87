"""Keeps bounces from making energy.

Bullet bounces each point of a contact by itself. With several points, or with friction, a very bouncy
piece can then leave with more energy than it brought. That gain is taken back from the pieces in the bounce.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sim.engine.bullet.solver import Solver
from sim.engine.geometry import Array, rotate, vector
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.stepping.members import Members
from sim.engine.stepping.motion import LIVELY_MM_S

BOUNCY = 0.5  # a piece with less restitution loses more in any bounce than it could gain

_FREE_FLIGHT_MM_S = 0.01  # a piece whose velocity changed by gravity alone, to within this, struck nothing


class EnergyGuard:
    """Notes the energy before a tick, and afterwards slows the pieces of any bounce that has gained some."""

    def __init__(
        self, solver: Solver, members: Members, poses: Array, velocities: Array, substep_s: float
    ) -> None:
        self._solver, self._members, self._substep_s = solver, members, substep_s
        self._velocities = velocities
        self._before = self._kinetic(poses, velocities) + self._potential(poses, velocities)

    def take_back_any_gain(self, poses: Array) -> None:
        """Slow the pieces of each bounce to the energy that they had. Call with the poses after the tick."""
        members, velocities = self._members, self._solver.velocities()
        kinetic = self._kinetic(poses, velocities)
        gains = kinetic + self._potential(poses, velocities) - self._before
        for rows in self._collisions(poses, velocities):
            gain, spare = gains[rows].sum(), kinetic[rows].sum()
            if (members.restitutions[rows] > BOUNCY).any() and gain > 1e-9 * spare > 0:
                slowed = velocities * math.sqrt(max(1 - gain / spare, 0))
                for row in rows:
                    self._solver.set_velocity(
                        members.names[row], vector(slowed[row, :3]), vector(slowed[row, 3:])
                    )

    def _collisions(self, poses: Array, velocities: Array) -> Iterator[NDArray[np.intp]]:
        """Yield the rows of each group of moving pieces that felt a contact and could have met in the tick.

        Bullet reports the contacts of the last substep alone, so the groups come from distances.
        """
        from scipy.sparse.csgraph import connected_components  # only scenes with bouncy pieces wait for it

        speeds = np.maximum(self._members.speeds(self._velocities), self._members.speeds(velocities))
        by_contact = (velocities - self._velocities)[:, :3] - self._solver.gravity / TICKS_PER_SECOND
        struck = np.flatnonzero((speeds > LIVELY_MM_S) & (np.abs(by_contact).max(axis=1) > _FREE_FLIGHT_MM_S))
        places, reaches = poses[struck, :3], (self._members.radii + speeds / TICKS_PER_SECOND)[struck]
        near = np.linalg.norm(places[:, None] - places, axis=2) < reaches[:, None] + reaches
        count, groups = connected_components(near, directed=False)
        return (struck[groups == group] for group in range(count))

    def _kinetic(self, poses: Array, velocities: Array) -> Array:
        linear, own_spin = velocities[:, :3], rotate(poses[:, 3:] * (-1, -1, -1, 1), velocities[:, 3:])
        twice: Array = np.vecdot(linear, linear) + np.vecdot(self._members.inertias * own_spin, own_spin)
        return self._members.grams * twice / 2

    def _potential(self, poses: Array, velocities: Array) -> Array:
        """Return it as it was half a substep ago, which is the form that Bullet's free flight conserves."""
        places = poses[:, :3] - velocities[:, :3] * self._substep_s / 2
        potential: Array = -self._members.grams * np.vecdot(places, self._solver.gravity)
        return potential
