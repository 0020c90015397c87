"""Reads the window's mouse and keys."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from direct.showbase.DirectObject import DirectObject

from sim.engine.geometry import Array
from sim.view.input import keys
from sim.view.input.keys import WheelLimiter, is_wheel
from sim.view.settings import CHANGED
from sim.view.window import Window

NEARER_KEYS = {"wheel_up": 1, "wheel_down": -1, "zoom_in": 1, "zoom_out": -1}

_CLICK_PIXELS = 6  # A press that moves farther is a drag.


class MouseAndKeys:
    """The window's mouse and keys. Buttons come as events, since polling misses a short click.

    A key is named by its action in `keys.ACTIONS`, and so follows the settings, or else by its own name.
    """

    def __init__(self, window: Window) -> None:
        self._window = window
        self._events = DirectObject()
        self._pixel = np.zeros(2)
        self._wanted: list[tuple[str, bool, Callable[..., object]]] = []
        self._listen()

    def destroy(self) -> None:
        """Stop calling everything that was given to `on`."""
        self._events.ignore_all()

    def on(self, key: str, act: Callable[..., object], *args: object, repeat: bool = False) -> None:
        """Call `act` with `args` whenever a key is pressed, and with `repeat` also while it is held."""
        act = partial(act, *args)
        self._wanted.append((key, repeat, WheelLimiter().limited(act) if is_wheel(key) else act))
        self._accept(*self._wanted[-1])

    def on_help(self, act: Callable[[], object]) -> None:
        """Call `act` whenever F1 is pressed, or a question mark is typed."""
        self.on("f1", act)
        self.on("keystroke", lambda letter: act() if letter == "?" else None)

    def down(self, key: str) -> bool:
        """Say whether a key or a mouse button is held down."""
        name, keyboard = self._window.settings.key(key), self._window.keyboard
        return self._window.mouseWatcherNode.is_button_down(name) or bool(keyboard and name in keyboard.held)

    def axis(self, less: str, more: str) -> int:
        """Return -1 or 1 while only one of two opposite keys is down, and otherwise 0."""
        return self.down(more) - self.down(less)

    @property
    def size(self) -> tuple[int, int]:
        """The window's width and height in pixels."""
        return self._window.size

    def pixel(self) -> Array:
        """Return where the pointer is, or was when it left the window, counted from the top left."""
        watcher = self._window.mouseWatcherNode
        if watcher.has_mouse():
            self._pixel = (np.array([watcher.get_mouse_x(), -watcher.get_mouse_y()]) + 1) / 2 * self.size
        return self._pixel

    @property
    def has_pointer(self) -> bool:
        """Whether the pointer is in the window."""
        return self._window.mouseWatcherNode.has_mouse()

    @property
    def on_the_table(self) -> bool:
        """Whether the pointer is in the window, and over none of its widgets."""
        return self._window.mouseWatcherNode.is_mouse_open()

    @property
    def sensitivity(self) -> float:
        """The factor by which the player has scaled the mouse's movements."""
        return self._window.settings.mouse_sensitivity

    @property
    def display_scale(self) -> float:
        """How many of the window's pixels make one of an unscaled display."""
        return self._window.display_scale

    def is_drag(self, start: Array, end: Array, least_pixels: float = _CLICK_PIXELS) -> bool:
        """Say whether a press has moved too far between two pixels to be a click."""
        return math.dist(start, end) > least_pixels * self.display_scale

    @property
    def click_to_grip(self) -> bool:
        """Whether one click grips and the next lets go, in place of holding the button."""
        return self._window.settings.click_to_grip

    def _listen(self) -> None:
        self._events.ignore_all()
        self._events.accept(CHANGED, self._listen)
        for wanted in self._wanted:
            self._accept(*wanted)

    def _accept(self, name: str, repeat: bool, act: Callable[..., object]) -> None:
        settings = self._window.settings
        key, bound = settings.key(name), set(map(settings.key, keys.ACTIONS))
        for event in keys.events(key):
            if event == key or event not in bound:  # A key that the player gave to another action stays so.
                for suffix in ("", "-repeat") if repeat else ("",):
                    self._events.accept(event + suffix, act)
        if shifted := keys.event_with_shift(key):
            self._events.accept(shifted, lambda: act() if self.down("shift") else None)
