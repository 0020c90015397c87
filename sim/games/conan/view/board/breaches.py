"""Draws the village with its wrecked walls broken down."""

import math
from collections.abc import Sequence

import numpy as np

from sim.engine.geometry import Array
from sim.games.conan.rules import Rules
from sim.games.conan.rules.state import Wall
from sim.games.conan.table.pieces import VILLAGE, named
from sim.view.render.lighting import Finish
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer

SCENERY = Finish(roughness=0.85, specular=0.12)

_MODEL_LENGTH_MM = 60.0
_WALL_MM = 4.5  # Whatever lies this near to a wall's line is part of it.
_POST_MM = 3.5  # The posts at a wall's ends stay standing.


def _offsets(points: Array, edge: Array) -> tuple[Array, Array]:
    """Return how far each point is along an edge from its start, and how far it is from the edge."""
    way = edge[1] - edge[0]
    length = np.linalg.norm(way)
    along = (points - edge[0]) @ way / length
    return along, np.linalg.norm(points - edge[0] - np.clip(along, 0, length)[:, None] * way / length, axis=1)


def _edges(outline: Sequence[Sequence[float]]) -> Array:
    return np.stack([np.array(outline), np.roll(outline, -1, axis=0)], axis=1)


def edge_of(rules: Rules, wall: Wall) -> Array:
    """Return the ends of the side of a hut that runs farthest along the area beyond a wall."""
    hut, beyond = sorted((rules.areas[number] for number in wall), key=lambda area: not area.is_hut)

    def gaps(edge: Array) -> float:
        points = np.linspace(edge[0], edge[1], 9)
        apart = np.min([_offsets(points, other)[1] for other in _edges(beyond.outline_mm)], axis=0)
        return float(np.minimum(apart, 10).sum())

    return np.asarray(min(_edges(hut.outline_mm), key=gaps))


class Breaches:
    """Takes the wrecked walls out of the village's model, and lays broken logs in their place."""

    def __init__(self, renderer: PieceRenderer, rules: Rules) -> None:
        self._renderer, self._rules = renderer, rules
        self._root = renderer.root.attach_new_node("breaches")
        self._shown: Sequence[Wall] = ()

    def show(self, wrecked: Sequence[Wall]) -> None:
        """Draw these walls broken, and all others whole."""
        renderer, whole = self._renderer, self._renderer.nodes[named(VILLAGE, VILLAGE)]
        if wrecked == self._shown:
            return
        self._shown = wrecked
        self._root.get_children().detach()
        whole.hide() if wrecked else whole.show()
        if not wrecked:
            return
        mesh = renderer.lighting.model(VILLAGE)
        middles, stands = mesh.points[mesh.faces].mean(axis=1)[:, :2], np.ones(len(mesh.faces), bool)
        for wall in wrecked:
            edge = edge_of(self._rules, wall)
            (along, apart), length, (x, y) = _offsets(middles, edge), math.dist(*edge), edge[1] - edge[0]
            stands &= (apart > _WALL_MM) | (np.abs(along - length / 2) > length / 2 - _POST_MM)
            logs = renderer.prop("breach")
            logs.reparent_to(self._root)
            logs.set_pos((edge[0, 0] + x / 2) * METRES, (edge[0, 1] + y / 2) * METRES, 0)
            logs.set_h(math.degrees(math.atan2(y, x)))
            logs.set_sx(length / _MODEL_LENGTH_MM)
        rest = renderer.lighting.node(mesh._replace(faces=mesh.faces[stands]))
        rest.reparent_to(self._root)
        renderer.lighting.paint(rest, SCENERY, "#ffffff")
