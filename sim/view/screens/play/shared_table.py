"""Shows who is at a shared table, and asks and answers their requests."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyperclip

from sim.live.protocol import Answer, Company, Frame, GiveToBot, MoveStarted, Pause, Person, Question
from sim.net.guest import Guest
from sim.net.hosting import Hosting
from sim.net.invitation import ONLY_THIS_COMPUTER, OPEN_TO_THE_NETWORK
from sim.spelling import shortened
from sim.view.input.play_controls import PlayContext
from sim.view.render.marks import Ring
from sim.view.screens.play.table import LocalTable
from sim.view.screens.screen import AppContext
from sim.view.ui import pages
from sim.view.ui.layout import CONTROL_HEIGHT, Button, Column, Page, Row, Text, Widget, heading, place
from sim.view.ui.pages import Buttons, button_row
from sim.view.ui.widgets import BAD, CARD, DARK, FAINT, GOLD, GOOD, INK, Layer
from sim.view.window import Window

_MOST_ROWS = 4
_STATUS = {
    "playing": ("Here", GOOD),
    "bot": ("A bot", FAINT),
    "awaited": ("Waiting for a guest…", GOLD),
    "away": ("Away; the seat is kept", BAD),
    "replaced": ("Away; a bot is playing", FAINT),
}

NO_CLIPBOARD = "The clipboard cannot be reached: install xclip or wl-clipboard."

_BANNER_MARGIN = 0.22  # This keeps the banner above the buttons and the advice.
_HAND_MM = 30.0

_REQUESTS = {"undo": "to take back a move", "pause": "to pause"}


class HostControls(NamedTuple):
    """What only the host sees and may do."""

    invitation: str
    note: str  # on who can reach it, or on how copying went
    copy: Callable[[], object]
    give_to_a_bot: Callable[[int], object]


def people_page(
    window: Window, title: str, company: Company, host: HostControls | None, choices: Buttons
) -> Page:
    """Draw a row for each player, a line for the watchers, and a button for each choice."""
    rows: list[Widget] = [heading(title)]
    if host:
        invitation = Text(host.invitation, 0.046, height=CONTROL_HEIGHT, grow=1)
        copy = Button("Copy", host.copy, 0.3, main=not company.started)
        rows += [
            Text("Send this invitation to each guest.", 0.04, FAINT),
            Row(Row(invitation, padding=(0.03, 0), grow=1, colour=CARD), copy, gap=0.03),
            Text(host.note, 0.036, FAINT, wrap=True),
        ]
    players = [each for each in company.people if each.status != "watching"][:_MOST_ROWS]
    rows.append(Column(*(_person_row(person, host) for person in players), gap=0.014))
    if watchers := [_name_of(each) for each in company.people if each.status == "watching"]:
        rows.append(Text(shortened(f"{len(watchers)} watching: {', '.join(watchers)}", 110), 0.038, FAINT))
    buttons = Row(*(Button(text, act, 0.44, main=company.started) for text, act in choices), gap=0.04)
    return Page(window).show(*rows, buttons, width=2.04, gap=0.03)


def _person_row(person: Person, host: HostControls | None) -> Row:
    (words, colour), name, to_a_bot = _STATUS[person.status], _name_of(person), None
    if host and person.seat is not None and person.status in ("awaited", "away"):
        to_a_bot = Button("Give to a bot", partial(host.give_to_a_bot, person.seat), 0.48)
    return Row(
        Text(name, 0.048, bold=person.is_you, width=0.7),
        Text(words, colour=colour, height=CONTROL_HEIGHT, grow=1),
        to_a_bot,
        gap=0.05,
    )


def _name_of(person: Person) -> str:
    name = person.name or f"Seat {(person.seat or 0) + 1}"
    return f"{name} (you)" if person.is_you else name


class SharedTable(LocalTable):
    """The page of people, which is the lobby until the game starts, and a banner for what holds it up."""

    def __init__(self, app: AppContext, context: PlayContext, link: Hosting | Guest) -> None:
        super().__init__(app, context.match)
        self._link = link
        self._context = context
        self._company = Company((), started=False)
        self._page: Layer | None = None
        self._banner: Layer | None = None
        self._banner_shows: object = None
        self._hand = Ring(context.table_view.renderer, GOLD)
        self._note = ""
        if isinstance(link, Hosting):
            self._note = ONLY_THIS_COMPUTER if link.address.is_loopback else OPEN_TO_THE_NETWORK

    @property
    def record(self) -> Path | None:
        """The recording, which a guest has only once the game is over."""
        return self._link.record if isinstance(self._link, Guest) else super().record

    @property
    def is_stopped(self) -> bool:
        """Whether the game has not begun, is paused, or is out of reach."""
        return not self._company.started or self._company.paused or self._is_cut_off

    @property
    def is_in_the_lobby(self) -> bool:
        """Whether the game has yet to begin."""
        return not self._company.started

    @property
    def may_linger(self) -> bool:
        """False, since the other players would be kept waiting."""
        return False

    def destroy(self) -> None:
        """Remove the banner. The play screen removes any page."""
        if self._banner:
            self._banner.destroy()

    def pause_page(self, go_on: Buttons, others: Buttons) -> Layer:
        """Draw the game's menu, which stops nothing, since the others' windows keep the game running."""
        shared = [("People", self._show_people), *[("Ask to pause", self._ask_to_pause)] * self._plays]
        leaving = "Close the table" if isinstance(self._link, Hosting) else "Leave the table"
        choices = [*go_on, *shared, *others, (leaving, self._app.menu)]
        return pages.pause_page(self._app.window, "The game goes on meanwhile.", choices, "Menu")

    def final_choices(self) -> Buttons:
        """Return what the final page offers."""
        return self._ways_to_leave()

    def waiting_for(self, mover: int | None) -> str:
        """Return whom the game waits for, if that is someone at another window."""
        company = self._company
        if company.hand and not any(each.is_you and each.name == company.hand for each in company.people):
            return f"{company.hand} is moving a piece."
        for person in company.people:
            if person.seat == mover and mover is not None and not person.is_you:
                if person.status == "away":
                    return f"{person.name} is away. The game waits for them."
                return f"{person.name} is to move." if person.status == "playing" else ""
        return ""

    def hear(self, company: Company) -> None:
        """Take in who is here now."""
        before, self._company = self._company, company
        if company.started and before.started and (news := _news(before, company)):
            self._context.say(news, GOLD)
        if not company.started or (self._page_is_open and before.started and company.people != before.people):
            self._show_people()
        elif self._page_is_open and not before.started:
            self._context.open(None)

    def begin(self, started: MoveStarted) -> None:
        """Do nothing, since a shared game cannot be played again."""

    def update(self, frame: Frame, has_page: bool) -> None:
        """Keep the lobby open, mark the piece in another player's hand, and keep the banner up to date."""
        if self.is_in_the_lobby:
            self._app.title(f"{self._match.scene.name} · Waiting for players")
            if not has_page:
                self._show_people()
        layout, company = self._context.table_view.renderer.layout, self._company
        row = layout.rows.get(frame.held or "")
        at = None if row is None else frame.poses[row, :3]
        self._hand.show(at if at is not None and not math.isnan(at[0]) else None, _HAND_MM)
        shows = (self._is_cut_off, company.paused, company.question, self._is_replaced)
        if shows != self._banner_shows:
            self._banner_shows = shows
            self._draw_banner()

    def _show_people(self) -> None:
        context, company, link, host = self._context, self._company, self._link, None
        if isinstance(link, Hosting):
            copy = partial(self._copy, link)
            host = HostControls(link.invitation, self._note, copy, lambda seat: link.send(GiveToBot(seat)))
        close: Buttons = (
            [("Go on", lambda: context.open(None))] if company.started else [("Leave", context.leave)]
        )
        title = context.match.scene.name + " starts when every seat is taken" * (not company.started)
        self._page = people_page(context.window, title, company, host, close)
        context.open(self._page)

    @property
    def _plays(self) -> bool:
        return any(each.is_you and each.status == "playing" for each in self._company.people)

    @property
    def _is_replaced(self) -> bool:
        return any(each.is_you and each.status == "replaced" for each in self._company.people)

    @property
    def _page_is_open(self) -> bool:
        return bool(self._page and not self._page.root.is_empty())

    @property
    def _is_cut_off(self) -> bool:
        return isinstance(self._link, Guest) and self._link.is_rejoining

    def _copy(self, hosting: Hosting) -> None:
        try:
            pyperclip.copy(hosting.invitation)
            self._note = "Copied." + f" {OPEN_TO_THE_NETWORK}" * (not hosting.address.is_loopback)
        except pyperclip.PyperclipException:
            self._note = NO_CLIPBOARD
        self._show_people()

    def _ask_to_pause(self) -> None:
        self._context.open(None)
        self._link.send(Pause(True))

    def _draw_banner(self) -> None:
        company, send, question = self._company, self._link.send, self._company.question
        buttons: Buttons = ()
        if self._is_cut_off:
            text, colour = "The host cannot be reached. Trying again…", BAD
        elif question:
            text, colour = _asking(question), INK
            answers = (("Agree", True), ("Refuse", False)) * question.yours_to_answer
            buttons = [(word, partial(send, Answer(question.number, agrees))) for word, agrees in answers]
        elif self._is_replaced:
            text, colour = "The table was waiting, so a bot is playing for you.", GOLD
            buttons = [("Play on", partial(send, Pause(False)))]
        else:
            text, colour = "The game is paused." * company.paused, GOLD
            buttons = [("Go on", partial(send, Pause(False)))] * self._plays
        self.destroy()
        self._banner = layer = Layer(self._context.window)
        if text:
            words = Text(text, 0.046, colour, align="centre")
            row = button_row(buttons, 0.36) if buttons else None
            banner = Column(words, row, gap=0.02, padding=(0.04, 0.03), width=1.24, colour=DARK)
            place(layer, banner, (0, -1), (0, _BANNER_MARGIN))


def _asking(question: Question) -> str:
    """Return an open request as a sentence."""
    asked = f"{question.asker} asks {_REQUESTS[question.request]}."
    return asked if question.yours_to_answer else f"{asked} Waiting for answers…"


def _news(before: Company, after: Company) -> str:
    """Return who has come or gone between two reports."""
    was, now = (
        {each.name: each.status for each in company.people if each.name} for company in (before, after)
    )
    lines = [f"{name} has left." for name in was if name not in now]
    for name, status in now.items():
        if status != was.get(name):
            came = "is back" if name in was else "has joined"
            told = {"playing": came, "watching": "is watching", "away": "has lost the connection"}
            lines.append(
                f"A bot plays for {name}." if status == "replaced" else f"{name} {told.get(status, 'plays')}."
            )
    return " ".join(lines[:3])
