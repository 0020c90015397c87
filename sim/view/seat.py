"""How the person at the mouse takes part in a game."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sim.games.game import Checkpoint, Event
from sim.live.messages import Frame, Match, Order
from sim.view.controls import Input
from sim.view.orbit import Orbit
from sim.view.pages import Choices, Help
from sim.view.sound import Speaker
from sim.view.tableau import Tableau
from sim.view.widgets import Layer


class Desk(NamedTuple):
    """What the play screen lends a seat, and destroys afterwards."""

    base: Any
    match: Match
    tableau: Tableau
    hud: Layer
    keys: Input
    send: Callable[[Order], None]
    say: Callable[[str, str], None]  # a passing message, and its colour
    open: Callable[[Layer | None], None]  # a page over the paused game, or none
    speaker: Speaker
    leave: Callable[[], None]  # for the main menu


class Seat:
    """Each game has its own."""

    help: Help
    waiting = "Setting up…"

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    @property
    def holding(self) -> bool:
        """Whether a piece or the pincher is in hand, and so has the wheel."""
        return False

    def destroy(self) -> None:
        """Whatever is not the desk's."""

    def begin(self, checkpoint: Checkpoint) -> None:
        """A move starts from here."""

    def hear(self, event: Event) -> None:
        """Something has happened in the move under way."""

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Act on the mouse while the game runs. Returns a line of advice, for `Settings.spell`."""
        return ""

    def rest(self) -> None:
        """Called in place of `update` while the game is paused, or something else is being shown."""

    def final_page(self, choices: Choices) -> Layer | None:
        """The result, once there is one."""
        return None
