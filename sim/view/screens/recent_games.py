"""The menu's list of recent games."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sim.replay import storage
from sim.replay.recording import Recording
from sim.view.screens.screen import AppContext
from sim.view.ui.pages import Callback
from sim.view.ui.widgets import DARK, FAINT, GOLD, Label, Layer, panel

_RECENT = 6


class RecentGame(NamedTuple):
    """A line in the list of recent games."""

    path: Path
    when: str
    what: str
    unfinished: bool

    @classmethod
    def of(cls, recording: Recording) -> "RecentGame":
        """Return the line that describes a recording."""
        setup, last = recording.setup, recording.history[-1]
        scores = recording.game.score_lines(last)
        when = f"{datetime.fromtimestamp(recording.path.stat().st_mtime):%d %b, %H:%M}"
        unfinished = bool(scores) and not recording.game.is_over(last)
        return cls(recording.path, when, " · ".join(scores) or setup.scene.name, unfinished)


def recent_games() -> list[RecentGame]:
    """Return the games that were played last, the latest first."""
    return [RecentGame.of(recording) for recording in islice(storage.recent(), _RECENT)]


def recent_games_page(app: AppContext, games: Sequence[RecentGame], back: Callback) -> Layer:
    """Draw the list, with buttons to watch each game or go on with it."""
    layer = Layer(app.window)
    page = layer.anchor()
    panel(page, (-1.2, 1.2, -0.6, 0.62), DARK + "f0", 0.04)
    Label(page, "Recent games", (0, 0.48), 0.07, GOLD, align="centre", bold=True)
    if not games:
        Label(page, "Every game is recorded, and will be listed here.", (0, 0), colour=FAINT, align="centre")
    for row, game in enumerate(games):
        y = 0.33 - 0.12 * row
        Label(page, game.when, (-1.12, y - 0.015), 0.04, FAINT)
        Label(page, game.what, (-0.77, y - 0.015), fit=1.25)
        layer.button(page, "Watch", (0.68, y), 0.26, partial(app.watch, game.path))
        if game.unfinished:
            layer.button(page, "Continue", (0.98, y), 0.3, partial(app.resume, game.path))
    layer.button(page, "Back", (0, -0.49), 0.5, back, main=True)
    return layer
