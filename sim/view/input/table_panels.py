"""The panels of a free table: the tray of pieces to add, and the buttons that act on the selection."""

from collections.abc import Callable, Sequence
from functools import partial

from sim.view.input.table_kit import Sort
from sim.view.ui.layout import Button, Callback, Column, Row, Stack, Text, Widget, heading, place, stepper
from sim.view.ui.widgets import BUTTON, FAINT, INK, PANEL, Layer, rgba

_COLUMNS, _ROWS = 2, 12
_GAP = 0.01


class _Entry(Row):
    """One sort of piece in the tray: its colour, its title and how many are left."""

    def __init__(self, name: str, pressed: Callable[[bool], object]) -> None:
        self.swatch = Row(width=0.04, height=0.04, colour="#ffffff")
        self.title, self.left = Text("", 0.034, grow=1), Text("", 0.03, FAINT, align="right", width=0.04)
        parts = self.swatch, self.title, self.left
        super().__init__(
            *parts,
            gap=0.012,
            padding=0.014,
            width=0.46,
            height=0.072,
            colour=BUTTON,
            radius=0.014,
            pressed=pressed,
            name=name,
        )


def _panel(*rows: Widget | None, width: float | None = None) -> Column:
    """Return a panel that keeps clicks from the table."""
    return Column(
        *rows, gap=_GAP, padding=(0.015, 0.02), width=width, colour=PANEL, pressed=lambda down: None
    )


class Tray:
    """A list of every sort of piece, with how many of each are left to add."""

    def __init__(self, hud: Layer, sorts: Sequence[Sort], pressed: Callable[[Sort, bool], object]) -> None:
        """`pressed` is told of the button going down on an entry, and of its coming up again anywhere."""
        self.is_open = False
        self._sorts, self._pressed = sorts, pressed
        self._page, self._pages = 0, max(-(-len(sorts) // (_COLUMNS * _ROWS)), 1)
        rows, columns = min(len(sorts), _ROWS), _COLUMNS if len(sorts) > _ROWS else 1
        self._entries = [_Entry(f"Tray {n + 1}", partial(self._press, n)) for n in range(rows * columns)]
        self._more = Button("", self._turn_page, 0.6, name="Next page of the tray")
        self._root = _panel(
            Row(heading("Tray of pieces", 0.044, grow=1), Text("left", 0.032, FAINT), padding=0.012),
            Row(*(Column(*self._entries[n * rows :][:rows], gap=_GAP) for n in range(columns)), gap=_GAP),
            self._more if self._pages > 1 else None,
        )
        place(hud, self._root, (-1, 1))
        self._turn_page(0)
        self._root.show(False)

    def toggle(self) -> None:
        """Open the tray, or close it."""
        self.is_open = not self.is_open
        self._root.show(self.is_open)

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
            entry.show(number < len(self._shown))
        for entry, sort in zip(self._entries, self._shown, strict=False):
            entry.swatch.node.set_color_scale(rgba(sort.colour))
        self._more.caption.say(f"Page {self._page + 1} of {self._pages}  ›")

    def _press(self, number: int, down: bool) -> None:
        self._pressed(self._shown[number], down)


class SelectionPanel:
    """Names the selection, and has a button for each thing that can be done to it."""

    def __init__(
        self,
        hud: Layer,
        buttons_height: float,
        duplicate: Callback,
        delete: Callback,
        lock: Callback,
        toggle_counter: Callback,
        add_life: Callable[[int], object],
    ) -> None:
        """Place the panel at the top right, below buttons that take up so much height."""
        self._title = heading("", 0.04, "centre")
        self._lock = Button("", lock, name="Lock")
        self._life = Text("", align="centre", bold=True)
        self._uncounted = Button("Count life", toggle_counter)
        remove = Button("✕", toggle_counter, 0.1)
        self._counted = Row(stepper("Life", self._life, add_life, 0.38), remove, gap=_GAP)
        self._many = Text("Drag one to move them all", 0.032, FAINT, align="centre")
        self._root = _panel(
            self._title,
            Row(Button("Duplicate", duplicate, grow=1), Button("Delete", delete, grow=1), gap=_GAP),
            self._lock,
            Stack(self._uncounted, self._counted, self._many),
            width=0.52,
        )
        place(hud, self._root, (1, 1), (0.03, buttons_height + 0.06))
        self._root.show(False)

    def show(self, title: str, single: bool = False, locked: bool = False, life: int | None = None) -> None:
        """Show the panel under a title, or hide it if that is empty. Only a single piece has a counter."""
        self._root.show(bool(title))
        if title:
            self._title.say(title)
            self._lock.caption.say("Unlock" if locked else "Lock")
            self._life.say(f"♥ {life}")
            self._uncounted.show(single and life is None)
            self._counted.show(single and life is not None)
            self._many.show(not (single or locked))
