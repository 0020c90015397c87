"""The mouse and keys, and how they move the camera."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from direct.showbase.DirectObject import DirectObject

from sim.engine.geometry import Array
from sim.view import keys
from sim.view.orbit import Orbit
from sim.view.settings import CHANGED

_DEGREES_PER_PIXEL = 0.3
_KEY_TURN_DEG_S = 80.0
_KEY_PAN_PIXELS_S = 450.0
_EASE_S = 0.09  # for the camera to go two thirds of the way to where it is sent
_DRAGGED_EASE_S = 0.03
_ZOOM_STEP = 0.88
NEARER_KEYS = {"wheel_up": 1, "wheel_down": -1, "zoom_in": 1, "zoom_out": -1}


class Input:
    """The window's mouse and keys. Buttons come as events, since polling misses a short click.

    A key is named by its action in `keys.ACTIONS`, and so follows the settings, or else by its own name.
    """

    def __init__(self, base: Any) -> None:
        self._base = base
        self._events = DirectObject()
        self._pixel = np.zeros(2)
        self._wanted: list[tuple[str, bool, Callable[..., object], list[object]]] = []
        self._listen()

    def destroy(self) -> None:
        self._events.ignore_all()

    def on(self, key: str, act: Callable[..., object], *args: object, repeat: bool = False) -> None:
        self._wanted.append((key, repeat, act, list(args)))
        self._listen()

    def down(self, key: str) -> bool:
        return bool(self._base.mouseWatcherNode.is_button_down(self._base.settings.key(key)))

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

    @property
    def sensitivity(self) -> float:
        return float(self._base.settings.mouse_sensitivity)

    @property
    def click_to_grip(self) -> bool:
        return bool(self._base.settings.click_to_grip)

    def _listen(self) -> None:
        self._events.ignore_all()
        self._events.accept(CHANGED, self._listen)
        for name, repeat, act, args in self._wanted:
            for event in keys.events(self._base.settings.key(name)):
                for suffix in ("", "-repeat") if repeat else ("",):
                    self._events.accept(event + suffix, act, args)


class CameraControls:
    def __init__(self, base: Any, home: Orbit, reset_key: str = "reset_view") -> None:
        self.orbit = self.home = self._goal = home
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
        """Glide back to the first view, or jump to a new one."""
        self._goal = self.home = home or self.home
        self.orbit = home or self.orbit

    def update(self, seconds: float) -> None:
        held, pixel = self._input, self._input.pixel()
        (right, down), self._last = pixel - self._last, pixel
        turn = np.array([held.axis("circle_left", "circle_right"), held.axis("circle_down", "circle_up")])
        turn = turn * _KEY_TURN_DEG_S * seconds
        pan = (
            np.array([held.axis("pan_left", "pan_right"), held.axis("pan_down", "pan_up")])
            * _KEY_PAN_PIXELS_S
            * seconds
        )
        if self._dragging == "mouse3":
            turn += np.array([-right, down]) * _DEGREES_PER_PIXEL * held.sensitivity
        elif self._dragging == "mouse2":
            pan += np.array([-right, down])
        self._goal = self._goal.turned(*turn).panned(*pan * self._goal.mm_per_pixel(held.size))
        ease = _DRAGGED_EASE_S if self._dragging else _EASE_S
        self.orbit = self.orbit.towards(self._goal, 1 - math.exp(-seconds / ease))

    def _drag(self, button: str | None) -> None:
        self._dragging, self._last = button, self._input.pixel()

    def _zoom(self, sign: int) -> None:
        if self.may_zoom:
            self._goal = self._goal.zoomed(_ZOOM_STEP**sign)
