"""Loads models and draws colliders as triangles that Panda3D can show."""

import math
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    ColorAttrib,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    RenderState,
)

from sim.engine.geometry import Array, along, rotate
from sim.engine.layout import Stretch
from sim.engine.shapes import Box, Capsule, Cylinder, Part, Shape
from sim.engine.visual_mesh import VisualMesh
from sim.errors import InputError
from sim.files.locations import ASSETS
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.gltf_data import GltfData

METRES = 0.001  # per mm
_ROUNDNESS = 24
_SMOOTH_WITHIN = math.cos(math.radians(28))
_ATTRIBUTES = ("POSITION", "NORMAL", "COLOR_0")
# A unit cube's corners, and the four round each face, anticlockwise from outside.
_BOX_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_BOX_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
# These are the triangles of a face that has four corners on its rim, and then four within.
_RIMMED_FACE = np.array(
    [(4, 5, 6), (4, 6, 7)]
    + [each for a, b in pairwise((0, 1, 2, 3, 0)) for each in ((a, b, b + 4), (a, b + 4, a + 4))]
)
_EDGE_MM, _EDGE_SHADE = 1.5, 0.3

Faces = NDArray[np.int_]  # three rows of a mesh's points for each triangle


class Mesh(NamedTuple):
    """Triangles, with a normal and a colour at each point."""

    points: Array  # mm, Z up
    normals: Array
    colours: Array  # linear RGBA
    faces: Faces
    uvs: Array | None = None  # each point's place in a texture, from its bottom left

    def stretched(self, stretch: Stretch) -> "Mesh":
        """Return the mesh scaled by a stretch, with its normals to match."""
        if stretch == Stretch():
            return self
        points = stretch.apply(self.points)
        # These are the columns of the stretch's Jacobian. Normals are transformed by its cofactors.
        x, y, z = ((points - stretch.apply(self.points - step)) * 1e3 for step in np.eye(3) / 1e3)
        normals = np.einsum("pa,apx->px", self.normals, np.cross([y, z, x], [z, x, y]))
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
        return self._replace(points=points, normals=normals)


@cache
def built_in(name: str) -> Mesh:
    """Load a built-in model by its name.

    Raises:
        InputError: if there is no such model.
    """
    path = ASSETS / "models" / f"{name}.glb"
    if not path.is_file():
        raise InputError(f"This version has no model called {name}. Upgrade dragon-tabletop.")
    file = GltfData(path.read_bytes(), ModelFolder(path))
    (model,) = file.json["meshes"][0]["primitives"]
    points, normals, colours = (file.array(model["attributes"][key]) for key in _ATTRIBUTES)
    faces = file.array(model["indices"]).astype(int).reshape(-1, 3)

    def z_up(vectors: Array) -> Array:
        return np.column_stack([vectors[:, 0], -vectors[:, 2], vectors[:, 1]])

    return Mesh(z_up(points) / METRES, z_up(normals), colours, faces)


def of_collider(shape: Shape) -> Mesh:
    """Return a white mesh of a collision shape."""
    triangles = np.concatenate([_triangles(part) for part in shape.parts])
    crossed = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    # Each corner takes its vertex's normal where the surface curves, and its face's at an edge.
    flat = np.repeat(crossed / np.maximum(np.linalg.norm(crossed, axis=1, keepdims=True), 1e-12), 3, axis=0)
    points = triangles.reshape(-1, 3)
    normals = flat.copy()
    part = shape.parts[0]
    if len(shape.parts) == 1 and isinstance(part, Capsule) and part.a == part.b:
        normals = (points - part.a) / part.radius
    elif len(shape.parts) == 1 and isinstance(part, Cylinder):
        wall = np.abs(flat[:, 2]) < 0.5
        normals[wall] = points[wall] * (1, 1, 0) / part.radius
    return _unshared(points, normals)


def of_plain_piece(shape: Shape) -> Mesh:
    """Return the mesh of a piece that has no model. A box has dark edges, to tell it from its neighbours."""
    if len(shape.parts) > 1 or not isinstance(part := shape.parts[0], Box):
        return of_collider(shape)
    size, rims = np.array(part.size), _BOX_CORNERS[_BOX_FACES]
    outward = 2 * rims.mean(axis=1, keepdims=True)
    inset = np.minimum(_EDGE_MM, size / 4) * (1 - np.abs(outward))
    points = np.concatenate([rims * size, rims * (size - 2 * inset)], axis=1).reshape(-1, 3)
    colours = np.ones((6, 8, 4))
    colours[:, :4, :3] = _EDGE_SHADE
    return Mesh(
        rotate(part.rotation, points) + part.centre,
        rotate(part.rotation, outward.repeat(8, axis=1).reshape(-1, 3)),
        colours.reshape(-1, 4),
        (8 * np.arange(6)[:, None, None] + _RIMMED_FACE).reshape(-1, 3),
    )


def of_visual_mesh(visual: VisualMesh) -> Mesh:
    """Return a white mesh of a user's model, smooth where it curves and sharp at its edges."""
    import trimesh

    solid = trimesh.Trimesh(*visual.arrays(), process=False)
    flat, smooth = np.repeat(solid.face_normals, 3, axis=0), solid.vertex_normals[solid.faces.ravel()]
    normals = np.where((flat * smooth).sum(axis=1, keepdims=True) > _SMOOTH_WITHIN, smooth, flat)
    return _unshared(solid.triangles.reshape(-1, 3), normals)


def _unshared(points: Array, normals: Array) -> Mesh:
    return Mesh(points, normals, np.ones((len(points), 4)), np.arange(len(points)).reshape(-1, 3))


def _triangles(part: Part) -> Array:
    """Return the three corners of each triangle of a part's surface."""
    if isinstance(part, Box):
        corners: Array = rotate(part.rotation, _BOX_CORNERS * part.size) + part.centre
        return corners.take(_BOX_FACES[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3), axis=0)
    import trimesh  # It takes most of a second to import, and the built-in games do not need it.

    if isinstance(part, Cylinder):
        solid = trimesh.creation.cylinder(part.radius, part.height, sections=2 * _ROUNDNESS)
    elif isinstance(part, Capsule):
        a, b = np.array(part.a), np.array(part.b)
        solid = trimesh.creation.capsule(math.dist(part.a, part.b), part.radius, count=(_ROUNDNESS,) * 2)
        solid.vertices = rotate(along(b - a), solid.vertices) + (a + b) / 2
    else:
        solid = trimesh.convex.convex_hull(part.corners())
    return np.asarray(solid.triangles)


def vertex_format(textured: bool) -> GeomVertexFormat:
    """Return the format of a row of 32-bit floats: a point, its normal, its colour and perhaps its UV."""
    columns = GeomVertexArrayFormat()
    columns.add_column("vertex", 3, Geom.NT_float32, Geom.C_point)
    columns.add_column("normal", 3, Geom.NT_float32, Geom.C_normal)
    columns.add_column("color", 4, Geom.NT_float32, Geom.C_color)
    if textured:
        columns.add_column("texcoord", 2, Geom.NT_float32, Geom.C_texcoord)
    return GeomVertexFormat.register_format(columns)


def node_of(mesh: Mesh, gamma: float = 1) -> NodePath:
    """Return a new node that draws a mesh in metres, with its colours raised to the power `gamma`."""
    vertices = GeomVertexData("mesh", vertex_format(textured=mesh.uvs is not None), Geom.UH_static)
    uvs = [] if mesh.uvs is None else [mesh.uvs]
    table = np.hstack([mesh.points * METRES, mesh.normals, mesh.colours**gamma, *uvs])
    vertices.modify_array(0).modify_handle().set_data(table.astype("f4").tobytes())
    triangles = GeomTriangles(Geom.UH_static)
    triangles.set_index_type(Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().set_data(np.asarray(mesh.faces, dtype="u4").tobytes())
    geom = Geom(vertices)
    geom.add_primitive(triangles)
    node = GeomNode("mesh")
    node.add_geom(geom, RenderState.make(ColorAttrib.make_vertex()))
    return NodePath(node)


def move_points(node: NodePath, points: Array) -> None:
    """Move the points of a node that `node_of` made."""
    rows = cast(GeomNode, node.node()).modify_geom(0).modify_vertex_data().modify_array(0).modify_handle()
    table = np.frombuffer(rows.get_data(), "f4").reshape(len(points), -1).copy()
    table[:, :3] = points * METRES
    rows.set_data(table.tobytes())
