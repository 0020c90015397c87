"""Draws a layout: the table in its room, the fixed pieces, and each moving piece wherever it is told."""

import colorsys
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from direct.showbase.DirectObject import DirectObject
from panda3d.core import CardMaker, NodePath, Quat, SamplerState, Texture
from PIL import Image, ImageChops

from sim.engine import shapes
from sim.engine.geometry import Array
from sim.engine.layout import JAWS, TABLE, Layout, Piece, Visual
from sim.engine.pincher import JAW
from sim.engine.shapes import Shape
from sim.engine.visual_mesh import GAMMA, VisualMesh, Wrap
from sim.view.render import meshes
from sim.view.render.lighting import PLASTIC, SATIN, SHADOW_CAMERA, TABLE_TOP, Finish, Lighting
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit, focal_length
from sim.view.render.room import BACKGROUND_BIN, RoomRenderer
from sim.view.settings import CHANGED
from sim.view.window import Window

_GLOW = 0.5
_WOOD_TILE_MM = 450

_HUE_STEP = 0.382  # the golden angle, which keeps neighbours in a sequence far apart

_WRAPS: dict[Wrap, Any] = {
    "repeat": SamplerState.WM_repeat,
    "clamp": SamplerState.WM_clamp,
    "mirror": SamplerState.WM_mirror,
}
_SAMPLES = 64  # along each side of an image, to find its main colour


def set_pose(node: NodePath, pose: Sequence[float]) -> None:
    """Place a node at a pose that is given in millimetres."""
    x, y, z, i, j, k, w = pose
    node.set_pos_quat((x * METRES, y * METRES, z * METRES), Quat(w, i, j, k))


class PieceRenderer:
    """The nodes that draw one layout, under one root. `finishes` is by kind of piece."""

    def __init__(
        self, window: Window, lighting: Lighting, layout: Layout, finishes: Mapping[str, Finish]
    ) -> None:
        self._finishes = finishes
        self.layout = layout
        self.lighting = lighting
        self.root = window.render.attach_new_node("pieces")
        self.window = window
        self.orbit: Orbit | None = None  # The camera was last pointed to this view.
        self._paints: dict[int, tuple[NodePath, Finish, str, float]] = {}
        self._events = DirectObject()
        self._events.accept(CHANGED, self._repaint)
        self._models: dict[tuple[object, ...], NodePath] = {}
        self.nodes = {piece.name: self._draw(piece, piece.look) for piece in layout.pieces if piece.look}
        self._painted: dict[str, tuple[str, float]] = {}
        if layout.pincher:
            self.nodes |= {name: self.jaw() for name in JAWS}
        self._moving = [self.nodes.get(name) for name in layout.rows]
        self._shown: Array = np.zeros((len(layout.rows), 7))
        self._lay_table()
        self._room = RoomRenderer(self.root, lighting, layout.shape_of(TABLE).corners().max(axis=0))
        self.show(np.full((len(layout.rows), 7), np.nan))

    def destroy(self) -> None:
        """Remove the table and all that is under its root."""
        self._events.ignore_all()
        self.root.remove_node()

    def paint(self, node: NodePath, finish: Finish, colour: str, glow: float = 0) -> None:
        """Give a node a finish, and a colour that follows changes of palette."""
        self._paints[node.get_key()] = (node, finish, colour, glow)
        self.lighting.paint(node, finish, colour, glow)

    def show(self, poses: Array) -> None:
        """Move each piece to its row of the poses, and hide those whose row is NaN."""
        changed = ((poses != self._shown) & ~(np.isnan(poses) & np.isnan(self._shown))).any(axis=1)
        self._shown = poses.copy()
        for row in np.flatnonzero(changed):
            node, pose = self._moving[row], poses[row].tolist()
            if node and not math.isnan(pose[0]):
                node.show()
                set_pose(node, pose)
            elif node:
                node.hide()

    def prop(self, model: str, colour: str = "#ffffff") -> NodePath:
        """Add a built-in model that is only drawn, and return it."""
        return self._draw(
            Piece(name=model, kind=model, shape=model, material=""), Visual(model=model, colour=colour)
        )

    def jaw(self, colour: str = "#ffffff") -> NodePath:
        """Add one jaw of the layout's pincher, and return it. A level one is drawn as its collider."""
        if self.layout.pincher and self.layout.pincher.level:
            jaw = Piece(name=JAW, kind=JAW, shape=self.layout.pincher.shape, material="")
            return self._draw(jaw, Visual(colour=colour))
        return self.prop(JAW, colour)

    def colour_pincher(self, colour: str) -> None:
        """Paint both jaws of the pincher that is in play."""
        for name in JAWS:
            self.paint(self.nodes[name], PLASTIC, colour)

    def recolour(self, lit: str | None, tints: Mapping[str, str]) -> None:
        """Light one piece up, and give some other colours than their own."""
        for piece in self.layout.moving:
            if piece.look:
                paint = (tints.get(piece.name, piece.look.colour), _GLOW * (piece.name == lit))
                if paint != self._painted.get(piece.name, (piece.look.colour, 0)):
                    self._painted[piece.name] = paint
                    self.paint(self.nodes[piece.name], self._finish_of(piece), *paint)

    def point_camera(self, orbit: Orbit) -> None:
        """Set the window's camera and lens to a view."""
        self.orbit, window, size = orbit, self.window, self.window.size
        window.camera.set_pos(*orbit.eye * METRES)
        window.camera.set_hpr(orbit.heading_deg, -orbit.pitch_deg, 0)
        window.camLens.set_film_size(max(size[0], 1), max(size[1], 1))
        window.camLens.set_film_offset(orbit.shift * focal_length(size), 0)
        window.camLens.set_focal_length(focal_length(size))
        distance_m = orbit.distance_mm * METRES
        window.camLens.set_near_far(distance_m / 12, distance_m * 4 + 2 * self._room.reach_m)
        self._room.follow(orbit, size)

    def _finish_of(self, piece: Piece) -> Finish:
        if piece.look and piece.look.own_colours:  # A finish such as gold would hide them.
            return SATIN
        return self._finishes.get(piece.kind, PLASTIC)

    def _repaint(self) -> None:
        for paint in self._paints.values():
            self.lighting.paint(*paint)

    def _draw(self, piece: Piece, visual: Visual) -> NodePath:
        key = (visual.model or piece.shape, visual.stretch, visual.own_colours)
        if key not in self._models and visual.surface:
            self._models[key] = user_model(self.layout.surfaces[visual.surface], visual, self.lighting)
        elif key not in self._models:
            if visual.model:
                mesh = self.lighting.model(visual.model)
            else:
                mesh = meshes.of_plain_piece(self.layout.shapes[piece.shape])
            self._models[key] = self.lighting.node(mesh.stretched(visual.stretch))
        node = self._models[key].copy_to(self.root)
        self.paint(node, self._finish_of(piece), visual.colour)
        if piece.fixed_at:
            set_pose(node, piece.fixed_at)
        return node

    def _lay_table(self) -> None:
        half_x, half_y, half_z = self.layout.shape_of(TABLE).corners().max(axis=0)
        top = self.card(
            half_x,
            half_y,
            self.lighting.texture("wood.jpg"),
            (2 * half_x / _WOOD_TILE_MM, 2 * half_y / _WOOD_TILE_MM),
        )
        self.lighting.paint(top, TABLE_TOP, "#e6e0dc")
        top.set_bin(BACKGROUND_BIN, 0)
        slab = meshes.of_collider(shapes.box((2 * half_x, 2 * half_y, 2 * half_z)))
        sides = slab.faces[np.abs(slab.normals[slab.faces[:, 0], 2]) < 0.5]
        along, up = slab.points[:, 0] + slab.points[:, 1], slab.points[:, 2]
        edge = self.lighting.node(
            slab._replace(faces=sides, uvs=np.column_stack([along, up]) / _WOOD_TILE_MM)
        )
        edge.set_texture(self.lighting.texture("wood.jpg"))
        edge.reparent_to(self.root)
        edge.set_z(-half_z * METRES)
        self.lighting.paint(edge, TABLE_TOP, "#a09890")

    def card(
        self, half_x: float, half_y: float, texture: Texture, repeats: tuple[float, float] = (1, 1)
    ) -> NodePath:
        """Add a picture that lies flat and casts no shadow, and return it. Sizes are in millimetres."""
        maker = CardMaker("card")
        maker.set_frame(-half_x * METRES, half_x * METRES, -half_y * METRES, half_y * METRES)
        maker.set_uv_range((0, 0), repeats)
        maker.set_has_normals(True)
        card = self.root.attach_new_node(maker.generate())
        card.set_p(-90)
        card.set_texture(texture)
        card.hide(SHADOW_CAMERA)
        return card


def show_colliders(renderer: PieceRenderer, poses: Array) -> None:
    """Hide every piece's model for good, and draw its collider with each convex part in another colour."""
    layout = renderer.layout
    first_hues = {key: number for number, key in enumerate(layout.shapes)}

    @cache
    def collider(key: str) -> NodePath:
        root = NodePath("collider")
        for number, part in enumerate(layout.shapes[key].parts, first_hues[key]):
            mesh = meshes.of_collider(Shape(parts=(part,)))
            mesh.colours[:, :3] = np.power(colorsys.hsv_to_rgb(number * _HUE_STEP % 1, 0.8, 1), GAMMA)
            renderer.lighting.node(mesh).reparent_to(root)
        renderer.lighting.paint(root, SATIN, "#ffffff")
        return root

    for node in renderer.nodes.values():
        node.hide()
    for piece in layout.pieces:
        pose = piece.fixed_at or poses[layout.rows[piece.name]].tolist()
        if piece.name != TABLE and not np.isnan(pose[0]):
            set_pose(collider(piece.shape).copy_to(renderer.root), pose)


def user_model(surface: VisualMesh, visual: Visual, lighting: Lighting) -> NodePath:
    """Return a new node that draws a model, with a child for each image and one for the rest.

    Unless it keeps its own colours, it is white with darker markings, ready to be painted.
    """
    mesh = meshes.of_visual_mesh(surface).stretched(visual.stretch)
    if surface.colours:
        colours = surface.corner_colours()
        mesh.colours[:, :3] = (colours if visual.own_colours else _markings(colours, mesh.points)) ** GAMMA
    root, uvs, start = NodePath("model"), surface.corner_uvs(), 0
    for image in surface.textures:
        rows = slice(start, start := start + 3 * image.triangles)
        texture = lighting.texture(image.opened() if visual.own_colours else _image_markings(image.opened()))
        texture.wrap_u, texture.wrap_v = (_WRAPS[wrap] for wrap in image.wrap)
        node = lighting.node(_corners(mesh, rows)._replace(uvs=uvs[rows]))
        node.set_texture(texture)
        node.reparent_to(root)
    if start < len(mesh.points):
        lighting.node(_corners(mesh, slice(start, None))).reparent_to(root)
    return root


def _corners(mesh: meshes.Mesh, rows: slice) -> meshes.Mesh:
    points = mesh.points[rows]
    return meshes.Mesh(points, mesh.normals[rows], mesh.colours[rows], np.arange(len(points)).reshape(-1, 3))


def _markings(colours: Array, corners: Array) -> Array:
    """Return greys: white for the colour that covers most, and darker the more that another differs."""
    a, b, c = corners.reshape(-1, 3, 3).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1).repeat(3) + 1e-12
    main = np.quantile(colours, 0.5, axis=0, weights=areas, method="inverted_cdf")
    greys: Array = 1 - np.abs(colours - main).max(axis=1, keepdims=True)
    return greys


def _image_markings(image: Image.Image) -> Image.Image:
    samples = np.asarray(image.resize((_SAMPLES, _SAMPLES), Image.Resampling.NEAREST))
    main = Image.new("RGB", image.size, tuple(np.median(samples, axis=(0, 1)).astype(int).tolist()))
    red, green, blue = ImageChops.difference(image, main).split()
    return ImageChops.invert(ImageChops.lighter(ImageChops.lighter(red, green), blue)).convert("RGB")
