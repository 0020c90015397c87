"""Lifts a lone lizard from 100 places on the back, and from 100 against its rim."""

from functools import partial

from sim.lab.run.workers import local_workers
from tools.lifts import lift_lone_lizard

_SEEDS = range(100)


def measure() -> dict[str, object]:
    """Return how many of the 100 lifts hold, anywhere and against the rim."""
    with local_workers(None, len(_SEEDS)) as parallel_map:
        return {
            f"held_of_100_{where}": sum(parallel_map(partial(lift_lone_lizard, against_the_rim=rim), _SEEDS))
            for where, rim in (("anywhere", False), ("against_the_rim", True))
        }
