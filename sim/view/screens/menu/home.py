"""The menu's first page: the game to continue, a card for each scene, and the way to everything else."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath, Texture, TransparencyAttrib
from PIL import Image

from sim.replay.library.catalogue import Item
from sim.scene.load import load_scene
from sim.session.ladder import load_progress
from sim.spelling import shortened
from sim.view.folders import scenes_folder, show_folder
from sim.view.render.lighting import texture_of
from sim.view.screens.menu.challenges import ChallengesPage
from sim.view.screens.menu.library import LibraryPage
from sim.view.screens.menu.network import HostPage, JoinPage
from sim.view.screens.menu.offers import Offer, built_in_picture
from sim.view.screens.menu.page import MenuPage
from sim.view.screens.menu.records import RecordsPage
from sim.view.screens.menu.set_up import open_set_up
from sim.view.screens.menu.title import title
from sim.view.ui.fonts import Face
from sim.view.ui.layout import (
    Button,
    Callback,
    Column,
    Icon,
    Page,
    Picture,
    Row,
    Text,
    Tile,
    Widget,
    heading,
    place,
    spring,
)
from sim.view.ui.outlines import filled
from sim.view.ui.settings_page import SettingsPages
from sim.view.ui.widgets import CARD, DARK, PAPER, SEPIA, Pill, framed

_MOST_CARDS, _CARDS_IN_A_ROW = 8, 4
_CARD_HEIGHT, _CARD_GAP = 0.35, 0.026
_CARDS_BOTTOM = 0.185  # from the foot of the window
_WIDEST = 3.4
_ROOM_FOR_WORDS = 0.78  # A card that is this wide says what its game is about.
_ARROW_WIDTH = 0.08
_BANNER_WIDTH = 1.2


class Entry(NamedTuple):
    """What one card shows and does. With no picture, it shows its icon."""

    title: str
    about: str
    act: Callback
    icon: str
    picture: Texture | None = None


class HomePage(MenuPage):
    """Offers the scenes as two rows of cards, eight at a time."""

    def draw(self, page: Page) -> None:
        """Draw the title and the banners down the left, the cards, and the bar at the foot."""
        app, width = self.menu.app, min(2 * page.half_width - 0.12, _WIDEST)
        _dim(page.anchor(0, 1), -page.half_width, _BANNER_WIDTH + 0.6 - width / 2)
        unfinished = self.menu.state.catalogue.to_continue(reading_s=0)
        banners = Column(
            title(1.42),
            self._continue_banner(unfinished) if unfinished else None,
            self._lesson_banner() if app.settings.offer_lesson else None,
            gap=0.022,
            align="start",
            width=width,
        )
        place(page, banners, (0, 1), (0, 0.03))
        self._draw_cards(page, width)
        framed(page.anchor(0, -1), (-20, 20, -0.05, 0.15), DARK, 0)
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
        place(page, bar, (0, -1), (0, 0.028))
        notice, colour = self.notice
        Pill(page.anchor(0, -1), _CARDS_BOTTOM + 2 * (_CARD_HEIGHT + _CARD_GAP) + 0.03, 0.04, 2.3).say(
            shortened(notice, 400), colour
        )
        page.listen()

    def back(self) -> None:
        """Put the notice away, since there is no earlier page."""
        self.change(lambda: None)

    def _continue_banner(self, item: Item) -> Tile:
        assert item.summary, "only a game that has been read is known to be unfinished"
        words = Column(
            Row(Icon("circle-play", 0.05), heading("Continue", 0.064)),
            Text(shortened(item.title, 44), 0.04),
            Text(item.summary.standing, 0.034, PAPER),
            Text(item.summary.result, 0.034, PAPER),
            gap=0.004,
            grow=1,
        )
        picture = Picture(self.menu.loader.picture_of_item(item), "film", 0.35)
        face = Row(picture, words, gap=0.026, padding=0.02, width=_BANNER_WIDTH)
        return Tile("Continue", face, partial(self.menu.app.resume, item.path), main=True)

    def _lesson_banner(self) -> Column:
        return Column(
            Row(heading("New here?", 0.056), Text("Learn the game in three minutes.", grow=1), gap=0.04),
            Row(
                Button("Show me", lambda: self.learn(load_scene().game), grow=1),
                Button("No, thanks", partial(self.change, self.stop_offering_lesson), grow=1, colour=CARD),
                gap=0.03,
            ),
            padding=(0.03, 0.024),
            width=_BANNER_WIDTH,
            colour=DARK,
        )

    def _entries(self) -> list[Offer | Entry]:
        """Return all that has a card, in order."""
        about = "Put scene files in this folder, and they appear here."
        own = Entry("Your own scenes", about, self._show_folder, "folder-plus")
        solo = f"Clear tricky piles by yourself, against a par. {load_progress()[0].tally}."
        picture = self.menu.loader.picture_in(built_in_picture("challenges"))
        challenges = Entry(
            "Challenges", solo, lambda: self.menu.open(ChallengesPage(self.menu)), "trophy", picture
        )
        first, *others = self.menu.state.offers
        return [first, challenges, *others, own]

    def _entry_for(self, offer: Offer) -> Entry:
        icon = "triangle-exclamation" if not offer.picture and isinstance(offer.loaded, str) else "cubes"
        picture = self.menu.loader.picture_of_offer(offer)
        return Entry(offer.title, offer.about, partial(open_set_up, self, offer), icon, picture)

    def _draw_cards(self, page: Page, width: float) -> None:
        state, entries = self.menu.state, self._entries()
        pages = math.ceil(len(entries) / _MOST_CARDS)
        state.page_of_cards = number = min(state.page_of_cards, pages - 1)
        shown = [
            self._entry_for(each) if isinstance(each, Offer) else each
            for each in entries[number * _MOST_CARDS : (number + 1) * _MOST_CARDS]
        ]
        turn = {
            way: partial(self.change, setattr, state, "page_of_cards", (number + way) % pages)
            for way in (-1, 1)
        }
        if pages == 1:
            place(page, _grid(shown, width), (0, -1), (0, _CARDS_BOTTOM))
            return
        earlier, later = (
            Tile(sign, Row(Icon(icon, 0.064), width=_ARROW_WIDTH, height=0.22), turn[way])
            for way, sign, icon in ((-1, "‹", "chevron-left"), (1, "›", "chevron-right"))
        )
        grid = _grid(shown, width - 2 * (_ARROW_WIDTH + _CARD_GAP))
        row = Row(earlier, grid, later, gap=_CARD_GAP, height=2 * _CARD_HEIGHT + _CARD_GAP)
        place(page, row, (0, -1), (0, _CARDS_BOTTOM))
        for key, wheel, way in ("page_up", "wheel_up", -1), ("page_down", "wheel_down", 1):
            page.on(key, turn[way])
            # The wheel stops at either end, or a trackpad's glide would cycle through the cards.
            if 0 <= number + way < pages:
                page.on(wheel, turn[way])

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


def _grid(entries: Sequence[Entry], width: float) -> Column:
    """Return cards in one row or two. Of an odd number, the upper row has fewer, and so larger ones."""
    upper = len(entries) // 2 if len(entries) > _CARDS_IN_A_ROW else 0
    rows = []
    for row in filter(None, (entries[:upper], entries[upper:])):
        each = (width + _CARD_GAP) / max(len(row), 2) - _CARD_GAP
        rows.append(Row(*(_card(entry, each) for entry in row), gap=_CARD_GAP))
    return Column(*rows, gap=_CARD_GAP, width=width)


def _card(entry: Entry, width: float) -> Tile:
    """Return a paper card with its words beside its picture, or on a narrow one, its title below."""
    margin, name = 0.016, shortened(entry.title, 40)
    face: Widget
    if width < _ROOM_FOR_WORDS:
        caption = Text(name, 0.056, DARK, align="centre", face=Face.DISPLAY)
        picture = Picture(entry.picture, entry.icon, height=_CARD_HEIGHT - 0.1)
        face = Column(picture, caption, gap=0.002, padding=margin, width=width, height=_CARD_HEIGHT)
    else:
        about = Text(shortened(entry.about, 68), min(0.042 * width, 0.04), SEPIA, wrap=True)
        caption = Text(name, 0.07 if width > 1 else 0.056, DARK, face=Face.DISPLAY)
        words = Column(spring(), caption, about, spring(), gap=0.01, padding=(0.008, 0), grow=1)
        picture = Picture(entry.picture, entry.icon, min(0.44 * width, 0.51), _CARD_HEIGHT - 2 * margin)
        face = Row(picture, words, padding=margin, width=width, height=_CARD_HEIGHT)
    return Tile(entry.title, face, entry.act, PAPER, main=True)
