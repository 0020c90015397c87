"""Lets balls and lying cylinders roll truly.

Bullet's rolling friction acts along two fixed axes, and so bends a piece's path towards the nearer. Here a
rolling piece gets a torque straight against its roll, and Bullet only holds one that has all but stopped.
"""

import math

import numpy as np

from sim.engine.bullet.solver import Solver
from sim.engine.forms import Form
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.shapes import Capsule, Cylinder
from sim.engine.stepping.members import Members

# With no rolling friction, the solver's least error would set a piece rolling. So one that is slower than a
# crawl is held against that much: the error in where Bullet finds a cylinder's contacts, and the slope to
# which a loose support may sag.
_CRAWL_MM_S = 2.0
_CYLINDER_LEVER_MM = 0.002
_SAG_SLOPE = 0.001

_LIES_BELOW, _STANDS_ABOVE = 0.3, 0.5  # the upward part of a cylinder's axis


class Rolling:
    """Finds which pieces can roll now, and resists them by their rolling friction."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self._solver = solver
        self._layout = layout
        self._lying: set[str] = set()
        self._last_force: dict[str, float] = {}
        self._levers: dict[str, tuple[float, float, str]] = {}  # that Bullet has been given

    def forget(self, name: str) -> None:
        """Note that a piece has a new body."""
        self._lying.discard(name)
        self._levers.pop(name, None)

    def rollers(self, members: Members, poses: Array) -> tuple[list[str], list[str]]:
        """Return the balls and lying cylinders, and the cylinders that have just been given another body."""
        upright = np.abs(1 - 2 * (poses[:, 3] ** 2 + poses[:, 4] ** 2)).tolist()
        rollers, changed = [], []
        for name, form, upward in zip(members.names, members.forms, upright, strict=True):
            if form is Form.CYLINDER:
                was_lying = name in self._lying
                if (upward < (_STANDS_ABOVE if was_lying else _LIES_BELOW)) != was_lying:
                    self._lying ^= {name}
                    self._levers.pop(name, None)
                    self._solver.set_on_rims(name, not was_lying)
                    changed.append(name)
            if form is Form.BALL or name in self._lying:
                rollers.append(name)
        return rollers, changed

    def resist(
        self, name: str, members: Members, velocities: Array
    ) -> tuple[set[str], list[tuple[str, Array]]]:
        """Resist one roller for the coming tick. Return what it touches, and the torques to apply."""
        row, contacts = members.rows[name], self._solver.contact_forces(name)
        touched = {contact.b for contact in contacts}
        # A ball's points that have parted are skipped, and keep their last force.
        pressed = [each for each in contacts if each.force > 0 and (each.gap_mm <= 0 or name in self._lying)]
        force, last = sum(each.force for each in pressed), self._last_force.get(name, 0.0)
        self._last_force[name] = force
        if not pressed:
            return touched, []
        _, other, normal_towards, *_ = max(pressed, key=lambda each: each.force)
        lever_mm = max(self._lever_mm(name), self._lever_mm(other))
        radius_mm, inertia_mm2 = self._radius_and_inertia(name)
        error_mm = max(
            _CYLINDER_LEVER_MM * (name in self._lying), _SAG_SLOPE * radius_mm * (other in members.rows)
        )
        if not (lever_mm or error_mm):
            self._set_levers(name, 0, 0, other)
            return touched, []
        # The force of an impact lasts for a substep, and must not resist for a whole tick.
        force = min(force, max(last, members.grams[row] * math.hypot(*self._solver.gravity)))
        normal, roll = np.array(normal_towards), velocities[row, 3:]
        if other in members.rows:
            roll = roll - velocities[members.rows[other], 3:]
        roll = roll - normal * np.vecdot(roll, normal)
        rate = math.hypot(*roll)
        stops = rate * members.grams[row] * inertia_mm2 <= lever_mm * force / TICKS_PER_SECOND
        if stops or (error_mm > lever_mm and rate * radius_mm < _CRAWL_MM_S):
            self._set_levers(name, max(lever_mm, error_mm) * self._axis_fraction(normal), lever_mm, other)
            return touched, []
        self._set_levers(name, 1e-11, lever_mm, other)  # Bullet resists a spin only beside some roll
        torque = roll * (-lever_mm * force / rate)
        return touched, [(name, torque), *[(other, -torque)] * (other in members.rows)]

    def _lever_mm(self, name: str) -> float:
        return self._layout.materials[self._layout.by_name[name].material].rolling_friction_mm

    def _radius_and_inertia(self, name: str) -> tuple[float, float]:
        """Return a roller's radius, and its inertia a gram about the line that it rolls on."""
        shape = self._layout.shape_of(name)
        part = shape.parts[0]
        assert isinstance(part, Capsule | Cylinder), "only these roll"
        return part.radius, shape.inertia_mm2[2] + part.radius**2

    def _axis_fraction(self, normal: Array) -> float:
        """Return how much of the torque that holds a piece on a slope is about Bullet's nearer axis."""
        x, y, z = normal
        first = np.array((0, -z, y) if abs(z) > math.sqrt(0.5) else (-y, x, 0))  # as in btPlaneSpace1
        first /= math.hypot(*first)
        gravity = self._solver.gravity
        parts = abs(np.vecdot(gravity, first)), abs(np.vecdot(gravity, np.cross(normal, first)))
        downhill = math.hypot(*parts)
        return round(float(max(parts)) / downhill, 2) if downhill > 1e-4 * math.hypot(*gravity) else 1

    def _set_levers(self, name: str, roll_mm: float, spin_mm: float, against: str) -> None:
        if self._levers.get(name, (0, 0, against)) != (roll_mm, spin_mm, against):
            self._levers[name] = roll_mm, spin_mm, against
            self._solver.set_rolling_friction(name, roll_mm, spin_mm, against)
