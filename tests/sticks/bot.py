"""A bot that goes for any stick, by the same commands as the mouse."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.pincher.grips import grips_on
from sim.pincher.pile_geometry import PileGeometry
from sticks.layout import STICK


def play(world: World, rng: np.random.Generator) -> Iterator[PincherCommand]:
    """Grip a stick, lift it, and let go if that has not ended the turn."""
    geometry = PileGeometry(world, STICK)
    grips = grips_on(geometry, geometry.targets[rng.integers(len(geometry.targets))])
    astride = min(grips, key=lambda grip: grip.awkwardness).command()
    above, closed = astride._replace(z=geometry.top_mm + 10), astride._replace(gap_mm=0)
    lifted = closed._replace(z=150)
    for start, end in pairwise((above, above, astride, closed, closed, lifted, lifted)):
        yield from (PincherCommand(*values) for values in np.linspace(start, end, ticks(0.7)).tolist())
    while True:
        yield lifted._replace(gap_mm=10)
