"""Draws the built-in dragon in parts that move as it sleeps. Its colliders never move, nor does its back."""

import math

import numpy as np
from panda3d.core import NodePath, Quat, Vec3

from sim.engine.geometry import Array, eased
from sim.engine.layout import Stretch
from sim.games.dexterity.pile import Arena
from sim.games.dreaming_dragon.layout import BODY
from sim.games.dreaming_dragon.schema import DRAGON
from sim.games.dreaming_dragon.view.eye import Eye
from sim.games.dreaming_dragon.view.sleep import Sleep
from sim.scene.built_in import built_in_shape
from sim.view.render import marks, meshes
from sim.view.render.canvas import AMBIENT
from sim.view.render.lighting import Finish
from sim.view.render.meshes import METRES, Mesh
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, INK

HIDE = Finish(roughness=0.52, specular=0.12)

_BREATH_STEPS = {"low": 6, "high": 24}  # Each step costs a frame, which is slow work for software GL.
_PEEK = 0.4  # A dragon that stirs opens one eye by this share.
_SETTLING_S = 0.15  # A part comes to rest within this long of a piece coming near it.
_TOUCHING_MM = 5.0
_SAMPLES = 300  # Nearness to a part is judged by about so many of its points.
# The ribs swell by this share, in this band of heights and this far either side of the middle, as sculpted.
_SWELL, _RIBS_MM, _RIBS_HALF_LENGTH_MM, _RIBS_END_MM = 0.035, (6, 49), 75, 100
# The letter Z, as a strip of points that is one unit wide.
_Z = np.array([(-1, 1), (1, 1), (1, 0.62), (-0.3, -0.58), (1, -0.58), (1, -1), (-1, -1), (-1, -0.62)]) / 2
_Z = np.vstack([_Z, -_Z[3:5]])
_Z_FACES = np.array([(0, 9, 8), (0, 8, 1), (1, 8, 2), (2, 8, 7), (2, 7, 3), (3, 7, 6), (3, 6, 5), (3, 5, 4)])
_SNORES = (((9, 17, 25), 4), ((14, 24, 30), 5.2), ((21, 32, 33), 6.6))  # places from the near eye, and sizes


def _part(mesh: Mesh, faces: slice) -> Mesh:
    used, corners = np.unique(mesh.faces[faces], return_inverse=True)
    return Mesh(mesh.points[used], mesh.normals[used], mesh.colours[used], corners.reshape(-1, 3))


class _Joint:
    """A part that turns about a pivot, except while a piece is near enough to be resting on it."""

    def __init__(self, renderer: PieceRenderer, root: NodePath, mesh: Mesh, pivot: Array) -> None:
        self._pivot = Vec3(*pivot * METRES)
        self._joint = root.attach_new_node("joint")
        self._joint.set_pos(self._pivot)
        self.node = renderer.lighting.node(mesh)
        self.node.reparent_to(self._joint)
        self.node.set_pos(-self._pivot)
        self._skin = mesh.points[:: len(mesh.points) // _SAMPLES + 1]
        self._freedom = 1.0

    def avoid(self, places: Array, reaches_mm: Array, seconds: float) -> None:
        """Come to rest if any of some pieces could be touching the part, and otherwise loosen again."""
        gaps_mm = np.linalg.norm(places[:, None] - self._skin, axis=2) - reaches_mm[:, None]
        way = -1 if (gaps_mm < _TOUCHING_MM).any() else 1
        self._freedom = min(max(self._freedom + way * seconds / _SETTLING_S, 0), 1)

    def turn(self, degrees: Array, up_mm: float = 0) -> None:
        """Turn the part from its sculpted pose by a rotation vector, and raise it."""
        rotation = Quat()
        if angle := self._freedom * float(np.linalg.norm(degrees)):
            rotation.set_from_axis_angle(angle, Vec3(*degrees).normalized())
        self._joint.set_pos_quat(self._pivot + Vec3(0, 0, self._freedom * up_mm * METRES), rotation)


class Sleeper:
    """Takes the place of a renderer's dragon, with a head, a tail and ribs that follow a `Sleep`."""

    def __init__(self, renderer: PieceRenderer, arena: Arena, stretch: Stretch) -> None:
        lighting, facts = renderer.lighting, built_in_shape(BODY)[1]
        self._renderer, self._oval, self._scale = renderer, arena.oval, stretch.across
        self._reaches_mm = np.array(arena.layout.reaches_mm)
        renderer.nodes[DRAGON].detach_node()  # The renderer still repaints it when a setting changes.
        self._root = renderer.nodes[DRAGON] = renderer.window.render.attach_new_node(DRAGON)
        renderer.paint(self._root, HIDE, "#ffffff")
        ends = np.cumsum([0, *facts["triangles"][lighting.quality]])
        body, head, tail = (_part(lighting.model(BODY), slice(*ends[n : n + 2])) for n in range(3))
        self._body = lighting.node(body.stretched(stretch))
        self._body.reparent_to(self._root)
        # In the low quality the ribs are still, since moving them would redraw most of the window.
        swells = lighting.quality == "high"
        self._ribs = (stretch.apply(body.points), stretch.apply(_swollen(body.points))) if swells else None
        self._head, self._tail = (
            _Joint(renderer, self._root, mesh.stretched(stretch), stretch.apply(np.array([pivot]))[0])
            for mesh, pivot in ((head, facts["head"]["pivot"]), (tail, facts["tail"]["pivot"]))
        )
        self._axes = np.array(facts["head"]["axes"])
        self._eyes = [Eye(renderer, stretch, which) for which in (0, 1)]
        for eye in self._eyes:
            eye.node.reparent_to(self._head.node)
        self.eyes_mm = stretch.apply(np.array(facts["head"]["eyes"]))
        near_eye = self.eyes_mm[1]
        self._snores = [self._letter(near_eye + np.multiply(way, self._scale), size) for way, size in _SNORES]
        self._breath = 0.0

    def destroy(self) -> None:
        """Remove the dragon."""
        self._root.remove_node()

    def show(self, sleep: Sleep, places: Array, seconds: float) -> None:
        """Pose the dragon, with the pieces at these places. With motion off, only its eyes open."""
        stirred, woken = eased(sleep.stirred), eased(sleep.woken)
        self._eyes[0].open(woken)
        self._eyes[1].open(max(woken, _PEEK * stirred))
        moves, steps = self._renderer.window.settings.motion, _BREATH_STEPS[self._renderer.lighting.quality]
        stirred, woken = moves * stirred * (1 - woken), moves * woken
        breath = moves * round(steps * sleep.breath * (1 - max(stirred, woken))) / steps
        if stirred or woken:
            self._root.clear_tag(AMBIENT)
        else:
            self._root.set_tag(AMBIENT, "breathing")
        off_the_back = self._oval.outwardness(places) > 1
        for joint in self._head, self._tail:
            joint.avoid(places[off_the_back], self._reaches_mm[off_the_back], seconds)
        sway = math.sin(7 * sleep.clock_s)
        roll, nod = 5 * stirred * sway, 3.5 * breath + 6 * stirred + 21 * woken
        shake = woken * (9 + 4 * sway) + 4 * stirred
        self._head.turn(np.array([roll, -nod, shake]) @ self._axes, self._scale * (0.8 * breath + 6 * woken))
        lift, lash = 6 * stirred + 22 * woken, sway * (6 * stirred + 13 * woken)
        self._tail.turn(np.array([0, lift, lash]))
        for number, letter in enumerate(self._snores, start=1):
            letter.show() if breath > number / (len(self._snores) + 1) else letter.hide()
        if self._ribs and breath != self._breath:
            empty, full = self._ribs
            meshes.move_points(self._body, empty + breath * (full - empty))
        self._breath = breath

    def _letter(self, place: Array, size_mm: float) -> NodePath:
        """Add a hidden Z that faces the camera, with a dark one behind it."""
        holder = self._root.attach_new_node("snore")
        holder.set_pos(*place * METRES)
        holder.set_billboard_point_eye()
        for layer, (colour, shift) in enumerate(((DARK, 0.09), (INK, 0))):
            outline = (_Z + np.array((shift, -shift))) * size_mm * self._scale
            letter = marks.on_top(marks.flat(outline, _Z_FACES), layer)
            letter.set_hpr(0, 90, -12)
            letter.set_color_scale(self._renderer.lighting.flat(colour))
            letter.reparent_to(holder)
        holder.hide()
        return holder


def _swollen(points: Array) -> Array:
    """Return the body's points with the ribs filled out. Those by the back and the table stay put."""
    x, y, z = points.T
    band = np.sin(np.pi * np.interp(z, _RIBS_MM, (0, 1)))
    share = band * np.clip(1 - (x / _RIBS_HALF_LENGTH_MM) ** 2, 0, 1) * (np.abs(y) < _RIBS_END_MM)
    return np.column_stack([x, y * (1 + _SWELL * share), z])
