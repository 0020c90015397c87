"""Chooses how many substeps each tick takes: more where there is more movement."""

import math
from collections import deque

import numpy as np

from sim.engine.bullet.solver import Solver
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout

# The rate at which an overlap is pushed out. Bullet's fixed fraction a substep leaves long ones soft.
# The push adds to a bounce, so it is gentler in a scene that takes no long substeps.
_RECOVERY_PER_S, _GENTLE_RECOVERY_PER_S = 28.0, 19.2
_MEMORY_TICKS = 4  # a piece at the top of a bounce is slow, but not for long
_ROLLING_MM = 0.33  # a tick

# Speed is not all that needs short substeps. These are the fewest in a tick:
_SUBSTEPS_UNDER_THE_PINCHER = 2  # its jaws press with many times a piece's weight
_SUBSTEPS_FOR_ROLLING = 3  # in longer ones the load lags behind a rolling piece, and drives it on for ever
_SUBSTEPS_UNTIL_SETTLED = 3  # in longer ones loose pieces tremble, and are slow to come to rest


class Substepper:
    """Divides each tick into the fewest substeps in which nothing moves over `stride_mm` at a time."""

    def __init__(self, solver: Solver, layout: Layout) -> None:
        self.steps = 0  # in the latest tick
        self._solver = solver
        self._stride_mm = layout.physics.stride_mm
        self._iterations = layout.physics.solver_iterations
        self._max_substeps = layout.physics.steps_per_second // TICKS_PER_SECOND
        self._rolls = np.array([layout.shapes[piece.shape].rolls for piece in layout.moving], dtype=bool)
        self._needed = deque([1], maxlen=_MEMORY_TICKS)

    def follow(self, travels_mm2: Array | None) -> None:
        """Note the squared distance that each piece went in the last tick, or None if none moved."""
        if travels_mm2 is None:
            self._needed.append(1)
            return
        farthest = math.sqrt(np.fmax.reduce(travels_mm2, initial=0))
        rolling = farthest > _ROLLING_MM and (travels_mm2[self._rolls] > _ROLLING_MM**2).any()
        self._needed.append(max(self._substeps_for(farthest), _SUBSTEPS_FOR_ROLLING if rolling else 1))

    def choose(self, settled: bool, pincher_mm: float | None = None) -> None:
        """Set the number and length of the coming tick's substeps.

        `pincher_mm` is how far the pincher is about to go, if it is at work.
        """
        steps = max(*self._needed, 1 if settled else _SUBSTEPS_UNTIL_SETTLED)
        if pincher_mm is not None:
            steps = max(steps, self._substeps_for(pincher_mm), _SUBSTEPS_UNDER_THE_PINCHER)
        steps = min(steps, self._max_substeps) if self._stride_mm else self._max_substeps
        if steps != self.steps:
            self._solver.set_substeps(
                steps,
                # With one substep's iterations to a tick, a pile sags and creeps.
                iterations=self._iterations * (2 if steps == 1 < self._max_substeps else 1),
                recovery_per_s=_RECOVERY_PER_S if self._stride_mm else _GENTLE_RECOVERY_PER_S,
            )
            self.steps = steps

    def _substeps_for(self, travel_mm: float) -> int:
        too_far = travel_mm >= self._stride_mm * self._max_substeps
        return self._max_substeps if too_far else math.ceil(travel_mm / self._stride_mm)
