"""The screen on which a game is played."""

import math
import sys
import time
from pathlib import Path

import numpy as np

from sim import registry
from sim.core.records import Checkpoint, Event
from sim.engine.layout import Layout
from sim.live.played_moves import PlayedMove
from sim.live.protocol import (
    Company,
    EarlierMoves,
    Failed,
    Frame,
    HostMessage,
    Impacts,
    MoveStarted,
    Notice,
    SetRunning,
    SetupFrame,
    Undo,
)
from sim.live.transport import Link
from sim.net.guest import Guest
from sim.net.hosting import Hosting
from sim.replay import storage
from sim.replay.format import Cause
from sim.session.match import Match
from sim.view.input.camera import CameraControls
from sim.view.input.devices import MouseAndKeys
from sim.view.input.play_controls import PlayContext
from sim.view.render.table_view import AT_ONCE, TableView
from sim.view.screens.saving import keep_card_above, save_video
from sim.view.screens.screen import AppContext
from sim.view.screens.shared.table import SharedTable
from sim.view.screens.slow_motion import SlowMotion
from sim.view.screens.time_lapse import TimeLapse
from sim.view.ui import pages
from sim.view.ui.settings_page import SettingsPages
from sim.view.ui.widgets import GOLD, INK, Layer, Pill

_MESSAGE_S = 5.0
_BUTTONS_HEIGHT = 0.22
_FINAL_PAUSE_S = 1.5  # to see the last piece land before the score covers it


class PlayScreen:
    """Shows a match that runs in another process, and passes the player's inputs to it."""

    def __init__(self, app: AppContext, match: Match, transport: Link, layout: Layout) -> None:
        window = app.window
        self._app, self._match, self._transport = app, match, transport
        self.table_view = TableView(window, app.lighting, match.scene, layout)
        nowhere = np.full((len(layout.rows), 7), np.nan)
        self._camera = CameraControls(window, layout, self.table_view.overlay.first_view(nowhere))
        self._lapse = TimeLapse()
        self._slow_motion = SlowMotion(layout)
        self._shown_move: PlayedMove | None = None  # in the last frame drawn; None for the present one
        self._checkpoint: Checkpoint | None = None
        self._started: MoveStarted | None = None
        self._score_lines: list[str] = []
        self.frame = Frame(0, nowhere)
        self._page: Layer | None = None
        self._final: Layer | None = None
        self._running = False
        self._message, self._message_until = ("", INK), 0.0
        self._over, self._final_due = False, math.inf
        self._hud = Layer(window, self.table_view.overlay.hud_half_height)
        self._keys = MouseAndKeys(window)
        context = PlayContext(
            window,
            match,
            self.table_view,
            self._hud,
            self._keys,
            transport.send,
            self._say,
            self._open,
            app.speaker,
            app.menu,
            lambda: self._slow_motion.history,
            self._replay_move,
            lambda: bool(self._started and self._started.yours),
        )
        self._shared = SharedTable(context, transport) if isinstance(transport, Hosting | Guest) else None
        view = registry.view(match.scene.game)
        self._controls, self._voices = view.controls(match.scene)(context), view.voices
        self._footer = Pill(self._hud.anchor(0, -1), 0.06, 0.04, 1.55)
        self._steps = self._hud.anchor(0, -1).attach_new_node("slow motion")
        self._saving = self._hud.anchor(-1, -1).attach_new_node("save")
        self._lay_buttons()
        self._bind_keys()
        keep_card_above(window, _BUTTONS_HEIGHT)

    def destroy(self) -> None:
        """Remove the screen, and wait for the simulation to close its recording."""
        for part in (
            self._controls,
            self.table_view,
            self._camera,
            self._hud,
            self._keys,
            self._page,
            self._shared,
        ):
            if part:
                part.destroy()
        keep_card_above(self._app.window)
        self._transport.close()

    def update(self, seconds: float) -> None:
        """Handle the simulation's messages, then show the set-up, the slow motion or the game."""
        for message in self._transport.received():
            self._handle(message)
        again = self._slow_motion.advance(0 if self._page else seconds)
        if not self._page:
            shown = self.frame if again is None else Frame(0, again, under_way=True)
            self._camera.may_zoom = not self._controls.holding
            self._camera.update(seconds, self._controls.focus(shown))
        self.table_view.renderer.point_camera(self._camera.orbit)
        if (laid := self._lapse.advance(seconds)) is not None:
            self.table_view.show(laid)
        building = laid is not None or self._checkpoint is None
        running = not (building or self._page or self._slow_motion.showing)
        if self._shared:  # which the others' windows keep running, whatever this one shows
            self._shared.update(self.frame)
            running &= not self._shared.is_stopped
            if self._shared.is_in_the_lobby and not self._page:
                self._shared.show_people()
        if not (running and self._running):  # so the click that starts the game again is not a press
            self._controls.rest()
        if running != self._running:
            self._running = running
            self._transport.send(SetRunning(running))
        move, was = self._slow_motion.showing, self._shown_move
        self._shown_move, animated = move, seconds if move is was else AT_ONCE
        self._steps.show() if move else self._steps.hide()
        self._saving.show() if self._record and self._slow_motion.in_view else self._saving.hide()
        self._save_caption.say(f"Video of {'this' if move else 'last'} move")
        if building:
            if in_the_lobby := self._shared and self._shared.is_in_the_lobby:
                self._app.title(f"{self._match.scene.name} · Waiting for players")
            self._footer.say(
                "" if in_the_lobby else self._controls.waiting + " Click to skip." * (laid is not None)
            )
        elif move and again is not None:
            self.table_view.show(again, move.start, animated)
            self.table_view.say(f"Turn {move.start.turns + 1} in slow motion\n{move.caption}".strip(), GOLD)
            self._footer.say(
                self._app.settings.spell("{replay} goes further back. Click to return to the game.")
            )
        else:
            self._show_game(seconds, animated)

    @property
    def _record(self) -> Path | None:
        """The recording, which a guest has only once the game is over."""
        return self._transport.record if isinstance(self._transport, Guest) else self._match.record

    def _show_game(self, seconds: float, animated_s: float) -> None:
        advice = self._controls.update(self.frame, self._camera.orbit, seconds) if self._running else ""
        waiting = (
            self._shared
            and self._started
            and not self._over
            and self._shared.waiting_for(self._started.mover)
        )
        self._footer.say(waiting or self._app.settings.spell(advice))
        if notice := self._app.take_notice():
            self._say(notice, GOLD, 3 * _MESSAGE_S)
        now = time.monotonic()
        self.table_view.show(self.frame.poses, self._checkpoint, animated_s)
        self.table_view.say(*self._message if now < self._message_until and not self._page else ("", INK))
        if self._over and now > self._final_due and not self._page:
            self._final_due = math.inf
            choices = [
                *[("Play again", self._again)] * (not self._shared),
                *[("Watch the replay", self._watch)] * bool(self._record),
                ("Menu", self._app.menu),
            ]
            self._final = self._controls.final_page(self._score_lines, choices)
            self._open(self._final)
        self._app.title(" · ".join([self._match.scene.name, *self._score_lines]))

    def _handle(self, message: HostMessage) -> None:
        match message:
            case SetupFrame(poses):
                self._lapse.frames.append(poses)
            case EarlierMoves(moves):
                self._slow_motion.start_from(moves)
            case MoveStarted():
                self._begin(message)
            case Frame():
                self.frame = message
                if message.under_way:
                    self._slow_motion.keep(message.poses)
                    self._lapse.skipped = True  # another player has begun
            case Company() if self._shared:
                self._shared.hear(message)
            case Impacts(impacts):
                self._app.speaker.play_impacts(self.table_view.renderer.layout, impacts, self._voices)
            case Event():
                if message.kind == "over":
                    self._app.speaker.play("win")
                self._slow_motion.hear(message)
                self._controls.hear(message)
            case Notice(text, is_warning):
                self._say(text, GOLD, _MESSAGE_S * (3 if is_warning else 1))
                if is_warning:
                    print(f"Warning: {text}", file=sys.stderr)
            case Failed(text):
                self._app.refuse(text)

    def _begin(self, started: MoveStarted) -> None:
        if self._checkpoint is None:
            self._camera.reset(self.table_view.overlay.first_view(started.poses))
            self._lapse.hold(started.poses, 0 if started.checkpoint.moves else self._controls.opening_s)
        self._started = started
        self._slow_motion.begin(started.checkpoint)
        self._checkpoint, self._score_lines = started.checkpoint, started.score_lines
        self.frame = Frame(0, started.poses, started.checkpoint.moves)
        self._over, self._final_due = started.over, time.monotonic() + _FINAL_PAUSE_S
        self._controls.begin(started.checkpoint)
        if started.cause in (Cause.UNDO, Cause.RESUME):
            how = "Undone. Back in" if started.cause is Cause.UNDO else "Welcome back. Going on from"
            self._say(f"{how} turn {started.checkpoint.turns + 1}.")

    def _say(self, text: str, colour: str = INK, seconds: float = _MESSAGE_S) -> None:
        self._message, self._message_until = (text, colour), time.monotonic() + seconds

    def _lay_buttons(self) -> None:
        left, right = self._hud.anchor(-1, -1), self._hud.anchor(1, -1)
        self._hud.button(left, "Menu", (0.14, 0.075), 0.22, self._escape)
        self._hud.button(left, "Help", (0.38, 0.075), 0.22, self._help)
        self._save_caption = self._hud.button(self._saving, "", (0.26, 0.175), 0.46, self._save)
        self._hud.button(right, "Replay", (-0.38, 0.075), 0.22, lambda: self._replay(-1))
        self._hud.button(right, "Undo", (-0.14, 0.075), 0.22, self._undo)
        self._hud.button(self._steps, "‹ Earlier", (-0.15, 0.185), 0.28, lambda: self._replay(-1))
        self._hud.button(self._steps, "Later ›", (0.15, 0.185), 0.28, lambda: self._replay(1))

    def _bind_keys(self) -> None:
        on = self._keys.on
        on("escape", self._escape)
        on("f1", self._help)
        on("keystroke", lambda letter: self._help() if letter == "?" else None)
        on("undo", self._undo)
        on("replay", self._replay, -1)
        on("page_up", self._replay, -1)
        on("page_down", self._replay, 1)
        on("mouse1", self._skip)
        on("enter", self._skip)

    def _open(self, page: Layer | None) -> None:
        if self._page:
            self._page.destroy()
        self._page = page
        keep_card_above(self._app.window, 0 if page else _BUTTONS_HEIGHT)

    def _skip(self) -> None:
        self._lapse.skipped = True
        self._slow_motion.stop()

    def _escape(self) -> None:
        if self._shared and self._shared.is_in_the_lobby:
            self._app.menu()
            return
        if self._page or self._slow_motion.showing:
            # Esc puts the final score away to show the table, and the pause menu's Go on brings it back.
            self._final_due = math.inf if self._page is self._final else 0
            self._open(None)
            self._slow_motion.stop()
            return
        match, app = self._match, self._app
        choices: list[tuple[str, pages.Callback]] = [
            ("Go on", self._escape),
            ("Help", self._help),
            ("Settings", self._settings),
        ]
        if self._shared:
            choices[1:1] = self._shared.choices()
            choices.append((self._shared.leaving, app.menu))
            self._open(pages.pause_page(app.window, "The game goes on meanwhile.", choices, "Menu"))
            return
        choices += [("New game", self._again), ("Main menu", app.menu), ("Quit", app.quit)]
        self._open(pages.pause_page(app.window, f"{match.scene.name}, seed {match.seed}", choices))

    def _help(self) -> None:
        self._open(pages.help_page(self._app.window, self._controls.help, lambda: self._open(None)))

    def _settings(self) -> None:
        SettingsPages(self._app, self._open, self._escape).general()

    def _undo(self) -> None:
        self._open(None)
        self._slow_motion.stop()
        self._final_due = math.inf
        self._transport.send(Undo())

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

    def _save(self) -> None:
        if self._record and (move := self._slow_motion.in_view):
            save_video(self._app, self._record, move.start.moves, self._camera.orbit, ".mp4")

    def _again(self) -> None:
        match = self._match
        record = storage.default_path(match.scene.game)
        self._app.play(match._replace(seed=storage.fresh_seed(), record=record, resume=None, guided=False))

    def _watch(self) -> None:
        if record := self._record:
            self._app.watch(record)
