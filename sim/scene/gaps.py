"""Finds the pieces that a scene leaves hanging in the air."""

import math
from collections.abc import Iterator

import numpy as np

from sim.engine.geometry import Pose, pose, transform
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World
from sim.scene.schema import Scene

_LEAST_GAP_MM = 1.0  # A smaller gap is a rounded position.
_TOUCH_MM = 0.01
_MOST_STEPS = 200


def in_the_air(scene: Scene, layout: Layout, poses: Snapshot) -> Iterator[str]:
    """Yield a sentence for each piece that is written at rest, and has a gap straight beneath it."""
    if not (resting := scene.resting_pieces) or not layout.physics.gravity_mm_s2:
        return
    placed = {piece.name: piece.fixed_at for piece in layout.pieces if piece.fixed_at} | poses
    names = list(placed)
    corners = {key: shape.corners() for key, shape in layout.shapes.items()}
    points = [transform(np.array(at), corners[layout.by_name[name].shape]) for name, at in placed.items()]
    lows = np.array([each.min(axis=0) for each in points])
    highs = np.array([each.max(axis=0) for each in points])
    with World(layout, poses) as world:
        for row, name in enumerate(names):
            if name not in resting:
                continue
            beneath = (lows < highs[row]).all(axis=1) & (highs[:, :2] > lows[row, :2]).all(axis=1)
            beneath[row] = False
            step_mm = np.ptp(corners[layout.by_name[name].shape], axis=0).min() / 2
            gap_mm = math.inf
            for other in sorted(np.flatnonzero(beneath), key=lambda other: -highs[other, 2]):
                least_mm = max(lows[row, 2] - highs[other, 2], 0)
                most_mm = min(highs[row, 2] - lows[other, 2], gap_mm)
                if least_mm < most_mm and gap_mm > _LEAST_GAP_MM:
                    drop_mm = _drop_mm(world, name, poses[name], names[other], (least_mm, most_mm), step_mm)
                    gap_mm = min(gap_mm, drop_mm)
            world.place(name, poses[name])
            if _LEAST_GAP_MM + 2 * _TOUCH_MM < gap_mm < math.inf:
                yield f"{name} starts {round(gap_mm, 1):g} mm in the air, and will drop."


def _drop_mm(
    world: World, name: str, at: Pose, other: str, span_mm: tuple[float, float], step_mm: float
) -> float:
    """Return how far a piece must be lowered to meet another, or infinity if that is not within the span."""

    def meets(drop_mm: float) -> bool:
        world.place(name, pose((*at[:2], at[2] - drop_mm), at[3:]))
        return world.depth_inside_mm(name, other) > side_by_side_mm + _TOUCH_MM

    # Neighbours may overlap a little at their sides. That does not deepen as the piece goes down.
    world.place(name, at)
    side_by_side_mm = world.depth_inside_mm(name, other)
    clear_mm, most_mm = span_mm
    steps = min(math.ceil((most_mm - clear_mm) / step_mm), _MOST_STEPS)
    for met_mm in np.linspace(clear_mm, most_mm, steps + 1)[1:].tolist():
        if meets(met_mm):
            while met_mm - clear_mm > _TOUCH_MM and met_mm > _LEAST_GAP_MM:
                middle_mm = (clear_mm + met_mm) / 2
                clear_mm, met_mm = (clear_mm, middle_mm) if meets(middle_mm) else (middle_mm, met_mm)
            return clear_mm
        clear_mm = met_mm
    return math.inf
