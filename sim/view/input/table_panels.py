"""The panels of a free table: the tray of pieces to add, and the buttons that act on the selection."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from panda3d.core import NodePath

from sim.view.input.table_kit import Sort
from sim.view.ui.widgets import BUTTON, FAINT, GOLD, INK, Label, Layer, panel, rgba

_COLUMNS, _ROWS = 2, 12
_ENTRY = (0.46, 0.072)  # its width and height
_GAP = 0.01


class _Entry(NamedTuple):
    node: NodePath
    swatch: NodePath
    title: Label
    left: Label


def _show(node: NodePath, shown: bool) -> None:
    if shown == node.is_hidden():
        node.show() if shown else node.hide()


def _backed(hud: Layer, parent: NodePath, box: tuple[float, float, float, float]) -> NodePath:
    """Add a panel that keeps clicks from the table, and return the node on which to draw."""
    root = parent.attach_new_node("panel")
    panel(root, box)
    hud.region(root, box, lambda down: None)
    return root


class Tray:
    """A list of every sort of piece, with how many of each are left to add."""

    def __init__(self, hud: Layer, sorts: Sequence[Sort], pressed: Callable[[Sort, bool], object]) -> None:
        """`pressed` is told of the button going down on an entry, and of its coming up again anywhere."""
        self.is_open = False
        self._sorts, self._pressed = sorts, pressed
        self._page, self._pages = 0, max(-(-len(sorts) // (_COLUMNS * _ROWS)), 1)
        rows, columns = min(len(sorts), _ROWS), _COLUMNS if len(sorts) > _ROWS else 1
        width, height = _ENTRY[0] + _GAP, _ENTRY[1] + _GAP
        right, foot = 0.06 + columns * width, -0.14 - rows * height
        self._root = _backed(hud, hud.anchor(-1, 1), (0.03, right, foot - 0.11 * (self._pages > 1), -0.03))
        Label(self._root, "Tray of pieces", (0.06, -0.095), 0.044, GOLD, bold=True)
        Label(self._root, "left", (right - 0.03, -0.093), 0.032, FAINT, align="right")
        self._entries = []
        for number in range(rows * columns):
            column, row = divmod(number, rows)
            node, box = self._root.attach_new_node("entry"), (0, _ENTRY[0], -_ENTRY[1], 0)
            node.set_pos(0.05 + column * width, 0, -0.13 - row * height)
            panel(node, box, BUTTON, 0.014)
            swatch = panel(node, (0.014, 0.054, -0.056, -0.016), INK, 0.02)
            title = Label(node, "", (0.068, -0.048), 0.034, fit=0.33)
            count = Label(node, "", (_ENTRY[0] - 0.012, -0.047), 0.03, FAINT, align="right")
            hud.region(node, box, partial(self._press, number))
            self._entries.append(_Entry(node, swatch, title, count))
        self._more = None
        if self._pages > 1:
            self._more = hud.button(self._root, "", (right / 2 + 0.015, foot - 0.05), 0.6, self._turn_page)
        self._turn_page(0)
        self._root.hide()

    def toggle(self) -> None:
        """Open the tray, or close it."""
        self.is_open = not self.is_open
        _show(self._root, self.is_open)

    def count(self, left: Callable[[Sort], int]) -> None:
        """Show how many of each sort are left."""
        for entry, sort in zip(self._entries, self._shown if self.is_open else (), strict=False):
            entry.left.say(str(number := left(sort)))
            entry.title.say(sort.title, INK if number else FAINT)

    @property
    def _shown(self) -> Sequence[Sort]:
        return self._sorts[self._page * len(self._entries) :][: len(self._entries)]

    def _turn_page(self, by: int = 1) -> None:
        self._page = (self._page + by) % self._pages
        for number, entry in enumerate(self._entries):
            entry.node.show() if number < len(self._shown) else entry.node.hide()
        for entry, sort in zip(self._entries, self._shown, strict=False):
            entry.swatch.set_color(rgba(sort.colour))
        if self._more:
            self._more.say(f"Page {self._page + 1} of {self._pages}  ›")

    def _press(self, number: int, down: bool) -> None:
        self._pressed(self._shown[number], down)


class SelectionActions(NamedTuple):
    """What the buttons of a `SelectionPanel` do."""

    duplicate: Callable[[], object]
    delete: Callable[[], object]
    lock: Callable[[], object]
    toggle_counter: Callable[[], object]
    add_life: Callable[[int], object]


class SelectionPanel:
    """Names the selection, and has a button for each thing that can be done to it."""

    def __init__(self, hud: Layer, top: float, actions: SelectionActions) -> None:
        place = hud.anchor(1, 1).attach_new_node("selection")
        place.set_z(top)
        self._root = _backed(hud, place, (-0.55, -0.03, -0.385, 0))
        self._title = Label(self._root, "", (-0.29, -0.06), 0.04, GOLD, align="centre", bold=True, fit=0.48)
        hud.button(self._root, "Duplicate", (-0.415, -0.135), 0.24, actions.duplicate)
        hud.button(self._root, "Delete", (-0.165, -0.135), 0.24, actions.delete)
        self._lock = hud.button(self._root, "", (-0.29, -0.23), 0.49, actions.lock)
        self._uncounted, self._counted, self._many = (self._root.attach_new_node("life") for _ in range(3))
        hud.button(self._uncounted, "Count life", (-0.29, -0.325), 0.49, actions.toggle_counter)
        hud.button(self._counted, "−", (-0.485, -0.325), 0.1, partial(actions.add_life, -1))
        self._life = Label(self._counted, "", (-0.345, -0.34), 0.042, align="centre", bold=True, fit=0.16)
        hud.button(self._counted, "+", (-0.205, -0.325), 0.1, partial(actions.add_life, 1))
        hud.button(self._counted, "✕", (-0.095, -0.325), 0.1, actions.toggle_counter)
        Label(self._many, "Drag one to move them all", (-0.29, -0.338), 0.032, FAINT, align="centre")
        self._root.hide()

    def show(self, title: str, single: bool = False, locked: bool = False, life: int | None = None) -> None:
        """Show the panel under a title, or hide it if that is empty. Only a single piece has a counter."""
        _show(self._root, bool(title))
        if title:
            self._title.say(title)
            self._lock.say("Unlock" if locked else "Lock")
            self._life.say(f"♥ {life}")
            _show(self._uncounted, single and life is None)
            _show(self._counted, single and life is not None)
            _show(self._many, not (single or locked))
