"""The shape of the trunk and of the tray on its back: one profile swept round an ellipse."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tools.art.colliders import Hull
from tools.art.geometry import Floats, floats, length, unit

WIDTH, BREADTH, FLOOR, DEPTH = 150, 124, 52, 8
SEMI_AXES = floats((WIDTH, BREADTH)) / 2

# Profiles as distance outside the crest, and height.
RIM = floats([(-11, 52), (-2.2, 59.2), (-0.6, 60), (0.8, 60), (3.2, 58.6), (4.6, 55), (5.2, 50)])
FLANK = floats([(5.2, 50), (8.2, 38), (10.2, 24), (10.4, 11), (9, 0)])


def swept(angle: ArrayLike, outset: ArrayLike, height: ArrayLike) -> Floats:
    """Return points `outset` beyond the crest, at an ellipse parameter measured anticlockwise from +X."""
    angles, outsets, heights = np.broadcast_arrays(floats(angle), floats(outset), floats(height))
    heading = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    plan = heading * SEMI_AXES + unit(heading / SEMI_AXES) * outsets[..., None]
    return np.concatenate([plan, heights[..., None]], axis=-1)


def on_flank(angle: ArrayLike, height: ArrayLike, lift: ArrayLike) -> Floats:
    """Return points `lift` outside the flank, or the outer side of the rim above it."""
    outsets, heights = np.vstack([RIM[-3:], FLANK[1:]])[::-1].T
    return swept(angle, np.interp(floats(height), heights, outsets) + floats(lift), height)


def outset(plan: Floats) -> Floats:
    """Return how far outside the crest points lie, given their x and y. It is accurate near the crest."""
    scaled = plan / SEMI_AXES + 1e-9
    return length(scaled) * (length(scaled) - 1) / length(scaled / SEMI_AXES)


def on_tray(plan: Floats, lift: ArrayLike) -> Floats:
    """Return points `lift` above the floor, or the slope around it, at the given x and y."""
    height = np.interp(outset(plan), RIM[:, 0], RIM[:, 1]) + floats(lift)
    return np.concatenate([plan, height[..., None]], axis=-1)


def hulls() -> list[Hull]:
    """Return the colliders: the floor, twenty lengths of rim and four quarters of trunk."""
    floor = rings(floats([(-5, FLOOR), (-5, FLOOR - 22)]), 16)[:-1]
    rim = rings(np.vstack([RIM, (RIM[0, 0], RIM[-1, 1])]), 20)
    flank = rings(FLANK, 40)
    core = floats([(0, 0, 0), (0, 0, FLANK[0, 1])])
    return [
        Hull("back", floor.reshape(-1, 3)),
        *(Hull("back", np.vstack(ends)) for ends in pairwise(rim)),
        *(Hull("flank", np.vstack([*flank[start : start + 11], core])) for start in range(0, 40, 10)),
    ]


def rings(profile: Floats, sides: int) -> Floats:
    """Return the profile at each corner of a closed polygon that strays equally either side of the curve."""
    points = swept(np.linspace(0, 2 * np.pi, sides + 1)[:, None], *profile.T)
    points[..., :2] *= 2 / (1 + np.cos(np.pi / sides))
    return points
