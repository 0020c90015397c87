"""Simple meshes that the figures and the scenery are assembled from."""

from dataclasses import replace

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from tools.art.geometry import Floats, floats, unit
from tools.art.surface import Surface, circle, loft


def faceted(surface: Surface) -> Surface:
    """Return the same surface with every edge sharp."""
    corners = surface.faces.ravel()
    normals = np.repeat(floats(surface.as_trimesh().face_normals), 3, axis=0)
    faces = np.arange(len(corners)).reshape(-1, 3)
    return Surface(surface.vertices[corners], faces, normals, surface.colours[corners])


def chunk(points: ArrayLike, colour: ArrayLike) -> Surface:
    """Return the faceted convex hull of some points."""
    hull = trimesh.convex.convex_hull(floats(points))
    vertices = floats(hull.vertices)
    return faceted(Surface(vertices, np.array(hull.faces), vertices, vertices).painted(colour))


def prism(polygon: ArrayLike, bottom: float, top: float) -> Floats:
    """Return a polygon's corners at two heights, the bottom ones first."""
    corners = floats(polygon)
    return np.vstack([np.column_stack([corners, np.full(len(corners), z)]) for z in (bottom, top)])


def block(low: ArrayLike, high: ArrayLike, colour: ArrayLike) -> Surface:
    """Return a faceted box between two opposite corners."""
    (x0, y0, z0), (x1, y1, z1) = floats(low), floats(high)
    return chunk(prism([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], z0, z1), colour)


def column(rows: ArrayLike, sides: int, colours: ArrayLike, folds: ArrayLike = 0.0) -> Surface:
    """Return an upright form through rising rows of x, z, half depth and half width.

    It is pleated by `folds` mm.
    """
    x, z, depth, width = floats(rows).T
    angles = np.arange(sides) * 2 * np.pi / sides
    pleats = floats(folds).reshape(-1, 1) * np.sin(9 * angles + np.sin(4 * angles))
    cos, sin = circle(sides).T
    along, across = x[:, None] + (depth[:, None] + pleats) * cos, (width[:, None] + pleats) * sin
    rings = np.stack([along, across, np.broadcast_to(z[:, None], along.shape)], axis=-1)
    return loft((x[0], 0, z[0]), rings, (x[-1], 0, z[-1]), colours)


def vane(joints: ArrayLike, facing: ArrayLike, thickness: float, colours: ArrayLike) -> Surface:
    """Return a blade, feather or leaf through rows of x, y, z and half width. The end rows are its tips."""
    rows = floats(joints)
    tangents = unit(np.gradient(rows[:, :3], axis=0))[1:-1]
    sideways = unit(np.cross(floats(facing), tangents))
    across, through = sideways * rows[1:-1, 3:], np.cross(tangents, sideways) * thickness / 2
    rings = rows[1:-1, None, :3] + np.stack([across, through, -across, -through], axis=1)
    paint = np.broadcast_to(floats(colours), (len(rows), 3))
    surface = loft(rows[0, :3], rings, rows[-1, :3])
    return surface.painted(np.vstack([paint[0], np.repeat(paint[1:-1], 4, axis=0), paint[-1]]))


def moved(surface: Surface, to: ArrayLike, axes: Floats | None = None, scale: float = 1.0) -> Surface:
    """Return the surface with its origin at `to`, and its axes along the rows of `axes`."""
    rotation = np.eye(3) if axes is None else axes
    return replace(
        surface, vertices=surface.vertices @ rotation * scale + floats(to), normals=surface.normals @ rotation
    )


def mottled(surface: Surface, amount: float, seed: int = 0) -> Surface:
    """Vary the brightness from place to place. Vertices that coincide stay alike."""
    waves = np.random.default_rng(seed).normal(size=(3, 8))
    noise = np.sin(surface.vertices @ waves + np.arange(8)).sum(axis=1) / 2
    return surface.painted(surface.colours * np.exp(amount * noise)[:, None])
