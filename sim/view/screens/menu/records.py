"""The page of the players' records."""

from functools import partial

from sim.replay.library.summary import figures_of, heads, player_records
from sim.view.screens.menu.page import Menu, MenuPage
from sim.view.ui.layout import Button, Column, Page, Row, Text, page_title
from sim.view.ui.scroll_bar import ScrollBar
from sim.view.ui.widgets import CARD, FAINT, INK

_ROWS, _ROW_HEIGHT, _ROW_GAP = 9, 0.093, 0.012
_LIST_HEIGHT = _ROWS * (_ROW_HEIGHT + _ROW_GAP) - _ROW_GAP
_TABLE_WIDTH = 2.2


def _table_row(cells: list[str], is_head: bool = False) -> Row:
    size, colour = (0.042, FAINT) if is_head else (0.048, INK)
    return Row(
        Text(cells[0], size, colour, bold=not is_head, width=0.77),
        *(Text(cell, size, colour, align="right", grow=1) for cell in cells[1:]),
        gap=0.03,
        padding=(0.03, 0),
        width=_TABLE_WIDTH,
        height=None if is_head else _ROW_HEIGHT,
        colour=None if is_head else CARD,
    )


class RecordsPage(MenuPage):
    """A table with a row for each person who has finished a game."""

    title = "Players"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._top = 0
        self._bar = ScrollBar(menu.app.window, self._scroll_to)

    def draw(self, page: Page) -> None:
        """Draw the rows that are in sight."""
        items = self.menu.state.catalogue.kept
        summaries = [item.summary for item in items if item.summary]
        records, figures = player_records(summaries), figures_of(summaries)
        self._top = max(min(self._top, len(records) - _ROWS), 0)
        rows = Column(
            *(_table_row(record.cells(figures)) for record in records[self._top : self._top + _ROWS]),
            gap=_ROW_GAP,
        )
        empty = "Give your name and finish a game, and your record starts here."
        unread = sum(item.unread for item in items)
        note = (
            f"{unread:,} recordings are still to be read."
            if unread
            else "Only the finished games in the library count."
        )
        page.show(
            page_title("Players", "user-group"),
            Row(_table_row(heads(figures), is_head=True)) if records else None,
            Row(
                rows if records else Text(empty, 0.048, FAINT, align="centre", grow=1),
                self._bar.widget(_LIST_HEIGHT, self._top, _ROWS, len(records)),
                gap=0,
                height=_LIST_HEIGHT,
            ),
            Row(Button("Back", self.back, 0.44), Text(note, 0.04, FAINT, align="right", grow=1)),
            width=_TABLE_WIDTH + 0.22,
            gap=0.04,
        )
        for back, on, step in (
            ("wheel_up", "wheel_down", 1),
            ("arrow_up", "arrow_down", 1),
            ("page_up", "page_down", _ROWS),
        ):
            page.on(back, partial(self._scroll_to, self._top - step))
            page.on(on, partial(self._scroll_to, self._top + step))

    def update(self) -> None:
        """Follow the scroll bar while it is dragged."""
        self._bar.update()

    def _scroll_to(self, top: int) -> None:
        if top != self._top:
            self._top = top
            self.menu.redraw()
