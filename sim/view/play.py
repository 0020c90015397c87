"""The screen on which a game is played."""

import math
import sys
import time

import numpy as np

from sim.engine.layout import Layout
from sim.games.game import Checkpoint, Event
from sim.live.link import Link
from sim.live.messages import Began, Building, Frame, Knocks, Match, Notice, Refused, Report, Run, Undo
from sim.replay import shelf
from sim.replay.format import Cause
from sim.view import pages
from sim.view.controls import CameraControls, Input
from sim.view.screen import Shell, TimeLapse
from sim.view.seat import Desk
from sim.view.seats import seat_for
from sim.view.settings_page import SettingsPages
from sim.view.slow_motion import SlowMotion
from sim.view.tableau import Tableau
from sim.view.widgets import GOLD, INK, Layer, Pill

_MESSAGE_S = 5.0
_FINAL_PAUSE_S = 1.5  # to see the last lizard land before the score covers it


class PlayScreen:
    def __init__(self, shell: Shell, match: Match, link: Link, layout: Layout) -> None:
        base = shell.base
        self._shell, self._match, self._link = shell, match, link
        self.tableau = Tableau(base, shell.lighting, match.scene, layout)
        nowhere = np.full((len(layout.rows), 7), np.nan)
        self._camera = CameraControls(base, self.tableau.dressing.first_view(nowhere))
        self._lapse = TimeLapse()
        self._slow_motion = SlowMotion()
        self._checkpoint: Checkpoint | None = None
        self._standing: list[str] = []
        self.frame = Frame(0, nowhere)
        self._page: Layer | None = None
        self._final: Layer | None = None
        self._running = False
        self._message, self._message_until = ("", INK), 0.0
        self._over_at = math.inf
        self._hud = Layer(base, self.tableau.dressing.hud_half_height)
        self._keys = Input(base)
        desk = Desk(
            base,
            match,
            self.tableau,
            self._hud,
            self._keys,
            link.send,
            self._say,
            self._open,
            shell.speaker,
            shell.menu,
        )
        self._seat = seat_for(match.scene)(desk)
        self._footer = Pill(self._hud.anchor(0, -1), 0.06, 0.04, 1.55)
        self._lay_buttons()
        self._bind_keys()

    def destroy(self) -> None:
        for part in (self._seat, self.tableau, self._camera, self._hud, self._keys, self._page):
            if part:
                part.destroy()
        self._link.close()

    def update(self, seconds: float) -> None:
        for report in self._link.reports():
            self._take(report)
        if not self._page:
            self._camera.may_zoom = not self._seat.holding
            self._camera.update(seconds)
        self.tableau.stage.look(self._camera.orbit)
        if (laid := self._lapse.advance(seconds)) is not None:
            self.tableau.show(laid)
        building = laid is not None or self._checkpoint is None
        running = not (building or self._page or self._slow_motion.showing)
        if not (running and self._running):  # so the click that starts the game again is not a press
            self._seat.rest()
        if running != self._running:
            self._running = running
            self._link.send(Run(running))
        if building:
            self._footer.say(self._seat.waiting + " Click to skip." * (laid is not None))
        elif again := self._slow_motion.advance(seconds):
            self.tableau.show(*again, seconds)
            self.tableau.say("Slow motion", GOLD)
            self._footer.say(self._shell.settings.spell("Click or press {replay} to go back to the game."))
        else:
            self._show_game(seconds)

    def _show_game(self, seconds: float) -> None:
        advice = self._seat.update(self.frame, self._camera.orbit, seconds) if self._running else ""
        self._footer.say(self._shell.settings.spell(advice))
        if notice := self._shell.take_notice():
            self._say(notice, GOLD, 3 * _MESSAGE_S)
        now = time.monotonic()
        self.tableau.show(self.frame.poses, self._checkpoint, seconds)
        self.tableau.say(*self._message if now < self._message_until else ("", INK))
        if now > self._over_at and not self._page:
            self._over_at = math.inf
            choices = [
                ("Play again", self._again),
                *[("Watch the replay", self._watch)] * bool(self._match.record),
                ("Menu", self._shell.menu),
            ]
            self._final = self._seat.final_page(choices)
            self._open(self._final)
        self._shell.title(" · ".join([self._match.scene.name, *self._standing]))

    def _take(self, report: Report) -> None:
        match report:
            case Building(poses):
                self._lapse.frames.append(poses)
            case Began():
                self._begin(report)
            case Frame():
                self.frame = report
                if report.under_way:
                    self._slow_motion.keep(report.poses)
            case Knocks(impacts):
                self._shell.speaker.knock(self.tableau.stage.layout, impacts)
            case Event():
                if report.kind == "over":
                    self._shell.speaker.play("win")
                self._seat.hear(report)
            case Notice(text, is_warning):
                self._say(text, GOLD, _MESSAGE_S * (3 if is_warning else 1))
                if is_warning:
                    print(f"Warning: {text}", file=sys.stderr)
            case Refused(text):
                self._shell.refuse(text)

    def _begin(self, began: Began) -> None:
        if self._checkpoint is None:
            self._camera.reset(self.tableau.dressing.first_view(began.poses))
        self._slow_motion.end_attempt(self._checkpoint if began.cause is Cause.PLAYED else None)
        self._checkpoint, self._standing = began.checkpoint, began.standing
        self.frame = Frame(0, began.poses, began.checkpoint.moves)
        self._over_at = time.monotonic() + _FINAL_PAUSE_S
        self._seat.begin(began.checkpoint)
        if began.cause in (Cause.UNDO, Cause.RESUME):
            how = "Undone. Back in" if began.cause is Cause.UNDO else "Welcome back. Going on from"
            self._say(f"{how} turn {began.checkpoint.turns + 1}.")

    def _say(self, text: str, colour: str = INK, seconds: float = _MESSAGE_S) -> None:
        self._message, self._message_until = (text, colour), time.monotonic() + seconds

    def _lay_buttons(self) -> None:
        left, right = self._hud.anchor(-1, -1), self._hud.anchor(1, -1)
        self._hud.button(left, "Menu", (0.14, 0.075), 0.22, self._escape)
        self._hud.button(left, "Help", (0.38, 0.075), 0.22, self._help)
        self._hud.button(right, "Replay", (-0.38, 0.075), 0.22, self._replay)
        self._hud.button(right, "Undo", (-0.14, 0.075), 0.22, self._undo)

    def _bind_keys(self) -> None:
        on = self._keys.on
        on("escape", self._escape)
        on("f1", self._help)
        on("keystroke", lambda letter: self._help() if letter == "?" else None)
        on("undo", self._undo)
        on("replay", self._replay)
        on("mouse1", self._skip)
        on("enter", self._skip)

    def _open(self, page: Layer | None) -> None:
        if self._page:
            self._page.destroy()
        self._page = page

    def _skip(self) -> None:
        self._lapse.skipped = True
        self._slow_motion.stop()

    def _escape(self) -> None:
        if self._page or self._slow_motion.showing:
            # Esc puts the final score away to show the table, and the pause menu's Go on brings it back.
            self._over_at = math.inf if self._page is self._final else 0
            self._open(None)
            self._slow_motion.stop()
            return
        match, shell = self._match, self._shell
        choices = [("Go on", self._escape), ("Help", self._help), ("Settings", self._settings)]
        choices += [("New game", self._again), ("Main menu", shell.menu), ("Quit", shell.quit)]
        self._open(pages.pause_page(shell.base, f"{match.scene.name}, seed {match.seed}", choices))

    def _help(self) -> None:
        self._open(pages.help_page(self._shell.base, self._seat.help, lambda: self._open(None)))

    def _settings(self) -> None:
        SettingsPages(self._shell, self._open, self._escape).general()

    def _undo(self) -> None:
        self._open(None)
        self._slow_motion.stop()
        self._over_at = math.inf
        self._link.send(Undo())

    def _replay(self) -> None:
        self._open(None)
        if self._slow_motion.showing:
            self._slow_motion.stop()
        elif not (self._seat.holding or self._slow_motion.start()):
            self._say("There is no finished move to show yet.", GOLD)

    def _again(self) -> None:
        match = self._match
        record = shelf.default_path(match.scene.game)
        self._shell.play(match._replace(seed=shelf.fresh_seed(), record=record, resume=None, guided=False))

    def _watch(self) -> None:
        if record := self._match.record:
            self._shell.watch(record)
