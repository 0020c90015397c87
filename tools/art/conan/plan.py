"""The board's data as flat geometry: outlines, and the edges that they share."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.games.conan.schema import Board
from tools.art.geometry import Floats, floats, length

BOARD_FILE = Path(__file__).resolve().parents[3] / "scenes" / "parts" / "pict-village.toml"
HALF_BOARD = floats((420, 360))
BASE_RADIUS = 12.0
WALL_THICKNESS = 5.0
BOULDER_RADIUS = 11.0
FIRE = floats((73, -68))
FIRE_RADIUS = 14.0
DRAGON_HALF_FOOTPRINT = floats((26, 20))
HEADROOM = 48.0  # the Dragon overhangs its footprint only above this, and nothing else is as tall


@cache
def board() -> Board:
    """Load the board from its file."""
    return Board.model_validate(tomllib.loads(BOARD_FILE.read_text(encoding="utf-8"))["board"])


def outline(number: int) -> Floats:
    """Return the corners of an area."""
    return floats(board().areas[number].outline_mm)


def huts() -> list[int]:
    """Return the numbers of the areas that are huts."""
    return [number for number, area in board().areas.items() if area.is_hut]


def path_edges(points: ArrayLike) -> Floats:
    """Return the segments of an open path, each as a start and an end."""
    return np.stack([floats(points)[:-1], floats(points)[1:]], axis=1)


def edges(polygon: Floats) -> Floats:
    """Return the segments of a closed polygon, each as a start and an end."""
    return path_edges(np.vstack([polygon, polygon[0]]))


def distance_to(segments: Floats, points: Floats) -> Floats:
    """Return each point's distance from the nearest segment."""
    nearest = np.full(points.shape[:-1], np.inf)
    for start, end in segments:
        along = np.clip((points - start) @ (end - start) / length(end - start) ** 2, 0, 1)
        nearest = np.minimum(nearest, length(points - start - along[..., None] * (end - start)))
    return nearest


def contains(polygon: Floats, points: Floats) -> NDArray[np.bool_]:
    """Say for each point whether it is inside the polygon."""
    x, y = points[..., 0], points[..., 1]
    inside = np.zeros(x.shape, bool)
    for (x0, y0), (x1, y1) in edges(polygon):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def depth_in(polygon: Floats, points: Floats) -> Floats:
    """Return each point's distance from the polygon's edge, negative outside."""
    return np.where(contains(polygon, points), 1, -1) * distance_to(edges(polygon), points)


def centre_of(polygon: Floats) -> Floats:
    """Return a polygon's centroid."""
    start, end = edges(polygon).transpose(1, 0, 2)
    weights = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
    return floats(weights @ (start + end) / (3 * weights.sum()))


def shared_edges(number: int, other: int) -> Floats:
    """Return the edges of one area that lie along another."""
    own = edges(outline(number))
    probes = np.concatenate([own, own.mean(axis=1, keepdims=True)], axis=1)
    return own[(distance_to(edges(outline(other)), probes) < 0.5).all(axis=1)]


def wall_edges() -> Floats:
    """Return the edges of every hut."""
    return np.concatenate([edges(outline(number)) for number in huts()])


def boulder_edges() -> Floats:
    """Return the edges between areas that boulders divide."""
    pairs = [(number, other) for number, area in board().areas.items() for other in area.boulders]
    return np.concatenate([shared_edges(*pair) for pair in pairs if pair[0] < pair[1]])
