"""The shape of the trunk: a barrel that swells out from the ellipse on which either back sits.

Places round it are given as a sweep, from 0 at the chest to pi at the rump, and a side.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tools.art.geometry import Floats, floats, length, unit

WIDTH, BREADTH, TOP = 150, 124, 50  # the axes of the ellipse, which is called the crest, and the height
SEMI_AXES = floats((WIDTH, BREADTH)) / 2
_OUTSET_AT_TOP = 4.8
# The flank swells by so much beyond its top, at the ribs and at either end, and is widest at this height.
_SWELL_AT_RIBS, _SWELL_AT_ENDS, _WIDEST = 15.5, 8, 11


def angle_of(sweep: ArrayLike, side: int) -> Floats:
    """Return the ellipse parameter of a sweep along one side. The players' side is -1."""
    return side * (np.pi - floats(sweep))


def swept(angle: ArrayLike, outset: ArrayLike, height: ArrayLike) -> Floats:
    """Return points `outset` beyond the crest, at an ellipse parameter measured anticlockwise from +X."""
    angles, outsets, heights = np.broadcast_arrays(floats(angle), floats(outset), floats(height))
    heading = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    plan = heading * SEMI_AXES + unit(heading / SEMI_AXES) * outsets[..., None]
    return np.concatenate([plan, heights[..., None]], axis=-1)


def on_flank(angle: ArrayLike, height: ArrayLike, lift: ArrayLike = 0) -> Floats:
    """Return points `lift` outside the flank."""
    swell = _SWELL_AT_ENDS + (_SWELL_AT_RIBS - _SWELL_AT_ENDS) * np.sin(floats(angle)) ** 2
    fullness = 1 - np.abs((floats(height) - _WIDEST) / (TOP - _WIDEST)) ** 2.2
    return swept(angle, _OUTSET_AT_TOP + swell * fullness + floats(lift), height)


def is_outside(points: Floats, margin: float = 0) -> NDArray[np.bool_]:
    """Say whether points lie beyond the flank, or no more than `margin` inside it."""
    plan = points[..., :2] / (SEMI_AXES + 12)
    flank = on_flank(np.arctan2(plan[..., 1], plan[..., 0]), np.minimum(points[..., 2], TOP))
    return np.asarray(length(points[..., :2]) > length(flank[..., :2]) - margin)


def outset(plan: Floats) -> Floats:
    """Return how far outside the crest points lie, given their x and y. It is accurate near the crest."""
    scaled = plan / SEMI_AXES + 1e-9
    return length(scaled) * (length(scaled) - 1) / length(scaled / SEMI_AXES)


def rings(profile: Floats, sides: int) -> Floats:
    """Return the profile at each corner of a closed polygon that strays equally either side of the curve."""
    points = swept(np.linspace(0, 2 * np.pi, sides + 1)[:, None], *profile.T)
    points[..., :2] *= 2 / (1 + np.cos(np.pi / sides))
    return points
