"""Makes a user's model into a piece: its colliders, its mass figures and what is drawn."""

import numpy as np
from scipy.spatial.transform import Rotation

from sim.engine.geometry import vector
from sim.engine.shapes import Hull, Shape
from sim.engine.visual_mesh import VisualMesh
from sim.scene.meshes.hulls import hulls_of
from sim.scene.meshes.solids import load_model
from sim.scene.schema import ModelSource

_HULLS_MOVING, HULLS_FIXED = 12, 48


def model_shape(
    source: ModelSource, sizes_mm: tuple[float, float], fixed: bool = False
) -> tuple[Shape, VisualMesh]:
    """Return a model's shape and visual mesh, about its centre of mass, long along X and flat across Z."""
    mesh = load_model(source, sizes_mm)
    moments, axes = np.linalg.eigh(mesh.moment_inertia / mesh.mass)
    axes = axes * np.where(axes[np.abs(axes).argmax(axis=0), range(3)] < 0, -1, 1)  # the same way up as drawn
    axes[:, 1] = np.cross(axes[:, 2], axes[:, 0])
    centre = mesh.center_mass
    parts = tuple(
        Hull(points=tuple(map(vector, (hull.corners() - centre) @ axes)))
        for hull in hulls_of(mesh, HULLS_FIXED if fixed else _HULLS_MOVING)
    )
    shape = Shape(
        parts=parts,
        volume_mm3=float(mesh.volume),
        inertia_mm2=vector(moments),
        axes=tuple(Rotation.from_matrix(axes).as_quat().tolist()),
    )
    return shape, VisualMesh.of((mesh.vertices - centre) @ axes, mesh.faces)
