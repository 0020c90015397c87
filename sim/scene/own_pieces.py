"""Makes a user's model into a piece: its colliders, its mass figures and what is drawn."""

import numpy as np
from scipy.spatial.transform import Rotation

from sim.engine.geometry import vector
from sim.engine.shapes import Hull, Shape
from sim.engine.surface import Surface
from sim.scene.hulls import cut, hulls_of
from sim.scene.models import load_model
from sim.scene.schema import Modelled

_HULLS_MOVING, _HULLS_FIXED = 12, 48
_DRAGON_SIZES_MM = (60, 600)
_BACK_ABOVE = 0.5  # of a dragon's height


def own_piece(source: Modelled, sizes_mm: tuple[float, float], fixed: bool = False) -> tuple[Shape, Surface]:
    """About its centre of mass, lying long along X and flat across Z."""
    mesh = load_model(source, sizes_mm)
    moments, axes = np.linalg.eigh(mesh.moment_inertia / mesh.mass)
    axes = axes * np.where(axes[np.abs(axes).argmax(axis=0), range(3)] < 0, -1, 1)  # the same way up as drawn
    axes[:, 1] = np.cross(axes[:, 2], axes[:, 0])
    centre = mesh.center_mass
    parts = tuple(
        Hull(points=tuple(map(vector, (hull.corners() - centre) @ axes)))
        for hull in hulls_of(mesh, _HULLS_FIXED if fixed else _HULLS_MOVING)
    )
    shape = Shape(
        parts=parts,
        volume_mm3=float(mesh.volume),
        inertia_mm2=vector(moments),
        axes=tuple(Rotation.from_matrix(axes).as_quat().tolist()),
    )
    return shape, Surface.of((mesh.vertices - centre) @ axes, mesh.faces)


def own_dragon(source: Modelled, back: str) -> tuple[Shape, Surface]:
    """Stood on the table with its upper half, whose parts are named `back`, in the middle."""
    mesh = load_model(source, _DRAGON_SIZES_MM)
    foot, top = mesh.bounds[:, 2]
    level = foot + _BACK_ABOVE * (top - foot)
    lower, upper = zip(*(cut(hull, level) for hull in hulls_of(mesh, _HULLS_FIXED)), strict=True)
    outline = np.vstack([hull.corners() for hull in upper if hull])
    origin = np.array([*(outline.min(axis=0) + outline.max(axis=0))[:2] / 2, foot])
    parts = tuple(
        Hull(name=name, points=tuple(map(vector, hull.corners() - origin)))
        for name, hulls in (("", lower), (back, upper))
        for hull in hulls
        if hull
    )
    return Shape(parts=parts), Surface.of(mesh.vertices - origin, mesh.faces)
