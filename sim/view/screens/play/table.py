"""The parts of the play screen that differ between a local table and a shared one."""

from pathlib import Path

from sim.core.contest import Contest
from sim.live.orders import Prepare
from sim.live.protocol import Company, Frame, MoveStarted
from sim.replay import storage
from sim.session.match import Match
from sim.view.screens.screen import AppContext
from sim.view.ui import pages
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import Layer


class LocalTable:
    """A game whose players are all at this window. `SharedTable` extends it."""

    def __init__(self, app: AppContext, match: Match) -> None:
        self._app, self._match = app, match
        self._next_seed = storage.fresh_seed()

    @property
    def record(self) -> Path | None:
        """The game's recording, if this computer has one."""
        return self._match.record

    @property
    def is_stopped(self) -> bool:
        """Whether something other than this window holds the game up."""
        return False

    @property
    def is_in_the_lobby(self) -> bool:
        """Whether the game is waiting for its players."""
        return False

    @property
    def may_linger(self) -> bool:
        """Whether the game may wait while a highlight is shown again. A lesson has its own things to say."""
        return not self._match.guided

    def destroy(self) -> None:
        """Remove whatever was drawn here. The play screen removes any page."""

    def hear(self, company: Company) -> None:
        """Take in who is at the table now."""

    def begin(self, started: MoveStarted) -> None:
        """Take in a new move. Once the game is over, start setting the next one up."""
        if started.over:
            self._app.prepare(Prepare(self._match.scene, self._next_seed, self._match.players))

    def update(self, frame: Frame, has_page: bool) -> None:
        """Bring whatever is drawn here up to date. `has_page` says whether a page covers the game."""

    def waiting_for(self, mover: int | None) -> str:
        """Return whom the game waits for, if that is someone at another window."""
        return ""

    def pause_page(self, go_on: Buttons, others: Buttons) -> Layer:
        """Draw the game's menu: the way back to the game, the screen's other choices, and the ways out."""
        app, match = self._app, self._match
        ways_out = [("New game", self._play_again), ("Main menu", app.menu), ("Quit", app.quit)]
        return pages.pause_page(
            app.window, f"{match.scene.name}, seed {match.seed}", [*go_on, *others, *ways_out]
        )

    def final_page(self) -> Layer | None:
        """Draw a final page in place of the game's own, if this kind of table has one."""
        return None

    def final_choices(self) -> Buttons:
        """Return what the final page offers."""
        return [("Play again", self._play_again), *self._ways_to_leave()]

    def _ways_to_leave(self) -> Buttons:
        app, record = self._app, self.record
        watch = [("Watch the replay", lambda: app.watch(record))] if record else []
        return [*watch, ("Main menu", app.menu)]

    def _play_again(self) -> None:
        self._app.play(self._again())

    def _again(self) -> Match:
        match = self._match
        contest = Contest(aids=match.contest.aids)
        return Match(match.scene, self._next_seed, match.players, source=match.source, contest=contest)
