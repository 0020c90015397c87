"""The library: a list of every recording, beside the one that is chosen and what can be done with it."""

from collections.abc import Callable
from functools import partial

from panda3d.core import NodePath

from sim.errors import InputError
from sim.replay import storage
from sim.replay.library.catalogue import Item
from sim.replay.library.summary import local_time
from sim.spelling import shortened
from sim.view.folders import show_folder
from sim.view.screens.menu.page import SHEET, Menu, Page
from sim.view.screens.menu.state import DELETED, ROWS
from sim.view.ui.focus import Stop
from sim.view.ui.parts import CARD, CHOSEN, PICTURE_ASPECT, choice, picture
from sim.view.ui.scroll_bar import ScrollBar
from sim.view.ui.widgets import BAD, FAINT, GOLD, GOOD, INK, Label, Layer, panel

_WIDEST = 1.62  # half of the contents
_DETAILS_WIDTH = 0.78
_TOP, _ROW = 0.63, 0.232
_BOTTOM = _TOP - ROWS * _ROW + 0.014
_FOOT = -0.865


class LibraryPage(Page):
    """Lists the recordings, and lets the player watch, continue, rename, delete or restore one."""

    title = "Library"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._state = menu.state.library
        self._state.last_deleted = None
        self._bar = ScrollBar(menu.app.window, self._scroll_to)

    def draw(self, layer: Layer) -> None:
        """Draw the filters, the rows that are in sight, the chosen recording, and the line at the foot."""
        state, page, edge = self._state, layer.anchor(), min(layer.half_width - 0.09, _WIDEST)
        state.update()
        panel(page, (-edge - 0.06, edge + 0.06, -0.96, 0.96), SHEET, 0.04)
        Label(page, "Library", (-edge, 0.815), 0.085, GOLD, bold=True)
        Label(page, self._count(), (0.43 - edge, 0.818), 0.04, FAINT)
        span = (-edge, min(0.42 * len(state.filters) - edge, edge))
        filtered = partial(self.change, state.set_filter)
        choice(layer, page, state.filters, state.filters.index(state.filter), span, 0.715, filtered)
        if item := state.selected:
            self._draw_list(layer, page, -edge, edge - _DETAILS_WIDTH - 0.11)
            self._draw_details(layer, page, edge - _DETAILS_WIDTH, item)
        else:
            empty = "Every game that you play is recorded, and will be listed here."
            Label(page, empty, (0, 0), 0.048, FAINT, align="centre")
        self._draw_foot(layer, page, edge)

    def update(self) -> None:
        """Follow the scroll bar while it is dragged."""
        self._bar.update()

    def _count(self) -> str:
        count = len(self._state.items)
        unread = sum(item.unread for item in self.menu.state.catalogue.items)
        return f"{count:,} recording{'s' * (count != 1)}" + f" · {unread:,} still to be read" * bool(unread)

    def _draw_list(self, layer: Layer, page: NodePath, left: float, right: float) -> None:
        state = self._state
        for row, item in enumerate(state.items[state.top : state.top + ROWS], state.top):
            box, at = (0, right - left, 0.014 - _ROW, 0), (left, _TOP - (row - state.top) * _ROW)
            colour = CHOSEN if row == state.row else CARD
            tile = layer.tile(page, box, at, partial(self._click, row), colour, by_keys=False)
            self._draw_row(tile, right - left, item)
        self._bar.draw(
            layer, page, (right + 0.025, right + 0.06, _BOTTOM, _TOP), state.top, ROWS, len(state.items)
        )
        for key, way in ("wheel_up", -1), ("wheel_down", 1):
            layer.on(key, partial(self._scroll_to, state.top + way))
        rows = {
            "page_up": state.row - ROWS,
            "page_down": state.row + ROWS,
            "home": 0,
            "end": len(state.items),
        }
        rows |= {"arrow_up": state.row - 1} if state.row else {}
        rows |= {"arrow_down": state.row + 1} if state.row < len(state.items) - 1 else {}
        keys = {key: partial(self.change, state.select, row) for key, row in rows.items()}
        layer.focus.stops.append(Stop(page, (left, right, _BOTTOM, _TOP), self._watch, True, keys=keys))

    def _draw_row(self, tile: NodePath, width: float, item: Item) -> None:
        height = _ROW - 0.014 - 0.024
        x = 0.012 + height * PICTURE_ASPECT
        sign = "!" if item.problem else "…"
        picture(tile, (0.012, x, -0.012 - height, -0.012), self.menu.loader.picture_of_item(item), sign)
        x, right, summary = x + 0.03, width - 0.025, item.summary
        Label(tile, shortened(item.title, 60), (x, -0.065), 0.046, bold=True, fit=right - x)
        Label(tile, shortened(summary.standing, 80) if summary else "", (x, -0.127), 0.04, fit=right - x)
        date = Label(tile, local_time(item.modified_ns / 1e9), (right, -0.187), 0.037, FAINT, align="right")
        result, colour = _result(item)
        Label(tile, result, (x, -0.187), 0.04, colour, fit=right - x - date.width - 0.04)

    def _draw_details(self, layer: Layer, page: NodePath, left: float, item: Item) -> None:
        width, summary = _DETAILS_WIDTH, item.summary
        y = _TOP - width / PICTURE_ASPECT
        sign = "!" if item.problem else "…"
        picture(page, (left, left + width, y, _TOP), self.menu.loader.picture_of_item(item), sign)
        Label(page, shortened(item.title, 40), (left, y - 0.075), 0.052, GOLD, bold=True, fit=width)
        Label(page, shortened(item.path.name, 50), (left, y - 0.132), 0.034, FAINT, fit=width)
        if item.problem:
            Label(page, shortened(item.problem, 260), (left, y - 0.21), 0.038, BAD, wrap=width)
        for row, line in enumerate(summary.score_lines[:5] if summary else ()):
            Label(page, line, (left, y - 0.215 - 0.062 * row), 0.044, fit=width)
        middle, y = left + width / 2, _BOTTOM + 0.043
        if item.deleted:
            restore = partial(self.change, self._restore, item)
            layer.button(page, "Restore", (middle, y), width, restore, main=True)
            return
        rename, delete = partial(self._rename, item), partial(self.change, self._delete, item)
        if summary:
            layer.button(
                page, "Watch", (middle, y + 0.103 * (1 + item.can_continue)), width, self._watch, True
            )
        if item.can_continue:
            layer.button(
                page, "Continue", (middle, y + 0.103), width, partial(self.menu.app.resume, item.path)
            )
        if item.in_use:
            Label(page, "This game is open elsewhere.", (middle, y - 0.012), 0.04, GOLD, align="centre")
            return
        layer.button(page, "Rename", (middle - width / 4 - 0.004, y), width / 2 - 0.008, rename)
        layer.button(page, "Delete", (middle + width / 4 + 0.004, y), width / 2 - 0.008, delete)
        layer.on("f2", rename)
        layer.on("delete", delete)

    def _draw_foot(self, layer: Layer, page: NodePath, edge: float) -> None:
        state, (notice, colour) = self._state, self.notice
        layer.button(page, "Back", (0.2 - edge, _FOOT), 0.4, self.back)
        x, right = 0.45 - edge, edge - 0.45
        if state.last_deleted:
            undo: Callable[[], None] = partial(self.change, self._restore, state.last_deleted)
            layer.button(page, "Undo delete", (x + 0.17, _FOOT), 0.38, undo)
            layer.on("control-z", undo)
            x += 0.4
        if not notice and state.filter == DELETED:
            notice, colour = "These are kept until you remove them from their folder.", FAINT
        Label(page, notice, (x, _FOOT - 0.014), 0.04, colour, fit=right - x)
        folder = storage.deleted_folder() if state.filter == DELETED else storage.recordings_folder()
        layer.button(page, "Show folder", (edge - 0.2, _FOOT), 0.4, partial(self.change, show_folder, folder))

    def _scroll_to(self, top: int) -> None:
        was = self._state.top
        self._state.scroll_to(top)
        if self._state.top != was:
            self.menu.redraw()

    def _click(self, row: int) -> None:
        self.menu.app.window.led_by_keys = False
        self._state.select(row)
        self.notice = ("", INK)
        self.menu.open(self)  # which gives the list the focus

    def _watch(self) -> None:
        if (item := self._state.selected) and not item.problem:
            self.menu.state.in_library = True
            self.menu.app.watch(item.path)

    def _rename(self, item: Item) -> None:
        self.menu.open(RenamePage(self.menu, item, self))

    def _delete(self, item: Item) -> str:
        self._state.delete(item)
        return f"Deleted {item.title}."

    def _restore(self, item: Item) -> str:
        self._state.restore(item)
        return f"Restored {item.title}."


def _result(item: Item) -> tuple[str, str]:
    """Return how an item's game stands, and the colour to say it in."""
    if item.in_use:
        return "Being played", GOLD
    if item.summary:
        return item.summary.result, GOOD if item.summary.winners else FAINT
    return ("Damaged", BAD) if item.problem else ("Reading…", FAINT)


class RenamePage(Page):
    """A field for the name, which becomes that of the file."""

    title = "Rename"
    follows_files = False

    def __init__(self, menu: Menu, item: Item, library: Page) -> None:
        super().__init__(menu)
        self._item, self._library = item, library
        self._name = "" if storage.has_default_name(item.path) else item.path.stem
        self.notice = ("The file takes the same name.", FAINT)

    def draw(self, layer: Layer) -> None:
        """Draw the recording, the field and two buttons."""
        page, (notice, colour) = layer.anchor(), self.notice
        panel(page, (-0.9, 0.9, -0.4, 0.42), SHEET, 0.04)
        picture(page, (-0.83, -0.43, 0.1, 0.35), self.menu.loader.picture_of_item(self._item))
        Label(page, "Name this recording", (-0.38, 0.25), 0.07, GOLD, bold=True)
        Label(page, self._item.path.name, (-0.38, 0.15), 0.04, FAINT, fit=1.2)
        layer.entry(page, self._name, (-0.83, -0.01), 1.66, self._type, self._rename)
        Label(page, notice, (-0.83, -0.13), 0.04, colour, fit=1.66)
        layer.button(page, "Cancel", (-0.61, -0.29), 0.44, self.back)
        layer.button(page, "Rename", (0.53, -0.29), 0.6, self._rename, main=True)

    def back(self) -> None:
        """Return to the library."""
        self.menu.open(self._library)

    def _type(self, name: str) -> None:
        self._name = name

    def _rename(self) -> None:
        try:
            self.menu.state.catalogue.rename(self._item, self._name)
        except InputError as error:
            self.notice = (str(error), BAD)
            self.menu.open(self)
        else:
            self.back()
