"""The protocols between the application and its screens."""

from pathlib import Path
from typing import Protocol

from sim.live.orders import Prepare
from sim.live.scene_watch import Revision
from sim.live.transport import Transport
from sim.net.guest import Guest
from sim.net.hosting import Hosting
from sim.session.match import Match
from sim.view.render.lighting import Lighting
from sim.view.render.orbit import Orbit
from sim.view.settings import Settings
from sim.view.sound import Speaker
from sim.view.window import Window


class Screen(Protocol):
    """One thing that fills the window: the menu, a game or a replay."""

    def update(self, seconds: float) -> None:
        """Bring the screen up to date, `seconds` after the last call. The application then draws it."""

    def destroy(self) -> None:
        """Remove all that the screen added to the window, and stop any process that it started."""


class AppContext(Protocol):
    """The application as screens see it. Screens open one another through it, not by import."""

    window: Window
    lighting: Lighting
    speaker: Speaker

    @property
    def settings(self) -> Settings:
        """The settings in force."""

    def change(self, settings: Settings) -> str:
        """Apply and save new settings. Return a notice, if there is anything to say."""

    def take_notice(self) -> str:
        """Return what was wrong with the settings file, the first time only."""

    def prepare(self, order: Prepare) -> Transport:
        """Get a game ready in the background, until the screen changes, and return its transport."""

    def play(self, match: Match) -> None:
        """Start a match from the next frame, on a prepared table if one fits."""

    def replace_table(self, revision: Revision, view: Orbit) -> None:
        """Start a match of a scene that was just saved, from the next frame, seen from a view."""

    def share(self, link: Hosting | Guest) -> None:
        """Sit at a table that this window hosts, or to which it has been admitted, from the next frame."""

    def resume(self, recording: Path) -> None:
        """Go on with a recorded game, from the next frame."""

    def watch(self, recording: Path) -> None:
        """Show a recording in the replay viewer, from the next frame."""

    def menu(self) -> None:
        """Show the menu, from the next frame."""

    def refuse(self, reason: str) -> None:
        """Leave a game that cannot go on, and tell the player why."""

    def title(self, text: str) -> None:
        """Put some text before the product's name in the title bar."""

    def quit(self) -> None:
        """Close the window after this frame."""
