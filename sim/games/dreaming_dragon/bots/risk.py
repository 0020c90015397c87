"""How likely each lizard is to cost an egg, judged from what touches it and what hooks it."""

import heapq
import math
from collections.abc import Iterator, Sequence

import numpy as np

from sim.core.pincher.grips import Grip, handiest_grips
from sim.core.pincher.pile_geometry import COVER_MM
from sim.games.dreaming_dragon.pile.geometry import DragonPile

_RESTING_MM = 2.0
_PASSED_ON = 0.7  # the fraction of a disturbance that reaches the next piece up
_BRUSHED = 0.25  # the same, for an egg that only touches
_TANGLE = 0.04  # the cost of dragging another lizard, in eggs


def risks(geometry: DragonPile) -> dict[str, float]:
    """Return, for each lizard, roughly the number of eggs that lifting it would endanger."""
    index = {name: at for at, name in enumerate(geometry.names)}
    displaces = np.array([geometry.in_the_way(name, COVER_MM) for name in geometry.names], dtype=float)
    for contact in geometry.world.contacts():
        for one, other in ((contact.a, contact.b), (contact.b, contact.a)):
            if one in index and other in index and geometry.is_egg[index[other]]:
                pair = index[one], index[other]
                displaces[pair] = max(displaces[pair], _BRUSHED)
    disturbed = displaces
    for _ in range(3):
        disturbed = np.maximum(disturbed, _PASSED_ON * (disturbed[:, :, None] * displaces).max(axis=1))
    np.fill_diagonal(disturbed, 0)
    # An egg high up or near the edge has little to stop it.
    height = np.clip((geometry.places[:, 2] - geometry.back.crest_mm) / 15, 0.1, 1.5)
    stake = np.where(geometry.is_egg, height * (0.3 + geometry.back.outwardness(geometry.places)), _TANGLE)
    return {name: float(disturbed[index[name]] @ stake) for name in geometry.targets}


def eggs_lying_on(geometry: DragonPile, lizard: str) -> list[str]:
    """Return the eggs that a lizard would meet as soon as it was lifted."""
    met = geometry.in_the_way(lizard, _RESTING_MM) & geometry.is_egg
    return [name for name, is_met in zip(geometry.names, met, strict=True) if is_met]


def grip_cost(geometry: DragonPile, grip: Grip) -> float:
    """Return what a grip adds to its lizard's risk, by being awkward or off balance."""
    # Held far from its middle, a lizard swings and sweeps the pile.
    off_balance = math.dist(grip.centre, geometry.world.pose_of(grip.piece)[:3])
    return 0.12 * grip.awkwardness + 0.01 * off_balance


def safest_grips(geometry: DragonPile, lizards: Sequence[str], rng: np.random.Generator) -> Iterator[Grip]:
    """Yield the best grip on each of these lizards, the safest first. Chance settles near ties."""
    risk = risks(geometry)

    def cost(grip: Grip) -> float:
        return risk[grip.piece] + grip_cost(geometry, grip) + rng.uniform(0, 0.02)

    # Finding grips is slow, and none costs less than its lizard's risk, so most need never be found.
    found: list[tuple[float, Grip]] = []
    for lizard in sorted(lizards, key=risk.__getitem__):
        while found and found[0][0] <= risk[lizard]:
            yield heapq.heappop(found)[1]
        heapq.heappush(found, min((cost(grip), grip) for grip in handiest_grips(geometry, lizard)))
    yield from (grip for _, grip in sorted(found))
