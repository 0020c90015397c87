"""The page on which a new game gets its difficulty, its players and its options."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from panda3d.core import NodePath

from sim import registry
from sim.core.definition import Counter, Switch
from sim.core.players import Seating
from sim.errors import InputError
from sim.live.orders import Prepare
from sim.net.hosting import HOSTS_NAME, Hosting
from sim.net.invitation import ONLY_THIS_COMPUTER, OPEN_TO_THE_NETWORK
from sim.scene.load import look_up, value_of
from sim.view.screens.menu.offers import Offer
from sim.view.screens.menu.page import HALF_HEIGHT, SHEET, Menu, Page
from sim.view.screens.menu.state import PERSON, SetUpState, caption_of
from sim.view.ui import pages
from sim.view.ui.parts import CARD, PICTURE_ASPECT, choice, picture
from sim.view.ui.widgets import BAD, FAINT, GOLD, Label, Layer, panel

_EDGE = 1.2
_CONTROLS = -0.88  # where they start, to the right of the rows' headings
_KINDS = -0.32
_ROW, _GROUP = 0.103, 0.045
_HEADER = 0.4
_PREPARE_AFTER_S = 0.3  # with no further change, so that a run of clicks starts one process


class SetUpPage(Page):
    """A sheet with a row for each choice, as tall as they need."""

    follows_files = False

    def __init__(self, menu: Menu, state: SetUpState) -> None:
        super().__init__(menu)
        self.title = "New game"
        self._state = state
        self._starters: list[Label] = []
        self._top = 0.0
        self._prepare_at = math.inf

    def draw(self, layer: Layer) -> None:
        """Draw the sheet from the top down, and then centre it."""
        state, sheet = self._state, layer.anchor().attach_new_node("sheet")
        behind, self._layer, self._sheet = sheet.attach_new_node("behind"), layer, sheet
        self._y, self._starters = -0.06 - _HEADER - 0.03, []
        self._draw_header(sheet)
        if levels := state.offer.difficulties:
            y = self._row("Difficulty")
            captions, choose = [level.label for level in levels], partial(self.change, state.set_difficulty)
            choice(layer, sheet, captions, state.difficulty, (_CONTROLS, 0.2), y, choose)
            Label(sheet, levels[state.difficulty].about, (0.24, y - 0.014), 0.04, FAINT, fit=_EDGE - 0.24)
            self._y -= _GROUP
        self._draw_options(registry.definition(state.scene.game).menu_options)
        if seats := state.seating:
            self._draw_players(seats)
        if state.hosting:
            self._draw_reach()
        self._draw_footer()
        panel(behind, (-_EDGE - 0.07, _EDGE + 0.07, self._y, 0), SHEET, 0.04)
        # Its top stays put as rows come and go, so that no control moves from under the pointer.
        self._top = max(self._top or -self._y / 2, -self._y - HALF_HEIGHT)
        sheet.set_z(self._top)
        self._prepare_at = math.inf if state.hosting else time.monotonic() + _PREPARE_AFTER_S

    def update(self) -> None:
        """Start preparing the game as it is chosen, so that Start has little left to do."""
        if time.monotonic() > self._prepare_at:
            self._prepare_at = math.inf
            with suppress(InputError):  # which Start reports
                self.menu.app.prepare(Prepare(self._state.scene, self.menu.seed, self._state.players()))

    def _row(self, heading: str) -> float:
        """Start a row under a heading, and return its height on the sheet."""
        self._y -= _ROW
        Label(self._sheet, heading, (-_EDGE, self._y + 0.028), 0.042, FAINT, fit=_CONTROLS + _EDGE - 0.03)
        return self._y + 0.043

    def _draw_header(self, sheet: NodePath) -> None:
        offer, right = self._state.offer, _HEADER * PICTURE_ASPECT - _EDGE
        picture(sheet, (-_EDGE, right, -0.06 - _HEADER, -0.06), self.menu.loader.picture_of_offer(offer))
        room = _EDGE - right - 0.06
        Label(sheet, offer.title, (right + 0.06, -0.15), 0.095, GOLD, bold=True, fit=room)
        Label(sheet, offer.about, (right + 0.06, -0.25), 0.046, fit=room)
        self._layer.button(sheet, "How to play", (right + 0.27, -0.415), 0.42, self._help)
        if registry.view(game := self._state.scene.game).lesson:
            self._layer.button(
                sheet, "Learn to play", (right + 0.71, -0.415), 0.42, partial(self.learn, game)
            )

    def _draw_options(self, options: Sequence[Counter | Switch]) -> None:
        """Draw a row for each option. One with no label shares the row before it."""
        scene, layer, sheet, x, y = self._state.scene, self._layer, self._sheet, _CONTROLS, self._y
        for option in options:
            if option.label:
                x, y = _CONTROLS, self._row(option.label)
            value, set_to = (
                value_of(scene, option.key),
                partial(self.change, self._state.set_option, option.key),
            )
            if isinstance(option, Counter):
                limits = look_up(scene, option.key)[1].rules
                layer.button(
                    sheet, "−", (x + 0.06, y), 0.12, partial(set_to, max(value - 1, limits["minimum"]))
                )
                Label(sheet, str(value), (x + 0.21, y - 0.018), 0.052, align="centre", bold=True)
                layer.button(
                    sheet, "+", (x + 0.36, y), 0.12, partial(set_to, min(value + 1, limits["maximum"]))
                )
                x = _KINDS
            else:
                width = max(0.75, 0.056 * max(len(option.off), len(option.on)))
                span = (x, min(x + width, _EDGE))
                choice(
                    layer, sheet, (option.off, option.on), int(value), span, y, partial(self._flip, option)
                )
        self._y -= _GROUP * bool(options)

    def _draw_players(self, seats: Seating) -> None:
        state, layer, sheet = self._state, self._layer, self._sheet
        kinds = state.possible_kinds
        for seat, kind in enumerate(state.kinds):
            y = self._row(seats.roles[seat] if seats.roles else f"Seat {seat + 1}")
            width = _KINDS - _CONTROLS - 0.03
            if kind == PERSON:
                layer.entry(sheet, state.name(seat), (_CONTROLS, y), width, partial(self._rename, seat))
            else:
                panel(sheet, (_CONTROLS, _CONTROLS + width, y - 0.043, y + 0.043), CARD + "80")
                Label(sheet, caption_of(kind), (_CONTROLS + 0.025, y - 0.015), 0.044, fit=width - 0.05)
            captions, choose = (
                [each.capitalize() for each in kinds],
                partial(self.change, state.set_kind, seat),
            )
            choice(layer, sheet, captions, kinds.index(kind), (_KINDS, _EDGE), y, choose)
        Label(sheet, "The bots are in order, the weakest first.", (_KINDS, self._y - 0.05), 0.038, FAINT)
        self._y -= 0.05 + _GROUP
        if seats.who_starts and len(names := state.captions()) > 1:
            self._y -= _ROW
            y = self._y + 0.043
            Label(sheet, seats.who_starts, (-_EDGE, y - 0.015), 0.042, FAINT, fit=_KINDS + _EDGE - 0.03)
            span = (_KINDS, min(_KINDS + 0.5 * len(names), _EDGE))
            choose = partial(self.change, state.set_first)
            self._starters = choice(layer, sheet, names, state.first, span, y, choose)

    def _draw_reach(self) -> None:
        """Draw the choice of who can reach a hosted game, with what it means."""
        y, wide = self._row("Open to"), self._state.on_the_network
        choose = partial(self.change, lambda number: setattr(self._state, "on_the_network", bool(number)))
        choice(
            self._layer,
            self._sheet,
            ("This computer", "My network"),
            int(wide),
            (_CONTROLS, -0.02),
            y,
            choose,
        )
        meaning = OPEN_TO_THE_NETWORK if wide else ONLY_THIS_COMPUTER
        Label(
            self._sheet,
            meaning,
            (0.02, y + 0.025 - 0.037 * (not wide)),
            0.034,
            GOLD if wide else FAINT,
            wrap=_EDGE - 0.02,
        )

    def _draw_footer(self) -> None:
        layer, sheet, y = self._layer, self._sheet, self._y - 0.2
        notice, colour = self.notice
        Label(sheet, notice, (0, y + 0.095), 0.04, colour, align="centre", fit=2 * _EDGE)
        layer.button(sheet, "Back", (0.22 - _EDGE, y), 0.44, self.back)
        layer.button(
            sheet,
            "Host" if self._state.hosting else "Start",
            (_EDGE - 0.38, y),
            0.76,
            partial(self.change, self._start),
            main=True,
        )
        self._y = y - 0.1

    def _flip(self, option: Switch, number: int) -> None:
        self.change(self._state.set_option, option.key, bool(number))

    def _rename(self, seat: int, name: str) -> None:
        self._state.rename(seat, name)
        for label, caption in zip(self._starters, self._state.captions(), strict=False):
            label.say(caption)

    def _help(self) -> None:
        scene = self._state.scene
        controls = registry.view(scene.game).controls(scene)
        self.menu.cover(pages.help_page(self.menu.app.window, controls.help, self.menu.redraw))

    def _start(self) -> None:
        if self._state.hosting:
            self.menu.app.share(Hosting(self._state.plan(), self.menu.state.own_name() or HOSTS_NAME))
        else:
            self.menu.app.play(self._state.match(self.menu.seed))


def open_set_up(page: Page, offer: Offer, hosting: bool = False) -> None:
    """Go from a page to a new game of an offer, or else say there why its scene cannot be loaded."""
    menu = page.menu
    try:
        menu.open(SetUpPage(menu, menu.state.set_up(offer, hosting)))
    except InputError as error:
        page.notice = (str(error), BAD)
        menu.redraw()
