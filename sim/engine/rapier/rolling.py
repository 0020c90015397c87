"""Resists rolling, for which Rapier has no model of its own."""

import numpy as np
import rapier3d as rapier

from sim.engine.layout import TICKS_PER_SECOND, Arrangement, Layout
from sim.engine.rapier.solver import Solver
from sim.engine.stepping.bodies import Wrench
from sim.engine.stepping.forms import Form, outline_of

_NO_FORCE = np.zeros(3)
_GAIN = 0.5  # A torque aims to take this share of a spin away in a tick. More would make a piece chatter.


class RollingResistance:
    """Gives each round piece the torque that would stop it, up to its resistance times its normal force."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self._solver, self._layout = solver, layout
        self._resistances_mm = {
            piece.name: layout.material_of(piece.name).rolling_friction_mm for piece in layout.pieces
        }
        by_shape = {}
        for key in {piece.shape for piece in layout.moving}:
            shape = layout.shapes[key]
            if (
                shape.rolls
                if layout.arrangement is Arrangement.HEAP
                else outline_of(shape).form is not Form.BOX
            ):
                by_shape[key] = (
                    min(shape.inertia_mm2),
                    min(shape.inertia_mm2) + (outline_of(shape).sides[0] / 2) ** 2,
                )
        # Each roller has its weight, and its moments of inertia about its centre and about its contact.
        self._rollers = {
            piece.name: (
                grams * layout.physics.gravity_mm_s2,
                *(grams * each for each in by_shape[piece.shape]),
            )
            for piece in layout.moving
            for grams in [layout.mass_g(piece)]
            if piece.shape in by_shape
        }
        self._resisting = {name for name, resistance_mm in self._resistances_mm.items() if resistance_mm}
        # These are each roller's normal force, and its torques against rolling and spin, in the last tick.
        self._last: dict[str, tuple[float, rapier.Vec3, rapier.Vec3]] = {}

    def torques(self) -> list[Wrench]:
        """Return the torques for the coming tick."""
        solver, last, self._last = self._solver, self._last, {}
        wrenches = []
        for name in filter(solver.bodies.__contains__, self._rollers if self._resisting else ()):
            if solver.bodies[name].is_sleeping:
                if name in last:  # It needs the same torque to hold it when it wakes.
                    self._last[name] = last[name]
                continue
            pushes = solver.impulses(name, solver.handles if self._resistances_mm[name] else self._resisting)
            if not pushes:
                continue
            other, impulse = max(pushes, key=lambda push: push[1].norm())
            if not (size := impulse.norm()):
                continue
            weight, spin_inertia, roll_inertia = self._rollers[name]
            last_force, last_roll, last_spin = last.get(name, (0, rapier.Vec3.zeros(), rapier.Vec3.zeros()))
            # The force of an impact lasts for a substep, and must not resist for a whole tick.
            force, normal = size * solver.force_scale, impulse / size
            most = min(force, max(last_force, weight)) * max(
                self._resistances_mm[name], self._resistances_mm.get(other, 0)
            )
            turning = solver.bodies[name].angvel
            if other in solver.bodies:
                turning = turning - solver.bodies[other].angvel
            spinning = normal * turning.dot(normal)
            # Building on the last torque holds a piece on a slope, where it has to be resisted while still.
            roll = _capped(last_roll - (turning - spinning) * (roll_inertia * _GAIN * TICKS_PER_SECOND), most)
            spin = _capped(last_spin - spinning * (spin_inertia * _GAIN * TICKS_PER_SECOND), most)
            self._last[name] = force, roll, spin
            roll = _capped(roll - (turning - spinning) * (roll_inertia * _GAIN * TICKS_PER_SECOND), most)
            spin = _capped(spin - spinning * (spin_inertia * _GAIN * TICKS_PER_SECOND), most)
            torque = np.array((roll + spin).to_tuple())
            wrenches.append(Wrench(name, _NO_FORCE, torque))
            if other in solver.bodies:
                wrenches.append(Wrench(other, _NO_FORCE, -torque))
        return wrenches


def _capped(torque: rapier.Vec3, most: float) -> rapier.Vec3:
    size = torque.norm()
    return torque * (most / size) if size > most else torque
