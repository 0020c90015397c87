"""The mouse and keys, and how they move the camera."""

from collections.abc import Callable
from typing import Any

import numpy as np
from direct.showbase.DirectObject import DirectObject

from sim.engine.geometry import Array
from sim.view.orbit import Orbit

_DEGREES_PER_PIXEL = 0.3
_KEY_TURN_DEG_S = 80.0
_KEY_PAN_PIXELS_S = 450.0
_ZOOM_STEP = 0.88
NEARER_KEYS = {"wheel_up": 1, "wheel_down": -1, "=": 1, "+": 1, "-": -1}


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

    @property
    def on_the_table(self) -> bool:
        """In the window, and over none of its controls."""
        return bool(self._base.mouseWatcherNode.is_mouse_open())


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
        for key, sign in NEARER_KEYS.items():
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
