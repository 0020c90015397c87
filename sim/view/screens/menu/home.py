"""The menu's first page: the game to continue, a card for each scene, and the way to everything else."""

from collections.abc import Callable
from functools import partial

import numpy as np
from panda3d.core import NodePath, Texture, TransparencyAttrib
from PIL import Image

from sim.replay.library.catalogue import Item
from sim.scene.load import load_scene
from sim.spelling import shortened
from sim.view.folders import scenes_folder, show_folder
from sim.view.render.lighting import texture_of
from sim.view.screens.menu.library import LibraryPage
from sim.view.screens.menu.network import HostPage, JoinPage
from sim.view.screens.menu.page import SHEET, Page
from sim.view.screens.menu.records import RecordsPage
from sim.view.screens.menu.set_up import open_set_up
from sim.view.ui import pages
from sim.view.ui.outlines import filled, grown
from sim.view.ui.parts import PICTURE_ASPECT, picture
from sim.view.ui.settings_page import SettingsPages
from sim.view.ui.widgets import FAINT, GOLD, Label, Layer, Pill, panel

_CARD_WIDTH, _CARD_GAP = 0.75, 0.04
_CARD_BOTTOM, _CARD_HEIGHT = 0.2, 0.7  # from the foot of the window
_ARROW_WIDTH = 0.1
_BANNER_WIDTH = 1.25


class HomePage(Page):
    """Offers the scenes as a row of cards, as many at a time as the window has room for."""

    def draw(self, layer: Layer) -> None:
        """Draw the title and the banners down the left, the cards, and the bar at the foot."""
        app, column = self.menu.app, layer.anchor(0, 1).attach_new_node("column")
        foot = layer.anchor(0, -1)  # after the column, whose veil must lie behind it
        self._shown = int((2 * layer.half_width - 2 * _ARROW_WIDTH - 0.06) / (_CARD_WIDTH + _CARD_GAP))
        self._shown = min(self._shown, len(self.menu.state.offers) + 1)
        half = (self._shown * (_CARD_WIDTH + _CARD_GAP) - _CARD_GAP) / 2
        column.set_x(-half)
        _dim(column, half - layer.half_width)
        Label(column, "Dragon Tabletop", (0, -0.21), 0.133, GOLD, bold=True)
        top = -0.31
        if unfinished := self.menu.state.catalogue.to_continue(reading_s=0):
            self._draw_continue(layer, column, top, unfinished)
            top -= 0.36
        if app.settings.offer_lesson:
            self._offer_lesson(layer, column, top)
        self._draw_cards(layer, foot, half)
        panel(foot, (-20, 20, -1, 0.16), SHEET, 0)
        bar: pages.Buttons = (
            ("Library", lambda: self.menu.open(LibraryPage(self.menu))),
            ("Players", lambda: self.menu.open(RecordsPage(self.menu))),
            ("Host", lambda: self.menu.open(HostPage(self.menu))),
            ("Join", lambda: self.menu.open(JoinPage(self.menu))),
            ("Settings", SettingsPages(app, self.menu.cover, self.menu.redraw).general),
            ("Quit", app.quit),
        )
        step = (2 * half + _CARD_GAP) / len(bar)
        for number, (text, act) in enumerate(bar):
            layer.button(foot, text, (step * (number - (len(bar) - 1) / 2), 0.08), step - _CARD_GAP, act)
        notice, colour = self.notice
        Pill(foot, _CARD_BOTTOM + _CARD_HEIGHT + 0.05, 0.04, 2.3).say(shortened(notice, 400), colour)

    def back(self) -> None:
        """Put the notice away, since there is no earlier page."""
        self.change(lambda: None)

    def _draw_continue(self, layer: Layer, column: NodePath, top: float, item: Item) -> None:
        assert item.summary, "only a game that has been read is known to be unfinished"
        resume = partial(self.menu.app.resume, item.path)
        tile = layer.tile(column, (0, _BANNER_WIDTH, -0.33, 0), (0, top), resume, SHEET, main=True)
        picture(
            tile, (0.02, 0.02 + 0.29 * PICTURE_ASPECT, -0.31, -0.02), self.menu.loader.picture_of_item(item)
        )
        x, room = 0.52, _BANNER_WIDTH - 0.55
        Label(tile, "Continue  ›", (x, -0.095), 0.064, GOLD, bold=True)
        Label(tile, shortened(item.title, 44), (x, -0.168), 0.044, fit=room)
        Label(tile, item.summary.standing, (x, -0.23), 0.038, FAINT, fit=room)
        Label(tile, item.summary.result, (x, -0.288), 0.038, FAINT, fit=room)

    def _offer_lesson(self, layer: Layer, column: NodePath, top: float) -> None:
        panel(column, (0, _BANNER_WIDTH, top - 0.23, top), SHEET)
        Label(column, "New here?", (0.03, top - 0.07), 0.05, GOLD, bold=True)
        Label(column, "Learn to lift a lizard, in two minutes.", (0.37, top - 0.07), 0.042, fit=0.85)
        layer.button(column, "Show me", (0.32, top - 0.16), 0.58, lambda: self.learn(load_scene().game))
        layer.button(
            column, "No, thanks", (0.93, top - 0.16), 0.58, partial(self.change, self.stop_offering_lesson)
        )

    def _draw_cards(self, layer: Layer, foot: NodePath, half: float) -> None:
        state = self.menu.state
        cards = [*state.offers, None]  # the last is the way to add more
        first = state.first_card = min(state.first_card, len(cards) - self._shown)
        for place, offer in enumerate(cards[first : first + self._shown]):
            x = place * (_CARD_WIDTH + _CARD_GAP) - half
            if offer:
                texture, sign = self.menu.loader.picture_of_offer(offer), "…"
                if not offer.picture and isinstance(offer.loaded, str):
                    sign = "!"
                _card(
                    layer, foot, x, offer.title, offer.about, texture, sign, partial(open_set_up, self, offer)
                )
            else:
                about, show = "Put scene files in this folder, and they appear here.", self._show_folder
                _card(layer, foot, x, "Your own scenes", about, None, "+", show)
        if self._shown < len(cards):
            for way, sign in (-1, "‹"), (1, "›"):
                at = (way * (half + 0.03 + _ARROW_WIDTH / 2), _CARD_BOTTOM + _CARD_HEIGHT / 2)
                box = (-_ARROW_WIDTH / 2, _ARROW_WIDTH / 2, -0.11, 0.11)
                arrow = layer.tile(foot, box, at, partial(self.change, self._turn_page, way), SHEET)
                Label(arrow, sign, (0, -0.035), 0.12, GOLD, align="centre")
        for key, wheel, way in ("page_up", "wheel_up", -1), ("page_down", "wheel_down", 1):
            layer.on(key, partial(self.change, self._turn_page, way))
            if 0 <= first + way <= len(cards) - self._shown:  # a trackpad's glide must not go round and round
                layer.on(wheel, partial(self.change, self._turn_page, way))

    def _turn_page(self, way: int) -> None:
        """Show the next cards or the earlier ones, going round at either end."""
        state = self.menu.state
        last = len(state.offers) + 1 - self._shown
        at_the_end = state.first_card == (last if way > 0 else 0)
        moved = state.first_card + way * self._shown
        state.first_card = last - state.first_card if at_the_end else min(max(moved, 0), last)

    def _show_folder(self) -> None:
        self.change(show_folder, scenes_folder())


def _dim(column: NodePath, left: float) -> None:
    """Darken the room behind the column, from the window's edge, so that the title stands out."""
    veil = Image.new("RGBA", (64, 1), "#120804")
    veil.putalpha(
        Image.fromarray((200 * np.cos(np.linspace(0, 1, 64) ** 2 * np.pi / 2) ** 2).astype("u1")[None])
    )
    shape = filled((left, _BANNER_WIDTH + 0.6, -20, 0), 0)
    shape.set_texture(texture_of(veil))
    shape.set_transparency(TransparencyAttrib.M_alpha)
    shape.reparent_to(column)


def _card(
    layer: Layer,
    foot: NodePath,
    x: float,
    title: str,
    about: str,
    texture: Texture | None,
    sign: str,
    act: Callable[[], object],
) -> None:
    """Draw a card with its left edge at `x`. The sign stands in for a picture that it lacks."""
    box = (0, _CARD_WIDTH, 0, _CARD_HEIGHT)
    card = layer.tile(foot, box, (x, _CARD_BOTTOM), act, SHEET, main=True)
    left, right, _, top = grown(box, -0.018)
    picture(card, (left, right, top - (right - left) / PICTURE_ASPECT, top), texture, sign)
    room = _CARD_WIDTH - 0.07
    Label(card, shortened(title, 40), (0.035, 0.165), 0.056, GOLD, bold=True, fit=room)
    Label(card, shortened(about, 68), (0.035, 0.098), 0.038, wrap=room)
