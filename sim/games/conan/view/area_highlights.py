"""Lights up the areas that a model can reach, each with what it costs to get there."""

from collections.abc import Mapping

import numpy as np
from panda3d.core import NodePath, Triangulator

from sim.games.conan.rules import Action, Kind, Rules
from sim.view.render import marks
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, INK, Label, panel

_FREE, _PAID, _WHITE = "#7dff8a", "#ffc93c", "#ffffff"


class AreaHighlights:
    """A tint and a badge of cost on each area that can be reached."""

    def __init__(self, renderer: PieceRenderer, rules: Rules) -> None:
        self._rules, self._flat = rules, renderer.lighting.flat
        self._root = renderer.root.attach_new_node("lights")
        self._fills: dict[int, NodePath] = {}
        self._shown: tuple[Mapping[int, Action], int | None] = ({}, None)

    def show(self, ways: Mapping[int, Action], pointed: int | None) -> None:
        """Light each area that has a way to it.

        The area pointed at is brighter, or white if it is not among the ways.
        """
        if (ways, pointed) == self._shown:
            return
        self._shown = (ways, pointed)
        self._root.get_children().detach()
        for number in {*ways, *filter(None, [pointed])}:
            action, fill = ways.get(number), self._fill(number)
            colour = _WHITE if action is None else _PAID if action.gems else _FREE
            fill.reparent_to(self._root)
            fill.set_color_scale(self._flat(colour, 0.5 if action and number == pointed else 0.24))
            if action:
                self._badge(number, action, colour)

    def _fill(self, number: int) -> NodePath:
        if number not in self._fills:
            outline, cutter = self._rules.areas[number].outline_mm, Triangulator()
            for point in outline:
                cutter.add_polygon_vertex(cutter.add_vertex(*point))
            cutter.triangulate()
            corners = (cutter.get_triangle_v0, cutter.get_triangle_v1, cutter.get_triangle_v2)
            faces = [[corner(n) for corner in corners] for n in range(cutter.get_num_triangles())]
            self._fills[number] = marks.unlit(marks.flat(np.array(outline), np.array(faces)))
            self._fills[number].set_z(0.8 * METRES)
        return self._fills[number]

    def _badge(self, number: int, action: Action, colour: str) -> None:
        badge = marks.unlit(self._root.attach_new_node("badge"), 5)
        badge.set_depth_test(False)
        badge.set_billboard_point_eye()
        x, y = self._rules.areas[number].dot_mm
        badge.set_pos(x * METRES, y * METRES, 4 * METRES)
        badge.set_scale(0.85 * METRES)
        how = "spell" if action.kind is Kind.TELEPORT else f"{action.mp} MP"
        text = f"{action.gems}◆" if action.gems else "free"
        back = badge.attach_new_node("back")
        labels = [
            Label(badge, text, (0, 0), 18, _WHITE, align="centre", bold=True),
            Label(badge, how, (0, -14), 13, _WHITE, align="centre"),
        ]
        half = max(label.width for label in labels) / 2 + 4
        panel(back, (-half, half, -19, 18), _WHITE, 6).set_color_scale(self._flat(DARK))
        for label, ink in zip(labels, (colour, INK), strict=True):
            label.node.set_color_scale(self._flat(ink))
            label.node.set_bin("fixed", 6)
