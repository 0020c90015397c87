"""How the person at the mouse takes part in a game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Vector
from sim.live.protocol import ClientMessage, Frame
from sim.session.match import Match
from sim.view.input.devices import MouseAndKeys
from sim.view.render.orbit import Orbit
from sim.view.render.table_view import TableView
from sim.view.sound import Speaker
from sim.view.ui.layout import (
    Text,
)
from sim.view.ui.pages import Buttons, Help, result_page
from sim.view.ui.widgets import (
    Layer,
)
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


class PlayControls:
    """Turns the mouse and keys into a game's inputs. Each game extends it, and must set `help`."""

    help: Help
    waiting = "Setting up…"
    opening_s = 0.0  # A new game is shown as it was laid for so long before it runs.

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

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Act on the mouse while the game runs, and return a line of advice for `Settings.spell`."""
        return ""

    def rest(self) -> None:
        """Stand by, keeping what is in hand. It replaces `update` while the game is paused or hidden."""

    def focus(self, frame: Frame) -> Vector | None:
        """Return the point that the camera should follow closely, if there is one."""
        return None

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw the result, with a button for each choice. It is called only once the game is over.

        This one lists the game's score lines.
        """
        scores = [Text(line, 0.056, align="centre") for line in score_lines]
        return result_page(self.context.window, "Game over", "", scores, choices)
