"""The mouse and keys that move the camera, and those that move the pincher."""

from collections.abc import Callable
from typing import Any

import numpy as np
from direct.showbase.DirectObject import DirectObject

from sim.engine.geometry import Array, vector
from sim.games.dreaming_dragon.hand import Pointer
from sim.view.orbit import Orbit

_DEGREES_PER_PIXEL = 0.3
_KEY_TURN_DEG_S = 80.0
_KEY_PAN_PIXELS_S = 450.0
_ZOOM_STEP = 0.88
_TWIST_DEG_S = 110.0
_DEPTH_STEP_MM = 3.0
_FINE = 0.25
_NEARER_KEYS = {"wheel_up": 1, "wheel_down": -1, "=": 1, "+": 1, "-": -1}


class Input:
    """The window's mouse and keys. Buttons come as events, since polling misses a short click."""

    def __init__(self, base: Any) -> None:
        self._base = base
        self._events = DirectObject()
        self._pixel = np.zeros(2)

    def destroy(self) -> None:
        self._events.ignore_all()

    def on(self, key: str, act: Callable[..., object], *args: object, repeat: bool = False) -> None:
        for event in (key, f"{key}-repeat") if repeat else (key,):
            self._events.accept(event, act, list(args))

    def down(self, key: str) -> bool:
        return bool(self._base.mouseWatcherNode.is_button_down(key))

    def axis(self, less: str, more: str) -> int:
        return self.down(more) - self.down(less)

    @property
    def size(self) -> tuple[int, int]:
        return self._base.win.get_x_size(), self._base.win.get_y_size()

    def pixel(self) -> Array:
        """Where the pointer is, or was when it left the window."""
        watcher = self._base.mouseWatcherNode
        if watcher.has_mouse():
            self._pixel = (np.array([watcher.get_mouse_x(), -watcher.get_mouse_y()]) + 1) / 2 * self.size
        return self._pixel

    @property
    def has_pointer(self) -> bool:
        return bool(self._base.mouseWatcherNode.has_mouse())


class CameraControls:
    def __init__(self, base: Any, home: Orbit, reset_key: str = "space") -> None:
        self.orbit = self.home = home
        self.may_zoom = True  # the wheel belongs to the pincher while it grips
        self._input = Input(base)
        self._dragging: str | None = None
        self._last = self._input.pixel()
        for button in ("mouse2", "mouse3"):
            self._input.on(button, self._drag, button)
            self._input.on(f"{button}-up", self._drag, None)
        for key, sign in _NEARER_KEYS.items():
            self._input.on(key, self._zoom, sign, repeat=True)
        self._input.on(reset_key, self.reset)

    def destroy(self) -> None:
        self._input.destroy()

    def reset(self, home: Orbit | None = None) -> None:
        self.orbit = self.home = home or self.home

    def update(self, seconds: float) -> None:
        keys, pixel = self._input, self._input.pixel()
        (right, down), self._last = pixel - self._last, pixel
        turn = np.array([keys.axis("arrow_left", "arrow_right"), keys.axis("arrow_down", "arrow_up")])
        turn = turn * _KEY_TURN_DEG_S * seconds
        pan = np.array([keys.axis("a", "d"), keys.axis("s", "w")]) * _KEY_PAN_PIXELS_S * seconds
        if self._dragging == "mouse3":
            turn += np.array([-right, down]) * _DEGREES_PER_PIXEL
        elif self._dragging == "mouse2":
            pan += np.array([-right, down])
        self.orbit = self.orbit.turned(*turn).panned(*pan * self.orbit.mm_per_pixel(keys.size))

    def _drag(self, button: str | None) -> None:
        self._dragging, self._last = button, self._input.pixel()

    def _zoom(self, sign: int) -> None:
        if self.may_zoom:
            self.orbit = self.orbit.zoomed(_ZOOM_STEP**sign)


class PincherControls:
    """While the button is down, the mouse moves the pincher in the upright plane that faces the camera."""

    def __init__(self, base: Any) -> None:
        self.pressed = False
        self._input = Input(base)
        self._last = self._input.pixel()
        self._drag = np.zeros(3)
        self._steps_away = 0
        self._twist = 0.0
        self._input.on("mouse1", self._press, True)
        self._input.on("mouse1-up", self._press, False)
        for key, sign in _NEARER_KEYS.items():
            self._input.on(key, self._push, sign, repeat=True)

    def destroy(self) -> None:
        self._input.destroy()

    def new_turn(self) -> None:
        self._twist = 0

    def pointer(self, orbit: Orbit, seconds: float) -> Pointer | None:
        keys, pixel = self._input, self._input.pixel()
        (right, down), self._last = pixel - self._last, pixel
        pace = _FINE if keys.down("shift") else 1
        self._twist += keys.axis("e", "q") * _TWIST_DEG_S * seconds * pace
        if self.pressed and not keys.down("mouse3"):
            # Height is foreshortened from above; this keeps the tips near the pointer.
            rise = -down / max(orbit.axes[2, 2], 0.6)
            move = (orbit.axes[0] * right + np.array([0, 0, rise])) * orbit.mm_per_pixel(keys.size)
            self._drag += (move + orbit.away * self._steps_away * _DEPTH_STEP_MM) * pace
        self._steps_away = 0
        if not (keys.has_pointer or pixel.any()):
            return None
        sight = orbit.sight((pixel[0], pixel[1]), keys.size)
        return Pointer(vector(orbit.eye), sight, self.pressed, vector(self._drag), self._twist)

    def _press(self, pressed: bool) -> None:
        self.pressed, self._drag, self._last = pressed, np.zeros(3), self._input.pixel()

    def _push(self, sign: int) -> None:
        self._steps_away += sign
