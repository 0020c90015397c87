"""Sculpting on a grid of signed distances."""

from collections.abc import Sequence

import fast_simplification
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates
from skimage.measure import marching_cubes

from tools.art.geometry import Floats, floats, unit
from tools.art.solids import Solid, bounds
from tools.art.surface import Surface

# Distances are kept only this far from the surface, so adding a solid touches few cells.
BAND = 6.0


class Clay:
    """A shape being sculpted, held as signed distances on a grid between two corners."""

    def __init__(self, low: ArrayLike, high: ArrayLike, cell: float) -> None:
        self.low = floats(low)
        self.cell = cell
        self.grid = np.full(np.ceil((floats(high) - self.low) / cell).astype(int), BAND, np.float32)

    def add(self, solids: Sequence[Solid], blend: float) -> None:
        """Join solids to the clay with a fillet that adds at most `blend` / 4.

        They join each other without one, or the joints of a chain would bulge.
        """
        added = np.full_like(self.grid, BAND)
        for solid in solids:
            window, points = self._around(solid)
            added[window] = np.minimum(added[window], solid.distance(points))
        near = added < BAND
        old, new = self.grid[near], added[near]
        overlap = np.maximum(blend - np.abs(old - new), 0)
        self.grid[near] = np.minimum(old, new) - overlap**2 / (4 * blend)

    def distance(self, points: Floats) -> Floats:
        """Return each point's signed distance from the surface, interpolated from the grid."""
        cells = ((points - self.low) / self.cell).reshape(-1, 3).T
        return floats(map_coordinates(self.grid, cells, order=1, mode="nearest")).reshape(points.shape[:-1])

    def normals(self, points: Floats, reach: float = 0.0) -> Floats:
        """Return the outward direction at each point.

        A longer `reach` averages away detail that a coarse mesh cannot show.
        """
        steps = np.eye(3) * max(reach, self.cell)
        return unit(np.stack([self.distance(points + s) - self.distance(points - s) for s in steps], axis=-1))

    def settle(self, points: Floats, height: float = 0.0) -> Floats:
        """Move nearby points to `height` above the surface."""
        for _ in range(4):
            points = points - self.normals(points) * (self.distance(points) - height)[..., None]
        return points

    def surface(self, triangles: int, normal_reach: float = 0.0) -> Surface:
        """Return a white mesh of the clay, with about this many triangles."""
        vertices, faces, _, _ = marching_cubes(self.grid, 0, spacing=(self.cell,) * 3)
        vertices, faces = fast_simplification.simplify(vertices + self.low, faces, target_count=triangles)
        # Decimation shrinks convex forms, so the survivors go back onto the surface.
        vertices = self.settle(floats(vertices))
        return Surface(vertices, faces, self.normals(vertices, normal_reach), np.ones_like(vertices))

    def _around(self, solid: Solid) -> tuple[tuple[slice, ...], Floats]:
        low, high = bounds(solid)
        first = np.maximum((low - BAND - self.low) // self.cell, 0).astype(int)
        last = np.minimum((high + BAND - self.low) // self.cell + 2, self.grid.shape).astype(int)
        window = tuple(slice(start, stop) for start, stop in zip(first, last, strict=True))
        return window, self.low + np.moveaxis(np.mgrid[window], 0, -1) * self.cell
