"""What the screens share: the application as they see it, and the pile being built."""

from pathlib import Path
from typing import Protocol

from sim.session.match import Match
from sim.view.render.lighting import Lighting
from sim.view.settings import Settings
from sim.view.sound import Speaker
from sim.view.window import Window


class Screen(Protocol):
    def update(self, seconds: float) -> None: ...

    def destroy(self) -> None: ...


class AppContext(Protocol):
    """Screens ask for one another through this, and so need not know one another."""

    window: Window
    lighting: Lighting
    speaker: Speaker

    @property
    def settings(self) -> Settings: ...

    def change(self, settings: Settings) -> str:
        """Apply and save them. Returns a notice, if there is anything to say."""

    def take_notice(self) -> str:
        """What was wrong with the settings file, once."""

    def play(self, match: Match) -> None: ...

    def resume(self, recording: Path) -> None: ...

    def watch(self, recording: Path) -> None: ...

    def menu(self) -> None: ...

    def refuse(self, reason: str) -> None: ...

    def title(self, text: str) -> None: ...

    def quit(self) -> None: ...
