"""Corrects the energy that an engine adds to bounces, and takes from tumbling."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, rotate, unrotate, vector
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.statics.solids import cross
from sim.engine.stepping.bodies import Bodies
from sim.engine.stepping.demands import MOVING_MM_S, PieceMeasures

VERY_BOUNCY = 0.5  # A piece with less restitution loses more in any bounce than it could gain.
_TUMBLING_RAD_S = 1.0  # An engine takes next to no energy from a slower spin.
_TURN_A_STEP = 0.3  # In radians.
_FREE_FLIGHT_MM_S = 0.01  # A piece whose velocity changed by gravity alone, to within this, struck nothing.


class EnergyGuard:
    """Notes the energy before a tick, and afterwards slows the pieces of any bounce that has gained some.

    An engine bounces each point of a contact by itself. With several points, or with friction, a very
    bouncy piece can then leave with more energy than it brought.
    """

    def __init__(
        self, solver: Bodies, pieces: PieceMeasures, poses: Array, velocities: Array, substep_s: float
    ) -> None:
        self._solver, self._pieces, self._substep_s = solver, pieces, substep_s
        self._velocities = velocities
        self._before = self._kinetic(poses, velocities) + self._potential(poses, velocities)

    def take_back_any_gain(self, poses: Array) -> None:
        """Slow the pieces of each bounce to the energy that they had. Call with the poses after the tick."""
        pieces, velocities = self._pieces, self._solver.velocities()
        kinetic = self._kinetic(poses, velocities)
        gains = kinetic + self._potential(poses, velocities) - self._before
        for rows in self._collisions(poses, velocities):
            gain, spare = gains[rows].sum(), kinetic[rows].sum()
            if (pieces.restitutions[rows] > VERY_BOUNCY).any() and gain > 1e-9 * spare > 0:
                slowed = velocities * math.sqrt(max(1 - gain / spare, 0))
                for row in rows:
                    self._solver.set_velocity(
                        pieces.names[row], vector(slowed[row, :3]), vector(slowed[row, 3:])
                    )

    def _collisions(self, poses: Array, velocities: Array) -> Iterator[NDArray[np.intp]]:
        """Yield the rows of each group of moving pieces that felt a contact and could have met in the tick.

        An engine reports the contacts of the last substep alone, so the groups come from distances.
        """
        from scipy.sparse.csgraph import connected_components  # Only scenes with bouncy pieces wait for it.

        speeds = np.maximum(self._pieces.speeds(self._velocities), self._pieces.speeds(velocities))
        # A blow may pass through pieces that are still before and after it, as in Newton's cradle.
        touched = np.flatnonzero(~_flew_freely(self._solver, self._velocities, velocities))
        places, reaches = poses[touched, :3], (self._pieces.radii + speeds / TICKS_PER_SECOND)[touched]
        near = np.linalg.norm(places[:, None] - places, axis=2) < reaches[:, None] + reaches
        _, groups = connected_components(near, directed=False)
        moving = speeds[touched] > MOVING_MM_S
        return (touched[moving & (groups == group)] for group in np.unique(groups[moving]))

    def _kinetic(self, poses: Array, velocities: Array) -> Array:
        linear, own_spin = velocities[:, :3], unrotate(poses[:, 3:], velocities[:, 3:])
        twice: Array = np.vecdot(linear, linear) + np.vecdot(self._pieces.inertias * own_spin, own_spin)
        return self._pieces.grams * twice / 2

    def _potential(self, poses: Array, velocities: Array) -> Array:
        """Return the potential energy of half a substep ago, which is what stepped free flight conserves."""
        places = poses[:, :3] - velocities[:, :3] * self._substep_s / 2
        potential: Array = -self._pieces.grams * np.vecdot(places, self._solver.gravity)
        return potential


def keep_tumbling(
    solver: Bodies, pieces: PieceMeasures, before: Array, velocities: Array, after: Array
) -> None:
    """Give each piece that flew freely through a tick the spin that Euler's equations give it.

    Bullet integrates them implicitly, which halves a tumbling piece's energy in a few seconds.
    `velocities` go with the poses `before` the tick.
    """
    spinning = pieces.can_tumble & (np.abs(velocities[:, 3:]).max(axis=1) > _TUMBLING_RAD_S)
    if not spinning.any():
        return
    now = solver.velocities()
    rows = np.flatnonzero(spinning & _flew_freely(solver, velocities, now))
    if not len(rows):
        return
    spins, inertias = unrotate(before[rows, 3:], velocities[rows, 3:]), pieces.inertias[rows]
    steps = math.ceil(np.abs(spins).max() / TICKS_PER_SECOND / _TURN_A_STEP)
    seconds = 1 / (steps * TICKS_PER_SECOND)

    def change(spins: Array) -> Array:
        turning: Array = cross(inertias * spins, spins) / inertias * seconds
        return turning

    for _ in range(steps):  # This is the classical Runge-Kutta method.
        first = change(spins)
        second = change(spins + first / 2)
        third = change(spins + second / 2)
        spins = spins + (first + 2 * second + 2 * third + change(spins + third)) / 6
    for row, spin in zip(rows, rotate(after[rows, 3:], spins), strict=True):
        solver.set_velocity(pieces.names[row], vector(now[row]), vector(spin))


def _flew_freely(solver: Bodies, before: Array, after: Array) -> NDArray[np.bool_]:
    """Return which pieces' velocities were changed in a tick by gravity alone."""
    by_contact = (after - before)[:, :3] - solver.gravity / TICKS_PER_SECOND
    free: NDArray[np.bool_] = np.abs(by_contact).max(axis=1) < _FREE_FLIGHT_MM_S
    return free
