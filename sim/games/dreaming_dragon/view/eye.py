"""The eyes that the dragon opens. They are drawn over the sculpted, closed ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import NodePath

from sim.engine.geometry import Array
from sim.engine.layout import Stretch
from sim.games.dreaming_dragon.layout import BODY
from sim.scene.built_in import built_in_shape
from sim.view.render.lighting import PLASTIC, SHADOW_CAMERA
from sim.view.render.meshes import Mesh
from sim.view.render.pieces import PieceRenderer

_PROUD_MM = 0.7  # An open eye stands this far off its lid.
_AMBER, _RUST, _INK, _GLINT = np.array([(1, 0.72, 0.08), (0.85, 0.25, 0.02), (0.005, 0.009, 0.02), (1, 1, 1)])

_STEPS = 8


def eye_mesh(head: Mapping[str, Any], which: int, opened: float) -> Mesh:
    """Return an almond on lid 0 or 1 of a sculpted head. Its upper edge has risen by the share `opened`."""
    axes = np.array(head["axes"]) * np.array([[1], [2 * which - 1], [1]])  # forward, outward and upward
    along, up = (grid.ravel() for grid in np.meshgrid(np.linspace(-1, 1, 33), np.linspace(0, 1, 19)))
    fullness = 1 - along**2
    bearing, rise = 0.9 + 1.15 * along, 0.24 - 0.42 * fullness + 1.15 * opened * up * fullness**0.8
    sphere = np.column_stack([np.sin(bearing) * np.cos(rise), np.cos(bearing) * np.cos(rise), np.sin(rise)])
    across, above = 1.1 * along - 0.1, rise - 0.36

    def tinted(colours: Array, colour: Array, fraction: ArrayLike) -> Array:
        mixed: Array = (
            colours + (colour - colours) * np.clip(np.asarray(fraction, dtype=float), 0, 1)[:, None]
        )
        return mixed

    colours = tinted(np.tile(_AMBER, (len(up), 1)), _RUST, 2 * np.hypot(across, above) - 0.8)
    colours = tinted(colours, _INK, 5 - 4.5 * np.hypot(across / 0.17, above / 0.52))
    colours = tinted(colours, _GLINT, 3 - 20 * np.hypot(across + 0.2, above - 0.2))
    colours = tinted(colours, _INK, (up < 0.06) | (up > 0.88) | (fullness < 0.13))
    corner = np.arange(len(up)).reshape(19, 33)[:-1, :-1].ravel()
    faces = np.column_stack([corner, corner + 1, corner + 33, corner + 1, corner + 34, corner + 33])
    return Mesh(
        head["eyes"][which] + sphere * np.add(head["eye_radii"], _PROUD_MM) @ axes,
        sphere @ axes,
        np.column_stack([colours, np.ones(len(up))]),
        faces.reshape(-1, 3),
    )


class Eye:
    """One of the dragon's eyes, as a few meshes from nearly shut to wide open, under one `node`."""

    def __init__(self, renderer: PieceRenderer, stretch: Stretch, which: int) -> None:
        head = built_in_shape(BODY)[1]["head"]
        meshes = (eye_mesh(head, which, (step + 1) / _STEPS).stretched(stretch) for step in range(_STEPS))
        self._steps = [renderer.lighting.node(mesh) for mesh in meshes]
        self.node = NodePath("eye")
        self.node.set_two_sided(True)
        self.node.hide(SHADOW_CAMERA)
        renderer.paint(self.node, PLASTIC, "#ffffff")
        for step in self._steps:
            step.reparent_to(self.node)
        self.open(0)

    def open(self, share: float) -> None:
        """Show the eye open by a share, from 0 to 1."""
        for step, node in enumerate(self._steps, start=1):
            node.show() if step == round(share * _STEPS) else node.hide()
