"""The page on which a new game gets its difficulty, its players and its options."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from sim import registry
from sim.core.definition import Counter, Switch
from sim.core.players import Seating
from sim.errors import InputError
from sim.live.orders import Prepare
from sim.net.hosting import HOSTS_NAME, Hosting
from sim.net.invitation import ONLY_THIS_COMPUTER, OPEN_TO_THE_NETWORK
from sim.scene.load import look_up, value_of
from sim.view.screens.menu.offers import Offer
from sim.view.screens.menu.page import Menu, MenuPage
from sim.view.screens.menu.state import PERSON, SetUpState, caption_of
from sim.view.ui import pages
from sim.view.ui.layout import (
    CONTROL_HEIGHT,
    Button,
    Column,
    Field,
    Page,
    Picture,
    Row,
    Selector,
    Text,
    Widget,
    heading,
    spring,
    stepper,
)
from sim.view.ui.widgets import BAD, CARD, FAINT, GOLD

_HEADING_WIDTH, _NAME_WIDTH, _GAP = 0.29, 0.53, 0.03
_PREPARE_AFTER_S = 0.3  # Waiting this long after the last change lets a run of clicks start only one process.


def _row(title: str, *controls: Widget) -> Row:
    return Row(Text(title, colour=FAINT, width=_HEADING_WIDTH), *controls, gap=_GAP)


class SetUpPage(MenuPage):
    """A sheet with a row for each choice, as tall as they need."""

    follows_files = False

    def __init__(self, menu: Menu, state: SetUpState) -> None:
        super().__init__(menu)
        self.title = "New game"
        self._state = state
        self._starters: list[Button] = []
        self._top: float | None = None
        self._prepare_at = math.inf

    def draw(self, page: Page) -> None:
        """Draw the scene's picture and title, a group of rows for each kind of choice, and the buttons."""
        state, (notice, colour), self._starters = self._state, self.notice, []
        options, seats = registry.definition(state.scene.game).menu_options, state.seating
        start = Button(
            "Host" if state.hosting else "Start", partial(self.change, self._start), 0.76, main=True
        )
        foot = Row(Button("Back", self.back, 0.44), spring(), start)
        question = seats.who_starts if seats and len(state.captions()) > 1 else None
        page.show(
            self._header(),
            self._contest(seats) if seats else None,
            self._difficulty() if state.offer.difficulties else None,
            self._options(options) if options else None,
            self._players(seats) if seats else None,
            self._who_starts(question) if question else None,
            self._reach() if state.hosting else None,
            Column(Text(notice, 0.04, colour, align="centre"), foot),
            width=2.54,
            gap=0.04,
            top=self._top,
        )
        # The top stays put as rows come and go, so that no control moves from under the pointer.
        self._top = page.top
        self._prepare_at = math.inf if state.hosting else time.monotonic() + _PREPARE_AFTER_S

    def update(self) -> None:
        """Start preparing the game as it is chosen, so that Start has little left to do."""
        if time.monotonic() > self._prepare_at:
            self._prepare_at = math.inf
            with suppress(InputError):  # Start will report it.
                self.menu.app.prepare(Prepare(self._state.scene, self.menu.seed, self._state.players()))

    def _header(self) -> Row:
        offer, game = self._state.offer, self._state.scene.game
        lesson = (
            Button("Learn to play", partial(self.learn, game), 0.42) if registry.view(game).lesson else None
        )
        buttons = Row(Button("How to play", self._help, 0.42), lesson)
        words = Column(
            heading(offer.title, 0.125), Text(offer.about, 0.046), spring(), buttons, gap=0.02, grow=1
        )
        return Row(Picture(self.menu.loader.picture_of_offer(offer), width=0.64), words, gap=0.06)

    def _contest(self, seats: Seating) -> Row:
        """Return the choice of one game or a match, where a match can be played, and of hints and undo."""
        state = self._state
        aids = Selector(
            "Hints and undo", ("Off", "On"), state.aids, partial(self._choose, "aids"), _NAME_WIDTH
        )
        if state.hosting or not seats.are_alike:
            return _row("Hints and undo", aids)
        lengths, choose = ("One game", "A match of three"), partial(self._choose, "is_series")
        label = Text("Hints and undo", colour=FAINT, align="right", grow=1)
        return _row("Play", Selector("Play", lengths, state.is_series, choose, 1.08), label, aids)

    def _choose(self, switch: str, number: int) -> None:
        self.change(setattr, self._state, switch, bool(number))

    def _difficulty(self) -> Row:
        state, levels = self._state, self._state.offer.difficulties
        captions, choose = [level.label for level in levels], partial(self.change, state.set_difficulty)
        return _row(
            "Difficulty",
            Selector("Difficulty", captions, state.difficulty, choose, 1.08),
            Text(levels[state.difficulty].about, 0.04, FAINT, grow=1),
        )

    def _options(self, options: Sequence[Counter | Switch]) -> Column:
        """Return a row for each option. One with no label shares the row before it."""
        rows: list[tuple[str, list[Widget]]] = []
        for option in options:
            if option.label or not rows:
                rows.append((option.label, []))
            title, controls = rows[-1]
            value = value_of(self._state.scene, option.key)
            if isinstance(option, Counter):
                shown = Text(str(value), 0.052, align="centre", bold=True)
                counter = stepper(title, shown, partial(self.change, self._count, option), 0.42)
                controls.append(Row(counter, width=_NAME_WIDTH))
            else:
                width = min(
                    max(0.75, 0.056 * max(len(option.off), len(option.on))), 1.52 if controls else 2.08
                )
                controls.append(
                    Selector(title, (option.off, option.on), int(value), partial(self._flip, option), width)
                )
        return Column(*(_row(title, *controls) for title, controls in rows))

    def _players(self, seats: Seating) -> Column:
        state, kinds, rows = self._state, self._state.possible_kinds, []
        captions = [kind.capitalize() for kind in kinds]
        for seat, kind in enumerate(state.kinds):
            title = seats.roles_for(len(state.kinds))[seat] if seats.roles else f"Seat {seat + 1}"
            name: Widget
            if kind == PERSON:
                name = Field(title, state.name(seat), partial(self._rename, seat), width=_NAME_WIDTH)
            else:
                caption = Text(caption_of(kind), 0.044, height=CONTROL_HEIGHT, grow=1)
                name = Row(caption, padding=(0.025, 0), width=_NAME_WIDTH, colour=CARD + "80")
            choose = partial(self.change, state.set_kind, seat)
            rows.append(_row(title, name, Selector(title, captions, kinds.index(kind), choose)))
        note = Text("The bots are in order, the weakest first.", 0.038, FAINT)
        if not seats.team:
            return Column(*rows, _row("", Widget(_NAME_WIDTH), note))
        ways = ("All in one seat", "A seat each")
        split = Selector("Seats", ways, state.is_split, partial(self.change, state.set_split), 1.08)
        note.grow = 1
        return Column(_row("Seats", split, note), *rows)

    def _who_starts(self, question: str) -> Row:
        state, names = self._state, self._state.captions()
        choice = Selector(
            "Starts", names, state.first, partial(self.change, state.set_first), min(0.5 * len(names), 1.52)
        )
        self._starters = choice.buttons
        return Row(Text(question, colour=FAINT, width=_HEADING_WIDTH + _GAP + _NAME_WIDTH), choice, gap=_GAP)

    def _reach(self) -> Row:
        """Return the choice of who can reach a hosted game, with what it means."""
        wide = self._state.on_the_network
        choose = partial(self._choose, "on_the_network")
        meaning, colour = (OPEN_TO_THE_NETWORK, GOLD) if wide else (ONLY_THIS_COMPUTER, FAINT)
        return _row(
            "Open to",
            Selector("Open to", ("This computer", "My network"), int(wide), choose, 0.86),
            Text(meaning, 0.034, colour, wrap=True, height=CONTROL_HEIGHT, grow=1),
        )

    def _count(self, option: Counter, way: int) -> None:
        scene = self._state.scene
        limits, value = look_up(scene, option.key)[1].rules, value_of(scene, option.key) + way
        self._state.set_option(option.key, min(max(value, limits["minimum"]), limits["maximum"]))

    def _flip(self, option: Switch, number: int) -> None:
        self.change(self._state.set_option, option.key, bool(number))

    def _rename(self, seat: int, name: str) -> None:
        self._state.rename(seat, name)
        for button, caption in zip(self._starters, self._state.captions(), strict=False):
            button.caption.say(caption)

    def _help(self) -> None:
        scene = self._state.scene
        text = registry.view(scene.game).help_for(scene)
        self.menu.cover(pages.help_page(self.menu.app.window, text, self.menu.redraw))

    def _start(self) -> None:
        if self._state.hosting:
            self.menu.app.share(Hosting(self._state.plan(), self.menu.state.own_name() or HOSTS_NAME))
        else:
            self.menu.app.play(self._state.match(self.menu.seed))


def open_set_up(page: MenuPage, offer: Offer, hosting: bool = False) -> None:
    """Go from a page to a new game of an offer, or else say there why its scene cannot be loaded."""
    menu = page.menu
    try:
        menu.open(SetUpPage(menu, menu.state.set_up(offer, hosting)))
    except InputError as error:
        page.notice = (str(error), BAD)
        menu.redraw()
