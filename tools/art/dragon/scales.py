"""Overlapping scales. Each is a little mesh of its own, so its outline stays sharp without a texture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from tools.art.geometry import Floats, floats, length, unit
from tools.art.surface import Surface


@dataclass(frozen=True)
class ScaleShape:
    """The mesh of one scale, and the spacing of its rows."""

    # Each corner as rows along, scales across, fraction of the full rise, and brightness.
    corners: Floats
    faces: list[tuple[int, int, int]]
    # The distance between rows, as a fraction of a scale's width.
    pitch: float


ROUNDED = ScaleShape(
    floats(
        [
            (0.15, 0, 0.8, 0.9),
            (-0.7, 0.42, 0.1, 0.4),
            (0.35, 0.5, 0.6, 0.9),
            (0.92, 0.27, 0.9, 1.3),
            (1.15, 0, 1.0, 1.55),
            (0.92, -0.27, 0.9, 1.3),
            (0.35, -0.5, 0.6, 0.9),
            (-0.7, -0.42, 0.1, 0.4),
        ]
    ),
    [(0, corner, corner % 7 + 1) for corner in range(1, 8)],
    pitch=0.62,
)
DIAMOND = ScaleShape(
    floats([(-1, 0, 0.5, 0.6), (0, 0.5, 0.6, 0.95), (1.05, 0, 1.0, 1.6), (0, -0.5, 0.6, 0.95)]),
    [(0, 1, 2), (0, 2, 3)],
    pitch=0.75,
)
# How far normals lean outward at a scale's edge, to shade it as more domed than the colliders allow.
DOME = 0.3


def scales(
    skin: Floats,
    colours: Floats,
    shape: ScaleShape,
    across: int,
    wanted: Callable[[Floats], NDArray[np.bool_]],
    rise: float = 0.8,
) -> Surface:
    """Cover a grid of skin, laid out as for `sheet`, with staggered rows that point toward its last row.

    Scales shrink where the skin narrows. `wanted` chooses among them by their centres.
    """
    last_row, last_column = skin.shape[0] - 1, skin.shape[1] - 1
    widths = length(np.diff(skin, axis=1)).sum(axis=1) / across
    steps = length(np.diff(skin, axis=0)).mean(axis=1)
    rows_so_far = np.r_[0, np.cumsum(steps / (widths[1:] * shape.pitch))]
    row, column = np.mgrid[: int(rows_so_far[-1]) + 1, :across].reshape(2, -1, 1)
    along, sideways, height, brightness = shape.corners.T
    places = [
        np.interp(row + along, rows_so_far, np.arange(last_row + 1)),
        (column + 0.5 * (row % 2) + sideways + 0.25) / across * last_column,
    ]

    def sample(grid: Floats) -> Floats:
        return np.stack(
            [map_coordinates(grid[..., i], places, order=1, mode="nearest") for i in range(3)], -1
        )

    points = sample(skin)
    normals = unit(sample(np.cross(np.gradient(skin, axis=1), np.gradient(skin, axis=0))))
    centres = points.mean(axis=1)
    leaning = unit(normals + DOME * unit(points - centres[:, None]))
    variety = np.random.default_rng(across).uniform(0.8, 1.15, (len(points), 1, 1))
    faces = np.array(shape.faces) + len(shape.corners) * np.arange(len(points))[:, None, None]
    covering = Surface(
        (points + normals * rise * height[:, None]).reshape(-1, 3),
        faces.reshape(-1, 3),
        leaning.reshape(-1, 3),
        (sample(colours) * variety * brightness[:, None]).reshape(-1, 3),
    )
    return covering.keeping(np.repeat(wanted(centres), len(shape.faces)))
