"""Connects to PyBullet, converts our units to its units, and steps it."""

import weakref
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.stderr import silenced_stderr

# Bullet's margins suit bodies of about one unit, so it works in cm. It caps rolling friction
# wherever a contact's impulse is over one unit, so it works in kg.
UNITS_PER_MM = 0.1
UNITS_PER_GRAM = 0.001

_BOUNCE_SPEED_MM_S = 100.0  # Slower impacts do not bounce, or resting pieces would jitter.
_POSE_UNITS = np.array([UNITS_PER_MM] * 3 + [1] * 4)
_MOST_SPARE_SERVERS = 2
_spare_servers: list[int] = []

with silenced_stderr():  # It prints a banner from C (bullet3 issue 4308).
    import pybullet as pybullet


def units(millimetres: Iterable[float]) -> list[float]:
    """Convert lengths in mm to Bullet's units."""
    return [length * UNITS_PER_MM for length in millimetres]


def _release(server: int, reusable: bool) -> None:
    """Disconnect from a server, or make it as new and keep it."""
    if reusable and len(_spare_servers) < _MOST_SPARE_SERVERS:
        pybullet.resetSimulation(physicsClientId=server)
        # A reset leaves the time step, so it is set to PyBullet's default.
        pybullet.setPhysicsEngineParameter(fixedTimeStep=1 / 240, numSubSteps=0, physicsClientId=server)
        _spare_servers.append(server)
    else:
        pybullet.disconnect(server)


class Client:
    """One private physics server: `client.stepSimulation()` calls PyBullet on it.

    Connecting takes 10 ms, so the server of a `reusable` client is emptied on closing, and kept for the next.
    Such a client must set no collision filter for a pair, since those outlast a reset.
    """

    def __init__(self, reusable: bool = False) -> None:
        try:
            self._id: int = _spare_servers.pop()
        except IndexError:
            self._id = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, _release, self._id, reusable)

    def step(self) -> None:
        """Advance the simulation by one substep."""
        pybullet.stepSimulation(self._open_id())

    def poses(self, bodies: Collection[int]) -> Array:
        """Return the pose of each body as a row, in mm.

        It is called at every tick, so no line of Python runs for each body.
        """
        pairs = map(pybullet.getBasePositionAndOrientation, bodies, repeat(self._open_id()))
        numbers = np.fromiter(chain.from_iterable(chain.from_iterable(pairs)), float, 7 * len(bodies))
        rows: Array = numbers.reshape(-1, 7) / _POSE_UNITS
        return rows

    def velocities(self, bodies: Collection[int]) -> Array:
        """Return a row for each body: its velocity in mm a second, and its spin in radians a second."""
        pairs = map(pybullet.getBaseVelocity, bodies, repeat(self._open_id()))
        numbers = np.fromiter(chain.from_iterable(chain.from_iterable(pairs)), float, 6 * len(bodies))
        rows: Array = numbers.reshape(-1, 6) / _POSE_UNITS[:6]
        return rows

    def __getattr__(self, name: str) -> Any:
        function = getattr(pybullet, name)

        def call(client: Client, *args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs, physicsClientId=client._open_id())

        setattr(Client, name, call)  # The next call finds it as a method, which is quicker.
        return getattr(self, name)

    def _open_id(self) -> int:
        # Ids are reused, so a closed client must not reach the server that now has its id.
        if not self.close.alive:
            raise RuntimeError("this world has been closed")
        return self._id


_Push = tuple[int, list[float], list[float]]  # This is a body, a force and a torque.


class StepSettings(NamedTuple):
    """How the solver takes the substeps of a tick."""

    substeps: int
    iterations: int
    erp: float  # The error reduction parameter is the fraction of an overlap that one substep pushes out.
    warm_start: float  # The solver starts from this fraction of each contact's last force.
    bounces: bool = True


class Moment(NamedTuple):
    """A point in a world's time. Later ones compare as greater."""

    calls: int  # `Clock.step` has been called this often.
    substeps: int  # The latest call divided a tick into this many.


class Clock:
    """Takes substeps, several in one call to Bullet."""

    def __init__(self, client: Client) -> None:
        self.batch = 0  # The latest call to Bullet took this many substeps.
        self.now = Moment(0, 1)
        self._client = client
        self._settings = StepSettings(0, 0, 0, 0)
        self._substep_s = 0.0

    def step(self, settings: StepSettings, substeps: int, pushes: Sequence[_Push]) -> None:
        """Take so many substeps, with a force and a torque on each of some bodies."""
        self.now = Moment(self.now.calls + 1, settings.substeps)
        if settings != self._settings:
            # Multiples of a single-precision length are exact, so Bullet's rounding down drops no substep.
            self._substep_s = float(np.float32(1 / (settings.substeps * TICKS_PER_SECOND)))
            self._client.setPhysicsEngineParameter(
                numSolverIterations=settings.iterations,
                contactERP=settings.erp,
                restitutionVelocityThreshold=_BOUNCE_SPEED_MM_S * UNITS_PER_MM if settings.bounces else 1e9,
                # Bullet remembers impulses, which stand for the same forces only if scaled with the substep.
                warmStartingFactor=settings.warm_start * self._settings.substeps / settings.substeps,
            )
            self._settings, self.batch = settings, 0
            self._run(1, pushes)
            self._client.setPhysicsEngineParameter(warmStartingFactor=settings.warm_start)
            substeps -= 1
        if substeps:
            self._run(substeps, pushes)

    def _run(self, substeps: int, pushes: Sequence[_Push]) -> None:
        if substeps != self.batch:
            self._client.setPhysicsEngineParameter(
                fixedTimeStep=self._substep_s * substeps, numSubSteps=substeps
            )
            self.batch = substeps
        for body, force, torque in pushes:
            if any(force):
                centre, _ = self._client.getBasePositionAndOrientation(body)
                self._client.applyExternalForce(body, -1, force, centre, pybullet.WORLD_FRAME)
            self._client.applyExternalTorque(body, -1, torque, pybullet.WORLD_FRAME)
        self._client.step()
