"""Draws a small picture of a piece with no graphics context, for the tray of a free table."""

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from sim.engine.geometry import Quaternion, rotate
from sim.engine.layout import Layout
from sim.engine.visual_mesh import GAMMA
from sim.view.render import meshes
from sim.view.render.orbit import Orbit

_SIZE = 256  # This is twice as many pixels as are shown, or more, so that the edges come out smooth.
_VIEW = Orbit((0, 0, 0), 1, heading_deg=25, pitch_deg=30)
_TO_THE_LIGHT = np.array([-0.3, -0.5, 0.81])


def sketch(layout: Layout, name: str, rotation: Quaternion) -> Image.Image:
    """Draw a piece's built-in model, or else its collider, in its colour on a clear ground."""
    look = layout.by_name[name].look
    if look and look.model:
        mesh = meshes.built_in(f"{look.model}-light").stretched(look.stretch)
    else:
        mesh = meshes.of_collider(layout.shape_of(name))
    seen = rotate(rotation, mesh.points) @ _VIEW.axes.T  # rightwards, forwards and upwards
    flat = seen[:, ::2] * (1, -1)
    pixels = (
        0.5 + 0.94 * (flat - (flat.min(axis=0) + flat.max(axis=0)) / 2) / np.ptp(flat, axis=0).max()
    ) * _SIZE
    normals = rotate(rotation, mesh.normals)[mesh.faces].mean(axis=1)
    light = 0.55 + 0.45 * np.maximum(normals @ _TO_THE_LIGHT, 0)
    paint = mesh.colours[mesh.faces, :3].mean(axis=1) ** (1 / GAMMA) * light[:, None]
    paint = (paint * ImageColor.getrgb(look.colour if look else "#ffffff")[:3]).astype(int)
    picture = Image.new("RGBA", (_SIZE, _SIZE))
    pen = ImageDraw.Draw(picture)
    for face in np.argsort(-seen[mesh.faces, 1].mean(axis=1)):  # The farthest triangles are drawn first.
        if normals[face] @ _VIEW.axes[1] < 0.2:
            pen.polygon(pixels[mesh.faces[face]].ravel().tolist(), tuple(paint[face].tolist()))
    return picture
