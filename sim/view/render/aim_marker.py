"""Shows where the pincher's tips will land."""

import math

from panda3d.core import LineSegs

from sim.core.pointer import Aim
from sim.view.render.lighting import SHADOW_CAMERA
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, panel

_CLEAR, _BLOCKED = "#ffffff", "#ff4a36"


class AimMarker:
    """Two marks where the tips will land, with a plumb line. They are red where there is no room."""

    def __init__(self, renderer: PieceRenderer) -> None:
        self._flat = renderer.lighting.flat
        self._root = renderer.root.attach_new_node("marker")
        self._root.set_scale(METRES)
        self._root.set_light_off(1)
        self._root.set_shader_off(1)
        self._root.set_material_off(1)
        self._root.set_depth_test(False)
        self._root.set_depth_write(False)
        self._root.set_bin("unsorted", 0)
        self._root.hide(SHADOW_CAMERA)
        self._tips = [self._root.attach_new_node("tip") for _ in range(2)]
        for tip in self._tips:
            tip.set_p(-90)
            panel(tip, (-3.2, 3.2, -1.6, 1.6), _CLEAR, 1.2).set_color_scale(self._flat(DARK))
            panel(tip, (-2.6, 2.6, -1, 1), _CLEAR, 0.8)
        line = LineSegs()
        line.move_to(0, 0, 0)
        line.draw_to(0, 0, 1)
        self._plumb = self._root.attach_new_node(line.create())
        # So that the canvas warms it up as it will be drawn.
        self._root.set_color_scale(self._flat(_BLOCKED))
        self._root.hide()

    def show(self, aim: Aim | None, tips_mm: float = math.nan) -> None:
        """Move the marks to an aim, or hide them for None.

        `tips_mm` is the height of the hovering tips, down from which the plumb line hangs.
        """
        if aim is None:
            self._root.hide()
            return
        landing = aim.landing
        self._root.show()
        self._root.set_pos(landing.x * METRES, landing.y * METRES, (landing.z + 2) * METRES)
        self._root.set_h(landing.yaw_deg)
        self._root.set_color_scale(self._flat(_CLEAR if aim.clear else _BLOCKED))
        self._plumb.set_sz(max(tips_mm - landing.z - 2, 0.01))
        for tip, side in zip(self._tips, (-1, 1), strict=True):
            tip.set_y(side * (landing.gap_mm / 2 + 1))
