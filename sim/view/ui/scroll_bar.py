"""An upright scroll bar for a list of rows."""

from collections.abc import Callable

from panda3d.core import NodePath

from sim.view.ui.outlines import Rect, grown
from sim.view.ui.parts import CARD
from sim.view.ui.widgets import FAINT, Layer, panel
from sim.view.window import Window

_SHORTEST_THUMB = 0.1


class ScrollBar:
    """Reports the first row to show while it is dragged. It outlasts the layers that it is drawn on."""

    def __init__(self, window: Window, scroll_to: Callable[[int], object]) -> None:
        self._window, self._scroll_to = window, scroll_to
        self._dragged = False
        self._parent = NodePath("undrawn")
        self._travel = (0.0, 1.0)  # of the thumb's middle: where it starts, and how far down it goes
        self._hidden_rows = 0

    def draw(self, layer: Layer, parent: NodePath, track: Rect, top: int, shown: int, rows: int) -> None:
        """Draw the bar for so many `rows`, of which some are `shown` from `top` on, unless all are."""
        self._parent, self._hidden_rows = parent, max(rows - shown, 0)
        if not self._hidden_rows:
            return
        left, right, bottom, high = track
        half = max((high - bottom) * shown / rows, _SHORTEST_THUMB) / 2
        start, length = self._travel = high - half, high - bottom - 2 * half
        middle = start - length * top / self._hidden_rows
        panel(parent, track, CARD)
        panel(parent, (left, right, middle - half, middle + half), FAINT)
        layer.region(parent, grown(track, 0.02), self._press)

    def update(self) -> None:
        """Follow the pointer for as long as the button that was pressed on the bar stays down."""
        self._dragged &= self._window.mouseWatcherNode.is_button_down("mouse1")
        if self._dragged:
            self._follow()

    def _press(self, down: bool) -> None:
        if down:
            self._dragged = True
            self._follow()

    def _follow(self) -> None:
        mouse, (start, length) = self._window.mouseWatcherNode, self._travel
        if mouse.has_mouse() and self._hidden_rows:
            y = self._parent.get_relative_point(self._window.render2d, (0, 0, mouse.get_mouse_y())).z
            self._scroll_to(round(min(max((start - y) / length, 0), 1) * self._hidden_rows))
