"""The pages that lead to a game over a network: one chooses what to host, and one takes an invitation."""

from functools import partial

import pyperclip

from sim.errors import InputError
from sim.net.guest import Guest
from sim.net.invitation import Invitation
from sim.spelling import shortened
from sim.view.screens.menu.page import SHEET, Menu, Page
from sim.view.screens.menu.set_up import open_set_up
from sim.view.screens.play.shared_table import NO_CLIPBOARD
from sim.view.ui.parts import CARD, PICTURE_ASPECT, picture
from sim.view.ui.widgets import BAD, FAINT, GOLD, Label, Layer, panel

_COLUMNS, _ROWS = 4, 2
_WIDTH, _HEIGHT, _GAP = 0.56, 0.46, 0.04


class HostPage(Page):
    """A small card for each scene."""

    title = "Host"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._first = 0

    def draw(self, layer: Layer) -> None:
        """Draw as many cards as fit, and a button for any more."""
        page, offers, (notice, colour) = layer.anchor(), self.menu.state.offers, self.notice
        shown = offers[self._first : self._first + _COLUMNS * _ROWS]
        edge = (_COLUMNS * (_WIDTH + _GAP) - _GAP) / 2
        rows = -(-len(shown) // _COLUMNS)
        top = (0.52 + rows * (_HEIGHT + _GAP)) / 2
        panel(page, (-edge - 0.07, edge + 0.07, -top, top), SHEET, 0.04)
        Label(page, "Host a game", (-edge, top - 0.13), 0.08, GOLD, bold=True)
        Label(page, "You get an invitation to send to the others.", (-edge, top - 0.21), 0.042, FAINT)
        for place, offer in enumerate(shown):
            row, column = divmod(place, _COLUMNS)
            at = (column * (_WIDTH + _GAP) - edge, top - 0.27 - row * (_HEIGHT + _GAP))
            card = layer.tile(
                page,
                (0, _WIDTH, -_HEIGHT, 0),
                at,
                partial(open_set_up, self, offer, hosting=True),
                CARD,
                main=True,
            )
            box = (0.015, _WIDTH - 0.015, -0.015 - (_WIDTH - 0.03) / PICTURE_ASPECT, -0.015)
            picture(card, box, self.menu.loader.picture_of_offer(offer), "…")
            Label(card, shortened(offer.title, 40), (0.025, 0.04 - _HEIGHT), 0.046, fit=_WIDTH - 0.05)
        Label(page, notice, (0, 0.19 - top), 0.04, colour, align="centre", fit=2 * edge)
        layer.button(page, "Back", (0.22 - edge, 0.1 - top), 0.44, self.back)
        if len(offers) > _COLUMNS * _ROWS:
            layer.button(
                page, "More ›", (edge - 0.22, 0.1 - top), 0.44, partial(self.change, self._turn_page)
            )

    def _turn_page(self) -> None:
        self._first += _COLUMNS * _ROWS
        self._first *= self._first < len(self.menu.state.offers)


class JoinPage(Page):
    """Fields for an invitation and a name."""

    title = "Join"
    follows_files = False

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._invitation, self._name = "", menu.state.own_name()
        self._guest: Guest | None = None

    def draw(self, layer: Layer) -> None:
        """Draw the two fields and the buttons."""
        page, (notice, colour), join = layer.anchor(), self.notice, partial(self.change, self._join, False)
        panel(page, (-1.05, 1.05, -0.45, 0.45), SHEET, 0.04)
        Label(page, "Join a game", (-0.98, 0.31), 0.08, GOLD, bold=True)
        Label(page, "Invitation", (-0.98, 0.135), 0.042, FAINT)
        layer.entry(page, self._invitation, (-0.68, 0.15), 1.33, partial(setattr, self, "_invitation"), join)
        layer.button(page, "Paste", (0.83, 0.15), 0.3, partial(self.change, self._paste))
        layer.on("control-v", partial(self.change, self._paste))
        Label(page, "Your name", (-0.98, 0.015), 0.042, FAINT)
        layer.entry(page, self._name, (-0.68, 0.03), 0.7, partial(setattr, self, "_name"), join)
        Label(page, shortened(notice, 220), (-0.98, -0.11), 0.04, colour, wrap=1.96)
        layer.button(page, "Back", (-0.76, -0.34), 0.44, self.back)
        layer.button(page, "Watch", (0.12, -0.34), 0.44, partial(self.change, self._join, True))
        layer.button(page, "Join", (0.68, -0.34), 0.6, join, main=True)

    def update(self) -> None:
        """Go to the table once the host has let this guest in, or say why not."""
        try:
            if self._guest and self._guest.setup():
                self.menu.app.share(self._guest)
                self._guest = None
        except InputError as error:
            self._guest, self.notice = None, (str(error), BAD)
            self.menu.redraw()

    def back(self) -> None:
        """Stop joining, and go to the first page."""
        self._hang_up()
        super().back()

    def _paste(self) -> None:
        try:
            self._invitation = Invitation.parsed(pyperclip.paste()[:2000]).url
        except pyperclip.PyperclipException:
            raise InputError(f"{NO_CLIPBOARD} You can type the invitation.") from None

    def _join(self, watching: bool) -> str:
        self._hang_up()
        self._guest = Guest(Invitation.parsed(self._invitation), self._name, watching)
        return "Joining…"

    def _hang_up(self) -> None:
        if self._guest:
            self._guest.close()
            self._guest = None
