"""Moves the camera by mouse and keys, within limits that keep the table in view."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from sim.engine.geometry import Array, Vector, vector
from sim.engine.layout import TABLE
from sim.view.input.devices import NEARER_KEYS, MouseAndKeys
from sim.view.input.keys import is_wheel
from sim.view.render.orbit import Orbit
from sim.view.render.overlay import GameOverlay
from sim.view.window import Window

_DEGREES_PER_PIXEL = 0.3
_KEY_ROTATION_DEG_S = 80.0
_KEY_PAN_PIXELS_S = 450.0
_EASE_S = 0.09  # The time constant of the easing: the camera goes two thirds of the way in it.
_DRAGGED_EASE_S = 0.03
_FOLLOWING_EASE_S = 0.25
_ZOOM_STEP = 0.88
CLOSE_VIEW_MM = 300.0


class CameraLimits:
    """The views that are allowed round a first view, in a window of one size.

    The farther out the camera is, the less it may stray, so zooming right out always centres the table.
    """

    def __init__(self, home: Orbit, table_corner: Array, size: tuple[int, int], zoom_out: float) -> None:
        """Allow zooming out until the table ends, and always to `zoom_out` times the first distance."""
        self._home = np.array(home.target)
        half = table_corner[:2]
        self._low = np.minimum([*-half, 0], self._home)
        self._high = np.maximum([*half, self._home[2] + home.distance_mm / 2], self._home)
        self.farthest_mm = max(_filling_distance(home, half, size), zoom_out * home.distance_mm)

    def zoomed(self, view: Orbit, factor: float, sight: Vector) -> Orbit:
        """Return a view zoomed along a line of sight, as far as is allowed."""
        return self.confined(view.zoomed_at(min(factor, self.farthest_mm / view.distance_mm), sight))

    def confined(self, view: Orbit) -> Orbit:
        """Return a view with its target brought back to where it may be at that distance."""
        room = max(1 - view.distance_mm / self.farthest_mm, 0)
        low, high = (self._home + (edge - self._home) * room for edge in (self._low, self._high))
        return replace(view, target=vector(np.clip(view.target, low, high)))


def _filling_distance(view: Orbit, half_table: Array, size: tuple[int, int]) -> float:
    """Return the greatest distance at which each corner of the window shows the table, or 0 if none does."""
    sights = np.array([view.sight(corner, size) for corner in product((0, size[0]), (0, size[1]))])
    if (sights[:, 2] >= 0).any():
        return 0
    # Where a corner's line of sight meets the table is linear in the distance.
    run = sights[:, :2] / -sights[:, 2:]
    target, back = np.array(view.target), -view.axes[1]
    start, per_mm = target[:2] + run * target[2], back[:2] + run * back[2]
    return float(((half_table - np.sign(per_mm) * start) / np.maximum(np.abs(per_mm), 1e-9)).min())


class CameraControls:
    """Circles, pans and zooms a view by mouse and keys, easing it to where it is sent."""

    def __init__(
        self,
        window: Window,
        overlay: GameOverlay,
        first_view: Callable[[], Orbit],
        reset_key: str = "reset_view",
    ) -> None:
        """Start from a first view, which is asked for again whenever the window is resized."""
        self.may_zoom = True  # the wheel belongs to the pincher while it grips
        self._table_corner = overlay.renderer.layout.shape_of(TABLE).corners().max(axis=0)
        self._zoom_out = overlay.zoom_out
        self._input = MouseAndKeys(window)
        self.start_from(first_view)
        self._dragging: str | None = None
        self._last = self._input.pixel()
        for button in ("mouse2", "mouse3"):
            self._input.on(button, self._drag, button)
            self._input.on(f"{button}-up", self._drag, None)
        for key, sign in NEARER_KEYS.items():
            self._input.on(key, self._zoom, sign, is_wheel(key), repeat=True)
        self._input.on(reset_key, self._reset)

    def destroy(self) -> None:
        """Stop listening to the mouse and keys."""
        self._input.destroy()

    def start_from(self, first_view: Callable[[], Orbit], kept: Orbit | None = None) -> None:
        """Take a new first view, and jump to it unless another view is to be kept."""
        self._first_view, self._size, self._home = first_view, self._input.size, first_view()
        self.orbit = self._goal = kept or self._home

    def update(self, seconds: float, follow: Vector | None = None, within_mm: float = CLOSE_VIEW_MM) -> None:
        """Move `orbit` by what the mouse and keys have done in the last `seconds`.

        While there is a point to `follow`, the view closes in on that, and afterwards it goes back.
        """
        held, pixel = self._input, self._input.pixel()
        if held.size != self._size:
            self._refit()
        (right, down), self._last = pixel - self._last, pixel
        rotation = np.array([held.axis("circle_left", "circle_right"), held.axis("circle_down", "circle_up")])
        rotation = rotation * _KEY_ROTATION_DEG_S * seconds
        pan = (
            np.array([held.axis("pan_left", "pan_right"), held.axis("pan_down", "pan_up")])
            * _KEY_PAN_PIXELS_S
            * held.display_scale
            * seconds
        )
        if self._dragging == "mouse3":
            rotation += np.array([-right, down]) * _DEGREES_PER_PIXEL * held.sensitivity / held.display_scale
        elif self._dragging == "mouse2":
            pan += np.array([-right, down])
        self._goal = self._goal.rotated(*rotation)
        if pan.any():
            self._goal = self._limits().confined(self._goal.panned(*pan * self._goal.mm_per_pixel(held.size)))
        goal, ease = self._goal, _DRAGGED_EASE_S if self._dragging else _EASE_S
        if follow:
            goal = replace(goal, target=follow, distance_mm=min(goal.distance_mm, within_mm))
            ease = _FOLLOWING_EASE_S
        self.orbit = self.orbit.towards(goal, 1 - math.exp(-seconds / ease))

    def _reset(self) -> None:
        self._goal = self._home

    def _refit(self) -> None:
        """Fit the first view to the window's new size, and change the player's own view in proportion."""
        old, new = self._home, self._first_view()
        self._home, self._size = new, self._input.size
        self.orbit, self._goal = (
            replace(view, distance_mm=view.distance_mm * new.distance_mm / old.distance_mm, shift=new.shift)
            for view in (self.orbit, self._goal)
        )

    def _limits(self) -> CameraLimits:
        return CameraLimits(self._home, self._table_corner, self._input.size, self._zoom_out)

    def _drag(self, button: str | None) -> None:
        self._dragging, self._last = button, self._input.pixel()

    def _zoom(self, sign: int, at_pointer: bool) -> None:
        if not self.may_zoom:
            return
        goal, (x, y) = self._goal, self._input.pixel()
        sight = goal.sight((x, y), self._input.size) if at_pointer else vector(goal.axes[1])
        self._goal = self._limits().zoomed(goal, _ZOOM_STEP**sign, sight)
