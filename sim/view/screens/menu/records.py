"""The page of the players' records."""

from functools import partial

from sim.replay.library.summary import figures_of, heads, player_records
from sim.view.screens.menu.page import SHEET, Menu, Page
from sim.view.ui.parts import CARD
from sim.view.ui.scroll_bar import ScrollBar
from sim.view.ui.widgets import FAINT, GOLD, INK, Label, Layer, panel

_EDGE, _FIGURES = 1.1, -0.3  # where the table ends, and where the columns of figures start
_TOP, _ROW, _ROWS = 0.42, 0.105, 9


class RecordsPage(Page):
    """A table with a row for each person who has finished a game."""

    title = "Players"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._top = 0
        self._bar = ScrollBar(menu.app.window, self._scroll_to)

    def draw(self, layer: Layer) -> None:
        """Draw the rows that are in sight."""
        page, items = layer.anchor(), self.menu.state.catalogue.kept
        summaries = [item.summary for item in items if item.summary]
        records, figures = player_records(summaries), figures_of(summaries)
        self._top = max(min(self._top, len(records) - _ROWS), 0)
        panel(page, (-_EDGE - 0.07, _EDGE + 0.11, -0.76, 0.76), SHEET, 0.04)
        Label(page, "Players", (-_EDGE, 0.61), 0.085, GOLD, bold=True)

        def write(cells: list[str], y: float, size: float, colour: str) -> None:
            step = (_EDGE - 0.03 - _FIGURES) / (len(cells) - 1)
            Label(page, cells[0], (0.03 - _EDGE, y), size, colour, bold=colour == INK, fit=_FIGURES + _EDGE)
            for column, cell in enumerate(cells[1:], 1):
                Label(page, cell, (_FIGURES + column * step, y), size, colour, align="right", fit=step - 0.03)

        if records:
            write(heads(figures), _TOP + 0.035, 0.042, FAINT)
        else:
            empty = "Give your name and finish a game, and your record starts here."
            Label(page, empty, (0, 0), 0.048, FAINT, align="centre")
        for row, record in enumerate(records[self._top : self._top + _ROWS]):
            top = _TOP - row * _ROW
            panel(page, (-_EDGE, _EDGE, top - _ROW + 0.012, top), CARD)
            write(record.cells(figures), top - 0.063, 0.048, INK)
        track = (_EDGE + 0.025, _EDGE + 0.06, _TOP - _ROWS * _ROW, _TOP)
        self._bar.draw(layer, page, track, self._top, _ROWS, len(records))
        for back, on, rows in (
            ("wheel_up", "wheel_down", 1),
            ("arrow_up", "arrow_down", 1),
            ("page_up", "page_down", _ROWS),
        ):
            layer.on(back, partial(self._scroll_to, self._top - rows))
            layer.on(on, partial(self._scroll_to, self._top + rows))
        unread = sum(item.unread for item in items)
        note = (
            f"{unread:,} recordings are still to be read."
            if unread
            else "Of the finished games in the library."
        )
        Label(page, note, (_EDGE, -0.665), 0.04, FAINT, align="right")
        layer.button(page, "Back", (0.22 - _EDGE, -0.65), 0.44, self.back)

    def update(self) -> None:
        """Follow the scroll bar while it is dragged."""
        self._bar.update()

    def _scroll_to(self, top: int) -> None:
        if top != self._top:
            self._top = top
            self.menu.redraw()
