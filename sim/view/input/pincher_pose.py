"""Reads where the pincher is from the poses of its jaws. Needs no Panda3D."""

import math
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, Vector, transform, vector
from sim.engine.layout import JAWS, Layout

SIDE_GRIP_DEG = 10.0  # a pincher that leans by less grips from above


class PincherPose(NamedTuple):
    """The point between the pincher's tips, and how far it leans from upright, whichever way."""

    tip: Vector
    lean_deg: float


def pincher_pose(layout: Layout, poses: Array) -> PincherPose | None:
    """Return the pose of a layout's pincher, or None if it is out of play."""
    jaws = poses[-len(JAWS) :]
    if not layout.pincher or np.isnan(jaws).any():
        return None
    tip = transform(jaws, (0, 0, -layout.shapes[layout.pincher.shape].below())).mean(axis=0)
    x, y, z = jaws[0, :3] - tip
    return PincherPose(vector(tip), math.degrees(math.atan2(math.hypot(x, y), z)))
