"""Makes a user's model into a piece: its colliders, its mass figures and what is drawn."""

import math
from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from sim.engine.geometry import Array, Quaternion, along, rotate, vector
from sim.engine.shapes import Box, Capsule, Cylinder, Hull, Part, Shape
from sim.engine.visual_mesh import VisualMesh
from sim.scene.meshes.booleans import arrays_of
from sim.scene.meshes.hulls import HULLS_FIXED, HULLS_MOVING, filled_by, hulls_of
from sim.scene.meshes.model_files import blaming
from sim.scene.meshes.solids import UserModel, load_model, mass_properties
from sim.scene.meshes.visuals import visual_mesh
from sim.scene.schema import MAX_HULLS, ModelSource
from sim.stages import stage

_NEARLY = 2e-3  # Moments and products of inertia count as equal within this fraction.
_LOOSE_FIT = 0.3  # Hulls fit loosely if they add this fraction of a solid's volume, or of its hollows.
_MORE_HULLS = 4  # A loose fit calls for this many times as many hulls.

# How far a model may stray from its primitive: a fraction of its least side, within these bounds in mm.
_TOLERANCE, _TOLERANCES_MM = 0.005, (0.005, 0.1)
_FEWEST_SIDES = 24  # A prism with fewer sides is meant to lie on them, and is not taken for a cylinder.
# The middle of a sphere's flattest facet lies at least this fraction of its radius out.
_ROUND_ENOUGH = 0.975


class Primitive(NamedTuple):
    """A part about its own centre and along its own axes, and where those lie in the model."""

    part: Box | Cylinder | Capsule
    centre: Array
    axes: Array  # Each column is an axis.


def model_shape(
    source: ModelSource,
    sizes_mm: tuple[float, float],
    fixed: bool = False,
    models: int = 1,
    neighbours: Iterable[Array] = (),
) -> tuple[Shape, VisualMesh]:
    """Return a model's shape and visual mesh, about its centre of mass and along its principal axes.

    It is long along X and flat across Z, except that a cylinder stands along Z. `models` is how many the
    scene has, which share the room for images. `neighbours` yields arrays of the places where other pieces
    start, from its centre of mass and along its file's axes. Its sealed cavities are solid to the collider
    unless a piece starts in one.

    Raises:
        SceneError: naming the file and what is wrong with it.
    """
    model = load_model(source, sizes_mm)
    volume, centre, inertia = mass_properties(model)
    if _encloses_any(model, (centre + places for places in neighbours)):
        model = model._replace(outside=model.material)
    hulls, notes = model_hulls(model, source, fixed)
    primitive = primitive_of(model.outside) if len(hulls) == 1 else None
    parts: tuple[Part, ...]
    if primitive and (placed := _placed(primitive, centre, inertia)):
        parts, axes = (placed[0],), placed[1]
    else:
        axes = _principal_axes(inertia, np.eye(3))
        parts = tuple(Hull(points=tuple(map(vector, (hull.corners() - centre) @ axes))) for hull in hulls)
    shape = Shape(
        parts=parts,
        volume_mm3=volume,
        inertia_mm2=vector(np.diag(axes.T @ inertia @ axes)),
        axes=_quaternion(axes),
        centre_mm=vector(centre),
    )
    return shape, visual_mesh(model, centre, axes, notes, models)


def model_hulls(model: UserModel, source: ModelSource, fixed: bool) -> tuple[tuple[Hull, ...], list[str]]:
    """Return a model's hulls, and a note for its author if they fit it loosely.

    Where the scene gives no number and the usual one fits loosely, more hulls are allowed.
    """
    with blaming(model.path), stage(f"Splitting {model.path.name} into hulls"):
        hulls = hulls_of(model.outside, source.hulls, fixed)
        if (filled := _hollows_filled(model.outside, hulls)) and not source.hulls:
            hulls = hulls_of(model.outside, _MORE_HULLS * (HULLS_FIXED if fixed else HULLS_MOVING), fixed)
            filled = _hollows_filled(model.outside, hulls)
    if not filled or source.hulls == MAX_HULLS:
        return hulls, []
    return hulls, [
        f"The {len(hulls)} hulls of the model {model.path.name} fill in {filled:.0%} of its holes and "
        f"hollows. If those matter, try hulls = {min(_MORE_HULLS * len(hulls), MAX_HULLS)}."
    ]


def _hollows_filled(solid: Manifold, hulls: tuple[Hull, ...]) -> float:
    """Return the fraction of a solid's hollows that its hulls fill in, or 0 if they fit well enough."""
    if len(hulls) == 1:
        return 0
    volume = solid.volume()
    excess, hollows = filled_by(hulls).volume() - volume, max(solid.hull().volume() - volume, 1e-9)
    return float(min(excess / hollows, 1)) if excess >= _LOOSE_FIT * min(volume, hollows) else 0


def _encloses_any(model: UserModel, places: Iterable[Array]) -> bool:
    """Say whether any point in some arrays lies in a sealed cavity of a model."""
    if model.outside is model.material:
        return False
    cavities = model.outside - model.material
    return any(any(cavities.winding_number(points)) for points in places if len(points))


def _placed(primitive: Primitive, centre: Array, inertia: Array) -> tuple[Part, Array] | None:
    """Return a primitive in the frame of its solid's mass, and that frame's axes, or None."""
    part, offset = primitive.part, primitive.centre - centre
    if isinstance(part, Cylinder):  # A cylinder can be neither moved nor rotated within its shape.
        is_centred = np.abs(offset).max() <= tolerance_mm(min(2 * part.radius, part.height))
        return (part, primitive.axes) if is_centred and _are_principal(primitive.axes, inertia) else None
    axes = _principal_axes(inertia, primitive.axes)
    at = vector((offset @ axes).round(4) + 0.0)
    if isinstance(part, Capsule):
        return part.replace(a=at, b=at), axes
    relative = axes.T @ primitive.axes
    if np.allclose(relative, relative.round(), atol=1e-6):
        return Box(size=vector(np.abs(relative.round()) @ part.size), centre=at), axes
    return part.replace(centre=at, rotation=_quaternion(relative * np.linalg.det(relative))), axes


def _principal_axes(inertia: Array, preferred: Array) -> Array:
    """Return the principal axes as columns, by rising moment, and otherwise as near as may be to X, Y and Z.

    Where moments are equal, as in a cube, many sets are principal. Then the preferred set is taken if it is.
    """
    axes = preferred if _are_principal(preferred, inertia) else np.linalg.eigh(inertia)[1]
    moments = np.diag(axes.T @ inertia @ axes)
    orders = (list(order) for order in permutations(range(3)))
    rising = (order for order in orders if np.diff(moments[order]).min() >= -_NEARLY * moments.min())
    axes = axes[:, max(rising, key=lambda order: np.abs(axes[:, order]).trace())]
    # The axes point the same way up as the model was drawn.
    axes = axes * np.where(axes[np.abs(axes).argmax(axis=0), range(3)] < 0, -1, 1)
    axes[:, 1] = np.cross(axes[:, 2], axes[:, 0])
    return axes


def _are_principal(axes: Array, inertia: Array) -> bool:
    rotated = axes.T @ inertia @ axes
    return bool(np.abs(np.triu(rotated, 1)).max() <= _NEARLY * rotated.diagonal().min())


def _quaternion(matrix: Array) -> Quaternion:
    x, y, z, w = Rotation.from_matrix(matrix).as_quat().tolist()
    return x, y, z, w


def primitive_of(solid: Manifold) -> Primitive | None:
    """Return the primitive that a solid's convex hull is, however it lies, or None."""
    hull = trimesh.Trimesh(*arrays_of(solid.hull()), process=False)
    return _box(hull) or _sphere(hull) or _cylinder(hull)


def tolerance_mm(least_side_mm: float) -> float:
    """Return how far a model may stray from a primitive of this size."""
    return float(np.clip(_TOLERANCE * least_side_mm, *_TOLERANCES_MM))


def _box(hull: trimesh.Trimesh) -> Primitive | None:
    normals, areas = hull.face_normals, hull.area_faces
    first = normals[areas.argmax()]
    second = normals[(areas * (np.abs(normals @ first) < 0.1)).argmax()]
    axes = np.linalg.qr(np.column_stack([first, second, np.cross(first, second)]))[0]
    points = hull.vertices @ axes
    size, centre = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    box = Box(size=vector(size))
    misses = [np.abs(points - centre - corner).max(axis=1).min() for corner in box.corners()]
    return Primitive(box, axes @ centre, axes) if max(misses) <= tolerance_mm(size.min()) else None


def _sphere(hull: trimesh.Trimesh) -> Primitive | None:
    centre, radii = _fitted_round(hull.vertices)
    radius = float(radii.mean())
    facets = ((hull.triangles_center - centre) * hull.face_normals).sum(axis=1)[hull.area_faces > 1e-8]
    if np.ptp(radii) > tolerance_mm(2 * radius) or facets.min() < _ROUND_ENOUGH * radius:
        return None
    return Primitive(Capsule(radius=radius), centre, np.eye(3))


def _cylinder(hull: trimesh.Trimesh) -> Primitive | None:
    # The axis is a principal one, unless the length makes all three moments alike. Then an end is the
    # largest flat, however it is split into triangles.
    _, flats = np.unique(hull.face_normals.round(2) + 0.0, return_inverse=True, axis=0)
    end = flats.ravel() == np.bincount(flats.ravel(), hull.area_faces).argmax()
    for axis in (hull.area_faces[end] @ hull.face_normals[end], *np.linalg.eigh(hull.moment_inertia)[1].T):
        axes = rotate(along(axis), np.eye(3)).T
        points = (hull.vertices - hull.center_mass) @ axes
        radii, height = np.hypot(*points[:, :2].T), float(np.ptp(points[:, 2]))
        radius = float(radii.max())
        tolerance = tolerance_mm(min(2 * radius, height))
        on_wall = radii > radius - tolerance
        rims = (points[on_wall & (side * points[:, 2] > height / 2 - tolerance)] for side in (-1, 1))
        if all(_widest_gap(rim) < math.tau / (_FEWEST_SIDES - 0.5) for rim in rims):
            return Primitive(Cylinder(radius=radius, height=height), hull.center_mass, axes)
    return None


def _fitted_round(points: Array) -> tuple[Array, Array]:
    """Return the centre of the sphere that fits points best, and how far each is from it."""
    middle = points.mean(axis=0)
    spokes = points - middle
    equations = np.column_stack([2 * spokes, np.ones(len(spokes))])
    shift = np.linalg.lstsq(equations, (spokes**2).sum(axis=1))[0][:3]
    return middle + shift, np.linalg.norm(spokes - shift, axis=1)


def _widest_gap(rim: Array) -> float:
    """Return the largest angle about Z between one point and the next."""
    angles = np.sort(np.arctan2(rim[:, 1], rim[:, 0]))
    return float(np.diff(angles, append=angles[0] + math.tau).max()) if len(rim) else math.tau
