"""PyBullet, imported quietly, and the one place where our units become its units."""

import importlib
import os
import weakref
from typing import Any

# Bullet's margins suit bodies of about one unit, so it works in cm. It caps rolling friction
# wherever a contact's impulse is over one unit, so it works in kg.
UNITS_PER_MM = 0.1
UNITS_PER_GRAM = 0.001
UNITS_PER_NEWTON = 100.0


def _import_quietly() -> Any:
    """Import PyBullet without the banner that its C code prints (bullet3 issue 4308)."""
    try:
        stderr = os.dup(2)
    except OSError:  # no console at all, as under pythonw
        return importlib.import_module("pybullet")
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            return importlib.import_module("pybullet")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


pybullet = _import_quietly()


class Client:
    """One private physics server: `client.stepSimulation()` calls PyBullet on it."""

    def __init__(self) -> None:
        self._id: int = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, physicsClientId=self._id)

    def __getattr__(self, name: str) -> Any:
        function = getattr(pybullet, name)

        def call(*args: Any, **kwargs: Any) -> Any:
            # Ids are reused, so a closed client must not reach the server that now has its id.
            if not self.close.alive:
                raise RuntimeError("this world has been closed")
            return function(*args, **kwargs, physicsClientId=self._id)

        return call
