"""The pages that lead to a game over a network: one chooses what to host, and one takes an invitation."""

import math
from functools import partial

import pyperclip

from sim.errors import InputError
from sim.net.guest import Guest
from sim.net.invitation import Invitation
from sim.net.keys import keep_joined
from sim.spelling import shortened
from sim.view.screens.menu.offers import Offer
from sim.view.screens.menu.page import Menu, MenuPage
from sim.view.screens.menu.set_up import open_set_up
from sim.view.screens.play.shared_table import NO_CLIPBOARD
from sim.view.ui.fonts import Face
from sim.view.ui.layout import Button, Column, Field, Page, Picture, Row, Text, Tile, page_title, spring
from sim.view.ui.widgets import BAD, DARK, FAINT, PAPER

_COLUMNS, _ROWS = 4, 2
_CARD_WIDTH, _GAP = 0.56, 0.04


class HostPage(MenuPage):
    """A small card for each scene."""

    title = "Host"

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._first = 0

    def draw(self, page: Page) -> None:
        """Draw as many cards as fit, and a button for any more."""
        offers, (notice, colour) = self.menu.state.offers, self.notice
        cards = [self._card(offer) for offer in offers[self._first : self._first + _COLUMNS * _ROWS]]
        across = min(math.ceil(len(offers) / _ROWS), _COLUMNS)
        rows = (Row(*cards[first : first + across], gap=_GAP) for first in range(0, len(cards), across))
        more = Button("More ›", partial(self.change, self._turn_page), 0.44)
        page.show(
            page_title("Host a game", "tower-broadcast"),
            Text("You get an invitation to send to the others.", colour=FAINT),
            Column(*rows, gap=_GAP),
            Text(notice, 0.04, colour, align="centre"),
            Row(Button("Back", self.back, 0.44), spring(), more if len(offers) > _COLUMNS * _ROWS else None),
            width=across * (_CARD_WIDTH + _GAP) + 0.12,
        )

    def _card(self, offer: Offer) -> Tile:
        picture = Picture(self.menu.loader.picture_of_offer(offer), "cubes")
        title = Text(shortened(offer.title, 40), 0.056, DARK, align="centre", face=Face.DISPLAY)
        face = Column(picture, title, gap=0.006, padding=0.016, width=_CARD_WIDTH)
        return Tile(offer.title, face, partial(open_set_up, self, offer, hosting=True), PAPER, main=True)

    def _turn_page(self) -> None:
        self._first += _COLUMNS * _ROWS
        self._first *= self._first < len(self.menu.state.offers)


class JoinPage(MenuPage):
    """Fields for an invitation and a name, which start as they were last typed, or last used to join."""

    title = "Join"
    follows_files = False

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._state = menu.state
        self._type("name", menu.state.joining.name or menu.state.own_name())
        self._tried = menu.state.joining
        self._guest: Guest | None = None
        self.notice = ("Ask the host for the invitation. To go back to your seat, give the same name.", FAINT)

    def draw(self, page: Page) -> None:
        """Draw the two fields and the buttons."""
        typed, (notice, colour) = self._state.joining, self.notice
        join, paste = partial(self.change, self._join, False), partial(self.change, self._paste)
        page.show(
            page_title("Join a game", "door-open"),
            Row(
                Text("Invitation", colour=FAINT, width=0.28),
                Field("Invitation", typed.invitation, partial(self._type, "invitation"), join, grow=1),
                Button("Paste", paste, 0.3),
            ),
            Row(
                Text("Your name", colour=FAINT, width=0.28),
                Field("Your name", typed.name, partial(self._type, "name"), join, width=0.7),
            ),
            Column(Text(shortened(notice, 220), 0.04, colour, wrap=True), height=0.14),
            Row(
                Button("Back", self.back, 0.44),
                spring(),
                Button("Watch", partial(self.change, self._join, True), 0.44),
                Button("Join", join, 0.6, main=True),
                gap=0.04,
            ),
            width=2.1,
            gap=0.04,
        )
        page.on("control-v", paste)

    def update(self) -> None:
        """Go to the table once the host has let this guest in, or say why not."""
        try:
            if self._guest and self._guest.setup():
                keep_joined(self._tried)
                self.menu.app.share(self._guest)
                self._guest = None
        except InputError as error:
            self._guest, self.notice = None, (str(error), BAD)
            self.menu.redraw()

    def back(self) -> None:
        """Stop joining, and go to the first page."""
        self._hang_up()
        super().back()

    def _type(self, field: str, text: str) -> None:
        self._state.joining = self._state.joining.replace(**{field: text})

    def _paste(self) -> None:
        try:
            self._type("invitation", Invitation.parsed(pyperclip.paste()[:2000]).url)
        except pyperclip.PyperclipException:
            raise InputError(f"{NO_CLIPBOARD} You can type the invitation.") from None

    def _join(self, watching: bool) -> str:
        self._hang_up()
        self._tried = self._state.joining
        self._guest = Guest(Invitation.parsed(self._tried.invitation), self._tried.name, watching)
        return "Joining…"

    def _hang_up(self) -> None:
        if self._guest:
            self._guest.close()
            self._guest = None
