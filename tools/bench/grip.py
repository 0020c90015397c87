"""Lifts a lone lizard from 100 places on the back, and from 100 against its rim."""

from functools import partial

from sim.lab.workers import local_workers
from tools.lifts import lift_lone_lizard

_SEEDS = range(100)


def measure() -> dict[str, object]:
    with local_workers(None, len(_SEEDS)) as spread:
        return {
            f"held_of_100_{where}": sum(spread(partial(lift_lone_lizard, against_the_rim=rim), _SEEDS))
            for where, rim in (("anywhere", False), ("against_the_rim", True))
        }
