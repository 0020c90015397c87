"""The panels of a free table: the tray of pieces to add, and the buttons that act on the selection."""

from collections.abc import Callable, Sequence
from functools import partial

from panda3d.core import CardMaker, TransparencyAttrib
from PIL import Image

from sim.engine.layout import Layout
from sim.view.input.table_kit import Sort
from sim.view.render.lighting import texture_of
from sim.view.render.sketch import sketch
from sim.view.ui.layout import Button, Callback, Column, Row, Stack, Text, Widget, heading, place, stepper
from sim.view.ui.widgets import CARD, DARK, FAINT, INK, Layer

_COLUMNS, _ROWS = 5, 4
_GAP, _ENTRY_WIDTH, _PICTURE_HEIGHT = 0.01, 0.225, 0.165


class _Entry(Column):
    """One sort of piece in the tray: its picture, its title and how many are left."""

    def __init__(self, name: str, pressed: Callable[[bool], object]) -> None:
        self._picture = Widget(height=_PICTURE_HEIGHT)
        self.title, self.left = Text("", 0.031, align="centre"), Text("", 0.028, FAINT, align="centre")
        super().__init__(
            self._picture,
            self.title,
            self.left,
            gap=0.002,
            padding=(0.006, 0.01),
            width=_ENTRY_WIDTH,
            colour=CARD,
            radius=0.014,
            pressed=pressed,
            name=name,
        )

    def paint(self, image: Image.Image) -> None:
        """Show a picture in place of the last, as large as fits."""
        room, maker = self._picture.box[1], CardMaker("picture")
        scale = min(room / image.width, _PICTURE_HEIGHT / image.height) / 2
        maker.set_frame(
            -scale * image.width, scale * image.width, -scale * image.height, scale * image.height
        )
        self._picture.node.get_children().detach()
        card = self._picture.node.attach_new_node(maker.generate())
        card.set_pos(room / 2, 0, -_PICTURE_HEIGHT / 2)
        card.set_texture(texture_of(image))
        card.set_transparency(TransparencyAttrib.M_alpha)


def _panel(*rows: Widget | None, width: float | None = None) -> Column:
    """Return a panel that keeps clicks from the table."""
    return Column(*rows, gap=_GAP, padding=(0.015, 0.02), width=width, colour=DARK, pressed=lambda down: None)


class Tray:
    """A picture of every sort of piece, with how many of each are left to add."""

    def __init__(
        self, hud: Layer, layout: Layout, sorts: Sequence[Sort], pressed: Callable[[Sort, bool], object]
    ) -> None:
        """`pressed` is told of the button going down on an entry, and of its coming up again anywhere."""
        self.is_open = False
        self._layout, self._sorts, self._pressed = layout, sorts, pressed
        self._page, self._pages = 0, max(-(-len(sorts) // (_COLUMNS * _ROWS)), 1)
        count = min(len(sorts), _COLUMNS * _ROWS)
        self._entries = [_Entry(f"Tray {n + 1}", partial(self._press, n)) for n in range(count)]
        self._more = Button("", self._turn_page, 0.6, name="Next page of the tray")
        self._root = _panel(
            Row(heading("Tray of pieces", 0.044), padding=0.012),
            *(Row(*self._entries[n : n + _COLUMNS], gap=_GAP) for n in range(0, count, _COLUMNS)),
            self._more if self._pages > 1 else None,
        )
        place(hud, self._root, (-1, 1))
        self._root.show(False)

    def toggle(self) -> None:
        """Open the tray, or close it."""
        self.is_open = not self.is_open
        self._root.show(self.is_open)
        if self.is_open:
            self._turn_page(0)

    def count(self, left: Callable[[Sort], int]) -> None:
        """Show how many of each sort are left."""
        for entry, sort in zip(self._entries, self._shown if self.is_open else (), strict=False):
            number = left(sort)
            entry.left.say(f"{number or 'none'} left")
            entry.title.say(sort.title, INK if number else FAINT)

    @property
    def _shown(self) -> Sequence[Sort]:
        return self._sorts[self._page * len(self._entries) :][: len(self._entries)]

    def _turn_page(self, by: int = 1) -> None:
        self._page = (self._page + by) % self._pages
        for number, entry in enumerate(self._entries):
            entry.show(number < len(self._shown))
        for entry, sort in zip(self._entries, self._shown, strict=False):
            entry.paint(
                sort.picture() if sort.picture else sketch(self._layout, sort.pieces[0], sort.rotation)
            )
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
