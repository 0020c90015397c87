"""Draws a user's model, with its own colours and images or in one colour that keeps its markings."""

from typing import Any

import numpy as np
from panda3d.core import NodePath, SamplerState
from PIL import Image, ImageChops

from sim.engine.geometry import Array
from sim.engine.layout import Visual
from sim.engine.visual_mesh import GAMMA, VisualMesh, Wrap
from sim.view.render import meshes
from sim.view.render.lighting import Lighting

_WRAPS: dict[Wrap, Any] = {
    "repeat": SamplerState.WM_repeat,
    "clamp": SamplerState.WM_clamp,
    "mirror": SamplerState.WM_mirror,
}
_SAMPLES = 64  # along each side of an image, to find its main colour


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
