"""Makes a user's model into the dragon."""

import numpy as np

from sim.engine.geometry import vector
from sim.engine.shapes import Hull, Shape
from sim.engine.visual_mesh import VisualMesh
from sim.games.dreaming_dragon.schema import MODELS
from sim.scene.meshes.convex import cut
from sim.scene.meshes.model_shapes import model_hulls
from sim.scene.meshes.solids import load_model
from sim.scene.meshes.visuals import visual_mesh
from sim.scene.schema import ModelSource

_DRAGON_SIZES_MM = (60, 600)
_BACK_ABOVE = 0.5  # of a dragon's height


def own_dragon(source: ModelSource, back: str) -> tuple[Shape, VisualMesh]:
    """Return the collider and the visual mesh of a user's dragon.

    It stands on the table with its upper half, whose parts are named `back`, in the middle.
    """
    model = load_model(source, _DRAGON_SIZES_MM)
    whole, notes = model_hulls(model, source, fixed=True)
    foot, top = model.solid.bounds[:, 2]
    level = foot + _BACK_ABOVE * (top - foot)
    lower, upper = zip(*(cut(hull, level) for hull in whole), strict=True)
    outline = np.vstack([hull.corners() for hull in upper if hull])
    origin = np.array([*(outline.min(axis=0) + outline.max(axis=0))[:2] / 2, foot])
    parts = tuple(
        Hull(name=name, points=tuple(map(vector, hull.corners() - origin)))
        for name, hulls in (("", lower), (back, upper))
        for hull in hulls
        if hull
    )
    return Shape(parts=parts), visual_mesh(model, origin, np.eye(3), notes, MODELS)
