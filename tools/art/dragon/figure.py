"""Collects the dragon's surfaces at one level of detail, with the points that its colliders must wrap."""

from dataclasses import dataclass, field

import numpy as np

from tools.art.geometry import Floats
from tools.art.surface import Surface, merge


@dataclass
class Figure:
    """The dragon's surfaces so far, fine or coarse, and a cloud of points for each collider."""

    fine: bool
    surfaces: list[Surface] = field(default_factory=list)
    clouds: list[tuple[str, Floats]] = field(default_factory=list)

    def count(self, fine: int, coarse: int) -> int:
        """Return whichever of two numbers suits this figure's level of detail."""
        return fine if self.fine else coarse

    def draw(self, *surfaces: Surface) -> None:
        """Add surfaces that lie close enough to an existing collider to need none of their own."""
        self.surfaces.extend(surfaces)

    def collide(self, name: str, points: Floats, ceiling: float = np.inf) -> None:
        """Add one convex collider, cut off at the table and at a ceiling."""
        cloud = points.reshape(-1, 3).copy()
        cloud[:, 2] = np.clip(cloud[:, 2], 0, ceiling)
        self.clouds.append((name, cloud))

    def solid(self, name: str, *surfaces: Surface) -> None:
        """Add surfaces that are nearly convex together, and one collider round them."""
        self.draw(*surfaces)
        self.collide(name, merge(surfaces).vertices)

    def surface(self, lowest: float = 0) -> Surface:
        """Return everything drawn as one mesh, less the faces wholly under the table or another level."""
        whole = merge(self.surfaces)
        return whole.keeping((whole.vertices[whole.faces, 2] > lowest).any(axis=1))
