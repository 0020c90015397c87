"""Lights up the areas that a model can reach, each with what it costs to get there."""

from collections.abc import Mapping, Set

import numpy as np
from panda3d.core import NodePath, Triangulator

from sim.engine.geometry import Array
from sim.games.conan.rules import Action, Kind, Rules
from sim.games.conan.table.pieces import CHEST, ITEM, MODEL, named
from sim.games.conan.view.badge_places import badge_place
from sim.view.render import marks
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, Label, panel

_FREE, _PAID, _WHITE = "#7dff8a", "#ffc93c", "#ffffff"
_WORDS = {Kind.TOSS: "toss", Kind.REINFORCE: "here"}
_HEADING_STEP_DEG = 45  # the badges turn with the camera in steps, since each turn places them again
_DRAGON_MM = 25 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # it hides more than its middle


class AreaHighlights:
    """A tint on each area that can be reached, and a badge of its cost.

    Badges lie on the ground, where a model can stand in front of one but none can cover a model.
    """

    def __init__(self, renderer: PieceRenderer, rules: Rules) -> None:
        self._rules, self._flat, self._layout = rules, renderer.lighting.flat, renderer.layout
        self._tints, self._badges = (renderer.root.attach_new_node(name) for name in ("tints", "badges"))
        self._fills: dict[int, NodePath] = {}
        self._tinted: object = None
        self._badged: object = None

    def show(self, ways: Mapping[int, Action], bright: Set[int], poses: Array, orbit: Orbit) -> None:
        """Light each area that has a way to it.

        Those in `bright` are brighter, or white if they are not among the ways.
        """
        if (ways, bright) != self._tinted:
            self._tinted = (ways, bright)
            self._tints.get_children().detach()
            for number in {*ways, *bright}:
                action, fill = ways.get(number), self._fill(number)
                fill.reparent_to(self._tints)
                fill.set_color_scale(
                    self._flat(_colour(action), 0.55 if action and number in bright else 0.24)
                )
        heading = _HEADING_STEP_DEG * round(orbit.heading_deg / _HEADING_STEP_DEG)
        if (ways, heading) != self._badged:
            self._badged = (ways, heading)
            self._badges.get_children().detach()
            standing = self._standing(poses)
            for number, action in ways.items():
                self._badge(action, badge_place(self._rules.areas[number], standing, orbit.away), heading)

    def _standing(self, poses: Array) -> Array:
        rows = [self._layout.rows[name] for kind in (MODEL, CHEST, ITEM) for name in self._layout.names(kind)]
        dragon = poses[self._layout.rows[named(MODEL, self._rules.dragon)], :2]
        places = np.vstack([poses[rows, :2], dragon + _DRAGON_MM])
        return places[~np.isnan(places[:, 0])]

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

    def _badge(self, action: Action, at: tuple[float, float], heading_deg: float) -> None:
        badge = marks.unlit(self._badges.attach_new_node("badge"), 1)
        badge.set_pos_hpr((at[0] * METRES, at[1] * METRES, 2 * METRES), (heading_deg, -90, 0))
        badge.set_scale(METRES, METRES, 1.2 * METRES)  # taller, against the slant at which it is seen
        word = _WORDS.get(action.kind) or ("" if action.gems else "free")
        back = badge.attach_new_node("back")
        text, size = (word, 13) if word else (f"{action.gems}◆", 17)
        label = Label(badge, text, (0, -0.36 * size), size, _WHITE, align="centre", bold=True)
        half = label.width / 2 + 3
        panel(back, (-half, half, -10, 10), _WHITE, 6).set_color_scale(self._flat(DARK))
        label.node.set_color_scale(self._flat(_colour(action)))
        label.node.set_bin("fixed", 2)


def _colour(action: Action | None) -> str:
    return _WHITE if action is None else _PAID if action.gems else _FREE
