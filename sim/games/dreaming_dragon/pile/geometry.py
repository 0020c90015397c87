"""The geometry of the dragon's back, and of the pile on it."""

from typing import NamedTuple

import numpy as np

from sim.core.pincher.pile_geometry import PileGeometry
from sim.engine.geometry import Array
from sim.engine.shapes import Shape
from sim.engine.world import World
from sim.games.dreaming_dragon.schema import BACK, LIZARD


class Back(NamedTuple):
    """The oval of the dragon's back, by the outside of its rim."""

    half_axes: Array
    crest_mm: float

    @classmethod
    def of(cls, shape: Shape) -> "Back":
        """Measure the back from its collider."""
        corners = shape.corners()
        return cls(np.abs(corners[:, :2]).max(axis=0), float(corners[:, 2].max()))

    def outwardness(self, points: Array) -> Array:
        """Return how far out each point is, seen from above: 0 in the middle and 1 at the edge."""
        fraction: Array = np.linalg.norm(points[..., :2] / self.half_axes, axis=-1)
        return fraction


class DragonPile(PileGeometry):
    """The lizards and eggs on the dragon's back, at one tick."""

    def __init__(self, world: World) -> None:
        self.back = Back.of(world.layout.shapes[BACK])
        super().__init__(world, LIZARD, self.back.crest_mm)
        self.is_egg = ~self.is_target
