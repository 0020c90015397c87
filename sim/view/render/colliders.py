"""Draws what the engine collides with, in place of the pieces' models."""

import colorsys
from functools import cache

import numpy as np
from panda3d.core import NodePath

from sim.engine.geometry import Array
from sim.engine.layout import TABLE
from sim.engine.shapes import Shape
from sim.engine.visual_mesh import GAMMA
from sim.view.render import meshes
from sim.view.render.finish import SATIN
from sim.view.render.pieces import PieceRenderer, set_pose

_HUE_STEP = 0.382  # the golden angle, which keeps neighbours in a sequence far apart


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
