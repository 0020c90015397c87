"""The pincher commands of a whole attempt, for a program that says only where to grip and how to pull."""

from collections.abc import Callable, Iterator

import numpy as np

from sim.core.pincher.contact_graph import ContactGraph
from sim.core.pincher.hand import CARRY_MM, Hand
from sim.core.pincher.pile_geometry import PileGeometry
from sim.engine.geometry import Vector
from sim.engine.inputs import PincherCommand
from sim.engine.world import World

_DESCENT_MM_S = 70.0
_HOLD_S = 10.0  # at the top; any referee has taken the load sooner


def pull_commands(
    world: World,
    survey: Callable[[World], PileGeometry],
    astride: PincherCommand,
    first_mm: Vector,
    speed_mm_s: float,
) -> Iterator[PincherCommand]:
    """Yield a command for each tick: close the jaws at `astride`, move by `first_mm`, then lift.

    The hand has no tremor. It tries the same place again until the referee ends the attempt.
    """
    hand = Hand(world, _DESCENT_MM_S, 0, np.random.default_rng(0))
    x, y, z = np.add(astride.tip, first_mm).tolist()
    bend = astride._replace(x=x, y=y, z=z, gap_mm=0)
    while True:
        geometry = survey(world)
        yield from hand.approach(astride, geometry.top_mm)
        yield from hand.close(astride)
        if not ContactGraph(world).squeezed.isdisjoint(geometry.targets):
            yield from hand.move(bend, speed_mm_s)
            yield from hand.reach(bend._replace(z=max(z, geometry.top_mm + CARRY_MM)), speed_mm_s)
            yield from hand.wait(_HOLD_S if ContactGraph(world).carried() else 0)
        yield from hand.withdraw(astride.gap_mm, geometry.top_mm)
