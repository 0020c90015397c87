"""The screen on which a game is played."""

import math
import sys
import time

import numpy as np

from sim.engine.geometry import blend
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.games.dreaming_dragon.hand import Pointer, Stage
from sim.games.game import Checkpoint, Event
from sim.live.link import Link
from sim.live.messages import Began, Building, Frame, Match, Notice, Question, Refused, Report, Run, Undo
from sim.replay import shelf
from sim.replay.format import Cause
from sim.scene.resolve import LIZARD
from sim.view import pages
from sim.view.advice import advice
from sim.view.controls import CameraControls, Input, PincherControls
from sim.view.hints import Hints
from sim.view.marker import Marker
from sim.view.screen import Shell, TimeLapse
from sim.view.slow_motion import SlowMotion
from sim.view.tableau import Tableau
from sim.view.widgets import BAD, GOLD, GOOD, INK, Layer, Pill

_MESSAGE_S = 5.0
_FINAL_PAUSE_S = 1.5  # to see the last lizard land before the score covers it
_TONES = {"removed": GOOD, "fell": BAD, "missed": GOLD}


class PlayScreen:
    def __init__(self, shell: Shell, match: Match, link: Link, layout: Layout) -> None:
        base = shell.base
        self._shell, self._match, self._link, self._layout = shell, match, link, layout
        self._tableau = Tableau(base, shell.lighting, layout)
        self._marker = Marker(self._tableau.stage.root)
        nowhere = np.full((len(layout.rows), 7), np.nan)
        self._camera = CameraControls(base, self._tableau.stage.first_view(nowhere))
        self._pincher = PincherControls(base)
        self._lapse = TimeLapse()
        self._slow_motion = SlowMotion()
        self._checkpoint: Checkpoint | None = None
        self.frame = Frame(0, nowhere, False, None, None)
        self._earlier, self._arrived = nowhere, 0.0
        self._page: Layer | None = None
        self._final: Layer | None = None
        self._hints: Hints | None = None
        self._sent: Pointer | None = None
        self._running = self._gripping = self._ignoring_press = False
        self._message, self._message_until = ("", INK), 0.0
        self._over_at = math.inf
        self._hud = Layer(base)
        self._footer = Pill(self._hud.anchor(0, -1), 0.06, 0.04, 1.55)
        self._lay_buttons()
        self._keys = Input(base)
        self._bind_keys()

    def destroy(self) -> None:
        for part in (
            self._tableau,
            self._camera,
            self._pincher,
            self._hud,
            self._keys,
            self._page,
            self._hints,
        ):
            if part:
                part.destroy()
        self._link.close()

    def update(self, seconds: float) -> None:
        if self._ignoring_press:
            self._ignoring_press = self._pincher.pressed = False
        for report in self._link.reports():
            self._take(report)
        if not self._page:
            self._camera.may_zoom = not self._pincher.pressed
            self._camera.update(seconds)
        self._tableau.stage.look(self._camera.orbit)
        if (laid := self._lapse.advance(seconds)) is not None:
            self._tableau.show(laid)
        building = laid is not None or self._checkpoint is None
        running = not (building or self._page or self._slow_motion.showing)
        if running != self._running:
            self._running = running
            self._link.send(Run(running))
        if building:
            self._footer.say("Building the pile…" + " Click to skip." * (not self._lapse.skipped))
        elif again := self._slow_motion.advance(seconds):
            self._tableau.show(*again, seconds)
            self._tableau.say("Slow motion", GOLD)
            self._footer.say("Click or press R to go back to the game.")
            self._point_out(None)
        else:
            self._show_game(seconds)

    def _show_game(self, seconds: float) -> None:
        pointer = self._pincher.pointer(self._camera.orbit, seconds)
        if pointer and pointer != self._sent and self._running:
            self._sent = pointer
            self._link.send(pointer)
        now = time.monotonic()
        share = min((now - self._arrived) * TICKS_PER_SECOND + max(seconds * TICKS_PER_SECOND - 1, 0), 1)
        self._tableau.show(blend(self._earlier, self.frame.poses, share), self._checkpoint, seconds)
        self._tableau.say(*self._message if now < self._message_until else ("", INK))
        self._point_out(self.frame)
        state = self._tableau.state
        if self._hints and self.frame.stage is Stage.HOVERING:
            self._footer.say(self._hints.legend)
        else:
            self._footer.say(advice(self._layout, state, self.frame, self._gripping) if state else "")
        if state and state.over and now > self._over_at and not self._page:
            choices = [
                ("Play again", self._again),
                ("Watch the replay", self._watch),
                ("Menu", self._shell.menu),
            ]
            self._final = pages.final_page(self._shell.base, state, choices)
            self._open(self._final)
        scores = (f"{seat.name} {seat.score}" for seat in (state.seats if state else ()))
        self._shell.title(" · ".join([self._match.scene.name, *scores]))

    def _take(self, report: Report) -> None:
        match report:
            case Building(poses):
                self._lapse.frames.append(poses)
            case Began():
                self._begin(report)
            case Frame():
                self._earlier, self._arrived, self.frame = self.frame.poses, time.monotonic(), report
                self._gripping &= report.stage is not Stage.HOVERING
                if report.touched:
                    self._slow_motion.keep(report.poses)
            case Event(kind="gripped"):
                self._gripping = True
            case Event(kind=kind, text=text) if kind != "over":
                self._say(text, _TONES.get(kind, INK))
            case Notice(text, is_warning):
                self._say(text, GOLD, _MESSAGE_S * (3 if is_warning else 1))
                if is_warning:
                    print(f"Warning: {text}", file=sys.stderr)
            case Refused(text):
                self._shell.refuse(text)

    def _begin(self, began: Began) -> None:
        if self._checkpoint is None:
            self._camera.reset(self._tableau.stage.first_view(began.poses))
        self._slow_motion.end_attempt(self._checkpoint if began.cause is Cause.PLAYED else None)
        self._checkpoint, self._earlier = began.checkpoint, began.poses
        self.frame = Frame(0, began.poses, False, None, None)
        self._gripping = False
        self._over_at = time.monotonic() + _FINAL_PAUSE_S
        self._pincher.new_turn()
        if self._hints:
            self._toggle_hints()
        if began.cause in (Cause.UNDO, Cause.RESUME):
            how = "Undone. Back at" if began.cause is Cause.UNDO else "Welcome back. Going on from"
            self._say(f"{how} turn {began.checkpoint.turns + 1}.")

    def _say(self, text: str, colour: str = INK, seconds: float = _MESSAGE_S) -> None:
        self._message, self._message_until = (text, colour), time.monotonic() + seconds

    def _point_out(self, frame: Frame | None) -> None:
        aim = frame.aim if frame and frame.stage in (Stage.HOVERING, Stage.DESCENDING) else None
        lizard = aim.piece if aim and aim.piece in self._layout.names(LIZARD) else None
        if self._hints:
            self._hints.update()
        self._tableau.stage.recolour(lizard, self._hints.tints if self._hints and frame else {})
        tips = frame.poses[-1, 2] + self._layout.shapes["jaw"].corners()[:, 2].min() if frame and aim else 0
        self._marker.show(aim if aim and aim.piece else None, tips)

    def _lay_buttons(self) -> None:
        left, right = self._hud.anchor(-1, -1), self._hud.anchor(1, -1)
        self._hud.button(left, "Menu", (0.14, 0.075), 0.22, self._escape)
        self._hud.button(left, "Help", (0.38, 0.075), 0.22, self._help)
        if self._layout.pincher:
            self._hud.button(right, "Hint", (-0.14, 0.175), 0.22, self._toggle_hints)
            self._hud.button(right, "Replay", (-0.38, 0.075), 0.22, self._replay)
            self._hud.button(right, "Undo", (-0.14, 0.075), 0.22, self._undo)

    def _bind_keys(self) -> None:
        on = self._keys.on
        on("escape", self._escape)
        on("f1", self._help)
        on("keystroke", lambda letter: self._help() if letter == "?" else None)
        on("control-z", self._undo)
        on("meta-z", self._undo)
        on("r", self._replay)
        on("h", self._toggle_hints)
        on("mouse1", self._skip)
        on("enter", self._skip)

    def _open(self, page: Layer | None) -> None:
        if self._page:
            self._page.destroy()
        self._page = page

    def _skip(self) -> None:
        """The click that skips is no press of the pincher."""
        self._ignoring_press = not self._running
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
        choices = [("Go on", self._escape), ("Help", self._help), ("New game", self._again)]
        choices += [("Main menu", shell.menu), ("Quit", shell.quit)]
        self._open(pages.pause_page(shell.base, f"{match.scene.name}, seed {match.seed}", choices))

    def _help(self) -> None:
        self._open(pages.help_page(self._shell.base, lambda: self._open(None)))

    def _undo(self) -> None:
        self._open(None)
        self._slow_motion.stop()
        self._over_at = math.inf
        self._link.send(Undo())

    def _replay(self) -> None:
        self._open(None)
        if self._slow_motion.showing:
            self._slow_motion.stop()
        elif not (self._pincher.pressed or self._slow_motion.start()):
            self._say("There is no finished attempt to show yet.", GOLD)

    def _toggle_hints(self) -> None:
        if self._hints:
            self._hints.destroy()
            self._hints = None
        elif self._checkpoint and self.frame.stage and not self._page:
            self._hints = Hints(Question(self._layout, self._match.seed, self._checkpoint))

    def _again(self) -> None:
        match = self._match
        record = shelf.default_path(match.scene.game)
        self._shell.play(match._replace(seed=shelf.fresh_seed(), record=record, resume=None))

    def _watch(self) -> None:
        if record := self._match.record:
            self._shell.watch(record)
