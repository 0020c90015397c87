"""Decides which of a sandbox's pieces have fallen."""

import math

import numpy as np

from sim.core.free_table import off_the_table
from sim.engine.geometry import Pose, inverse, rotate
from sim.engine.layout import Snapshot
from sim.engine.shapes import Capsule, Cylinder, Shape
from sim.engine.world import World

TOPPLED_DEG = 30.0
LEAST_DROP_MM = 2.0  # less is a stack settling

_UP = (0, 0, 1)


def fallen_since(start: Snapshot, world: World) -> set[str]:
    """Return the pieces that have left the table, or have toppled or dropped from where they started.

    A piece has toppled once it has tipped by TOPPLED_DEG. It has dropped once it has landed lower by half
    its least side, and by LEAST_DROP_MM.
    """
    fallen = off_the_table(world)
    for name in start.keys() & set(world.present) - fallen:
        shape, before, now = world.layout.shape_of(name), start[name], world.pose_of(name)
        drop_mm = max(np.ptp(shape.corners(), axis=0).min() / 2, LEAST_DROP_MM)
        if _tipped_deg(shape, before, now) > TOPPLED_DEG or (
            before[2] - now[2] > drop_mm and world.contacts(name)
        ):
            fallen.add(name)
    return fallen


def _tipped_deg(shape: Shape, before: Pose, now: Pose) -> float:
    """Return how far a piece has tipped. A ball's or a cylinder's rolling does not count."""
    part = shape.parts[0] if len(shape.parts) == 1 else None
    up_before, up_now = (rotate(inverse(at[3:]), _UP) for at in (before, now))  # as the piece sees it
    if isinstance(part, Capsule) and part.a == part.b:
        return 0.0
    if isinstance(part, Cylinder):
        return abs(_acos_deg(up_before[2]) - _acos_deg(up_now[2]))
    return _acos_deg(float(up_before @ up_now))


def _acos_deg(cosine: float) -> float:
    return math.degrees(math.acos(np.clip(cosine, -1, 1)))
