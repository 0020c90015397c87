"""The mouse and keys that move the pincher."""

import numpy as np

from sim.core.pointer import Pointer
from sim.engine.geometry import Array, clamped, vector
from sim.engine.pincher import MAX_TILT_DEG
from sim.view.input.devices import NEARER_KEYS, MouseAndKeys
from sim.view.render.orbit import Orbit

_TWIST_DEG_S = 110.0
_TILT_STEP_DEG = 15.0
_TILT_KEYS = {"tilt_near": 1, "tilt_away": -1, "control-wheel_down": 1, "control-wheel_up": -1}
_WHEEL_STEP_MM = 3.0
_FINE = 0.25
_UP = np.array([0, 0, 1.0])


class PincherMouse:
    """Reads the mouse and keys as a `Pointer`.

    While it grips, the mouse moves the pincher in the upright plane that faces the camera, and the wheel
    moves it farther or nearer. While it brushes, the mouse moves it level, and the wheel up or down.
    """

    def __init__(self, devices: MouseAndKeys) -> None:
        self.pressed = False
        self.parked = False  # a grip has outlasted its button through a pause, and waits for the next press
        self.brushing = False
        self.tilt_deg: float | None = None  # None leaves it to the aim
        self._input = devices
        self._last = devices.pixel()
        self._drag = np.zeros(3)
        self._wheel_steps = 0
        self._twist = 0.0
        for button in ("mouse1", "control-mouse1"):  # Ctrl may still be down from tilting
            devices.on(button, self._press)
        devices.on("mouse1-up", self._release)
        for key, sign in NEARER_KEYS.items():
            devices.on(key, self._push, sign, repeat=True)
        for key, sign in _TILT_KEYS.items():
            devices.on(key, self._tilt, sign, repeat=True)
        devices.on("tilt_auto", self._tilt, None)

    def destroy(self) -> None:
        """Stop listening to the mouse and keys."""
        self._input.destroy()

    def new_move(self) -> None:
        """Undo the twist and the tilt, and end a grip that no button holds."""
        self._twist, self.tilt_deg = 0, None
        self.unlatch()

    def unlatch(self) -> None:
        """End a grip that a click began, or that is parked. One that is held ends with its button."""
        self.pressed &= not (self._input.click_to_grip or self.parked)
        self.parked = False

    def pause(self, keep_grip: bool) -> None:
        """Ignore all that the mouse has done since the last call, and either keep the grip or end it."""
        self._last, self._wheel_steps = self._input.pixel(), 0
        self.pressed = keep_grip
        self.parked = keep_grip and (
            self.parked or self._input.click_to_grip or not self._input.down("mouse1")
        )

    def pointer(self, orbit: Orbit, seconds: float) -> Pointer | None:
        """Return the pointer, `seconds` after the last call, or None until the mouse has been seen."""
        keys, pixel = self._input, self._input.pixel()
        moved, self._last = pixel - self._last, pixel
        speed = _FINE if keys.down("slow") else 1
        self._twist += keys.axis("turn_right", "turn_left") * _TWIST_DEG_S * seconds * speed
        if not self.pressed:
            self.brushing = keys.down("brush")
        elif not (self.parked or keys.down("mouse3")):
            self._drag += self._travel(moved, orbit) * speed
        self._wheel_steps = 0
        if not (keys.has_pointer or pixel.any()):
            return None
        eye, sight = vector(orbit.eye), orbit.sight((pixel[0], pixel[1]), keys.size)
        return Pointer(
            eye, sight, self.pressed, vector(self._drag), self._twist, self.tilt_deg, self.brushing
        )

    def _travel(self, pixels: Array, orbit: Orbit) -> Array:
        """Return how far the pincher goes for a movement of the mouse, and the wheel's steps."""
        by_mouse, by_wheel = (orbit.away, _UP) if self.brushing else (_UP, orbit.away)
        right, down = pixels * orbit.mm_per_pixel(self._input.size) * self._input.sensitivity
        # Either way is foreshortened on the screen; allowing for it keeps the tips near the pointer.
        onward = -down / max(orbit.axes[2] @ by_mouse, 0.6)
        travel: Array = (
            orbit.axes[0] * right + by_mouse * onward + by_wheel * self._wheel_steps * _WHEEL_STEP_MM
        )
        return travel

    def _press(self) -> None:
        self._last = self._input.pixel()
        if self.parked:
            self.parked = False
        elif self.pressed and self._input.click_to_grip:
            self.pressed = False
        else:
            self.pressed, self.brushing, self._drag = True, self._input.down("brush"), np.zeros(3)

    def _release(self) -> None:
        self.pressed &= self._input.click_to_grip or self.parked

    def _push(self, sign: int) -> None:
        self._wheel_steps += sign

    def _tilt(self, sign: int | None) -> None:
        tilted = (self.tilt_deg or 0) + (sign or 0) * _TILT_STEP_DEG
        self.tilt_deg = clamped(tilted, -MAX_TILT_DEG, MAX_TILT_DEG) if sign else None
