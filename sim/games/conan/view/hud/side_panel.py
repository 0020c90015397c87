"""The player's part of the side panel: the prompt, the log, the standing choices and the turn's buttons.

Each has a place of its own, so that no button appears where one of another meaning has just been.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sim.games.conan.position import Habit, Standing
from sim.games.conan.rules import ConanAction
from sim.games.conan.seats import END_TURN, Call
from sim.games.conan.view.hud.action_buttons import Chip, Listing
from sim.games.conan.view.hud.pixel_layer import BODY_HEIGHT, BODY_TOP, INNER_WIDTH, MARGIN, PROMPT_TOP, holds
from sim.games.conan.view.prints.paper import ICONS
from sim.view.input.play_controls import PlayContext
from sim.view.ui.layout import Button, Column, Icon, Row, Text, Tile, Widget, place, spring
from sim.view.ui.widgets import BUTTON, CARD, CHOSEN, FAINT, GOLD, INK, Layer

ALL_ACTIONS, END = "All actions", "End turn"

_HABITS: dict[Habit, str] = {"ask": "Ask", "each": "Ask all", "auto": "Auto", "never": "Never"}
_LINE, _GAP, _COST_WIDTH = 0.064, 0.008, 0.07  # in half window heights
_LOG_HEIGHT, _LOG_SIZE = 0.125, 0.03
_LOG_TOP = BODY_TOP + BODY_HEIGHT - _LOG_HEIGHT

Request = ConanAction | Listing | Standing | Call | None  # None closes the list of actions.


class Buttons(NamedTuple):
    """The buttons that the panel offers."""

    standing: Standing | None = None  # None for someone who only watches
    ending: str = ""  # the caption of the button that ends the turn, if it may be ended
    calls: Sequence[tuple[str, Call]] = ()  # the heroes whose bots may be asked to play now
    listing: Listing | None = None  # The button that lists every action opens this.
    lines: Sequence[Sequence[Chip]] | None = None  # that list, if it is open


class ActionList:
    """The widgets for some lines of chips. A button that is clicked calls `ask` with what it does."""

    def __init__(self, lines: Sequence[Sequence[Chip]], ask: Callable[[Request], object]) -> None:
        self.buttons: list[tuple[Chip, Widget]] = []
        self._ask = ask
        self.rows = [Row(*map(self._button, line), gap=_GAP) for line in lines]

    def _button(self, chip: Chip) -> Widget:
        if chip.cost:
            cost = Text(chip.cost, 0.035, GOLD, align="right", bold=True, width=0.08)
            face = Row(Text(chip.text, 0.035, grow=1), cost, gap=0, padding=(0.02, 0), height=_LINE, grow=1)
        else:
            is_cost = isinstance(chip.does, ConanAction)
            caption = Text(chip.text, 0.035, align="centre", bold=True, grow=1)
            width = _COST_WIDTH if is_cost else None
            face = Row(caption, padding=(0.006, 0), width=width, height=_LINE, grow=not is_cost)
        if not chip.does:
            return face
        tile = Tile(
            chip.name, face, partial(self._ask, chip.does), CHOSEN if chip.lit else BUTTON, by_keys=False
        )
        self.buttons.append((chip, tile))
        return tile


class SidePanel:
    """Draws the prompt, the log and the buttons, and calls `ask` with what a clicked button does."""

    def __init__(self, context: PlayContext, ask: Callable[[Request], object]) -> None:
        self._context, self._ask = context, ask
        self._layer: Layer | None = None
        self._drawn: object = None
        self._listed: list[tuple[Chip, Widget]] = []
        self._prompt, self._log = Text("", 0.034, wrap=True), Widget(INNER_WIDTH, _LOG_HEIGHT)
        self._column = Column(self._prompt, width=INNER_WIDTH)
        place(context.hud, self._column, (1, 1), (MARGIN, PROMPT_TOP))
        place(context.hud, self._log, (1, 1), (MARGIN, _LOG_TOP))

    def destroy(self) -> None:
        """Remove the buttons."""
        if self._layer:
            self._layer.destroy()

    def prompt(self, text: str, colour: str) -> None:
        """Say whose decision it is, and what it is about."""
        self._prompt.say(text, colour)

    def show(self, buttons: Buttons, has_a_card: bool, card_foot: float) -> None:
        """Draw these buttons, unless they are there already.

        A choice card takes the prompt's room, and the log's too if its foot is so far down the window.
        """
        buttons = buttons._replace(lines=None, calls=()) if has_a_card else buttons
        self._column.show(not has_a_card)
        self._log.show(not (card_foot > _LOG_TOP or buttons.calls or buttons.lines is not None))
        if buttons == self._drawn:
            return
        self.destroy()
        self._drawn, self._layer = buttons, Layer(self._context.window, half_height=1)
        self._layer.root.reparent_to(self._context.hud.root)  # This keeps it under any page that is open.
        listed = ActionList(buttons.lines or (), self._ask)
        self._listed = listed.buttons
        calls = [
            Button(f"Let {name} play now", partial(self._ask, call), grow=1) for name, call in buttons.calls
        ]
        body = Column(*listed.rows, spring(), Row(*calls), gap=_GAP, height=BODY_HEIGHT)
        standing = Column(*self._standing(buttons.standing), gap=_GAP, height=2 * 0.058 + _GAP)
        whole = Column(body, standing, self._turn_buttons(buttons), gap=0.016, width=INNER_WIDTH)
        place(self._layer, whole, (1, 1), (MARGIN, BODY_TOP))

    def tell(self, log: Sequence[str]) -> None:
        """Show as many of the log's latest lines as fit, the last one last."""
        lines: list[Text] = []
        room = _LOG_HEIGHT
        for line in reversed(log):
            text = Text(line, _LOG_SIZE, FAINT if lines else INK, wrap=True)
            room -= text.height_at(INNER_WIDTH)
            if room < 0:
                break
            lines.insert(0, text)
        self._log.node.get_children().detach()
        Column(spring(), *lines, gap=0).draw(
            self._context.hud, self._log.node, (0, 0), INNER_WIDTH, _LOG_HEIGHT
        )

    def pointed(self) -> Chip | None:
        """Return the listed action under the pointer, if any."""
        window, pixel = self._context.window, self._context.keys.pixel().tolist()
        return next((chip for chip, tile in self._listed if holds(window, tile, pixel)), None)

    def _standing(self, standing: Standing | None) -> list[Row]:
        rows = []
        for key, icon in {"guards": "guard", "rerolls": "reroll"}.items() if standing else ():
            title, tiles = key.capitalize(), []
            for habit, caption in _HABITS.items():
                is_set = getattr(standing, key) == habit
                words = Text(caption, 0.033, INK if is_set else FAINT, align="centre", bold=is_set, grow=1)
                choose = partial(self._ask, standing and standing.replace(**{key: habit}))
                face = Row(words, height=0.058, grow=1)
                tiles.append(
                    Tile(f"{title}: {caption}", face, choose, CHOSEN if is_set else CARD, by_keys=False)
                )
            rows.append(
                Row(Icon(ICONS[icon], 0.034, FAINT), Text(title, 0.033, FAINT, width=0.15), *tiles, gap=_GAP)
            )
        return rows

    def _turn_buttons(self, buttons: Buttons) -> Row:
        is_open = buttons.lines is not None
        toggle = partial(self._ask, None if is_open else buttons.listing)
        listing = Button("The sheet" if is_open else ALL_ACTIONS, toggle, 0.3, name=ALL_ACTIONS)
        end = Button(buttons.ending, partial(self._ask, END_TURN), main=True, name=END, grow=1)
        return Row(listing, end) if buttons.ending else Row()
