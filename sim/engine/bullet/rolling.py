"""Resists rolling in Bullet."""

import math
from operator import mul, sub

import numpy as np

from sim.engine.bullet.solver import Solver
from sim.engine.geometry import ORIGIN, Array, Vector
from sim.engine.layout import TICKS_PER_SECOND, Arrangement, Layout
from sim.engine.shapes import Capsule, Cylinder
from sim.engine.stepping.bodies import Wrench
from sim.engine.stepping.demands import PieceMeasures
from sim.engine.stepping.forms import Form, outline_of

# With no rolling resistance, the solver's least error would set a piece rolling. So a piece that is slower
# than a crawl gets enough to resist two errors. Bullet misplaces a cylinder's contacts by a little, and a
# loose support sags to a slight slope.
_CRAWL_MM_S = 2.0
_CYLINDER_ERROR_MM = 0.002
_SAG_SLOPE = 0.001

# A cylinder begins to lie when the upward part of its axis is below the first, and stands above the second.
_LIES_BELOW, _STANDS_ABOVE = 0.3, 0.5

_NO_FORCE = np.zeros(3)


class RollingResistance:
    """Lets balls, lying cylinders and a heap's round pieces roll truly.

    Bullet's rolling friction acts along two fixed axes, and so bends a piece's path towards the nearer. Here
    a rolling piece gets a torque straight against its roll, and Bullet only holds a nearly still one.
    """

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self._solver = solver
        self._layout = layout
        self._is_exact = layout.arrangement is not Arrangement.HEAP
        self._lying: set[str] = set()
        self._measures: dict[str, tuple[float, float, float]] = {}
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
                    self._solver.swap_collider(name, not was_lying)
                    changed.append(name)
            if form is Form.BALL or name in self._lying:
                rollers.append(name)
        return rollers, changed

    def resist(self, name: str) -> tuple[set[str], list[Wrench]]:
        """Resist one roller for the coming tick. Return what it touches, and the torques to apply."""
        solver, contacts = self._solver, self._solver.manifold_points(name)
        touched = {contact.b for contact in contacts}
        # Among stacks, Bullet skips the points of a ball that have parted, and they keep their last force.
        has_stale_forces = self._is_exact and name not in self._lying
        pressed = [each for each in contacts if each.force > 0 and not (has_stale_forces and each.gap_mm > 0)]
        force, last = sum(each.force for each in pressed), self._last_force.get(name, 0.0)
        self._last_force[name] = force
        if not pressed:
            return touched, []
        _, other, normal, *_ = max(pressed, key=lambda each: each.force)
        resistance_mm, is_loose = (
            max(self._resistance_mm(name), self._resistance_mm(other)),
            other in solver.bodies,
        )
        radius_mm, inertia_mm2, grams = self._measures.get(name) or self._measure(name)
        error_mm = self._is_exact * max(
            _CYLINDER_ERROR_MM * (name in self._lying), _SAG_SLOPE * radius_mm * is_loose
        )
        if not (resistance_mm or error_mm):
            self._set_coefficients(name, 0, 0, other)
            return touched, []
        # The force of an impact lasts for a substep, and must not resist for a whole tick.
        force = min(force, max(last, grams * math.hypot(*solver.gravity.tolist())))
        # This runs for each roller in each tick, and plain floats are several times as quick as small arrays.
        turning = list(map(sub, solver.spin(name), solver.spin(other) if is_loose else ORIGIN))
        spin = sum(map(mul, turning, normal))
        roll = [each - spin * along for each, along in zip(turning, normal, strict=True)]
        rate = math.hypot(*roll)
        stops = rate * grams * inertia_mm2 <= resistance_mm * force / TICKS_PER_SECOND
        if stops or (error_mm > resistance_mm and rate * radius_mm < _CRAWL_MM_S):
            holding_mm = max(resistance_mm, error_mm) * self._axis_fraction(normal)
            self._set_coefficients(name, holding_mm, resistance_mm, other)
            return touched, []
        # Bullet resists spin only if it has some rolling resistance too.
        self._set_coefficients(name, 1e-11, resistance_mm, other)
        torque = np.array(roll) * (-resistance_mm * force / rate)
        return touched, [Wrench(name, _NO_FORCE, torque), *[Wrench(other, _NO_FORCE, -torque)] * is_loose]

    def _resistance_mm(self, name: str) -> float:
        return self._layout.material_of(name).rolling_friction_mm

    def _measure(self, name: str) -> tuple[float, float, float]:
        """Keep and return a roller's radius, its inertia for each gram about its contact, and its mass."""
        shape = self._layout.shape_of(name)
        part = shape.parts[0]
        radius_mm = part.radius if isinstance(part, Capsule | Cylinder) else outline_of(shape).sides[0] / 2
        grams = self._layout.mass_g(self._layout.by_name[name])
        self._measures[name] = radius_mm, shape.inertia_mm2[2] + radius_mm**2, grams
        return self._measures[name]

    def _axis_fraction(self, normal: Vector) -> float:
        """Return how much of the torque that holds a piece on a slope is about Bullet's nearer axis."""
        x, y, z = normal
        a, b, c = (0, -z, y) if abs(z) > math.sqrt(0.5) else (-y, x, 0)  # As in btPlaneSpace1.
        gravity = i, j, k = self._solver.gravity.tolist()
        along, across = i * a + j * b + k * c, i * (y * c - z * b) + j * (z * a - x * c) + k * (x * b - y * a)
        parts = abs(along) / math.hypot(a, b, c), abs(across) / math.hypot(a, b, c)
        downhill = math.hypot(*parts)
        return round(float(max(parts)) / downhill, 2) if downhill > 1e-4 * math.hypot(*gravity) else 1

    def _set_coefficients(self, name: str, roll_mm: float, spin_mm: float, against: str) -> None:
        if self._coefficients.get(name, (0, 0, against)) != (roll_mm, spin_mm, against):
            self._coefficients[name] = roll_mm, spin_mm, against
            self._solver.set_rolling_resistance(name, roll_mm, spin_mm, against)
