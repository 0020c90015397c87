"""The screen on which a game is played."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from sim import registry
from sim.core.contest import NO_AIDS
from sim.core.records import Event
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.live import protocol
from sim.live.played_moves import PlayedMove
from sim.live.scene_watch import SceneWatch
from sim.live.transport import Link
from sim.net.guest import Guest
from sim.net.hosting import Hosting
from sim.net.validation import unusable
from sim.replay.format import Cause
from sim.session.ladder import ladder
from sim.session.match import Match
from sim.spelling import one_line
from sim.view.input.camera import CameraControls
from sim.view.input.devices import MouseAndKeys
from sim.view.input.play_controls import PlayContext
from sim.view.render.orbit import Orbit
from sim.view.render.table_view import AT_ONCE, TableView
from sim.view.screens.play.challenge_table import ChallengeTable
from sim.view.screens.play.series_table import SeriesTable
from sim.view.screens.play.shared_table import SharedTable
from sim.view.screens.play.slow_motion import SlowMotion
from sim.view.screens.play.table import LocalTable
from sim.view.screens.saving import keep_card_above, save_video
from sim.view.screens.screen import AppContext
from sim.view.screens.time_lapse import TimeLapse
from sim.view.sound import cue_of
from sim.view.ui import pages
from sim.view.ui.layout import Button, Column, Row, place
from sim.view.ui.settings_page import SettingsPages
from sim.view.ui.widgets import BAD, GOLD, INK, Layer, Pill

_BUTTONS_HEIGHT = 0.22

_MOST_SETUP_FRAMES = 3600  # The limit stops a host from filling a guest's memory with frames.
_MESSAGE_S = 5.0
_LONGEST_FAULT = 700
_FINAL_PAUSE_S = 1.5  # The player sees the last piece land before the score covers it.


class _UnusableError(InputError):
    """What a host sent has passed a guest's checks, and still cannot be shown."""


@contextmanager
def _blaming_a_host(link: Link) -> Iterator[None]:
    """Make a guest leave if the host's data raises an error in a game's view. Validation cannot catch all."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or not isinstance(link, Guest):
            raise
        link.close()
        raise _UnusableError(unusable(error)) from error


def _table_for(app: AppContext, context: PlayContext, link: Link) -> LocalTable:
    contest = context.match.contest
    if isinstance(link, Hosting | Guest):
        return SharedTable(app, context, link)
    if contest.challenge and context.match.players and (challenge := ladder().find(contest.challenge)):
        return ChallengeTable(app, context, challenge)
    if contest.series and context.match.players:
        return SeriesTable(app, context, contest.series)
    return LocalTable(app, context.match)


class PlayScreen:
    """Shows a match that runs in another process, and passes the player's inputs to it."""

    def __init__(
        self, app: AppContext, match: Match, link: Link, layout: Layout, view: Orbit | None = None
    ) -> None:
        """Show a match. The camera starts at a `view` if this table replaces one that was seen from there."""
        self._app, self._match, self._link = app, match, link
        self._keeps_view = view is not None
        self._watch = SceneWatch(match, match.source) if match.source else None
        with _blaming_a_host(link):
            self._build(layout, view)

    def _build(self, layout: Layout, kept: Orbit | None) -> None:
        app, match, link, window = self._app, self._match, self._link, self._app.window
        self.table_view = TableView(window, app.lighting, match.scene, layout)
        self.frame = protocol.Frame(0, np.full((len(layout.rows), 7), np.nan))
        first_view = partial(self.table_view.overlay.first_view, self.frame.poses)
        self._camera = CameraControls(window, self.table_view.overlay, first_view)
        self._camera.start_from(first_view, kept)
        self._lapse = TimeLapse()
        self._slow_motion = SlowMotion(layout)
        self._shown_move: PlayedMove | None = None  # None while the live game is shown.
        self._started: protocol.MoveStarted | None = None  # None until the table is set up.
        self._page: Layer | None = None
        self._final: Layer | None = None
        self._final_due = math.inf
        self._running = False
        self._message, self._message_until = ("", INK), 0.0
        self._hud = Layer(window, self.table_view.overlay.hud_half_height)
        self._keys = MouseAndKeys(window)
        context = PlayContext(
            window,
            match,
            self.table_view,
            self._hud,
            self._keys,
            link.send,
            self._say,
            self._open,
            app.speaker,
            app.menu,
            lambda: self._slow_motion.history,
            self._replay_move,
            lambda: bool(self._started and self._started.yours),
            own_seats=lambda: self._started.seats if self._started else (),
        )
        self._table = _table_for(app, context, link)
        view = registry.view(match.scene.game)
        self._controls, self._voices, self._cues = view.controls(match.scene)(context), view.voices, view.cues
        self._footer = Pill(self._hud.anchor(0, -1), 0.06, 0.04, 1.55)
        self._file_news = Pill(self._hud.anchor(0, -1), 0.27, 0.04, 1.55)
        self._place_buttons()
        self._bind_keys()
        keep_card_above(window, _BUTTONS_HEIGHT)

    def destroy(self) -> None:
        """Remove the screen, and wait for the simulation to close its recording."""
        self._open(None)
        for part in (self._controls, self.table_view, self._camera, self._hud, self._keys, self._table):
            part.destroy()
        keep_card_above(self._app.window)
        if self._watch:
            self._watch.close()
        self._link.close()

    def update(self, seconds: float) -> None:
        """Handle the simulation's messages, then show the set-up, the slow motion or the game."""
        try:
            with _blaming_a_host(self._link):
                self._update(seconds)
        except _UnusableError as error:
            self._app.refuse(str(error))

    def _update(self, seconds: float) -> None:
        for message in self._link.received():
            self._handle(message)
        if self._watch:
            self._follow_files(self._watch)
        again = self._slow_motion.advance(0 if self._page else seconds)
        if not self._page:
            shown = self.frame if again is None else protocol.Frame(0, again, under_way=True)
            self._camera.may_zoom = not self._controls.holding
            self._camera.update(seconds, self._controls.focus(shown), self._controls.focus_mm)
        orbit = self.table_view.follow(self._camera.orbit, seconds, closely=again is not None)
        if (laid := self._lapse.advance(seconds, sparingly=not self._started)) is not None:
            self.table_view.show(laid)
        started = self._started if laid is None else None
        self._table.update(self.frame, has_page=bool(self._page))
        move, was = self._slow_motion.showing, self._shown_move
        self._set_running(bool(started) and not (self._page or move or self._table.is_stopped))
        self._shown_move, animated_s = move, seconds if move is was else AT_ONCE
        self._steps.show(bool(move))
        self._save.show(bool(self._table.record and self._slow_motion.in_view))
        self._save.caption.say(f"Video of {'this' if move else 'last'} move")
        if not started:
            waiting = self._controls.waiting + " Click to skip." * bool(self._started)
            self._footer.say("" if self._table.is_in_the_lobby else waiting)
        elif move and again is not None:
            self.table_view.show(again, move.start, animated_s)
            self.table_view.say(f"Turn {move.start.turns + 1} in slow motion\n{move.caption}".strip(), GOLD)
            self._footer.say(
                self._app.settings.spell("{replay} goes further back. Click to return to the game.")
            )
        else:
            self._show_game(started, orbit, seconds, animated_s)

    def _follow_files(self, watch: SceneWatch) -> None:
        """Change to a new table once the scene has been saved, or show why the old one stays."""
        if revision := watch.revision():
            self._app.replace_table(revision, self._camera.orbit)
        if watch.fault and not watch.is_trying:
            fault = one_line(watch.fault, _LONGEST_FAULT)
            self._file_news.say(f"{fault}\nThis table stays until that is fixed.", BAD)
        else:
            self._file_news.say("The scene was saved. Setting it up…" * watch.is_trying, GOLD)

    def _set_running(self, running: bool) -> None:
        if not (running and self._running):  # The click that resumes the game must not grip.
            self._controls.rest()
        if running != self._running:
            self._running = running
            self._link.send(protocol.SetRunning(running))

    def _show_game(
        self, started: protocol.MoveStarted, orbit: Orbit, seconds: float, animated_s: float
    ) -> None:
        advice = self._controls.update(self.frame, orbit, seconds) if self._running else ""
        waiting = "" if started.over or started.yours else self._table.waiting_for(started.mover)
        self._footer.say(waiting or self._app.settings.spell(advice))
        if notice := self._app.take_notice():
            self._say(notice, GOLD, 3 * _MESSAGE_S)
        now = time.monotonic()
        is_paused = self._page and not started.over
        self.table_view.show(self.frame.poses, started.checkpoint, 0 if is_paused else animated_s)
        self.table_view.say(*self._message if now < self._message_until and not self._page else ("", INK))
        if started.over and now > self._final_due and not self._page:
            self._final_due = math.inf
            self._final = self._table.final_page() or self._controls.final_page(
                started.score_lines, self._table.final_choices()
            )
            self._open(self._final)
        self._app.title(" · ".join([self._match.scene.name, *started.score_lines]))

    def _handle(self, message: protocol.HostMessage) -> None:
        match message:
            case protocol.SetupFrame(poses) if len(self._lapse.frames) < _MOST_SETUP_FRAMES:
                self._lapse.frames.append(poses)
            case protocol.EarlierMoves(moves):
                self._slow_motion.start_from(moves)
            case protocol.MoveStarted():
                self._begin(message)
            case protocol.Frame():
                self.frame = message
                if message.under_way:
                    self._slow_motion.keep(message.poses)
                    self._lapse.skipped = True  # another player has begun
            case protocol.Company():
                self._table.hear(message)
            case protocol.Impacts(impacts):
                self._app.speaker.play_impacts(self.table_view.renderer.layout, impacts, self._voices)
            case Event():
                if message.kind == "over":
                    self._app.speaker.play("win")
                if cue := cue_of(self.table_view.renderer.layout, message, self._cues):
                    self._app.speaker.play(*cue)
                self._slow_motion.hear(message, self._controls.is_highlight(message))
                self._controls.hear(message)
            case protocol.Notice(text, is_warning):
                self._say(text, GOLD, _MESSAGE_S * (3 if is_warning else 1))
                if is_warning:
                    print(f"Warning: {one_line(text, len(text))}", file=sys.stderr)
            case protocol.Failed(text):
                self._app.refuse(text)

    def _begin(self, started: protocol.MoveStarted) -> None:
        checkpoint = started.checkpoint
        if not self._started:  # the game does not wait for the rest of its set-up to be shown
            kept = self._camera.orbit if self._keeps_view else None
            self._camera.start_from(partial(self.table_view.overlay.first_view, started.poses), kept)
            self._lapse.hold(started.poses, 0 if checkpoint.moves else self._controls.opening_s)
        self._started, self._final_due = started, time.monotonic() + _FINAL_PAUSE_S
        self.frame = protocol.Frame(0, started.poses, checkpoint.moves)
        self._slow_motion.begin(checkpoint)
        self._controls.begin(checkpoint)
        self._table.begin(started)
        is_free = self._table.may_linger and not (self._page or self._slow_motion.showing)
        if started.cause is Cause.PLAYED and is_free and self._app.settings.motion:
            self._slow_motion.show_highlight()
        if started.cause in (Cause.UNDO, Cause.RESUME):
            how = "Undone. Back in" if started.cause is Cause.UNDO else "Welcome back. Going on from"
            self._say(f"{how} turn {checkpoint.turns + 1}.")

    def _say(self, text: str, colour: str = INK, seconds: float = _MESSAGE_S) -> None:
        self._message, self._message_until = (text, colour), time.monotonic() + seconds

    def _place_buttons(self) -> None:
        """Draw Menu, Help, Replay and Undo, and the buttons that come and go with the slow motion."""
        earlier, later = partial(self._replay, -1), partial(self._replay, 1)
        self._save = Button("", self._save_video, 0.46, name="Save video")
        self._steps = Row(Button("‹ Earlier", earlier, 0.28), Button("Later ›", later, 0.28), gap=0.02)
        left = Row(Button("Menu", self._escape, 0.22), Button("Help", self._help, 0.22), gap=0.02)
        undo = Button("Undo", self._undo, 0.22) if self._match.contest.aids else None
        right = Row(Button("Replay", earlier, 0.22), undo, gap=0.02)
        place(self._hud, Column(self._save, left, gap=0.014), self._controls.menu_corner, (0.03, 0.032))
        place(self._hud, right, (1, -1), (0.03, 0.032))
        place(self._hud, self._steps, (0, -1), (0, 0.142))

    def _bind_keys(self) -> None:
        on = self._keys.on
        on("escape", self._escape)
        self._keys.on_help(self._help)
        on("undo", self._undo)
        on("replay", self._replay, -1)
        on("page_up", self._replay, -1)
        on("page_down", self._replay, 1)
        on("mouse1", self._skip)
        on("enter", self._skip)
        if not self._match.contest.aids:  # These replace what the game's controls have bound.
            for action in ("hint", "undo"):
                on(action, self._say, NO_AIDS, GOLD)

    def _open(self, page: Layer | None) -> None:
        if self._page:
            self._page.destroy()
        self._page = page
        keep_card_above(self._app.window, 0 if page else _BUTTONS_HEIGHT)

    def _skip(self) -> None:
        self._lapse.skipped = True
        self._slow_motion.stop()

    def _escape(self) -> None:
        if self._table.is_in_the_lobby:
            self._app.menu()
        elif self._page or self._slow_motion.showing:
            # Esc puts the final score away to show the table, and the pause menu's Go on brings it back.
            self._final_due = math.inf if self._page is self._final else 0
            self._open(None)
            self._slow_motion.stop()
        elif not self._controls.escape():
            others = [("Help", self._help), ("Settings", self._settings)]
            self._open(self._table.pause_page([("Go on", self._escape)], others))

    def _help(self) -> None:
        text = registry.view(self._match.scene.game).help_for(self._match.scene)
        text = text if self._match.contest.aids else text.without_aids()
        self._open(pages.help_page(self._app.window, text, lambda: self._open(None)))

    def _settings(self) -> None:
        SettingsPages(self._app, self._open, self._escape).general()

    def _undo(self) -> None:
        self._open(None)
        self._slow_motion.stop()
        self._final_due = math.inf
        self._link.send(protocol.Undo())

    def _replay(self, way: int) -> None:
        """Show an earlier move slowly for -1, or a later one for 1. After the latest comes the game."""
        if self._controls.holding:
            return
        if self._slow_motion.step(way):
            self._open(None)
            self._final_due = 0
        elif way > 0:
            self._slow_motion.stop()
        elif not self._slow_motion.showing:
            self._say("There is no finished move to show yet.", GOLD)

    def _replay_move(self, number: int) -> None:
        if self._slow_motion.show(number):
            self._open(None)
            self._final_due = 0

    def _save_video(self) -> None:
        if (record := self._table.record) and (move := self._slow_motion.in_view):
            save_video(self._app, record, move.start.moves, self._camera.orbit, ".mp4")
