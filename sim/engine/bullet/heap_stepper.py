"""Steps a heap in as few substeps as it can, since most of a heap lies still."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import compress

import numpy as np

from sim.engine.bullet.client import StepSettings
from sim.engine.bullet.rolling import RollingResistance
from sim.engine.bullet.sleepers import Sleepers
from sim.engine.bullet.solver import Solver, Surroundings
from sim.engine.geometry import Array
from sim.engine.layout import JAWS, TICKS_PER_SECOND, Layout
from sim.engine.rest import RestDetector
from sim.engine.stepping.demands import BOUNCY
from sim.engine.stepping.forms import outline_of

_ITERATIONS = 30  # Half as many are 10% faster, but let the worst heaps creep 0.6 mm in 10 s.
_MOST_SUBSTEPS = 20  # This is enough for a fall from the pincher's full height. A scene may set its own.
_LONGEST_STRIDE_MM = 1.5
# Once the pincher is in the heap, a hooked piece can be whipped up to speed within a tick.
# The stride is then shortened by this factor.
_STIRRED_STRIDE = 0.7
# Hooked limbs converge slowly. Starting from most of the last substep's force keeps them apart.
_WARM_START = 0.98
# Overlaps are pushed out at this rate, since a fixed ERP would leave long substeps soft.
_ERP_PER_S = 28.0
_LEAST_ERP = 0.08  # With this floor, short substeps undo a deep overlap sooner.
_MEMORY_TICKS = 2  # A piece goes little way in the tick of a bounce, so its travel is remembered this long.
_OVERLAP_MEMORY_TICKS = 4  # An overlap that has just been undone would open again in longer substeps.
_ROLLING_MM = 0.33  # A round piece that goes this far in a tick is rolling.
_FORCED_MM = 0.6  # The heap's own weight makes no overlap this deep.
_SUNK_MM = 1.3  # An ordinary squeeze sinks no jaw this far into a piece.
# A piece that goes less far than this in a tick would not bounce, so it may touch a sleeper before waking it.
_QUICK_MM = 1.0
_MOVING_TICKS = 7  # A piece counts as moving for this long after it was last seen to move.
_SPEEDING_UP = 1.5  # A piece is expected to go at most this many times as far as in its last tick.
_FIRST_FALL_MM = 1.5  # A piece falls this far from rest in one tick.
_BOUNCING_MM_S = 450.0  # A slower landing is a drop of under 10 mm, and is not worth short substeps.
_WEIGHING_SUBSTEPS = 12

# Speed is not all that needs short substeps. These are the fewest substeps in a tick for other needs.
_SUBSTEPS_UNDER_THE_PINCHER = 2  # The jaws press with many times a piece's weight.
_SUBSTEPS_FOR_ROLLING = 3  # In longer substeps the load lags behind a rolling piece, and drives it on.
_SUBSTEPS_IN_FLIGHT = 10  # In longer substeps a round piece loses a millimetre of its drop.
_SUBSTEPS_FOR_BOUNCING = 96  # In longer substeps, gravity and the ERP change the height of a bounce.
_SUBSTEPS_UNTIL_SETTLED = 3  # In longer substeps loose pieces tremble, and are slow to come to rest.
_SUBSTEPS_WHILE_TILTED = 6  # In longer substeps an egg now and then rolls out of its hollow too soon.


class HeapStepper:
    """Divides each tick into the fewest substeps in which nothing moves over a stride at a time."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        physics, shapes = layout.physics, [layout.shapes[piece.shape] for piece in layout.moving]
        self.substeps = 0
        self.refinement = 1
        self._solver = solver
        self._stride_mm = physics.stride_mm or min(
            [_LONGEST_STRIDE_MM, *(outline_of(shape).thickness / 2 for shape in shapes)]
        )
        self._iterations = physics.solver_iterations or _ITERATIONS
        self._fewest, self._most = physics.substep_range if physics.steps_per_second else (1, _MOST_SUBSTEPS)
        self._rolls = np.array([shape.rolls for shape in shapes], dtype=bool)
        self._layout = layout
        self._rollers = [piece.name for piece in compress(layout.moving, self._rolls.tolist())]
        self._rolling = RollingResistance(solver, layout)
        self._resisting = {
            piece.name for piece in layout.pieces if layout.material_of(piece.name).rolling_friction_mm
        }
        self._were_resisted: set[str] = set()
        self._bouncing: set[str] = set()
        self._may_bounce = not physics.steps_per_second  # A scene's own limit on the substeps wins.
        self._stirred = False
        self._names = list(layout.rows)
        self._sleepers = Sleepers(solver, layout) if physics.sleeping else None
        self._new: set[str] = set()
        self._needed = deque([1], maxlen=_MEMORY_TICKS)
        self._for_overlap: deque[int] = deque(maxlen=_OVERLAP_MEMORY_TICKS)

    def tick(self, poses: Array, rest: RestDetector, pincher_mm: float | None) -> None:
        """Take the substeps that the recent movement and the pincher need, and update the poses."""
        self._needed.append(self._substeps_for_movement(rest))
        fewest = 1 if rest.has_settled else _SUBSTEPS_UNTIL_SETTLED
        if self._solver.gravity[0] or self._solver.gravity[1]:
            fewest = _SUBSTEPS_WHILE_TILTED
        self._stirred = pincher_mm is not None
        around = (
            self._choose_sleepers(self._sleepers, poses, rest, pincher_mm or 0) if self._sleepers else None
        )
        if pincher_mm is not None:
            around = around or self._solver.surroundings(self._solver.bodies)
            self._for_overlap.append(self._substeps_for_overlap(around))
            fewest = max(
                fewest, self._substeps_for(pincher_mm), _SUBSTEPS_UNDER_THE_PINCHER, *self._for_overlap
            )
        awake = [name for name in self._rollers if self._solver.is_awake(name)]
        flying = self._flying(awake, rest.travels_mm2)
        settings = self._settings(max(*self._needed, fewest, _SUBSTEPS_IN_FLIGHT if flying else 1))
        if self._choose_bouncing(flying if self._may_bounce else ()):
            self.substeps = _SUBSTEPS_FOR_BOUNCING * self.refinement
            erp = _ERP_PER_S / (self.substeps * TICKS_PER_SECOND)
            settings = settings._replace(substeps=self.substeps, erp=erp)
        torques = [torque for name in self._resisted(awake) for torque in self._rolling.resist(name)[1]]
        # PyBullet caps a motor's impulse for a whole batch, so the substeps are taken singly.
        for _ in range(self.substeps):
            self._solver.step(settings, 1, torques)
        names = self._solver.awake()
        poses[[self._layout.rows[name] for name in names]] = self._solver.poses(names)

    def take_weight(self) -> None:
        """Take some short substeps, and stop every piece after each."""
        for _ in range(_WEIGHING_SUBSTEPS):
            self._solver.step(self._settings(_SUBSTEPS_UNTIL_SETTLED), 1)
            for name in self._solver.bodies:
                self._solver.set_velocity(name)

    def note_speed(self, velocity_mm_s: Sequence[float]) -> None:
        """Give the coming tick the substeps that a piece needs which has just been set moving."""
        travel_mm = math.hypot(*velocity_mm_s) / TICKS_PER_SECOND
        self._needed[-1] = max(self._needed[-1], self._substeps_for(travel_mm))

    def add(self, name: str) -> None:
        """Note that a piece has a new body, which is awake and may be about to fall."""
        self._new.add(name)
        self._rolling.forget(name)
        self._bouncing.discard(name)
        if self._sleepers:
            self._sleepers.forget(name)

    def _resisted(self, rollers: Sequence[str]) -> list[str]:
        """Return the round pieces that anything resists now, or did in the last tick. Most lie on others."""
        solver, were = self._solver, self._were_resisted
        self._were_resisted = {name for name in rollers if solver.touches_any(name, self._resisting)}
        return [name for name in rollers if name in were or name in self._were_resisted]

    def _flying(self, rollers: Sequence[str], travels_mm2: Array | None) -> list[str]:
        if travels_mm2 is None:
            return []
        quick = (name for name in rollers if travels_mm2[self._layout.rows[name]] > _FIRST_FALL_MM**2)
        return [name for name in quick if not self._solver.contacts(name)]

    def _choose_bouncing(self, flying: Sequence[str]) -> bool:
        """Prepare the round pieces that may bounce in the coming tick, and say whether there are any."""
        solver, layout, bouncing = self._solver, self._layout, set()
        for name in flying:
            velocity = solver.velocity(name)[:3] + solver.gravity / TICKS_PER_SECOND
            if velocity[2] < -_BOUNCING_MM_S:
                near = solver.pieces_within(name, math.hypot(*velocity) / TICKS_PER_SECOND)
                own = layout.material_of(name).restitution
                if any(own * layout.material_of(other).restitution > BOUNCY**2 for other in near):
                    bouncing.add(name)
        for name in sorted((bouncing ^ self._bouncing) & solver.bodies.keys()):
            solver.set_speculative(name, name not in bouncing)
            self._rolling.forget(name)
            if self._sleepers:
                self._sleepers.forget(name)
        self._bouncing = bouncing
        return bool(bouncing)

    def _substeps_for_movement(self, rest: RestDetector) -> int:
        """Return how many substeps the last tick's movement would have needed."""
        travels_mm2, farthest = rest.travels_mm2, rest.farthest_mm
        if travels_mm2 is None:
            return 1
        rolling = farthest > _ROLLING_MM and (travels_mm2[self._rolls] > _ROLLING_MM**2).any()
        return max(self._substeps_for(farthest), _SUBSTEPS_FOR_ROLLING if rolling else 1)

    def _choose_sleepers(
        self, sleepers: Sleepers, poses: Array, rest: RestDetector, pincher_mm: float
    ) -> Surroundings:
        moving = self._solver.bodies.keys() & rest.restless(_MOVING_TICKS)
        reaches_mm = dict.fromkeys(moving & self._new, _FIRST_FALL_MM)
        self._new.clear()
        if rest.travels_mm2 is not None and rest.farthest_mm > _QUICK_MM:
            for row in np.flatnonzero(rest.travels_mm2 > _QUICK_MM**2).tolist():
                reaches_mm[self._names[row]] = _SPEEDING_UP * math.sqrt(rest.travels_mm2[row])
        if pincher_mm > _QUICK_MM:
            reaches_mm |= dict.fromkeys(JAWS, pincher_mm)
        return sleepers.choose(poses, moving, reaches_mm)

    def _settings(self, substeps: int) -> StepSettings:
        self.substeps = min(max(substeps, self._fewest), self._most) * self.refinement
        return StepSettings(
            self.substeps,
            # With only one substep in a tick, a heap sags and creeps unless it gets more iterations.
            iterations=self._iterations * (2 if self.substeps == 1 < self._most else 1),
            erp=max(_ERP_PER_S / (self.substeps * TICKS_PER_SECOND), _LEAST_ERP),
            warm_start=_WARM_START,
        )

    def _substeps_for_overlap(self, around: Surroundings) -> int:
        """Return more substeps than the last tick had if the pincher is forcing pieces into each other."""
        depth = max(around.overlap_mm / _FORCED_MM, around.jaw_overlap_mm / _SUNK_MM)
        return math.ceil(self.substeps * depth**2) if depth > 1 else 1

    def _substeps_for(self, travel_mm: float) -> int:
        stride_mm = self._stride_mm * (_STIRRED_STRIDE if self._stirred else 1)
        return math.ceil(min(travel_mm / stride_mm, self._most))
