"""Coloured triangle meshes, and the regular ones that need no sculpting: sheets, tubes and balls."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from tools.art.colour import WHITE
from tools.art.geometry import NEARLY_UP, Floats, Indices, floats, frame, length, unit
from tools.art.solids import Ellipsoid


@dataclass(frozen=True)
class Surface:
    """A triangle mesh with a normal and a linear colour at each vertex."""

    vertices: Floats
    faces: Indices
    normals: Floats
    colours: Floats

    def painted(self, colours: ArrayLike) -> "Surface":
        """Return a copy with one colour for the whole surface, or one for each vertex."""
        return replace(self, colours=np.broadcast_to(floats(colours), self.vertices.shape))

    def in_frame(self, origin: Floats, axes: Floats) -> "Surface":
        """Return the same surface measured from `origin` along the rows of `axes`."""
        return replace(self, vertices=(self.vertices - origin) @ axes.T, normals=self.normals @ axes.T)

    def keeping(self, face_mask: ArrayLike) -> "Surface":
        """Return only the faces that the mask selects, and the vertices that they use."""
        used, faces = np.unique(self.faces[np.asarray(face_mask)], return_inverse=True)
        return Surface(self.vertices[used], faces.reshape(-1, 3), self.normals[used], self.colours[used])

    def as_trimesh(self) -> trimesh.Trimesh:
        """Return the vertices and faces, unaltered, as a trimesh mesh."""
        return trimesh.Trimesh(self.vertices, self.faces, process=False)


def merge(surfaces: Iterable[Surface]) -> Surface:
    """Join surfaces into one mesh, without welding any vertices."""
    parts = list(surfaces)
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Surface(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.colours for part in parts]),
    )


def smooth(vertices: Floats, faces: Indices, colours: ArrayLike = WHITE) -> Surface:
    """Return a surface whose normals average those of the faces around each vertex."""
    normals = floats(trimesh.Trimesh(vertices, faces, process=False).vertex_normals)
    return Surface(vertices, faces, normals, vertices).painted(colours)


def _grid_faces(index: Indices) -> Indices:
    corners = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack(corners, axis=-1)[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def sheet(grid: Floats, colours: ArrayLike = WHITE) -> Surface:
    """Return an open surface through a grid of points.

    Its front has columns running right and rows running up.
    """
    index = np.arange(grid.shape[0] * grid.shape[1]).reshape(grid.shape[:2])
    return smooth(grid.reshape(-1, 3), _grid_faces(index), floats(colours).reshape(-1, 3))


def loft(first: ArrayLike, rings: Floats, last: ArrayLike, colours: ArrayLike = WHITE) -> Surface:
    """Return a closed surface from one pole to another, through rings.

    The rings run anticlockwise seen from the last pole. `colours` is one colour, or one for each ring.
    """
    count, sides = rings.shape[:2]
    index = 1 + np.arange(count * sides).reshape(count, sides)
    index = np.vstack([np.zeros(sides, int), index, np.full(sides, count * sides + 1)])
    faces = _grid_faces(np.column_stack([index, index[:, 0]]))
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    by_ring = np.repeat(np.broadcast_to(floats(colours), (count, 3)), sides, axis=0)
    vertices = np.vstack([floats(first), rings.reshape(-1, 3), floats(last)])
    return smooth(vertices, faces, np.vstack([by_ring[0], by_ring, by_ring[-1]]))


def circle(sides: int) -> Floats:
    """Return evenly spaced points on the unit circle, anticlockwise from +X."""
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def tube_rings(joints: ArrayLike, sides: int) -> Floats:
    """Return a ring of points round each row of x, y, z and radius, starting from the underside."""
    centres, radii = floats(joints)[:, :3], floats(joints)[:, 3]
    up = NEARLY_UP
    rings = []
    for centre, radius, tangent in zip(centres, radii, np.gradient(centres, axis=0), strict=True):
        # Carrying `up` from ring to ring keeps the tube from twisting.
        _, left, up = frame(tangent, up)
        rings.append(centre + radius * circle(sides) @ np.stack([-up, left]))
    return np.stack(rings)


def tube(joints: ArrayLike, sides: int, colours: ArrayLike = WHITE) -> Surface:
    """Return a closed tube with pointed ends, through rows of x, y, z and radius."""
    rows = floats(joints)
    first, last = (rows[i, :3] + unit(rows[i, :3] - rows[j, :3]) * rows[i, 3] for i, j in ((0, 1), (-1, -2)))
    return loft(first, tube_rings(rows, sides), last, colours)


def spindle(along: Floats, radii: Floats, sides: int) -> Surface:
    """Return a surface of revolution about X. The first and last stations are its poles."""
    rings = np.empty((len(along) - 2, sides, 3))
    rings[..., 0] = along[1:-1, None]
    rings[..., 1:] = radii[1:-1, None, None] * circle(sides)
    return loft((along[0], 0, 0), rings, (along[-1], 0, 0))


def ball(shape: Ellipsoid, sides: int) -> Surface:
    """Return a mesh of an ellipsoid, with this many sides round its equator."""
    latitudes = np.linspace(0, np.pi, sides // 2 + 1)
    sphere = spindle(-np.cos(latitudes), np.sin(latitudes), sides)
    return replace(
        sphere,
        vertices=shape.centre + sphere.vertices * shape.radii @ shape.axes,
        normals=unit(sphere.vertices / shape.radii @ shape.axes),
    )


def scatter(surface: Surface, spacing: float) -> Floats:
    """Return random but repeatable points on the surface, about `spacing` apart."""
    corners = surface.vertices[surface.faces]
    areas = length(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2
    random = np.random.default_rng(0)
    chosen = random.choice(len(areas), int(areas.sum() / spacing**2), p=areas / areas.sum())
    return floats(np.einsum("nc,ncx->nx", random.dirichlet((1, 1, 1), len(chosen)), corners[chosen]))
