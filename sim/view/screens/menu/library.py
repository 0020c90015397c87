"""The library: a list of every recording, beside the one that is chosen and what can be done with it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from sim.errors import InputError
from sim.replay import storage
from sim.replay.library.catalogue import Item
from sim.replay.library.summary import local_time
from sim.spelling import shortened
from sim.view.folders import show_folder
from sim.view.screens.menu.page import Menu, MenuPage
from sim.view.screens.menu.state import DELETED, ROWS
from sim.view.ui.focus import Stop
from sim.view.ui.layout import (
    CONTROL_HEIGHT,
    Button,
    Callback,
    Column,
    Field,
    Page,
    Picture,
    Row,
    Selector,
    Text,
    Tile,
    Widget,
    heading,
    page_title,
    spring,
)
from sim.view.ui.scroll_bar import ScrollBar
from sim.view.ui.widgets import BAD, CARD, CHOSEN, FAINT, GOLD, GOOD, INK, Layer

_WIDEST = 3.36
_DETAILS_WIDTH = 0.78
_ROW_HEIGHT, _ROW_GAP = 0.218, 0.014
_LIST_HEIGHT = ROWS * (_ROW_HEIGHT + _ROW_GAP) - _ROW_GAP


class _List(Column):
    """Rows that the keyboard treats as one control: Enter calls `act`, and `keys` move the selection."""

    def __init__(self, rows: Iterable[Widget], act: Callback, keys: Mapping[str, Callback]) -> None:
        super().__init__(*rows, gap=_ROW_GAP, grow=1)
        self._act, self._keys = act, keys

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        super()._draw(layer, width, height)
        layer.focus.stops.append(Stop(self.node, self.box, self._act, main=True, keys=self._keys))


class LibraryPage(MenuPage):
    """Lists the recordings, and lets the player watch, continue, rename, delete or restore one."""

    title = "Library"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._state = menu.state.library
        self._state.last_deleted = None
        self._bar = ScrollBar(menu.app.window, self._scroll_to)

    def draw(self, page: Page) -> None:
        """Draw the filters, the rows that are in sight, the chosen recording, and the line at the foot."""
        state, width = self._state, min(2 * page.half_width - 0.06, _WIDEST)
        state.update()
        filters, choose = state.filters, partial(self.change, state.set_filter)
        if item := state.selected:
            bar = self._bar.widget(_LIST_HEIGHT, state.top, ROWS, len(state.items))
            body = Row(
                self._list(), bar, Widget(0.025), self._details(page, item), gap=0.003, height=_LIST_HEIGHT
            )
        else:
            empty = "Every game that you play is recorded, and will be listed here."
            body = Row(Text(empty, 0.048, FAINT, align="centre", grow=1), height=_LIST_HEIGHT)
        title = page_title("Library", "film")
        filters_width = min(0.42 * len(filters), width - 0.5)
        shown = Selector("Show", filters, filters.index(state.filter), choose, filters_width)
        top = Row(shown, Text(self._count(), 0.04, FAINT, align="right", grow=1))
        page.show(title, top, body, self._foot(page), width=width, gap=0.032)
        for key, way in ("wheel_up", -1), ("wheel_down", 1):
            page.on(key, partial(self._scroll_to, state.top + way))

    def update(self) -> None:
        """Follow the scroll bar while it is dragged."""
        self._bar.update()

    def _count(self) -> str:
        count = len(self._state.items)
        unread = sum(item.unread for item in self.menu.state.catalogue.items)
        return f"{count:,} recording{'s' * (count != 1)}" + f" · {unread:,} still to be read" * bool(unread)

    def _list(self) -> _List:
        state = self._state
        rows = {
            "page_up": state.row - ROWS,
            "page_down": state.row + ROWS,
            "home": 0,
            "end": len(state.items),
        }
        rows |= {"arrow_up": state.row - 1} if state.row else {}
        rows |= {"arrow_down": state.row + 1} if state.row < len(state.items) - 1 else {}
        keys = {key: partial(self.change, state.select, row) for key, row in rows.items()}
        in_sight = enumerate(state.items[state.top : state.top + ROWS], state.top)
        return _List((self._row(row, item) for row, item in in_sight), self._watch, keys)

    def _picture(self, item: Item, width: float | None = None) -> Picture:
        return Picture(
            self.menu.loader.picture_of_item(item), "triangle-exclamation" if item.problem else "film", width
        )

    def _row(self, row: int, item: Item) -> Tile:
        result, colour = _result(item)
        words = Column(
            Text(shortened(item.title, 60), 0.046, bold=True),
            Text(shortened(item.summary.standing, 80) if item.summary else "", 0.04),
            Row(
                Text(result, 0.04, colour, grow=1),
                Text(local_time(item.modified_ns / 1e9), 0.037, FAINT),
                gap=0.04,
            ),
            gap=0.012,
            padding=0.012,
            grow=1,
        )
        face = Row(self._picture(item, 0.31), words, padding=0.012, height=_ROW_HEIGHT)
        name, colour = f"Row {row - self._state.top + 1}", CHOSEN if row == self._state.row else CARD
        return Tile(name, face, partial(self._click, row), colour, by_keys=False)

    def _details(self, page: Page, item: Item) -> Column:
        return Column(
            self._picture(item),
            heading(shortened(item.title, 40), 0.062),
            Text(shortened(item.path.name, 50), 0.034, FAINT),
            Text(shortened(item.problem, 260), 0.038, BAD, wrap=True) if item.problem else None,
            Column(
                *(Text(line, 0.044) for line in (item.summary.score_lines[:5] if item.summary else ())),
                gap=0.01,
            ),
            spring(),
            *self._actions(page, item),
            width=_DETAILS_WIDTH,
        )

    def _actions(self, page: Page, item: Item) -> Iterator[Widget]:
        """Yield the buttons that apply to a recording, and bind their keys."""
        if item.deleted:
            yield Button("Restore", partial(self.change, self._restore, item), main=True)
            return
        if item.summary:
            yield Button("Watch", self._watch, main=True)
        if self.menu.state.catalogue.goes_on(item):
            yield Button("Continue", partial(self.menu.app.resume, item.path))
        if item.in_use:
            yield Text("This game is open elsewhere.", 0.04, GOLD, align="centre", height=CONTROL_HEIGHT)
            return
        rename, delete = partial(self._rename, item), partial(self.change, self._delete, item)
        page.on("f2", rename)
        page.on("delete", delete)
        yield Row(Button("Rename", rename, grow=1), Button("Delete", delete, grow=1))

    def _foot(self, page: Page) -> Row:
        state, (notice, colour), undo_button = self._state, self.notice, None
        if state.last_deleted:
            undo = partial(self.change, self._restore, state.last_deleted)
            undo_button = Button("Undo delete", undo, 0.38)
            page.on("control-z", undo)
        if not notice and state.filter == DELETED:
            notice, colour = "These are kept until you remove them from their folder.", FAINT
        folder = storage.deleted_folder() if state.filter == DELETED else storage.recordings_folder()
        return Row(
            Button("Back", self.back, 0.4),
            undo_button,
            Text(notice, 0.04, colour, grow=1),
            Button("Show folder", partial(self.change, show_folder, folder), 0.4),
            gap=0.04,
        )

    def _scroll_to(self, top: int) -> None:
        was = self._state.top
        self._state.scroll_to(top)
        if self._state.top != was:
            self.menu.redraw()

    def _click(self, row: int) -> None:
        self.menu.app.window.led_by_keys = False
        self._state.select(row)
        self.notice = ("", INK)
        self.menu.open(self)  # Opening the page gives the list the focus.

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


class RenamePage(MenuPage):
    """A field for the name, which becomes that of the file."""

    title = "Rename"
    follows_files = False

    def __init__(self, menu: Menu, item: Item, library: MenuPage) -> None:
        super().__init__(menu)
        self._item, self._library = item, library
        self._name = "" if storage.has_default_name(item.path) else item.path.stem
        self.notice = ("The file takes the same name.", FAINT)

    def draw(self, page: Page) -> None:
        """Draw the recording, the field and two buttons."""
        notice, colour = self.notice
        titles = Column(
            heading("Name this recording"), Text(self._item.path.name, 0.04, FAINT), padding=0.035, grow=1
        )
        page.show(
            Row(Picture(self.menu.loader.picture_of_item(self._item), width=0.4), titles),
            Field("Name", self._name, self._type, self._rename),
            Text(notice, 0.04, colour),
            Row(Button("Cancel", self.back, 0.44), spring(), Button("Rename", self._rename, 0.6, main=True)),
            width=1.8,
            gap=0.06,
        )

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
