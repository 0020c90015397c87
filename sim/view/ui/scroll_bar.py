"""An upright scroll bar for a list of rows."""

from collections.abc import Callable

from panda3d.core import NodePath

from sim.view.ui.layout import Column, Row, Widget
from sim.view.ui.widgets import BRASS, CARD
from sim.view.window import Window

_SHORTEST_THUMB = 0.1
_WIDTH = 0.035
_REACH = 0.022  # A press this far to either side still counts.


class ScrollBar:
    """Reports the first row to show while it is dragged. It outlasts the pages that it is drawn on."""

    def __init__(self, window: Window, scroll_to: Callable[[int], object]) -> None:
        self._window, self._scroll_to = window, scroll_to
        self._dragged = False
        self._track = NodePath("undrawn")
        self._travel = (0.0, 1.0)  # The thumb's middle starts at this height, and can go this far down.
        self._hidden_rows = 0

    def widget(self, height: float, top: int, shown: int, rows: int) -> Widget:
        """Return the bar for a list of `rows`, of which `shown` are in sight from `top` on.

        It is an empty space if every row is in sight.
        """
        self._hidden_rows = max(rows - shown, 0)
        if not self._hidden_rows:
            return Widget(_WIDTH + 2 * _REACH)
        thumb = max(height * shown / rows, _SHORTEST_THUMB)
        self._travel = -thumb / 2, height - thumb
        above = Widget(height=(height - thumb) * top / self._hidden_rows)
        track = Column(
            above, Row(height=thumb, colour=BRASS), gap=0, width=_WIDTH, height=height, colour=CARD
        )
        self._track = track.node
        return Row(track, padding=(_REACH, 0), pressed=self._press, name="Scroll bar")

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
            y = self._track.get_relative_point(self._window.render2d, (0, 0, mouse.get_mouse_y())).z
            self._scroll_to(round(min(max((start - y) / length, 0), 1) * self._hidden_rows))
