"""PyBullet, imported quietly, and the one place where our units become its units."""

import weakref
from collections.abc import Collection, Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np

from sim.engine.geometry import Array
from sim.stderr import silenced_stderr

# Bullet's margins suit bodies of about one unit, so it works in cm. It caps rolling friction
# wherever a contact's impulse is over one unit, so it works in kg.
UNITS_PER_MM = 0.1
UNITS_PER_GRAM = 0.001
UNITS_PER_NEWTON = 100.0

_POSE_UNITS = np.array([UNITS_PER_MM] * 3 + [1] * 4)

with silenced_stderr():  # it prints a banner from C (bullet3 issue 4308)
    import pybullet

__all__ = ["UNITS_PER_GRAM", "UNITS_PER_MM", "UNITS_PER_NEWTON", "Client", "pybullet", "units"]


def units(millimetres: Iterable[float]) -> list[float]:
    """Convert lengths in mm to Bullet's units."""
    return [length * UNITS_PER_MM for length in millimetres]


class Client:
    """One private physics server: `client.stepSimulation()` calls PyBullet on it."""

    def __init__(self) -> None:
        self._id: int = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, physicsClientId=self._id)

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

        def call(*args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs, physicsClientId=self._open_id())

        return call

    def _open_id(self) -> int:
        # Ids are reused, so a closed client must not reach the server that now has its id.
        if not self.close.alive:
            raise RuntimeError("this world has been closed")
        return self._id
