"""Rigid bodies on a table. Knows no game, and works in mm, g, s and degrees.

The engines are named here, where the command line can read them without loading numpy.
"""

from typing import Literal

Engine = Literal["pybullet", "rapier"]

DEFAULT_ENGINE: Engine = "pybullet"
ENGINE_TITLES: dict[Engine, str] = {"pybullet": "PyBullet", "rapier": "Rapier"}


def other_engine(engine: Engine) -> Engine:
    """Return the engine that gives a second opinion on this one."""
    return "rapier" if engine == "pybullet" else "pybullet"
