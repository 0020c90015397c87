"""A bot that goes for any stick, by the same commands as the mouse."""

from collections.abc import Iterator

import numpy as np

from sim.engine.inputs import PincherCommand
from sim.engine.world import World
from sim.pincher.grips import grips_on
from sim.pincher.motion import Hand
from sim.pincher.pile_geometry import PileGeometry
from sticks.layout import STICK


def play(world: World, rng: np.random.Generator) -> Iterator[PincherCommand]:
    """Grip a stick, lift it, and let go if that has not ended the turn."""
    geometry = PileGeometry(world, STICK)
    grips = grips_on(geometry, geometry.targets[rng.integers(len(geometry.targets))])
    astride = min(grips, key=lambda grip: grip.awkwardness).command()
    hand = Hand(world, descent_mm_s=70, tremor_mm=0, rng=rng)
    yield from hand.grip(astride, geometry.top_mm)
    yield from hand.lift([astride._replace(gap_mm=0)], height_mm=150, speed_mm_s=200)
    yield from hand.wait(0.7)
    while True:
        yield astride._replace(z=150)
