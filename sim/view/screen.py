"""What the screens share: the application as they see it, and the pile being built."""

from collections import deque
from pathlib import Path
from typing import Any, Protocol

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.live.messages import Match
from sim.view.lighting import Lighting
from sim.view.settings import Settings
from sim.view.sound import Speaker

_BUILDING_SPEED = 3.0


class Screen(Protocol):
    def update(self, seconds: float) -> None: ...

    def destroy(self) -> None: ...


class Shell(Protocol):
    """Screens ask for one another through this, and so need not know one another."""

    base: Any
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


class TimeLapse:
    """Plays the building of the pile sped up, never ahead of the simulation."""

    def __init__(self) -> None:
        self.frames: deque[Array] = deque()
        self.skipped = False

    def advance(self, seconds: float) -> Array | None:
        due = (
            len(self.frames) if self.skipped else max(round(seconds * TICKS_PER_SECOND * _BUILDING_SPEED), 1)
        )
        shown = [self.frames.popleft() for _ in range(min(due, len(self.frames)))]
        return shown[-1] if shown else None
