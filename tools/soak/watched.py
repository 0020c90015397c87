"""Runs the `tabletop` command so that it stays at one activity, and prints any stuck turn on stderr.

The window ends only on SIGTERM, or with its hosted game, so that one process's memory can be followed.
"""

import signal
import sys
import time
from unittest.mock import patch

import typer

from sim.cli import main
from sim.net.invitation import LOOPBACK
from sim.replay import storage
from sim.session.match import Match
from sim.view.app import App
from sim.view.screens.menu import state as menu_state
from sim.view.screens.menu.library import LibraryPage
from sim.view.screens.menu.network import JoinPage
from sim.view.screens.menu.screen import MenuScreen
from sim.view.screens.play.screen import PlayScreen
from sim.view.screens.viewer import ViewerScreen
from tools import probe

_STUCK_S = 90.0  # A game is stuck if it runs this long with no person in control and no move ended.
_ASTRAY_S = 6.0  # After this long away from its activity, the window is taken back to it.
_LAST_LOOK_S = 8.0  # A hosted game's final score is shown for this long.


class Watcher:
    """Looks at the application after each frame. It reads private fields, so that the game needs no hooks."""

    def __init__(self, app: App, command: str) -> None:
        self._app, self._command = app, command
        self._match: Match | None = None
        self._move: object = None
        self._looked_at = self._at_home_at = time.monotonic()
        self._waited_s = 0.0

    def look(self) -> None:
        """Report a stuck turn, and go back to the activity if it is time."""
        now, screen = time.monotonic(), self._app.screen
        seconds, self._looked_at = now - self._looked_at, now
        if isinstance(screen, PlayScreen):
            self._match = self._match or screen._match
            self._follow_the_turn(screen, seconds)
        if self._is_at_home():
            self._at_home_at = now
        elif now > self._at_home_at + (_LAST_LOOK_S if self._command in ("host", "join") else _ASTRAY_S):
            self._at_home_at = now
            self._go_home()

    def _follow_the_turn(self, screen: PlayScreen, seconds: float) -> None:
        started, table = screen._started, screen._table
        is_a_persons = screen.frame.accepts_input or bool(started and table.waiting_for(started.mover))
        if started is not self._move or is_a_persons or (started and started.over):
            self._move, self._waited_s = started, 0
        elif screen._running or not (started or table.is_in_the_lobby):
            self._waited_s += seconds
        if self._waited_s > _STUCK_S:
            what = f"move {started.checkpoint.moves}" if started else "the set-up"
            print(f"Stuck: {what} of {screen._match.scene.name}, seed {screen._match.seed}", file=sys.stderr)
            self._waited_s = 0

    def _is_at_home(self) -> bool:
        screen = self._app.screen
        if not self._command:
            in_library = isinstance(screen, MenuScreen) and isinstance(screen._page, LibraryPage)
            return in_library or isinstance(screen, ViewerScreen)
        if not (isinstance(screen, PlayScreen) and self._match):
            return False
        return screen._match.scene == self._match.scene and not (screen._started and screen._started.over)

    def _go_home(self) -> None:
        app, match = self._app, self._match
        if not self._command:
            if isinstance(app.screen, MenuScreen):
                app.screen.open(LibraryPage(app.screen))
            else:
                app.menu()
        elif self._command == "play" and match:
            app.play(Match(match.scene, storage.fresh_seed(), match.players))
        else:
            app.window.userExit()


def run_watched() -> None:
    """Run the command whose words are this program's arguments, under the probe."""
    probe.install()
    command = "".join(sys.argv[1:2])
    run, end, refuse, menu = App.run, App.quit, App.refuse, App.menu

    def watched(app: App) -> None:
        watcher = Watcher(app, command)
        app.window.on_close = lambda: end(app)
        signal.signal(signal.SIGTERM, lambda *_: end(app))
        run(app, lambda seconds: watcher.look())

    def reported(app: App, reason: str) -> None:
        if "has closed the table" not in reason:
            print(reason, file=sys.stderr)
        end(app) if command == "join" else refuse(app, reason)

    with (
        patch.object(App, "run", watched),
        patch.object(App, "refuse", reported),
        patch.object(App, "quit", lambda app: None),
        patch.object(App, "menu", (lambda app: None) if command in ("host", "join") else menu),
        # A random click must not reach beyond this computer, or open another program.
        patch.object(menu_state, "EVERYWHERE", LOOPBACK),
        patch.object(JoinPage, "_join", lambda page, watching: "The soak joins nothing."),
        patch.object(typer, "launch", lambda folder: 0),
    ):
        main()
