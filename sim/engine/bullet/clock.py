"""Steps Bullet, at a rate that may change from one tick to the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.bullet.client import UNITS_PER_MM, Client, pybullet
from sim.engine.layout import TICKS_PER_SECOND

_BOUNCE_SPEED_MM_S = 100.0  # slower impacts do not bounce, or resting pieces would jitter


class StepSettings(NamedTuple):
    """How the solver takes the substeps of a tick."""

    substeps: int
    iterations: int
    recovery: float  # the fraction of an overlap that is pushed out in a substep
    warm_start: float  # the fraction of each contact's last force that the solver starts from
    bounces: bool = True


class Moment(NamedTuple):
    """A point in a world's time. Later ones compare as greater."""

    calls: int  # to `Clock.step`, so far
    substeps: int  # to a tick, in the latest


class Clock:
    """Takes substeps, several in one call to Bullet."""

    def __init__(self, client: Client) -> None:
        self.batch = 0  # how many substeps the latest call took
        self.now = Moment(0, 1)
        self._client = client
        self._settings = StepSettings(0, 0, 0, 0)
        self._substep_s = 0.0

    def step(self, settings: StepSettings, substeps: int, torques: Sequence[tuple[int, list[float]]]) -> None:
        """Take so many substeps, with a torque on each of some bodies."""
        self.now = Moment(self.now.calls + 1, settings.substeps)
        if settings != self._settings:
            # In single precision its multiples are exact, so that Bullet's rounding down drops no substep.
            self._substep_s = float(np.float32(1 / (settings.substeps * TICKS_PER_SECOND)))
            self._client.setPhysicsEngineParameter(
                numSolverIterations=settings.iterations,
                contactERP=settings.recovery,
                restitutionVelocityThreshold=_BOUNCE_SPEED_MM_S * UNITS_PER_MM if settings.bounces else 1e9,
                # Bullet remembers impulses, which stand for the same forces only if scaled with the substep.
                warmStartingFactor=settings.warm_start * self._settings.substeps / settings.substeps,
            )
            self._settings, self.batch = settings, 0
            self._run(1, torques)
            self._client.setPhysicsEngineParameter(warmStartingFactor=settings.warm_start)
            substeps -= 1
        if substeps:
            self._run(substeps, torques)

    def _run(self, substeps: int, torques: Sequence[tuple[int, list[float]]]) -> None:
        if substeps != self.batch:
            self._client.setPhysicsEngineParameter(
                fixedTimeStep=self._substep_s * substeps, numSubSteps=substeps
            )
            self.batch = substeps
        for body, torque in torques:
            self._client.applyExternalTorque(body, -1, torque, pybullet.WORLD_FRAME)
        self._client.step()
