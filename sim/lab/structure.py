"""Finds why a pile stands or falls: what rests on what, and how near each piece comes to falling."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.core.metrics import Specimen
from sim.engine.backend import NEWTON
from sim.engine.geometry import Array
from sim.engine.layout import Snapshot, ticks
from sim.engine.world import World
from sim.lab.toppling import Limit, weakest

_WEIGHING_TICKS = ticks(0.2)  # one substep's forces are noisy
_LEAST_SHARE = 0.02  # of the lighter piece's weight, below which a contact is only a touch


def structure_of(specimen: Specimen, pile: Snapshot, limits: Sequence[Limit]) -> dict[str, Any]:
    """Return each piece's pose and nearness to falling, and the forces between pieces, ready for JSON."""
    nearness = _nearness(limits).round(2).tolist() if limits else [None] * len(pile)
    with specimen.world(pile) as world:
        supports = _supports(world)
    pieces = [
        {"name": piece.name, "pose": np.round(pile[piece.name], 4).tolist(), "nearness": near}
        for piece, near in zip(specimen.layout.moving, nearness, strict=True)
    ]
    return {"pieces": pieces, "supports": supports}


def _nearness(limits: Sequence[Limit]) -> Array:
    """Return the most of its way to a fall that each piece went in any test, from 0 to 1.

    A test counts for less the more it took, so 1 is the first piece to fall on the weakest bearing.
    """
    least = weakest(limits).held
    weights = [[least / limit.held if limit.held > least else 1] for limit in limits]
    nearness: Array = (np.clip([limit.progress for limit in limits], 0, 1) * weights).max(axis=0)
    return nearness


def _supports(world: World) -> list[dict[str, Any]]:
    """Return each pair of pieces that press together at rest, the upper one first, by falling force."""
    layout = world.layout
    pushes: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(3))  # on the first, by the second
    world.wake()
    for _ in range(_WEIGHING_TICKS):
        world.tick()
        for a, b, _, normal, force_n in world.contact_forces():
            force = np.dot(force_n, normal) * NEWTON
            pushes[min(a, b), max(a, b)] += np.multiply(normal, force if a < b else -force) / _WEIGHING_TICKS
    weights = {piece.name: layout.mass_g(piece) * layout.physics.gravity_mm_s2 for piece in layout.moving}
    supports = []
    for pair, push in sorted(pushes.items(), key=lambda item: -np.linalg.norm(item[1])):
        force = float(np.linalg.norm(push))
        if force > _LEAST_SHARE * min(weights.get(name, np.inf) for name in pair):
            upper, lower = pair if push[2] >= 0 else pair[::-1]
            if upper in layout.fixed_names:  # as under an overhang
                upper, lower = lower, upper
            supports.append({"piece": upper, "on": lower, "force_n": float(f"{force / NEWTON:.4g}")})
    return supports
