"""Baked ambient occlusion, found with one shadow map for each of many directions."""

import numpy as np

from tools.art.geometry import NEARLY_UP, Floats, floats, frame, sphere_directions
from tools.art.surface import Surface, scatter


def is_lit(points: Floats, blockers: Floats, toward_light: Floats, texel: float) -> Floats:
    """Return 1 for each point that no blocker hides from a distant light, and otherwise 0."""
    seen = np.concatenate([points, blockers]) @ frame(toward_light, NEARLY_UP).T
    depth = seen[:, 0]
    column, row = (((seen[:, axis] - seen[:, axis].min()) / texel).astype(int) for axis in (1, 2))
    cell = row * (column.max() + 1) + column
    nearest = np.full(cell.max() + 1, -np.inf)
    count = len(points)
    np.maximum.at(nearest, cell[count:], depth[count:])
    return floats(depth[:count] + texel > nearest[cell[:count]])


def shaded(surface: Surface, texel: float, darkest: float) -> Surface:
    """Darken each vertex by the fraction of its sky that the surface itself hides."""
    blockers = scatter(surface, texel / 2)
    points = surface.vertices + surface.normals * texel
    directions = sphere_directions(96)
    weights = np.maximum(directions @ surface.normals.T, 0)
    lit = np.stack([is_lit(points, blockers, direction, texel) for direction in directions])
    openness = (lit * weights).sum(axis=0) / weights.sum(axis=0)
    return surface.painted(surface.colours * (darkest + (1 - darkest) * openness)[:, None])
