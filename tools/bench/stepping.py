"""Tells Bullet's own time from ours."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch

from sim.engine.bullet.client import pybullet


@contextmanager
def stepping_clock() -> Iterator[Callable[[], float]]:
    """Yield a clock of the processor seconds spent inside Bullet's step."""
    spent, step = 0.0, pybullet.stepSimulation

    def timed(client: int) -> None:
        nonlocal spent
        began = time.process_time()
        step(client)
        spent += time.process_time() - began

    with patch.object(pybullet, "stepSimulation", timed):
        yield lambda: spent
