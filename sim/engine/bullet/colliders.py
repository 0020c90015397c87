"""Makes Bullet's collision shapes from ours."""

import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

import numpy as np

from sim.engine.bullet.client import UNITS_PER_MM, Client, pybullet, units
from sim.engine.geometry import IDENTITY, ORIGIN, Array, from_degrees, vector
from sim.engine.layout import Layout
from sim.engine.shapes import Box, Capsule, Cylinder, Hull, Shape
from sim.engine.stepping.demands import BALL_GAP_MM
from sim.engine.stepping.forms import outline_of, shrunk
from sim.errors import InputError
from sim.files.locations import plain_temporary_folder
from sim.files.reading import describe_os_error
from sim.frozen import ByIdentity

# Exact colliders are this much thicker, so that pieces which are set face to face start in contact.
SKIN_MM = 1e-5

_WAIST_MM = 0.02  # A lying cylinder is this much slimmer between its rims.
_GRID_CELLS = 10216  # Bullet's grid has this many cells across a hull.
_BLOCK_CORNERS = 16  # A hull with no more corners than this is a building block.
_BLOCK_MARGIN = 0.002  # A block's margin is at most this share of its thickness.
_VERTICES_IN_USE = Lock()  # A cluster's worker may run several worlds in threads.
_TRIANGLE = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]


@cache
def _vertices(count: int) -> list[list[float]]:
    """Return the one reusable list of this many vertices.

    PyBullet never lets go of a list that it is given, so it is given the same ones every time.
    """
    return [[0.0] * 3 for _ in range(count)]


class _Primitive(NamedTuple):
    kind: int
    radius: float
    length: float
    half_sizes: Sequence[float]
    centre: Sequence[float]
    rotation: Sequence[float]


class ColliderFactory:
    """Makes the colliders of one world, each once.

    An exact collider has a margin that suits its size, and is shrunk by as much. Within the margin Bullet
    finds contacts precisely, which a tall stack needs and a heap does not.
    """

    def __init__(self, client: Client, layout: Layout, exact: bool) -> None:
        self._client = client
        self._layout = layout
        self._exact = exact
        self._made: dict[tuple[str, bool], int] = {}

    def whole(self, key: str, alternative: bool = False) -> int:
        """Return the id of one collider for a whole shape.

        Two shapes have an `alternative` collider. On a flat surface Bullet finds one wandering point of a
        cylinder's side, which drives it along, so a lying cylinder gets a thin disc at each end. Where two
        boxes meet edge to edge, Bullet takes the normal of one face, so such a box becomes a rounded hull.
        """
        if (key, alternative) not in self._made:
            shape = self._layout.shapes[key]
            margin_mm = self._margin_mm(shape)
            if alternative and isinstance(box := shape.parts[0], Box):
                shape = shape.replace(parts=(Hull(points=tuple(map(vector, box.corners()))),))
            if hulls := _hulls_of(shape, margin_mm):
                collider = self._hulls([_on_grid(hulls[0])] if self._exact and len(hulls) == 1 else hulls)
            else:
                parts = [
                    _primitive(part, SKIN_MM * self._exact)
                    for part in shape.parts
                    if not isinstance(part, Hull)
                ]
                collider = self._compound(_rims(parts[0], margin_mm) if alternative else parts)
            self._made[key, alternative] = self._with_margin(collider, margin_mm)
        return self._made[key, alternative]

    def separate(self, key: str) -> list[int]:
        """Return the id of a collider for each hull of a shape, or of one for a shape that has none."""
        shape = self._layout.shapes[key]
        margin_mm = self._margin_mm(shape)
        hulls = [self._with_margin(self._hull(hull), margin_mm) for hull in _hulls_of(shape, margin_mm)]
        return hulls or [self.whole(key)]

    @cached_property
    def placeholder_visual(self) -> int:
        """A one-triangle visual that every body shares.

        A body with no visual has its colliders meshed for PyBullet's renderer, which triples a rebuild.
        """
        visual: int = self._client.createVisualShape(
            pybullet.GEOM_MESH, vertices=_TRIANGLE, indices=[0, 1, 2]
        )
        return visual

    def _margin_mm(self, shape: Shape) -> float:
        """Return the margin for a shape, or 0 to leave Bullet's own."""
        return _exact_margin_mm(shape) if self._exact and not isinstance(shape.parts[0], Capsule) else 0

    def _with_margin(self, collider: int, margin_mm: float) -> int:
        if margin_mm:
            # PyBullet passes a margin on to a compound's parts only through a multibody.
            body = self._client.createMultiBody(0, collider, self.placeholder_visual)
            self._client.changeDynamics(body, -1, collisionMargin=margin_mm * UNITS_PER_MM)
            self._client.removeBody(body)
        return collider

    def _hull(self, hull: Hull) -> int:
        with _VERTICES_IN_USE:
            vertices = _vertices(len(hull.points))
            for vertex, (x, y, z) in zip(vertices, hull.points, strict=True):
                vertex[:] = x * UNITS_PER_MM, y * UNITS_PER_MM, z * UNITS_PER_MM
            collider: int = self._client.createCollisionShape(pybullet.GEOM_MESH, vertices=vertices)
        return collider

    def _hulls(self, hulls: Sequence[Hull]) -> int:
        """Create one collider from several hulls, and return its id.

        PyBullet makes a compound of hulls only from an OBJ file that has an object for each.
        """
        text = "".join(f"o hull{number}\n{_obj_lines(ByIdentity(hull))}" for number, hull in enumerate(hulls))
        with TemporaryDirectory(prefix="tabletop-", dir=plain_temporary_folder()) as folder:
            path = Path(folder, "hulls.obj")
            try:
                path.write_text(text, encoding="ascii")
            except OSError as error:
                reason = describe_os_error(error)
                raise InputError(f"PyBullet needs room for a file in {path.parents[1]}: {reason}.") from error
            collider: int = self._client.createCollisionShape(pybullet.GEOM_MESH, fileName=str(path))
        return collider

    def _compound(self, parts: Sequence[_Primitive]) -> int:
        # PyBullet reads a tuple here as if it were a list, and crashes, so only lists are passed.
        columns = map(list, zip(*parts, strict=True))
        kinds, radii, lengths, half_sizes, centres, rotations = columns
        collider: int = self._client.createCollisionShapeArray(
            kinds,
            radii=units(radii),
            lengths=units(lengths),
            halfExtents=list(map(units, half_sizes)),
            collisionFramePositions=list(map(units, centres)),
            collisionFrameOrientations=rotations,
        )
        return collider


@lru_cache(maxsize=1024)
def _obj_lines(key: ByIdentity[Hull]) -> str:
    """Return a hull's points and faces as lines of an OBJ file. Faces count back from the last point."""
    points = key.value.points
    lines = ["v {:.10f} {:.10f} {:.10f}\n".format(*units(point)) for point in points]
    # PyBullet reads only the points that faces use, and takes no notice of the faces' shape.
    return "".join(lines + [f"f {at} {at + 1} {at + 2}\n" for at in (*range(-len(points), -3, 3), -3)])


@lru_cache(maxsize=256)
def _exact_margin_mm(shape: Shape) -> float:
    """Return a margin that is deeper than pieces sink into each other, and hardly rounds a hull's edges."""
    outline, part = outline_of(shape), shape.parts[0]
    margin_mm = min(0.1, outline.thinnest / 4, max(0.003 * float(outline.sides[1]), 0.02))
    if len(shape.parts) > 1 or not isinstance(part, Hull) or len(part.points) > _BLOCK_CORNERS:
        return margin_mm
    # Bullet moves a hull's corners on to a grid. That changes a wedge's angle enough to cost an arch a
    # degree of tilt, so the margin is chosen to put the corners as near to the grid as they will go.
    most_mm = min(margin_mm, _BLOCK_MARGIN * outline.thinnest)
    margins_mm = np.linspace(most_mm, 0.3 * most_mm, 32).tolist()
    return float(min(margins_mm, key=lambda margin_mm: round(_off_grid(_hulls_of(shape, margin_mm)[0]), 1)))


def _grid_places(points: Array) -> tuple[Array, Array, Array]:
    """Return where points lie on the grid of btConvexHullComputer, with the grid's middle and spacing."""
    low, high = points.min(axis=0), points.max(axis=0)
    middle, spacing = (low + high) / 2, np.maximum(high - low, 1e-9) / _GRID_CELLS
    return (points - middle) / spacing, middle, spacing


def _off_grid(hull: Hull) -> float:
    places, _, _ = _grid_places(hull.corners())
    return float(np.abs(places - places.round()).max())


def _on_grid(hull: Hull) -> Hull:
    """Return a hull whose corners Bullet will move to the nearest grid point. It rounds them inwards."""
    places, middle, spacing = _grid_places(hull.corners())
    places = np.clip(places.round() + 0.25 * np.sign(places), -_GRID_CELLS / 2, _GRID_CELLS / 2)
    return hull.replace(points=tuple(map(vector, middle + places * spacing)))


def _hulls_of(shape: Shape, margin_mm: float) -> list[Hull]:
    hulls = [part for part in shape.parts if isinstance(part, Hull)]
    return [shrunk(hull, margin_mm - SKIN_MM / 2) for hull in hulls] if margin_mm > SKIN_MM else hulls


def _rims(cylinder: _Primitive, margin_mm: float) -> list[_Primitive]:
    rim_mm = 2.01 * margin_mm
    out = (cylinder.length - rim_mm) / 2
    discs = [cylinder._replace(length=rim_mm, centre=(0, 0, z)) for z in (out, -out)]
    return [*discs, cylinder._replace(radius=cylinder.radius - _WAIST_MM)]


def _primitive(part: Capsule | Box | Cylinder, skin_mm: float) -> _Primitive:
    if isinstance(part, Box):
        half_sizes = [(side + skin_mm) / 2 for side in part.size]
        return _Primitive(pybullet.GEOM_BOX, 0, 0, half_sizes, part.centre, part.rotation)
    radius = part.radius + skin_mm / 2
    if isinstance(part, Cylinder):
        return _Primitive(pybullet.GEOM_CYLINDER, radius, part.height + skin_mm, ORIGIN, ORIGIN, IDENTITY)
    a, b = np.array(part.a), np.array(part.b)
    length = math.dist(part.a, part.b)
    if skin_mm and not length:
        radius = part.radius - BALL_GAP_MM / 2
    kind = pybullet.GEOM_CAPSULE if length else pybullet.GEOM_SPHERE
    # Bullet bounds a capsule by the box round it, which is tightest with one side level.
    x, y, z = b - a
    rotation = from_degrees(0, math.degrees(math.atan2(math.hypot(x, y), z)), math.degrees(math.atan2(y, x)))
    return _Primitive(kind, radius, length, ORIGIN, ((a + b) / 2).tolist(), rotation)
