"""Draws the window only when its picture would differ, whatever is shown in it."""

import math
import sys
import time
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    BoundingSphere,
    Camera,
    ColorWriteAttrib,
    GeomNode,
    NodePath,
    PandaNode,
    RenderState,
    ScissorAttrib,
    UpdateSeq,
)

from sim.engine.geometry import Array
from sim.view.window import Window

# Panda3D does not say when a window is uncovered, so even a still picture is drawn again now and then.
_REFRESH_S = 3.0
_REFRESH_FRACTION = 0.01  # Redrawing a still picture takes at most this share of the time.
_LONGEST_REFRESH_S = 30.0
_SETTLING_S = 0.5  # For this long after it opens or is resized, a window may lose what is drawn in it.

# A child of the scene's root with this tag moves so gently that the window may count as idle meanwhile.
AMBIENT = "ambient"

_GRID = 32  # Rectangles snap to so many pixels, since Panda3D caches a render state for each one.
_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], dtype=bool)

Rectangle = tuple[float, float, float, float]  # left, right, bottom and top, as fractions of the window
WHOLE: Rectangle = (0, 1, 0, 1)


def version(node: PandaNode) -> int:
    """Return a number that changes when anything under a node is moved, painted, hidden or added."""
    node.get_bounds(found := UpdateSeq())
    return int(found.get_seq())


def _address(node: PandaNode) -> int:
    """Return what identifies a node, since Panda3D makes a new Python object each time it hands one out."""
    return int(node.this)  # type: ignore[attr-defined]


class _Seen(NamedTuple):
    node: PandaNode  # Holding the node stops its address from being reused.
    version: int
    corners: Array | None  # of a box round it, or None if it has no bounds


def _box_round(node: PandaNode) -> Array | None:
    """Return the corners of a box round a node, or None if it is unbounded. An empty node has no rows."""
    if (ball := node.get_bounds()).is_empty():
        return np.empty((0, 3))
    if not isinstance(ball, BoundingSphere):
        return None
    low, high = np.array(ball.center) - ball.radius, np.array(ball.center) + ball.radius
    # A box fits a long piece better than a ball does, but would not cover a node that turns to the camera.
    if isinstance(node, GeomNode) and not node.get_num_children() and node.effects.is_empty():
        low, high = np.array(NodePath.any_path(node).get_tight_bounds() or (low, high))
    return np.asarray(np.where(_CORNERS, high, low))


class Damage:
    """Finds the part of the window in which pieces have changed. Any other change damages all of it."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._view: object = None
        self._seen: dict[int, _Seen] = {}

    def since_last_asked(self) -> Rectangle:
        """Return a rectangle that covers all that has changed since the last call."""
        window = self._window
        roots = window.render.node().children
        lens = np.array(window.render.get_mat(window.cam) * window.camLens.get_projection_mat())
        view = (lens.tobytes(), [(_address(root), root.state, root.transform) for root in roots])
        before, self._seen, changed = self._seen, {}, []
        for node in (node for root in roots for node in root.children):
            was = before.pop(_address(node), None)
            if was is None or was.version != version(node):
                now = _Seen(node, version(node), _box_round(node))
                changed += [now, was] if was else [now]
                was = now
            self._seen[_address(node)] = was
        same_view, self._view = view == self._view, view
        boxes = [seen.corners for seen in (*changed, *before.values())]
        bounded = [box for box in boxes if box is not None]
        if not (same_view and any(map(len, bounded))) or len(bounded) < len(boxes):
            return WHOLE
        corners = np.vstack(bounded) @ lens[:3] + lens[3]
        if not (corners[:, 3] > 0).all():  # behind the camera
            return WHOLE
        size = np.maximum(window.size, 1)
        cells = (corners[:, :2] / corners[:, 3:] + 1) / 2 * size / _GRID
        ends = np.array([np.floor(cells.min(axis=0)), np.ceil(cells.max(axis=0))])
        (left, bottom), (right, top) = np.clip(ends * _GRID / size, 0, 1).tolist()
        return (left, right, bottom, top) if left < right and bottom < top else WHOLE


class Canvas:
    """Takes over drawing from Panda3D's own loop, so that an unchanged frame costs nothing."""

    def __init__(self, window: Window, has_shadows: bool) -> None:
        self.frames_drawn = 0
        self._window = window
        self._pointer: tuple[float, ...] = ()
        self._clicked = False
        self._table_shown = 0
        self._action_shown: list[int] = []
        self._controls_shown: object = None
        self._size: tuple[int, ...] = ()
        self._refresh_at = self._settled_at = 0.0
        window.task_mgr.remove("igLoop")  # That task would draw at every step.
        # Filling the window is half of llvmpipe's work. It copies each picture to the screen and keeps it,
        # where a GPU swaps buffers, so only the part that has changed need be drawn again.
        keeps_picture = sys.platform == "linux" and "llvmpipe" in window.win.gsg.driver_renderer
        self._damage = Damage(window) if keeps_picture and not has_shadows else None
        if self._damage:
            self._eraser = window.win.make_display_region()
            self._eraser.sort = -10
            self._eraser.clear_color = window.win.clear_color
            self._keep_buttons_live()

    def listen(self) -> bool:
        """Fetch what the mouse and keys have done, and say whether they have done anything."""
        engine, desktop = self._window.graphics_engine, self._window.desktop_window
        # Panda3D fetches events only in rendering a frame, so it is given one with nothing to draw.
        active = [output for output in engine.windows if output.is_active()]
        for output in active:
            output.set_active(False)
        engine.render_frame()
        for output in active:
            output.set_active(True)
        pointer = desktop.get_pointer(0)
        was, self._pointer = self._pointer, (pointer.x, pointer.y, pointer.in_window)
        self._clicked = bool(desktop.get_input_device(0).has_button_event())
        return was != self._pointer or self._clicked

    def draw(self) -> bool:
        """Draw a frame if one is needed, and say whether anything had changed, ambient motion apart."""
        window, started = self._window, time.monotonic()
        if self._size != (size := window.size):
            self._size, self._refresh_at, self._settled_at = size, 0, math.inf
        controls_changed = self._clicked or self._controls() != self._controls_shown
        changed = controls_changed or version(window.render.node()) != self._table_shown
        if not changed and started < self._refresh_at:
            return False
        area = WHOLE
        if self._damage:
            damaged = self._damage.since_last_asked()
            area = WHOLE if controls_changed or started >= self._refresh_at else damaged
            self._confine(area)
        window.graphics_engine.render_frame()
        window.graphics_engine.flip_frame()  # Otherwise it would appear only as the next frame starts.
        self.frames_drawn += 1
        self._table_shown, self._controls_shown = version(window.render.node()), self._controls()
        self._settled_at = min(self._settled_at, time.monotonic() + _SETTLING_S)
        if area == WHOLE and started > self._settled_at:
            affordable = min((time.monotonic() - started) / _REFRESH_FRACTION, _LONGEST_REFRESH_S)
            self._refresh_at = started + max(_REFRESH_S, affordable)
        action = [version(each) for each in window.render.node().children if not each.has_tag(AMBIENT)]
        was, self._action_shown = self._action_shown, action
        return controls_changed or action != was

    def warm_up(self) -> None:
        """Draw all that is hidden into one corner pixel, so that it is quick to show later.

        llvmpipe compiles code for each kind of surface as it is first drawn, which would stall a game.
        """
        if not self._damage:
            return
        window = self._window
        hidden = [node for node in window.render.find_all_matches("**") if node.node().is_overall_hidden()]
        for node in hidden:
            node.node().set_overall_hidden(False)
        self._confine((0, 1 / max(window.size[0], 1), 0, 1 / max(window.size[1], 1)))
        window.graphics_engine.render_frame()
        for node in hidden:
            node.node().set_overall_hidden(True)
        self._controls_shown = None

    def _keep_buttons_live(self) -> None:
        """Have every button drawn, with no colour, in a frame that covers only part of the window.

        A button hears the mouse only where it was last drawn.
        """
        camera = Camera("buttons", self._window.cam2d.node().get_lens())
        camera.initial_state = RenderState.make(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
        self._buttons = self._window.win.make_display_region(0, 0.005, 0, 0.005)
        self._buttons.sort = 100
        self._buttons.camera = self._window.camera2d.attach_new_node(camera)

    def _controls(self) -> object:
        """Return a value that changes whenever the interface would look different.

        A button's face follows the pointer with no change to the scene, so that is part of it.
        """
        window = self._window
        pointed = window.mouseWatcherNode.get_over_region()
        return version(window.render2d.node()), pointed.name if pointed else None

    def _confine(self, area: Rectangle) -> None:
        window = self._window
        window.win.set_clear_color_active(area == WHOLE)
        self._eraser.set_clear_color_active(area != WHOLE)
        self._buttons.set_active(area != WHOLE)
        self._eraser.set_dimensions(*area)
        state = RenderState.make(ScissorAttrib.make(*area))
        for camera in (window.cam, window.cam2d):
            camera.node().set_initial_state(state)
