"""Finds the height at which one shape rests on another, from their exact geometry."""

import math
from functools import lru_cache

import numpy as np

from sim.engine.geometry import Array, Pose
from sim.engine.shapes import Shape
from sim.engine.statics.solids import Solid, solid_of, unit

_FLUSH_MM = 0.005  # Parts that overlap by less than this, seen from above, slide past each other.
_EXACT_MM = 1e-6
_MOST_STEPS = 100
# The search starts from this triangle round the Z axis, which is far below any scene.
_DEEP_TRIANGLE = np.array([[1, 0, -1e7], [-0.6, 0.8, -1e7], [-0.5, -0.9, -1e7]])


@lru_cache(maxsize=4096)
def resting_rise_mm(shape: Shape, at: Pose, support: Shape, support_at: Pose) -> float | None:
    """Return how far above a pose a shape first meets a support on its way down, or None if it misses."""
    uppers, upper_boxes = _solids(shape, at)
    lowers, lower_boxes = _solids(support, support_at)
    # For each pair of convex parts, these bound the offsets of the upper one at which the two touch.
    lows = lower_boxes[None, :, 0] - upper_boxes[:, None, 1]
    highs = lower_boxes[None, :, 1] - upper_boxes[:, None, 0]
    in_line = ((lows < 0) & (highs > 0))[..., :2].all(axis=2)
    rise_mm = -math.inf
    for upper, lower in np.argwhere(in_line)[np.argsort(-highs[in_line][:, 2], kind="stable")]:
        least_mm, most_mm = max(rise_mm, lows[upper, lower, 2]), highs[upper, lower, 2]
        if most_mm <= rise_mm:
            break
        rise_mm = max(rise_mm, _rise_mm(uppers[upper], lowers[lower], least_mm, most_mm))
    return None if rise_mm == -math.inf else float(rise_mm)


def _solids(shape: Shape, at: Pose) -> tuple[list[Solid], Array]:
    solids = [solid_of(part).placed(at) for part in shape.parts]
    return solids, np.array([solid.bounds() for solid in solids])


def _rise_mm(upper: Solid, lower: Solid, least_mm: float, most_mm: float) -> float:
    """Return the greatest rise at which two convex solids touch, or -inf if none is over `least_mm`.

    That is where the Z axis leaves their Minkowski difference, and it is found by portal refinement. A
    triangle inside the difference is kept round the axis, and so is below the answer. The tangent plane that
    is parallel to it is above the answer, and gives the triangle its next corner.
    """
    # The axis is moved a little outwards, so that it misses where two upright faces are flush.
    aside = _FLUSH_MM * unit((lower.vertices.mean(axis=0) - upper.vertices.mean(axis=0)) * (1, 1, 0))
    corners, above_mm = _DEEP_TRIANGLE.copy(), math.inf
    for _ in range(_MOST_STEPS):
        weights = np.linalg.inv(np.column_stack([corners[:, :2], np.ones(3)]))
        slope_x, slope_y, below_mm = weights @ corners[:, 2]
        normal = np.array([-slope_x, -slope_y, 1])
        farthest = lower.feature(unit(normal), 0)[0] - upper.feature(-unit(normal), 0)[0]
        corner = farthest + aside
        most_mm, above_mm = min(most_mm, normal @ farthest), min(above_mm, normal @ corner)
        if above_mm < least_mm:
            return -math.inf
        if above_mm - below_mm < _EXACT_MM:
            break
        # As in the simplex method, the corner that gives way is the one that leaves the axis inside.
        shares = np.array([*corner[:2], 1]) @ weights
        ratios = np.divide(weights[2], shares, out=np.full(3, math.inf), where=shares > 1e-9)
        corners[ratios.argmin()] = corner
    return most_mm
