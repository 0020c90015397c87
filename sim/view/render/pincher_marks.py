"""Shows where the pincher's tips will land, and what lies straight under them and their load."""

import math
from collections.abc import Sequence

import numpy as np
from panda3d.core import NodePath

from sim.live.drop_lines import DropLine
from sim.pincher.pointer import Aim
from sim.view.render.marks import Halo, Rod, Spot, on_top
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.outlines import Rect
from sim.view.ui.widgets import ALERT, DARK, GOLD, panel

_CLEAR, _BRUSH = "#ffffff", "#7fd8ff"
_PAD_MM = (4.5, 1.6)  # half its length and width
_BLADE_MM = 13.0
_POINTED_MM = 2.2  # the radius of the ring round the place pointed at
_SIGN_PER_MM = 1 / 68  # the sign's radius for each mm from the eye, which keeps its size on the screen
_LAYER = 10

_TIPS, _LOAD = "#ffffff", "#ffe9a8"
_MOST_LINES = 5  # A few drop lines are enough to show where a tangle hangs.
_SHORTEST_MM = 4.0  # A shorter line is not drawn, since its piece is as good as lying down.


class AimMarker:
    """Marks that are drawn over everything, the pincher included.

    Where there is room, a pad shows each tip's landing place and a blade its way in. Where there is none,
    a red cross does. If the jaws must close away from the pointer, a line leads from there to the pads.
    """

    def __init__(self, renderer: PieceRenderer) -> None:
        self._flat = renderer.lighting.flat
        self._pads = on_top(renderer.root.attach_new_node("pads"), _LAYER)
        self._pads.set_scale(METRES)
        self._tips = [self._pad() for _ in range(2)]
        self._blades = [Rod(renderer, _CLEAR, 0.55, layer=_LAYER + 2) for _ in self._tips]
        self._pointed, self._shift = Halo(renderer, GOLD), Rod(renderer, GOLD, 0.4, layer=_LAYER - 2)
        self._sign = on_top(renderer.root.attach_new_node("no room"), _LAYER + 4)
        self._sign.set_billboard_point_eye()
        self._disc = self._draw_sign()
        self.hide()

    def hide(self) -> None:
        """Hide all the marks."""
        self._sign.hide()
        self._hide_pads()

    def show(self, aim: Aim, eye_mm: float, brushing: bool = False) -> None:
        """Move the marks to an aim, which is so far from the eye. Open jaws that brush need no room."""
        landing = aim.landing
        if not (aim.clear or brushing):
            self._hide_pads()
            self._sign.show()
            self._sign.set_pos(*np.multiply(landing.tip, METRES))
            self._sign.set_scale(eye_mm * _SIGN_PER_MM * METRES)
            self._disc.set_color_scale(self._flat(ALERT))
            return
        colour = _BRUSH if brushing else ALERT if aim.pushed else _CLEAR
        yaw = math.radians(landing.yaw_deg)
        middle, across = np.add(landing.tip, (0, 0, 2)), np.array([-math.sin(yaw), math.cos(yaw), 0])
        self._sign.hide()
        self._pads.show()
        self._pads.set_pos(*middle * METRES)
        self._pads.set_h(landing.yaw_deg)
        self._pads.set_color_scale(self._flat(colour))
        for tip, blade, side in zip(self._tips, self._blades, (-1, 1), strict=True):
            aside = side * (landing.gap_mm / 2 + _PAD_MM[1])
            tip.set_y(aside)
            foot = middle + across * aside
            blade.show(foot, foot + np.multiply(landing.axis, _BLADE_MM), colour)
        self._hide_shift()
        if aim.moved_from:
            self._pointed.show(np.array(aim.moved_from), _POINTED_MM)
            self._shift.show(np.array(aim.moved_from), middle)

    def _hide_shift(self) -> None:
        self._pointed.show(None)
        self._shift.hide()

    def _hide_pads(self) -> None:
        self._hide_shift()
        self._pads.hide()
        for blade in self._blades:
            blade.hide()

    def _pad(self) -> NodePath:
        pad, (length, width) = self._pads.attach_new_node("pad"), _PAD_MM
        pad.set_p(-90)
        self._shape(pad, _box(length + 0.7, width + 0.7), DARK, _LAYER)
        self._shape(pad, _box(length, width), _CLEAR, _LAYER + 1)
        return pad

    def _draw_sign(self) -> NodePath:
        """Draw a cross on a disc, with rims that stand out against any colour, and return the disc."""
        layer = _LAYER + 4
        self._shape(self._sign, _box(1, 1), DARK, layer)
        self._shape(self._sign, _box(0.92, 0.92), _CLEAR, layer + 1)
        for roll in (-45, 45):
            self._shape(self._sign, _box(0.55, 0.12), _CLEAR, layer + 3).set_r(roll)
        return self._shape(self._sign, _box(0.78, 0.78), ALERT, layer + 2)

    def _shape(self, parent: NodePath, box: Rect, colour: str, layer: int) -> NodePath:
        shape = panel(parent, box, _CLEAR, radius=math.inf)
        shape.set_color_scale(self._flat(colour))
        shape.set_bin("fixed", layer)
        return shape


def _box(half_length: float, half_width: float) -> Rect:
    return -half_length, half_length, -half_width, half_width


class DropShadows:
    """The drop lines and their shadows, which look the same in both qualities."""

    def __init__(self, renderer: PieceRenderer) -> None:
        colours = [_TIPS] + [_LOAD] * (_MOST_LINES - 1)
        self._marks = [(Rod(renderer, colour, 0.42), Spot(renderer, colour)) for colour in colours]

    def show(self, lines: Sequence[DropLine]) -> None:
        """Draw these lines, of which the first is the tips', and no others."""
        for number, (rod, spot) in enumerate(self._marks):
            line = lines[number] if number < len(lines) else None
            if line is None or line.top[2] - line.foot_mm < _SHORTEST_MM * (2 if number else 1):
                rod.hide()
                spot.show(None)
                continue
            foot = np.array([*line.top[:2], line.foot_mm])
            rod.show(foot, np.array(line.top))
            spot.show(foot, line.radius_mm)
