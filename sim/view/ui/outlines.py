"""Flat shapes with rounded corners, from which the widgets are made."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    ColorAttrib,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomTrifans,
    GeomTristrips,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexWriter,
    NodePath,
    RenderState,
    TransparencyAttrib,
)

Rect = tuple[float, float, float, float]  # left, right, bottom, top
Point = tuple[float, float]
Rgba = tuple[float, float, float, float]  # each from 0 to 1

_POINTS_IN_A_CORNER = 6


class Contour(NamedTuple):
    """A line that runs round a rounded rectangle, and its colour at the top and at the bottom."""

    inset: float  # from the rectangle's edge; a negative one is outside it
    top: Rgba
    bottom: Rgba


def grown(box: Rect, by: float) -> Rect:
    """Return a rectangle with each side moved outwards."""
    return box[0] - by, box[1] + by, box[2] - by, box[3] + by


def filled(box: Rect, radius: float) -> NodePath:
    """Return a rounded rectangle, which a texture would cover once."""
    return _shape(_outline(box, radius), GeomTrifans(Geom.UH_static), box)


def ring(box: Rect, radius: float, width: float) -> NodePath:
    """Return a line of some width round the outside of a rounded rectangle."""
    pairs = list(zip(_outline(box, radius), _outline(grown(box, width), radius + width), strict=True))
    return _shape(
        [point for pair in (*pairs, pairs[0]) for point in pair], GeomTristrips(Geom.UH_static), box
    )


def shaded(box: Rect, radius: float, contours: tuple[Contour, ...]) -> NodePath:
    """Return a rounded rectangle whose colour blends from each contour to the next, outermost first.

    The last contour is filled. However many there are, the shape is drawn in one call, and no pixel twice.
    """
    node = GeomNode("frame")
    node.add_geom(_shaded(box, radius, contours), RenderState.make(ColorAttrib.make_vertex()))
    shape = NodePath(node)
    shape.set_transparency(TransparencyAttrib.M_alpha)
    return shape


@lru_cache(maxsize=512)
def _shaded(box: Rect, radius: float, contours: tuple[Contour, ...]) -> Geom:
    points = np.array([_outline(grown(box, -each.inset), max(radius - each.inset, 0)) for each in contours])
    height = np.clip((points[..., 1:] - box[2]) / ((box[3] - box[2]) or 1), 0, 1)
    tops, bottoms = (np.array(colours)[:, None] for colours in list(zip(*contours, strict=True))[1:])
    rows = np.zeros(points.shape[:2], [("place", "f4", 3), ("colour", "u1", 4)])
    rows["place"][..., ::2], rows["colour"] = points, 255 * (bottoms + height * (tops - bottoms))
    data = GeomVertexData("frame", GeomVertexFormat.get_v3c4(), Geom.UH_static)
    data.modify_array(0).modify_handle().set_data(rows.tobytes())
    here = np.arange(rows.size).reshape(rows.shape)
    ahead = np.roll(here, -1, axis=1)
    bands = np.stack([here[:-1], ahead[:-1], here[1:], here[1:], ahead[:-1], ahead[1:]], axis=-1)
    middle = np.stack(np.broadcast_arrays(here[-1, 0], here[-1, 1:-1], ahead[-1, 1:-1]), axis=-1)
    triangles = GeomTriangles(Geom.UH_static)
    triangles.modify_vertices().modify_handle().set_data(np.append(bands, middle).astype("u2").tobytes())
    geom = Geom(data)
    geom.add_primitive(triangles)
    return geom


def _outline(box: Rect, radius: float) -> list[Point]:
    left, right, bottom, top = box
    radius = min(radius, (right - left) / 2, (top - bottom) / 2)
    points = []
    for quarter, (x, y) in enumerate(((right, top), (left, top), (left, bottom), (right, bottom))):
        x, y = x + (radius if x == left else -radius), y + (radius if y == bottom else -radius)
        for step in range(_POINTS_IN_A_CORNER):
            angle = (quarter + step / (_POINTS_IN_A_CORNER - 1)) * math.pi / 2
            points.append((x + radius * math.cos(angle), y + radius * math.sin(angle)))
    return points


def _shape(points: Sequence[Point], triangles: GeomTrifans | GeomTristrips, box: Rect) -> NodePath:
    left, right, bottom, top = box
    data = GeomVertexData("panel", GeomVertexFormat.get_v3t2(), Geom.UH_static)
    places, uvs = GeomVertexWriter(data, "vertex"), GeomVertexWriter(data, "texcoord")
    for x, y in points:
        places.add_data3(x, 0, y)
        uvs.add_data2((x - left) / ((right - left) or 1), (y - bottom) / ((top - bottom) or 1))
    triangles.add_next_vertices(len(points))
    triangles.close_primitive()
    geom = Geom(data)
    geom.add_primitive(triangles)
    node = GeomNode("panel")
    node.add_geom(geom)
    return NodePath(node)
