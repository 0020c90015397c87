"""PyBullet, imported quietly, and the one place where our units become its units."""

import weakref
from collections.abc import Callable, Iterable
from typing import Any

from sim.quiet import silenced_stderr

# Bullet's margins suit bodies of about one unit, so it works in cm. It caps rolling friction
# wherever a contact's impulse is over one unit, so it works in kg.
UNITS_PER_MM = 0.1
UNITS_PER_GRAM = 0.001
UNITS_PER_NEWTON = 100.0

with silenced_stderr():  # it prints a banner from C (bullet3 issue 4308)
    import pybullet

__all__ = ["UNITS_PER_GRAM", "UNITS_PER_MM", "UNITS_PER_NEWTON", "Client", "pybullet"]


class Client:
    """One private physics server: `client.stepSimulation()` calls PyBullet on it."""

    def __init__(self) -> None:
        self._id: int = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, physicsClientId=self._id)

    def for_each(self, function: Callable[[int, int], Any], bodies: Iterable[int]) -> list[Any]:
        """Ask the same of many bodies, without a wrapper and keywords for each."""
        client = self._open_id()
        return [function(body, client) for body in bodies]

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
