"""Corrects two errors of Bullet's among stacks: how it resists rolling, and the energy that bounces gain."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sim.engine.bullet.demands import MOVING_MM_S, PieceMeasures
from sim.engine.bullet.forms import Form
from sim.engine.bullet.solver import Solver
from sim.engine.geometry import Array, rotate, vector
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.shapes import Capsule, Cylinder

BOUNCY = 0.5  # A piece with less restitution loses more in any bounce than it could gain.

_FREE_FLIGHT_MM_S = 0.01  # A piece whose velocity changed by gravity alone, to within this, struck nothing.

# With no rolling resistance, the solver's least error would set a piece rolling. So a piece that is slower
# than a crawl is held against two errors: in where Bullet finds a cylinder's contacts, and the slope to which
# a loose support may sag.
_CRAWL_MM_S = 2.0
_CYLINDER_ERROR_MM = 0.002
_SAG_SLOPE = 0.001

# A cylinder begins to lie when the upward part of its axis is below the first, and stands above the second.
_LIES_BELOW, _STANDS_ABOVE = 0.3, 0.5


class RollingResistance:
    """Lets balls and lying cylinders roll truly.

    Bullet's rolling friction acts along two fixed axes, and so bends a piece's path towards the nearer. Here
    a rolling piece gets a torque straight against its roll, and Bullet only holds a nearly still one.
    """

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self._solver = solver
        self._layout = layout
        self._lying: set[str] = set()
        self._last_force: dict[str, float] = {}
        self._coefficients: dict[str, tuple[float, float, str]] = {}  # Bullet was last given these.

    def forget(self, name: str) -> None:
        """Note that a piece has a new body."""
        self._lying.discard(name)
        self._coefficients.pop(name, None)

    def rollers(self, pieces: PieceMeasures, poses: Array) -> tuple[list[str], list[str]]:
        """Return the balls and lying cylinders, and the cylinders that have just been given another body."""
        upright = np.abs(1 - 2 * (poses[:, 3] ** 2 + poses[:, 4] ** 2)).tolist()
        rollers, changed = [], []
        for name, form, upward in zip(pieces.names, pieces.forms, upright, strict=True):
            if form is Form.CYLINDER:
                was_lying = name in self._lying
                if (upward < (_STANDS_ABOVE if was_lying else _LIES_BELOW)) != was_lying:
                    self._lying ^= {name}
                    self._coefficients.pop(name, None)
                    self._solver.set_on_rims(name, not was_lying)
                    changed.append(name)
            if form is Form.BALL or name in self._lying:
                rollers.append(name)
        return rollers, changed

    def resist(
        self, name: str, pieces: PieceMeasures, velocities: Array
    ) -> tuple[set[str], list[tuple[str, Array]]]:
        """Resist one roller for the coming tick. Return what it touches, and the torques to apply."""
        row, contacts = pieces.rows[name], self._solver.manifold_points(name)
        touched = {contact.b for contact in contacts}
        # A ball's points that have parted are skipped, and keep their last force.
        pressed = [each for each in contacts if each.force > 0 and (each.gap_mm <= 0 or name in self._lying)]
        force, last = sum(each.force for each in pressed), self._last_force.get(name, 0.0)
        self._last_force[name] = force
        if not pressed:
            return touched, []
        _, other, normal_towards, *_ = max(pressed, key=lambda each: each.force)
        resistance_mm = max(self._resistance_mm(name), self._resistance_mm(other))
        radius_mm, inertia_mm2 = self._radius_and_inertia(name)
        error_mm = max(
            _CYLINDER_ERROR_MM * (name in self._lying), _SAG_SLOPE * radius_mm * (other in pieces.rows)
        )
        if not (resistance_mm or error_mm):
            self._set_coefficients(name, 0, 0, other)
            return touched, []
        # The force of an impact lasts for a substep, and must not resist for a whole tick.
        force = min(force, max(last, pieces.grams[row] * math.hypot(*self._solver.gravity)))
        normal, roll = np.array(normal_towards), velocities[row, 3:]
        if other in pieces.rows:
            roll = roll - velocities[pieces.rows[other], 3:]
        roll = roll - normal * np.vecdot(roll, normal)
        rate = math.hypot(*roll)
        stops = rate * pieces.grams[row] * inertia_mm2 <= resistance_mm * force / TICKS_PER_SECOND
        if stops or (error_mm > resistance_mm and rate * radius_mm < _CRAWL_MM_S):
            self._set_coefficients(
                name, max(resistance_mm, error_mm) * self._axis_fraction(normal), resistance_mm, other
            )
            return touched, []
        # Bullet resists spin only if it has some rolling resistance too.
        self._set_coefficients(name, 1e-11, resistance_mm, other)
        torque = roll * (-resistance_mm * force / rate)
        return touched, [(name, torque), *[(other, -torque)] * (other in pieces.rows)]

    def _resistance_mm(self, name: str) -> float:
        return self._layout.materials[self._layout.by_name[name].material].rolling_friction_mm

    def _radius_and_inertia(self, name: str) -> tuple[float, float]:
        """Return a roller's radius, and its moment of inertia for each gram about its line of contact."""
        shape = self._layout.shape_of(name)
        part = shape.parts[0]
        assert isinstance(part, Capsule | Cylinder), "only these roll"
        return part.radius, shape.inertia_mm2[2] + part.radius**2

    def _axis_fraction(self, normal: Array) -> float:
        """Return how much of the torque that holds a piece on a slope is about Bullet's nearer axis."""
        x, y, z = normal
        first = np.array((0, -z, y) if abs(z) > math.sqrt(0.5) else (-y, x, 0))  # As in btPlaneSpace1.
        first /= math.hypot(*first)
        gravity = self._solver.gravity
        parts = abs(np.vecdot(gravity, first)), abs(np.vecdot(gravity, np.cross(normal, first)))
        downhill = math.hypot(*parts)
        return round(float(max(parts)) / downhill, 2) if downhill > 1e-4 * math.hypot(*gravity) else 1

    def _set_coefficients(self, name: str, roll_mm: float, spin_mm: float, against: str) -> None:
        if self._coefficients.get(name, (0, 0, against)) != (roll_mm, spin_mm, against):
            self._coefficients[name] = roll_mm, spin_mm, against
            self._solver.set_rolling_resistance(name, roll_mm, spin_mm, against)


class EnergyGuard:
    """Notes the energy before a tick, and afterwards slows the pieces of any bounce that has gained some.

    Bullet bounces each point of a contact by itself. With several points, or with friction, a very bouncy
    piece can then leave with more energy than it brought.
    """

    def __init__(
        self, solver: Solver, pieces: PieceMeasures, poses: Array, velocities: Array, substep_s: float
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
            if (pieces.restitutions[rows] > BOUNCY).any() and gain > 1e-9 * spare > 0:
                slowed = velocities * math.sqrt(max(1 - gain / spare, 0))
                for row in rows:
                    self._solver.set_velocity(
                        pieces.names[row], vector(slowed[row, :3]), vector(slowed[row, 3:])
                    )

    def _collisions(self, poses: Array, velocities: Array) -> Iterator[NDArray[np.intp]]:
        """Yield the rows of each group of moving pieces that felt a contact and could have met in the tick.

        Bullet reports the contacts of the last substep alone, so the groups come from distances.
        """
        from scipy.sparse.csgraph import connected_components  # Only scenes with bouncy pieces wait for it.

        speeds = np.maximum(self._pieces.speeds(self._velocities), self._pieces.speeds(velocities))
        by_contact = (velocities - self._velocities)[:, :3] - self._solver.gravity / TICKS_PER_SECOND
        struck = np.flatnonzero((speeds > MOVING_MM_S) & (np.abs(by_contact).max(axis=1) > _FREE_FLIGHT_MM_S))
        places, reaches = poses[struck, :3], (self._pieces.radii + speeds / TICKS_PER_SECOND)[struck]
        near = np.linalg.norm(places[:, None] - places, axis=2) < reaches[:, None] + reaches
        count, groups = connected_components(near, directed=False)
        return (struck[groups == group] for group in range(count))

    def _kinetic(self, poses: Array, velocities: Array) -> Array:
        linear, own_spin = velocities[:, :3], rotate(poses[:, 3:] * (-1, -1, -1, 1), velocities[:, 3:])
        twice: Array = np.vecdot(linear, linear) + np.vecdot(self._pieces.inertias * own_spin, own_spin)
        return self._pieces.grams * twice / 2

    def _potential(self, poses: Array, velocities: Array) -> Array:
        """Return the potential energy of half a substep ago, which is what Bullet's free flight conserves."""
        places = poses[:, :3] - velocities[:, :3] * self._substep_s / 2
        potential: Array = -self._pieces.grams * np.vecdot(places, self._solver.gravity)
        return potential
