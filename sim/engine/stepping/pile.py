"""Steps a loose pile that a pincher stirs: as seldom as it can, since most of the pile lies still."""

import math
from collections import deque

import numpy as np

from sim.engine.bullet.clock import StepSettings
from sim.engine.bullet.solver import Solver
from sim.engine.contact import Surroundings
from sim.engine.forms import outline_of
from sim.engine.geometry import Array
from sim.engine.layout import JAWS, TICKS_PER_SECOND, Layout
from sim.engine.rest import RestDetector
from sim.engine.stepping.sleepers import Sleepers

_ITERATIONS = 30
_MOST_SUBSTEPS = 20  # unless the scene says otherwise; enough for a fall from the pincher's full height
_LONGEST_STRIDE_MM = 1.5
# Once the pincher is in the pile, a hooked piece can be whipped up to speed within a tick.
_STIRRED_STRIDE = 0.7  # of the usual one
# Hooked limbs converge slowly; carrying most of the last substep's force keeps them apart.
_WARM_START = 0.98
# The rate at which an overlap is pushed out. Bullet's fixed fraction a substep leaves long ones soft.
_RECOVERY_PER_S = 28.0
_LEAST_RECOVERY = 0.08  # of an overlap in a substep, so that short ones undo a deep overlap sooner
_MEMORY_TICKS = 4  # a piece at the top of a bounce is slow, but not for long
_ROLLING_MM = 0.33  # a tick
_FORCED_MM = 0.6  # the pile's own weight makes no overlap so deep
_SUNK_MM = 1.3  # and an ordinary squeeze sinks no jaw so far into a piece
_QUICK_MM = 1.0  # a tick. A slower piece would not bounce, so it may touch a sleeper before it wakes it
_MOVING_TICKS = 7  # for which a piece counts as moving after it was last seen to
_SPEEDING_UP = 1.5  # how many times as far as in its last tick a piece is expected to go at most
_FIRST_FALL_MM = 1.5  # in one tick, from rest

# Speed is not all that needs short substeps. These are the fewest in a tick:
_SUBSTEPS_UNDER_THE_PINCHER = 2  # its jaws press with many times a piece's weight
_SUBSTEPS_FOR_ROLLING = 3  # in longer ones the load lags behind a rolling piece, and drives it on for ever
_SUBSTEPS_UNTIL_SETTLED = 3  # in longer ones loose pieces tremble, and are slow to come to rest


class PileStepper:
    """Divides each tick into the fewest substeps in which nothing moves over a stride at a time."""

    def __init__(self, solver: Solver, layout: Layout, rest: RestDetector) -> None:
        physics, shapes = layout.physics, [layout.shapes[piece.shape] for piece in layout.moving]
        self.steps = 0
        self._solver = solver
        self._stride_mm = physics.stride_mm or min(
            [_LONGEST_STRIDE_MM, *(outline_of(shape).thickness / 2 for shape in shapes)]
        )
        self._iterations = physics.solver_iterations or _ITERATIONS
        self._fewest, self._most = physics.substep_range if physics.steps_per_second else (1, _MOST_SUBSTEPS)
        self._rolls = np.array([shape.rolls for shape in shapes], dtype=bool)
        self._stirred = False
        self._rest = rest
        self._names = list(layout.rows)
        self._sleepers = Sleepers(solver, layout) if physics.sleeping else None
        self._travels_mm2: Array | None = None
        self._new: set[str] = set()
        self._needed = deque([1], maxlen=_MEMORY_TICKS)

    def tick(self, poses: Array, settled: bool, pincher_mm: float | None) -> Array:
        """Take the substeps that the recent movement and the pincher need, and return the poses."""
        fewest = 1 if settled else _SUBSTEPS_UNTIL_SETTLED
        self._stirred = pincher_mm is not None
        around = self._choose_sleepers(self._sleepers, poses, pincher_mm or 0) if self._sleepers else None
        if pincher_mm is not None:
            for_overlap = self._substeps_for_overlap(around or self._solver.surroundings(self._solver.bodies))
            self._needed[-1] = max(self._needed[-1], for_overlap)
            fewest = max(fewest, self._substeps_for(pincher_mm), _SUBSTEPS_UNDER_THE_PINCHER)
        settings = self._settings(max(*self._needed, fewest))
        for _ in range(self.steps):  # singly, since PyBullet caps a motor's impulse for a whole batch
            self._solver.step(settings, 1)
        return self._solver.poses()

    def follow(self, travels_mm2: Array | None) -> None:
        """Remember how many substeps the last tick's movement would have needed."""
        self._travels_mm2 = travels_mm2
        if travels_mm2 is None:
            self._needed.append(1)
            return
        farthest = math.sqrt(np.fmax.reduce(travels_mm2, initial=0))
        rolling = farthest > _ROLLING_MM and (travels_mm2[self._rolls] > _ROLLING_MM**2).any()
        self._needed.append(max(self._substeps_for(farthest), _SUBSTEPS_FOR_ROLLING if rolling else 1))

    def preload(self) -> None:
        """Take one substep of the length at which a pile settles."""
        self._solver.step(self._settings(_SUBSTEPS_UNTIL_SETTLED), 1)

    def add(self, name: str) -> None:
        """Note that a piece has a new body, which is awake and may be about to fall."""
        self._new.add(name)
        if self._sleepers:
            self._sleepers.forget(name)

    def warnings(self) -> list[str]:
        """Return none: a pile's own metrics, creep and overlap, show the solver's error."""
        return []

    def _choose_sleepers(self, sleepers: Sleepers, poses: Array, pincher_mm: float) -> Surroundings:
        moving = self._solver.bodies.keys() & self._rest.restless(_MOVING_TICKS)
        ways_mm = dict.fromkeys(moving & self._new, _FIRST_FALL_MM)
        self._new.clear()
        if self._travels_mm2 is not None:
            for row in np.flatnonzero(self._travels_mm2 > _QUICK_MM**2).tolist():
                ways_mm[self._names[row]] = _SPEEDING_UP * math.sqrt(self._travels_mm2[row])
        if pincher_mm > _QUICK_MM:
            ways_mm |= dict.fromkeys(JAWS, pincher_mm)
        return sleepers.choose(poses, moving, ways_mm)

    def _settings(self, substeps: int) -> StepSettings:
        self.steps = min(max(substeps, self._fewest), self._most)
        return StepSettings(
            self.steps,
            # With one substep's iterations to a tick, a pile sags and creeps.
            iterations=self._iterations * (2 if self.steps == 1 < self._most else 1),
            recovery=max(_RECOVERY_PER_S / (self.steps * TICKS_PER_SECOND), _LEAST_RECOVERY),
            warm_start=_WARM_START,
        )

    def _substeps_for_overlap(self, around: Surroundings) -> int:
        """Return more substeps than the last tick had if the pincher is forcing pieces into each other."""
        depth = max(around.overlap_mm / _FORCED_MM, around.jaw_overlap_mm / _SUNK_MM)
        return math.ceil(self.steps * depth**2) if depth > 1 else 1

    def _substeps_for(self, travel_mm: float) -> int:
        stride_mm = self._stride_mm * (_STIRRED_STRIDE if self._stirred else 1)
        return math.ceil(min(travel_mm / stride_mm, self._most))
