"""Marks on the table and round pieces, which take no light and cast no shadow."""

import math
from collections.abc import Iterable

import numpy as np
from panda3d.core import AntialiasAttrib, LineSegs, NodePath, Quat, TransparencyAttrib

from sim.engine.geometry import Array, along
from sim.engine.shapes import Capsule
from sim.view.render import meshes
from sim.view.render.lighting import SHADOW_CAMERA
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, INK

_USUAL_HEIGHT_PIXELS = 720
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
GREYS = ("#6c6c70", "#58585c", "#7e7e82")  # Pieces take these in turn, so that marks on them stand out.


def unlit(node: NodePath, layer: int = 0) -> NodePath:
    """Make a node a mark that takes no light, and return it.

    Higher layers are drawn over lower ones, and pieces hide them all.
    """
    node.set_light_off(1)
    node.set_shader_off(1)
    node.set_material_off(1)
    node.set_two_sided(True)
    node.set_transparency(TransparencyAttrib.M_alpha)
    node.set_depth_write(False)
    node.set_bin("fixed", layer)
    node.hide(SHADOW_CAMERA)
    return node


def on_top(node: NodePath, layer: int) -> NodePath:
    """Make a node a mark that takes no light and that no piece hides, and return it."""
    node.set_depth_test(False)
    return unlit(node, layer)


def flat(points: Array, faces: meshes.Faces) -> NodePath:
    """Return a node of white triangles between points, which lie level unless they have heights."""
    count = len(points)
    raised = np.column_stack([points, np.zeros(count)])[:, :3]
    return meshes.node_of(meshes.Mesh(raised, np.tile((0.0, 0, 1), (count, 1)), np.ones((count, 4)), faces))


def band(outer: Array, inner: Array) -> NodePath:
    """Return a node that fills the space between two closed lines of as many points."""
    here = np.arange(len(outer))
    after, inside = (here + 1) % len(outer), len(outer)
    faces = np.column_stack([here, after, here + inside, after, after + inside, here + inside])
    return flat(np.vstack([outer, inner]), faces.reshape(-1, 3))


def dots(places: Array, radius_mm: float) -> NodePath:
    """Return a node of level white discs, one at each point."""
    corners = len(CIRCLE[::4])
    disc = np.column_stack([radius_mm * CIRCLE[::4], np.zeros(corners)])
    fan = np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)])
    faces = fan + corners * np.arange(len(places))[:, None, None]
    return flat((places[:, None] + disc).reshape(-1, 3), faces.reshape(-1, 3))


def strokes(renderer: PieceRenderer, lines: Iterable[Array], pixels: float) -> NodePath:
    """Return a node of white lines through points, which keep their width at any zoom. One point is a dot.

    They are so many pixels wide in a window of the usual height or less, and wider in a taller one.
    """
    drawn = LineSegs()
    drawn.set_thickness(pixels * max(renderer.window.size[1] / _USUAL_HEIGHT_PIXELS, 1))
    for first, *others in ((line * METRES).tolist() for line in lines):
        drawn.move_to(*first)
        for point in others:
            drawn.draw_to(*point)
    node = NodePath(drawn.create())
    node.set_antialias(AntialiasAttrib.M_point)  # This makes the dots round.
    return node


class Ring:
    """A ring that lies flat, to mark a place."""

    def __init__(self, renderer: PieceRenderer, colour: str = INK) -> None:
        self.node = unlit(band(CIRCLE, 0.8 * CIRCLE), 3)
        self.node.reparent_to(renderer.root)
        self.node.set_color_scale(renderer.lighting.flat(colour))
        self.node.hide()

    def show(self, at: Array | None, radius_mm: float = 1) -> None:
        """Move the ring to just above a point, or hide it for None."""
        if at is None:
            self.node.hide()
            return
        self.node.show()
        self.node.set_pos(at[0] * METRES, at[1] * METRES, (at[2] + 1.2) * METRES)
        self.node.set_scale(radius_mm)


class Spot:
    """A round shadow with a dot in the middle, which lies level on whatever is under a point."""

    def __init__(self, renderer: PieceRenderer, colour: str) -> None:
        self._root = unlit(renderer.root.attach_new_node("spot"), 1)
        self._shadow = self._root.attach_new_node("shadow")
        for size in (1, 0.85, 0.7):  # darker towards the middle
            disc = band(size * CIRCLE, 0 * CIRCLE)
            disc.reparent_to(self._shadow)
            disc.set_color_scale(renderer.lighting.flat("#000000", 0.22))
        dot = on_top(band(1.3 * CIRCLE, 0 * CIRCLE), 2)
        dot.reparent_to(self._root)
        dot.set_color_scale(renderer.lighting.flat(colour))
        self._root.hide()

    def show(self, at: Array | None, radius_mm: float = 1) -> None:
        """Move the shadow to a point, or hide it for None."""
        if at is None:
            self._root.hide()
            return
        self._root.show()
        # Raised a little, so that it clears the bumps of what it lies on.
        self._root.set_pos(at[0] * METRES, at[1] * METRES, (at[2] + 1.5) * METRES)
        self._shadow.set_scale(radius_mm)


class Rod:
    """A straight line with a dark edge. Pieces hide it, unless it is given a layer on top of them."""

    def __init__(
        self, renderer: PieceRenderer, colour: str, radius_mm: float, layer: int | None = None
    ) -> None:
        self._flat = renderer.lighting.flat
        root = renderer.root.attach_new_node("rod")
        self._root = unlit(root, 2) if layer is None else on_top(root, layer)
        edge, self._core = _tube(radius_mm + 0.35), _tube(radius_mm)
        edge.set_color_scale(self._flat(DARK))
        self._core.set_color_scale(self._flat(colour))
        self._core.set_bin("fixed", root.get_bin_draw_order() + 1)
        for tube in (edge, self._core):
            tube.reparent_to(root)
        self.hide()

    def hide(self) -> None:
        """Hide the line."""
        self._root.hide()

    def show(self, low: Array, high: Array, colour: str | None = None) -> None:
        """Draw the line from one point to a higher one, in another colour if one is given."""
        x, y, z, w = along(high - low)
        self._root.show()
        self._root.set_pos_quat(tuple((low + high) / 2 * METRES), Quat(w, x, y, z))
        self._root.set_sz(max(math.dist(low, high), 0.01))
        if colour:
            self._core.set_color_scale(self._flat(colour))


def _tube(radius_mm: float) -> NodePath:
    """Return a white tube along Z, 1 mm long and centred on the origin."""
    ring = radius_mm * CIRCLE[::4]
    return band(*(np.column_stack([ring, np.full(len(ring), z)]) for z in (-0.5, 0.5)))


class Outline:
    """A line round a long, straight piece, which faces the camera and is never hidden."""

    def __init__(self, renderer: PieceRenderer, colour: str, limb: Capsule) -> None:
        """Outline a capsule that is given in its piece's frame. The caller sets the pose of `node`."""
        self.node = on_top(renderer.root.attach_new_node("outline"), 4)
        x, y, z, w = along(np.subtract(limb.b, limb.a))
        axis = self.node.attach_new_node("axis")
        axis.set_pos_quat(tuple(np.add(limb.a, limb.b) / 2 * METRES), Quat(w, x, y, z))
        face = axis.attach_new_node("face")
        face.set_billboard_axis()
        # Moving the two halves of a circle to the capsule's ends makes the shape of a running track.
        is_upper = np.arange(len(CIRCLE)) <= len(CIRCLE) / 2
        ends = np.outer(np.where(is_upper, 0.5, -0.5), (0, math.dist(limb.a, limb.b)))
        for layer, (paint, inner_mm, outer_mm) in enumerate(((DARK, 0.2, 3.6), (colour, 0.9, 2.9)), 4):
            line = band(ends + (limb.radius + outer_mm) * CIRCLE, ends + (limb.radius + inner_mm) * CIRCLE)
            line.reparent_to(face)
            line.set_p(90)
            line.set_bin("fixed", layer)
            line.set_color_scale(renderer.lighting.flat(paint))


class Halo:
    """A ring round a piece, which faces the camera and is never hidden."""

    def __init__(self, renderer: PieceRenderer, colour: str) -> None:
        self._colour, self._flat = colour, renderer.lighting.flat
        self._root = on_top(renderer.root.attach_new_node("halo"), 4)
        self._root.set_billboard_point_eye()
        edge, self._ring = band(1.04 * CIRCLE, 0.8 * CIRCLE), band(CIRCLE, 0.84 * CIRCLE)
        edge.set_color_scale(self._flat(DARK, 0.7))
        self._ring.set_bin("fixed", 5)
        for ring in (edge, self._ring):
            ring.reparent_to(self._root)
            ring.set_p(90)
        self.show(np.zeros(3))  # This sets the render state that `Canvas.warm_up` compiles.
        self.show(None)

    def show(self, at: Array | None, radius_mm: float = 1, strength: float = 1) -> None:
        """Move the halo to a point, or hide it for None or NaN. `strength` is from 0 to 1."""
        if at is None or np.isnan(at).any():
            self._root.hide()
            return
        self._root.show()
        self._root.set_pos(*at * METRES)
        self._root.set_scale(radius_mm)
        self._root.set_alpha_scale(0.95 * strength)
        self._ring.set_color_scale(self._flat(self._colour))
