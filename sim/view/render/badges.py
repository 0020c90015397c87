"""The badges over a free table's pieces: a padlock on one that is locked, and the count of one's life."""

from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from sim.core.free_table import TableState
from sim.core.records import Checkpoint
from sim.engine.geometry import Array, transform
from sim.view.render.marks import on_top
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer
from sim.view.ui import outlines
from sim.view.ui.widgets import BAD, DARK, INK, Label, panel

_LAYER = 6
_OF_REACH = 0.2  # The letters over a large piece are this fraction of its reach in height.
_PADLOCK_WIDTH = 0.8  # The sizes within a badge are multiples of the height of its letters.


class _Badge(NamedTuple):
    node: NodePath
    corners: Array  # of its piece


class Badges:
    """Keeps a badge that faces the camera over each piece that needs one."""

    def __init__(self, renderer: PieceRenderer, least_mm: float) -> None:
        """`least_mm` is the height of the letters over a small piece."""
        self._layout, self._flat, self._least_mm = renderer.layout, renderer.lighting.flat, least_mm
        # The badges have a root of their own, since all that is under the renderer's is exported.
        self._root = renderer.window.render.attach_new_node("badges")
        self._checkpoint: Checkpoint | None = None
        self._badges: dict[tuple[str, bool, int | None], _Badge] = {}
        self._poses: Array | None = None

    def destroy(self) -> None:
        """Remove them all."""
        self._root.remove_node()

    def show(self, poses: Array, checkpoint: Checkpoint | None) -> None:
        """Show the badges that a checkpoint calls for, over the pieces at these poses."""
        if checkpoint and checkpoint is not self._checkpoint:
            self._checkpoint, self._poses, state = checkpoint, None, TableState.of(checkpoint)
            wanted = {
                (name, name in state.locked, state.life.get(name)) for name in (*state.locked, *state.life)
            }
            for key in self._badges.keys() - wanted:
                self._badges.pop(key).node.remove_node()
            self._badges |= {key: self._draw(*key) for key in wanted - self._badges.keys()}
        if poses is self._poses:
            return
        for (name, _, _), (node, corners) in self._badges.items():
            row = self._layout.rows[name]
            if np.isnan(at := poses[row]).any():
                node.hide()
            elif self._poses is None or (at != self._poses[row]).any():
                node.show()
                node.set_pos(*np.array([*at[:2], transform(at, corners)[:, 2].max()]) * METRES)
        self._poses = poses

    def _draw(self, name: str, locked: bool, life: int | None) -> _Badge:
        shape, node = self._layout.shape_of(name), on_top(self._root.attach_new_node("badge"), _LAYER)
        node.set_billboard_point_eye()
        face = node.attach_new_node("face")
        face.set_scale(max(self._least_mm, _OF_REACH * shape.reach()) * METRES * (0.7 if life is None else 1))
        front = on_top(face.attach_new_node("front"), _LAYER + 1)
        width = _PADLOCK_WIDTH * locked
        if locked:
            shackle = outlines.ring((0.27, 0.53, 0.8, 1.22), 0.13, 0.11)
            shackle.reparent_to(front)
            for part in (shackle, panel(front, (0.04, 0.76, 0.46, 0.98), "#ffffff", 0.08)):
                part.set_color_scale(self._flat(INK))
        if life is not None:
            for text, colour in (("♥", BAD), (str(life), INK)):
                label = Label(front, text, (width, 0.55), 1, "#ffffff", bold=True)
                label.node.set_color_scale(self._flat(colour))
                width += label.width
        front.set_x(-width / 2)
        back = panel(face, (-width / 2 - 0.25, width / 2 + 0.25, 0.25, 1.55), "#ffffff", 0.4)
        back.set_color_scale(self._flat(DARK, 0.85))
        return _Badge(node, shape.corners())
