"""The menu's first page: the game to continue, a card for each scene, and the way to everything else."""

from functools import partial

import numpy as np
from panda3d.core import NodePath, TransparencyAttrib
from PIL import Image

from sim.replay.library.catalogue import Item
from sim.scene.load import load_scene
from sim.spelling import shortened
from sim.view.folders import scenes_folder, show_folder
from sim.view.render.lighting import texture_of
from sim.view.screens.menu.library import LibraryPage
from sim.view.screens.menu.network import HostPage, JoinPage
from sim.view.screens.menu.offers import Offer
from sim.view.screens.menu.page import MenuPage
from sim.view.screens.menu.records import RecordsPage
from sim.view.screens.menu.set_up import open_set_up
from sim.view.ui.layout import (
    Button,
    Callback,
    Column,
    Page,
    Picture,
    Row,
    Text,
    Tile,
    Widget,
    heading,
    place,
)
from sim.view.ui.outlines import filled
from sim.view.ui.settings_page import SettingsPages
from sim.view.ui.widgets import DARK, FAINT, GOLD, Pill, panel

_CARD_WIDTH, _CARD_GAP = 0.75, 0.04
_CARD_BOTTOM, _CARD_HEIGHT = 0.2, 0.7  # from the foot of the window
_ARROW_WIDTH = 0.1
_BANNER_WIDTH = 1.25


class HomePage(MenuPage):
    """Offers the scenes as a row of cards, as many at a time as the window has room for."""

    def draw(self, page: Page) -> None:
        """Draw the title and the banners down the left, the cards, and the bar at the foot."""
        app, pitch = self.menu.app, _CARD_WIDTH + _CARD_GAP
        self._shown = int((2 * page.half_width - 2 * _ARROW_WIDTH - 0.06) / pitch)
        self._shown = min(self._shown, len(self.menu.state.offers) + 1)
        width = self._shown * pitch - _CARD_GAP
        _dim(page.anchor(0, 1), -page.half_width, _BANNER_WIDTH + 0.6 - width / 2)
        unfinished = self.menu.state.catalogue.to_continue(reading_s=0)
        banners = Column(
            Text("Dragon Tabletop", 0.133, GOLD, bold=True, height=0.235),
            self._continue_banner(unfinished) if unfinished else None,
            self._lesson_banner() if app.settings.offer_lesson else None,
            gap=0.03,
            align="start",
            width=width,
        )
        place(page, banners, (0, 1), (0, 0.045))
        self._draw_cards(page, width)
        panel(page.anchor(0, -1), (-20, 20, -1, 0.16), DARK, 0)
        bar = Row(
            Button("Library", lambda: self.menu.open(LibraryPage(self.menu)), grow=1),
            Button("Players", lambda: self.menu.open(RecordsPage(self.menu)), grow=1),
            Button("Host", lambda: self.menu.open(HostPage(self.menu)), grow=1),
            Button("Join", lambda: self.menu.open(JoinPage(self.menu)), grow=1),
            Button("Settings", SettingsPages(app, self.menu.cover, self.menu.redraw).general, grow=1),
            Button("Quit", app.quit, grow=1),
            gap=_CARD_GAP,
            width=width,
        )
        place(page, bar, (0, -1), (0, 0.037))
        notice, colour = self.notice
        Pill(page.anchor(0, -1), _CARD_BOTTOM + _CARD_HEIGHT + 0.05, 0.04, 2.3).say(
            shortened(notice, 400), colour
        )
        page.listen()

    def back(self) -> None:
        """Put the notice away, since there is no earlier page."""
        self.change(lambda: None)

    def _continue_banner(self, item: Item) -> Tile:
        assert item.summary, "only a game that has been read is known to be unfinished"
        words = Column(
            heading("Continue  ›", 0.064),
            Text(shortened(item.title, 44), 0.044),
            Text(item.summary.standing, 0.038, FAINT),
            Text(item.summary.result, 0.038, FAINT),
            padding=0.012,
            grow=1,
        )
        picture = Picture(self.menu.loader.picture_of_item(item), width=0.464)
        face = Row(picture, words, gap=0.024, padding=0.02, width=_BANNER_WIDTH)
        return Tile("Continue", face, partial(self.menu.app.resume, item.path), DARK, main=True)

    def _lesson_banner(self) -> Column:
        return Column(
            Row(
                heading("New here?", 0.05), Text("Learn to lift a lizard, in two minutes.", grow=1), gap=0.04
            ),
            Row(
                Button("Show me", lambda: self.learn(load_scene().game), grow=1),
                Button("No, thanks", partial(self.change, self.stop_offering_lesson), grow=1),
                gap=0.03,
            ),
            gap=0.03,
            padding=0.028,
            width=_BANNER_WIDTH,
            colour=DARK,
        )

    def _card_for(self, offer: Offer | None) -> Tile:
        """Return a scene's card, or for None, the card that shows how to add scenes."""
        if offer is None:
            about = "Put scene files in this folder, and they appear here."
            return _card("Your own scenes", about, Picture(None, "+"), self._show_folder)
        sign = "!" if not offer.picture and isinstance(offer.loaded, str) else "…"
        picture = Picture(self.menu.loader.picture_of_offer(offer), sign)
        return _card(offer.title, offer.about, picture, partial(open_set_up, self, offer))

    def _draw_cards(self, page: Page, width: float) -> None:
        state = self.menu.state
        cards = [*state.offers, None]
        first = state.first_card = min(state.first_card, len(cards) - self._shown)
        shown = map(self._card_for, cards[first : first + self._shown])
        place(page, Row(*shown, gap=_CARD_GAP), (0, -1), (0, _CARD_BOTTOM))
        if self._shown < len(cards):
            earlier, later = (
                Tile(
                    sign,
                    Text(sign, 0.12, GOLD, align="centre", width=_ARROW_WIDTH, height=0.22),
                    partial(self.change, self._turn_page, way),
                    DARK,
                )
                for way, sign in ((-1, "‹"), (1, "›"))
            )
            arrows = Row(earlier, Widget(width), later, gap=0.03, height=_CARD_HEIGHT)
            place(page, arrows, (0, -1), (0, _CARD_BOTTOM))
        for key, wheel, way in ("page_up", "wheel_up", -1), ("page_down", "wheel_down", 1):
            page.on(key, partial(self.change, self._turn_page, way))
            # The wheel stops at either end, or a trackpad's glide would cycle through the cards.
            if 0 <= first + way <= len(cards) - self._shown:
                page.on(wheel, partial(self.change, self._turn_page, way))

    def _turn_page(self, way: int) -> None:
        """Show the next cards or the earlier ones, going round at either end."""
        state = self.menu.state
        last = len(state.offers) + 1 - self._shown
        at_the_end = state.first_card == (last if way > 0 else 0)
        moved = state.first_card + way * self._shown
        state.first_card = last - state.first_card if at_the_end else min(max(moved, 0), last)

    def _show_folder(self) -> None:
        self.change(show_folder, scenes_folder())


def _dim(parent: NodePath, left: float, right: float) -> None:
    """Darken the room behind the banners, from the window's edge, so that the title stands out."""
    veil = Image.new("RGBA", (64, 1), "#120804")
    veil.putalpha(
        Image.fromarray((200 * np.cos(np.linspace(0, 1, 64) ** 2 * np.pi / 2) ** 2).astype("u1")[None])
    )
    shape = filled((left, right, -20, 0), 0)
    shape.set_texture(texture_of(veil))
    shape.set_transparency(TransparencyAttrib.M_alpha)
    shape.reparent_to(parent)


def _card(title: str, about: str, picture: Picture, act: Callback) -> Tile:
    words = Column(
        heading(shortened(title, 40), 0.056), Text(shortened(about, 68), 0.038, wrap=True), padding=(0.017, 0)
    )
    face = Column(picture, words, gap=0.018, padding=0.018, width=_CARD_WIDTH, height=_CARD_HEIGHT)
    return Tile(title, face, act, DARK, main=True)
