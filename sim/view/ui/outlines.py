"""Flat shapes with rounded corners, from which the widgets are made."""

import math
from collections.abc import Sequence

from panda3d.core import (
    Geom,
    GeomNode,
    GeomTrifans,
    GeomTristrips,
    GeomVertexData,
    GeomVertexFormat,
    GeomVertexWriter,
    NodePath,
)

Rect = tuple[float, float, float, float]  # left, right, bottom, top
Point = tuple[float, float]

_POINTS_IN_A_CORNER = 6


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
