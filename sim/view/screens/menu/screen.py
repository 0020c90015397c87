"""The first screen: shows one page of the menu at a time, while a table is set up behind it."""

import time

from direct.showbase.DirectObject import DirectObject

from sim.core.definition import lay_out
from sim.live.orders import Prepare
from sim.live.protocol import SetupFrame
from sim.replay import storage
from sim.scene.load import load_scene, vary
from sim.session.headless import ONLOOKER
from sim.view.render.table_view import TableView
from sim.view.screens.menu.challenges import ChallengesPage
from sim.view.screens.menu.home import HomePage
from sim.view.screens.menu.library import LibraryPage
from sim.view.screens.menu.loader import Loader
from sim.view.screens.menu.page import MenuPage
from sim.view.screens.menu.state import MenuState
from sim.view.screens.saving import keep_card_above
from sim.view.screens.screen import AppContext
from sim.view.screens.time_lapse import TimeLapse
from sim.view.ui.layout import Page
from sim.view.ui.outlines import Point
from sim.view.ui.widgets import BAD, Layer

_TABLE_MM = (1600, 1220)  # This size keeps the table's near edge out of sight.
_FINISHED_AFTER_S = 1.0  # The set-up counts as finished after this long with no frame.

_READING_S = 0.3  # The menu waits at most this long to find a game to continue.
_REFRESH_S = 2.0  # The user's folders are checked this often.


class Backdrop:
    """Shows the default scene being set up. If the player chooses that scene, this table is reused."""

    def __init__(self, app: AppContext, seed: int) -> None:
        scene = load_scene()
        self._transport = app.prepare(Prepare(scene, seed, ONLOOKER))
        drawn = vary(scene, {"table.size_mm": _TABLE_MM})
        self._table_view = TableView(app.window, app.lighting, drawn, lay_out(drawn))
        self._orbit = self._table_view.overlay.backdrop_view()
        self._lapse = TimeLapse()
        self._quiet_s = 0.0

    def destroy(self) -> None:
        """Remove the table from the window."""
        self._table_view.destroy()

    def update(self, seconds: float) -> None:
        """Show more of the table being set up."""
        frames = [message.poses for message in self._transport.received() if isinstance(message, SetupFrame)]
        self._lapse.frames.extend(frames)
        self._quiet_s = 0 if frames else self._quiet_s + seconds
        if (poses := self._lapse.advance(seconds, sparingly=self._quiet_s < _FINISHED_AFTER_S)) is not None:
            self._table_view.show(poses)
        self._table_view.renderer.point_camera(self._orbit)


class MenuScreen:
    """Holds the present page, and draws it again when the window, the files or their pictures change."""

    def __init__(self, app: AppContext, state: MenuState, problem: str = "") -> None:
        self.app, self.state, self.loader = app, state, Loader(state.catalogue)
        self.seed = storage.fresh_seed()
        self._backdrop = Backdrop(app, self.seed)
        state.refresh()
        state.catalogue.to_continue(_READING_S)
        self._refreshed = time.monotonic()
        self._layer, self._covered, self._stale = Layer(app.window), False, False
        self._page: MenuPage = HomePage(self)
        self._place: Point | None = None  # The focus returns here after a covering page.
        self._home_place: Point | None = None
        reopened = LibraryPage if state.in_library else ChallengesPage if state.on_the_ladder else None
        first = reopened(self) if reopened else self._page
        state.in_library = state.on_the_ladder = False
        first.notice = (problem, BAD) if problem else first.notice
        self.open(first)
        self._events = DirectObject()
        self._events.accept("escape", lambda: self.redraw() if self._covered else self._page.back())
        self._events.accept("aspectRatioChanged", lambda: None if self._covered else self.redraw())

    def destroy(self) -> None:
        """Remove the menu, and stop reading recordings."""
        self._events.ignore_all()
        self._layer.destroy()
        self._backdrop.destroy()
        self.loader.close()

    def update(self, seconds: float) -> None:
        """Show more of the table being set up, and whatever has been read or drawn since the last call."""
        self._backdrop.update(seconds)
        self._page.update()
        self._stale |= self.loader.update()
        if time.monotonic() > self._refreshed + _REFRESH_S:
            self._stale |= self.state.refresh()
            self._refreshed = time.monotonic()
        # A button that is redrawn between the press and the release would miss the click.
        pressing = self.app.window.mouseWatcherNode.is_button_down("mouse1")
        if self._stale and self._page.follows_files and not (self._covered or pressing):
            self.redraw()

    def open(self, page: MenuPage) -> None:
        """Show a page in place of the present one, with the focus on its main control."""
        if isinstance(self._page, HomePage):
            self._home_place = self._layer.focus.place
        self._draw(page, None)

    def cover(self, layer: Layer) -> None:
        """Show a page that draws itself, such as the help, until Esc or `redraw`."""
        self._place = self._place if self._covered else self._layer.focus.place
        self._layer.destroy()
        self._layer, self._covered = layer, True
        keep_card_above(self.app.window)

    def redraw(self) -> None:
        """Draw the present page again, with the focus where it was."""
        self._draw(self._page, self._place if self._covered else self._layer.focus.place)

    def home(self) -> None:
        """Go to the first page, with the focus where it was left."""
        self._draw(HomePage(self), self._home_place)

    def _draw(self, page: MenuPage, focus_near: Point | None) -> None:
        if page is not self._page:
            keep_card_above(self.app.window)
        self._layer.destroy()
        sheet = Page(
            self.app.window, half_height=1, shaded=not isinstance(page, HomePage), focus_near=focus_near
        )
        self._page, self._layer = page, sheet
        self._covered = self._stale = False
        self.loader.turn_page()
        page.draw(sheet)
        self.app.title(page.title)
