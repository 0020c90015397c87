"""How the person at the mouse takes part in a game, and is taught it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Vector
from sim.live.protocol import ClientMessage, Frame
from sim.session.match import Match
from sim.view.input.camera import CLOSE_VIEW_MM
from sim.view.input.devices import MouseAndKeys
from sim.view.render.orbit import Orbit
from sim.view.render.table_view import TableView
from sim.view.sound import Speaker
from sim.view.ui.layout import Row, Text
from sim.view.ui.pages import Buttons, Help, result_page
from sim.view.ui.widgets import BUTTON, GOLD, Layer
from sim.view.window import Window


class PlayContext(NamedTuple):
    """What the play screen lends a game's controls, and destroys afterwards."""

    window: Window
    match: Match
    table_view: TableView
    hud: Layer
    keys: MouseAndKeys
    send: Callable[[ClientMessage], None]
    say: Callable[[str, str], None]  # Shows a message in a colour for a few seconds.
    open: Callable[[Layer | None], None]  # Pauses the game under a page. None closes the page.
    speaker: Speaker
    leave: Callable[[], None]  # Goes to the main menu.
    history: Callable[[], Sequence[Checkpoint]]  # the start of each move so far, the present one last
    replay: Callable[[int], None]  # Shows a move in slow motion, by its number from 0.
    is_yours: Callable[[], bool]  # whether the present move is for the person at this window
    own_seats: Callable[[], Sequence[int]] = tuple  # They may make it for any of these seats.


class PlayControls:
    """Turns the mouse and keys into a game's inputs. A game extends it, and sets `help` or its view's."""

    help: Help
    waiting = "Setting up…"
    opening_s = 0.0  # A new game is shown as it was laid for so long before it runs.
    focus_mm = CLOSE_VIEW_MM  # The camera comes this near to the point that `focus` gives.
    menu_corner = (-1, -1)  # Menu and Help are in this corner of the window, given as signs.

    def __init__(self, context: PlayContext) -> None:
        self.context = context

    @property
    def holding(self) -> bool:
        """Whether a piece or the pincher is in hand, and so has the wheel."""
        return False

    def destroy(self) -> None:
        """Remove whatever was made here and does not belong to the context."""

    def begin(self, checkpoint: Checkpoint) -> None:
        """Get ready for the move that starts at a checkpoint, which may follow an undo."""

    def hear(self, event: Event) -> None:
        """React to an event of the move under way."""

    def is_highlight(self, event: Event) -> bool:
        """Say whether an event is worth showing again in slow motion once its move is over."""
        return False

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Act on the mouse while the game runs, and return a line of advice for `Settings.spell`."""
        return ""

    def rest(self) -> None:
        """Stand by, keeping what is in hand. It replaces `update` while the game is paused or hidden."""

    def escape(self) -> bool:
        """Close whatever the player has opened over the table, and say whether there was anything."""
        return False

    def focus(self, frame: Frame) -> Vector | None:
        """Return the point that the camera should follow closely, if there is one."""
        return None

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw the result, with a button for each choice. It is called only once the game is over.

        This one lists the game's score lines.
        """
        scores = [Text(line, 0.056, align="centre") for line in score_lines]
        return result_page(self.context.window, "Game over", "", scores, choices)


class LessonCard(NamedTuple):
    """What a game's lesson says at one step. Its text goes through `Settings.spell`."""

    step: int  # It is past the last once the lesson is over.
    title: str
    text: str
    thing: str | None = None  # to click next
    gauge: bool = False  # A gauge of the game's own is shown under the text.


class LessonGuide:
    """Shows a lesson's cards, which each game draws. It is `dismissed` when the player closes it."""

    def __init__(self, context: PlayContext) -> None:
        self.dismissed = False
        self._context = context
        self._layer = Layer(context.window)
        self._shown: LessonCard | None = None

    def destroy(self) -> None:
        """Remove the card."""
        self._layer.destroy()

    def _show(self, card: LessonCard) -> None:
        card = card._replace(text=self._context.window.settings.spell(card.text), thing=None)
        if card != self._shown:
            self._shown = card
            self._layer.destroy()
            self._layer = self._draw(card)

    def _draw(self, card: LessonCard) -> Layer:
        raise NotImplementedError

    def _dismiss(self) -> None:
        self.dismissed = True


def step_bar(reached: int, steps: int) -> Row:
    """Return a bar with a segment for each step of a lesson, lit as far as the step that is reached."""
    return Row(*(Row(height=0.015, grow=1, colour=GOLD if n < reached else BUTTON) for n in range(steps)))
