"""Places a sandbox's pieces for the lab as a hand would: each a little off the place that is written."""

import math

import numpy as np

from sim.core.surfaces import shape_points
from sim.engine.geometry import Array, Pose, compose, from_degrees, pose
from sim.engine.layout import TABLE, Layout, Snapshot
from sim.engine.overlaps import overlaps
from sim.errors import PileError

_HALVINGS = 6  # enough to bring the largest error under what counts as an overlap


def set_on_the_table(layout: Layout, written: Snapshot) -> Snapshot:
    """Return the poses with any piece that is sunk in the table raised onto it, so that its size can vary.

    Raises:
        PileError: if a piece is inside another, since the solver would throw them apart.
    """
    placed = dict(written)
    for name in [overlap.piece for overlap in overlaps(layout, written) if overlap.other == TABLE]:
        at = written[name]
        placed[name] = pose((*at[:2], at[2] - shape_points(layout.shape_of(name), at)[:, 2].min()), at[3:])
    for piece, other, depth_mm in overlaps(layout, placed):
        raise PileError(f"{piece} starts {depth_mm:.1f} mm inside {other}. Move it, or make it smaller.")
    return placed


def misplaced(layout: Layout, poses: Snapshot, error_mm: float, rng: np.random.Generator) -> Snapshot:
    """Return the poses, each shifted along X and Y and rotated about the vertical at random.

    Each of the three errors is uniform, and moves no part of the piece by more than `error_mm`. Errors that
    would put one piece inside another are halved until they do not.
    """
    errors = dict(zip(poses, rng.uniform(-error_mm, error_mm, (len(poses), 3)), strict=True))
    for _ in range(_HALVINGS + 1):
        placed = {name: _moved(layout, name, at, errors[name]) for name, at in poses.items()}
        if not (crowded := {name for overlap in overlaps(layout, placed) for name in overlap[:2]}):
            break
        errors = {name: error / 2 if name in crowded else error for name, error in errors.items()}
    return placed


def _moved(layout: Layout, name: str, at: Pose, errors_mm: Array) -> Pose:
    x, y, swing_mm = errors_mm
    radius_mm = np.linalg.norm(shape_points(layout.shape_of(name), at)[:, :2] - at[:2], axis=1).max()
    rotation = compose(from_degrees(0, 0, math.degrees(swing_mm / radius_mm)), at[3:])
    return pose((at[0] + x, at[1] + y, at[2]), rotation)
