"""The pieces that a solver holds now, as arrays in its order."""

from collections.abc import Iterable

import numpy as np

from sim.engine.forms import Form, outline_of
from sim.engine.geometry import Array
from sim.engine.layout import Layout


class Members:
    """The measures of some moving pieces, in mm and g, a row to each."""

    def __init__(self, layout: Layout, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.rows = {name: row for row, name in enumerate(self.names)}
        pieces = [layout.by_name[name] for name in self.names]
        by_shape = {key: outline_of(shape) for key, shape in layout.shapes.items()}
        outlines = [by_shape[piece.shape] for piece in pieces]
        self.forms = [outline.form for outline in outlines]
        self.is_ball = np.array([form is Form.BALL for form in self.forms], dtype=bool)
        self.is_convex = [len(layout.shapes[piece.shape].parts) == 1 for piece in pieces]
        self.grams: Array = np.array([layout.mass_g(piece) for piece in pieces])
        self.inertias: Array = np.reshape(
            [layout.shapes[piece.shape].inertia_mm2 for piece in pieces], (-1, 3)
        )
        self.sides: Array = np.reshape([outline.sides for outline in outlines], (-1, 3))
        self.thicknesses: Array = np.array([outline.thickness for outline in outlines])
        self.radii: Array = np.linalg.norm(self.sides, axis=1) / 2  # of a sphere round each
        self.thinnest_mm = min(outline.thickness for outline in by_shape.values())  # fixed pieces too
        # The most that each can have, which is against the bounciest material in the scene.
        bounciest = max(layout.materials[piece.material].restitution for piece in layout.pieces)
        self.restitutions: Array = np.sqrt(
            [layout.materials[piece.material].restitution * bounciest for piece in pieces]
        )

    def speeds(self, velocities: Array) -> Array:
        """Return how fast any point of each piece may be moving into something."""
        linear, angular = np.linalg.norm(velocities.reshape(-1, 2, 3), axis=2).T
        speeds: Array = linear + angular * self.radii * ~self.is_ball
        return speeds
