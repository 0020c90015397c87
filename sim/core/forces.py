"""Reads the whole force between each pair of touching pieces from a world."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sim.core.metrics import never_sleeping
from sim.engine.backend import ContactForce
from sim.engine.geometry import Vector, vector
from sim.engine.world import World

_WEIGHING_TICKS = 5  # Contacts in a new world need this long to take up their load.
_STILL_MM = 0.5


@dataclass(frozen=True)
class Contact:
    """Two pieces that touch, and the whole force of `b` on `a`, friction included."""

    a: str
    b: str
    at_mm: Vector  # This is the centre of pressure.
    force_n: Vector


def contacts_in(world: World) -> list[Contact]:
    """Return each pair of touching pieces, with the force between them in the latest substep.

    A world that has not yet been stepped, or that solves only what moves, is weighed in a copy.
    """
    pushes = world.contact_forces() if world.backend.knows_forces else _weighed(world)
    fixed = world.layout.fixed_names
    by_pair: dict[tuple[str, str], list[ContactForce]] = defaultdict(list)
    for push in pushes:
        a, b = sorted((push.a, push.b), key=lambda name: (name in fixed, name))
        by_pair[a, b].append(push)
    return [_summed(*pair, by_pair[pair]) for pair in sorted(by_pair)]


def as_felt_by_b(contact: Contact) -> Contact:
    """Return a contact with its pieces swapped, and so its force reversed."""
    return Contact(contact.b, contact.a, contact.at_mm, vector(np.negative(contact.force_n)))


def _weighed(world: World) -> list[ContactForce]:
    """Return the forces in a copy of a world, between those pieces that stay where they are."""
    start = world.snapshot()
    with World(never_sleeping(world.layout), start) as twin:
        for _ in range(_WEIGHING_TICKS):
            twin.tick()
        moved = {name for name, at in start.items() if math.dist(at[:3], twin.pose_of(name)[:3]) > _STILL_MM}
        return [push for push in twin.contact_forces() if moved.isdisjoint((push.a, push.b))]


def _summed(a: str, b: str, pushes: list[ContactForce]) -> Contact:
    forces = np.array([np.multiply(push.force_n, 1 if push.a == a else -1) for push in pushes])
    sizes = np.linalg.norm(forces, axis=1)
    centre = np.average([push.at_mm for push in pushes], axis=0, weights=sizes if sizes.any() else None)
    return Contact(a, b, vector(centre), vector(forces.sum(axis=0)))
