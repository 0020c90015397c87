"""Lets the keyboard move among a page's controls and work them."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from direct.showbase.DirectObject import DirectObject
from panda3d.core import NodePath

from sim.view.ui import outlines
from sim.view.ui.outlines import Point, Rect
from sim.view.window import Window

_ARROWS = {"arrow_left": (0, -1), "arrow_right": (0, 1), "arrow_down": (1, -1), "arrow_up": (1, 1)}
_PAGING_KEYS = ("page_up", "page_down", "home", "end")
_SIDEWAYS_COST = 3  # how much more a step aside counts than one in the arrow's direction


class Stop(NamedTuple):
    """A control that the keyboard can reach."""

    node: NodePath
    box: Rect  # in the node's space
    act: Callable[[], object]  # for Enter
    main: bool = False  # the first such stop has the focus when the page opens
    entered: Callable[[bool], object] | None = None  # This is told when the focus comes and goes.
    keys: Mapping[str, Callable[[], object]] = {}  # These keys act on it, and do not move the focus.


class Focus:
    """The one control of a page that Enter works, which the arrows and Tab change.

    It is ringed only while the keyboard was used more recently than the mouse.
    """

    def __init__(self, window: Window) -> None:
        self.stops: list[Stop] = []
        self._window = window
        self._events = DirectObject()
        self._stop: Stop | None = None
        self._ring = NodePath("ring")
        self._tab_step = 1
        self.place: Point | None = None  # the middle of the focused control, once the player has chosen one

    def start(self, near: Point | None = None) -> None:
        """Listen to the keys, and focus the control nearest to a place, or else the main one."""
        if not (self.stops and self._window.mouseWatcherNode):  # a window that is off screen has no keys
            return
        if near:
            self._move_to(min(self.stops, key=lambda stop: math.dist(self._middle(stop), near)))
        else:
            self._move_to(next((stop for stop in self.stops if stop.main), self.stops[0]))
            self.place = None
        # Shift is followed by its events, since a slow frame may outlast a press of it.
        self._hold_shift(self._window.mouseWatcherNode.is_button_down("shift"))
        self._events.accept("shift", self._hold_shift, [True])
        self._events.accept("shift-up", self._hold_shift, [False])
        self._events.accept("enter", self._press, ["enter"])
        for key in ("tab", *_ARROWS, *_PAGING_KEYS):
            for event in key, f"{key}-repeat":
                self._events.accept(event, self._press, [key])

    def stop(self) -> None:
        """Stop listening to the keys."""
        self._events.ignore_all()

    def clicked(self, stop: Stop) -> None:
        """Follow the mouse to a control, so that the keyboard goes on from there."""
        self._window.led_by_keys = False
        if self._stop:
            self._move_to(stop)

    def _hold_shift(self, down: bool) -> None:
        self._tab_step = -1 if down else 1

    def _press(self, key: str) -> None:
        assert self._stop, "keys are heard only once there is a focus"
        stop, self._window.led_by_keys = self._stop, True
        if key == "enter" or key in stop.keys:
            self._move_to(stop)
            stop.keys.get(key, stop.act)()
        elif key == "tab":
            self._move_to(self.stops[(self.stops.index(stop) + self._tab_step) % len(self.stops)])
        elif key in _ARROWS:
            self._move_to(self._next_to(stop, *_ARROWS[key]))

    def _next_to(self, stop: Stop, axis: int, sign: int) -> Stop:
        """Return the nearest stop that lies beyond one in a direction, or that one if there is none."""
        here, found = self._spans(stop), []
        for order, other in enumerate(self.stops):
            there = self._spans(other)
            ahead = there[axis][0] - here[axis][1] if sign > 0 else here[axis][0] - there[axis][1]
            (low, high), (other_low, other_high) = here[1 - axis], there[1 - axis]
            aside = max(other_low - high, low - other_high, 0)
            if ahead > -1e-3:
                # Up and down go to the very next row, wherever its controls are.
                cost = ahead + aside * (_SIDEWAYS_COST if axis == 0 else 0.02) + abs(other_low - low) / 100
                found.append((cost, order))
        return self.stops[min(found)[1]] if found else stop

    def _move_to(self, stop: Stop) -> None:
        was, self._stop, self.place = self._stop, stop, self._middle(stop)
        if was and was is not stop and was.entered:
            was.entered(False)
        if stop.entered:
            stop.entered(True)
        self._ring.remove_node()
        if self._window.led_by_keys:
            self._ring = outlines.ring(outlines.grown(stop.box, 0.003), 0.025, 0.008)
            self._ring.reparent_to(stop.node)

    def _spans(self, stop: Stop) -> tuple[Point, Point]:
        """Return a stop's left and right, and its bottom and top, in the window's space."""
        left, right, bottom, top = stop.box
        low, high = (
            self._window.aspect2d.get_relative_point(stop.node, (x, 0, y))
            for x, y in ((left, bottom), (right, top))
        )
        return (low.x, high.x), (low.z, high.z)

    def _middle(self, stop: Stop) -> Point:
        across, up = self._spans(stop)
        return sum(across) / 2, sum(up) / 2
