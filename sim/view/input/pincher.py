"""The mouse and keys that move the pincher."""

import numpy as np

from sim.core.pointer import Pointer
from sim.engine.geometry import vector
from sim.view.input.devices import NEARER_KEYS, MouseAndKeys
from sim.view.render.orbit import Orbit
from sim.view.window import Window

_TWIST_DEG_S = 110.0
_DEPTH_STEP_MM = 3.0
_FINE = 0.25


class PincherMouse:
    """Reads the mouse and keys as a `Pointer`.

    While it grips, the mouse moves the pincher in the upright plane that faces the camera.
    """

    def __init__(self, window: Window) -> None:
        self.pressed = False
        self._input = MouseAndKeys(window)
        self._last = self._input.pixel()
        self._drag = np.zeros(3)
        self._steps_away = 0
        self._twist = 0.0
        self._input.on("mouse1", self._button, True)
        self._input.on("mouse1-up", self._button, False)
        for key, sign in NEARER_KEYS.items():
            self._input.on(key, self._push, sign, repeat=True)

    def destroy(self) -> None:
        """Stop listening to the mouse and keys."""
        self._input.destroy()

    def new_move(self) -> None:
        """Undo the twist, and end a grip that a click began."""
        self._twist = 0
        self.unlatch()

    def unlatch(self) -> None:
        """End a grip that a click began. One that is held ends with its button."""
        self.pressed &= not self._input.click_to_grip

    def pointer(self, orbit: Orbit, seconds: float) -> Pointer | None:
        """Return the pointer, `seconds` after the last call, or None until the mouse has been seen."""
        keys, pixel = self._input, self._input.pixel()
        (right, down), self._last = pixel - self._last, pixel
        speed = _FINE if keys.down("slow") else 1
        self._twist += keys.axis("turn_right", "turn_left") * _TWIST_DEG_S * seconds * speed
        if self.pressed and not keys.down("mouse3"):
            # Height is foreshortened from above; this keeps the tips near the pointer.
            rise = -down / max(orbit.axes[2, 2], 0.6)
            move = (orbit.axes[0] * right + np.array([0, 0, rise])) * orbit.mm_per_pixel(keys.size)
            self._drag += (move * keys.sensitivity + orbit.away * self._steps_away * _DEPTH_STEP_MM) * speed
        self._steps_away = 0
        if not (keys.has_pointer or pixel.any()):
            return None
        sight = orbit.sight((pixel[0], pixel[1]), keys.size)
        return Pointer(vector(orbit.eye), sight, self.pressed, vector(self._drag), self._twist)

    def _button(self, down: bool) -> None:
        if self._input.click_to_grip and not down:
            return
        pressed = not self.pressed if self._input.click_to_grip else down
        self.pressed, self._drag, self._last = pressed, np.zeros(3), self._input.pixel()

    def _push(self, sign: int) -> None:
        self._steps_away += sign
