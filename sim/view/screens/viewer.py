"""The screen on which a recording is watched. It draws stored poses, and runs no physics itself."""

import math
import time

from sim.errors import InputError
from sim.replay.branch import store_branch
from sim.replay.recording import Recording
from sim.replay.timeline import ReplayFrame, Timeline
from sim.view.input.camera import CameraControls
from sim.view.input.devices import MouseAndKeys
from sim.view.render.orbit import FIELD_OF_VIEW_DEG, Orbit
from sim.view.render.table_view import AT_ONCE, TableView
from sim.view.screens.forces import ForcesView
from sim.view.screens.playback import Playback
from sim.view.screens.saving import keep_card_above, save_video
from sim.view.screens.screen import AppContext
from sim.view.screens.viewer_bar import HEIGHT, BarActions, ViewerBar
from sim.view.sound import FASTEST_HEARD, Soundtrack
from sim.view.ui.pages import Help, help_page
from sim.view.ui.widgets import GOLD, INK, Layer

HELP = Help(
    (
        "Click or drag on the timeline to seek. Each block is a turn, each red dot a fall, and each green "
        "tick a catch.",
        "To share a moment, mark its start and its end, choose the view and the speed, and save it. With no "
        "marks, the present turn is saved.",
        "An MP4 has sound. A GIF has fewer colours and a smaller picture, and loops.",
    ),
    (
        ("Space", "Pause or play"),
        (",  .", "Step back or on"),
        ("[  ]", "Slower or faster"),
        ("Page Up, Page Down", "Go by turns"),
        ("Home, End", "Go to either end"),
        ("P  N", "Previous or next fall or catch"),
        ("I  O", "Mark the start or the end"),
        ("Backspace", "Clear the marks"),
        ("F", "Show speeds and forces"),
        ("Right drag", "Circle the table"),
        ("Middle drag", "Pan"),
        ("Wheel", "Zoom to the pointer"),
        ("C", "Reset the view"),
        ("Esc", "Menu"),
    ),
    common_keys=(),
)

_NOTICE_S = 2.0


def _above_the_bar(view: Orbit) -> Orbit:
    """Return a view drawn back and moved so that what it showed is clear of the bar."""
    view = view.zoomed(1 + HEIGHT / 3)
    half_height_mm = view.distance_mm * math.tan(math.radians(FIELD_OF_VIEW_DEG / 2))
    return view.panned(0, -HEIGHT / 2 * half_height_mm / math.sin(math.radians(view.pitch_deg)))


class ViewerScreen:
    """Plays a recording with its sounds, under a bar to seek, to mark a part and to save that as video."""

    def __init__(self, app: AppContext, recording: Recording) -> None:
        window = app.window
        self._app, self._recording = app, recording
        self._timeline = Timeline(recording)
        self._playback, self._soundtrack = Playback(self._timeline), Soundtrack(self._timeline)
        self._table_view = TableView(window, app.lighting, recording.setup.scene, recording.setup.layout)
        overlay, poses = self._table_view.overlay, self._timeline.at(0).poses
        self._camera = CameraControls(window, overlay, lambda: _above_the_bar(overlay.first_view(poses)), "c")
        self._scrubbing = False
        self._notice, self._notice_until = "", 0.0
        self._page: Layer | None = None
        actions = BarActions(self._scrub, self._jump, self._save, self._toggle_help, app.menu)
        self._bar = ViewerBar(window, self._playback, actions)
        self._forces = ForcesView(self._table_view.renderer, self._playback, self._play_on)
        self._keys = MouseAndKeys(window)
        self._bind_keys()
        keep_card_above(window, HEIGHT)

    def destroy(self) -> None:
        """Remove the table and the bar, and stop listening to the keys."""
        for part in (self._table_view, self._camera, self._bar, self._forces, self._keys, self._page):
            if part:
                part.destroy()
        keep_card_above(self._app.window)

    def update(self, seconds: float) -> None:
        """Play on or follow the scrubbing, and show the moment that is reached."""
        playback = self._playback
        if self._scrubbing:
            self._scrub(True)
        before, jumped = playback.position, playback.jumped
        playback.advance(0 if self._scrubbing or self._page else seconds)
        if playback.position > before and playback.speed <= FASTEST_HEARD:
            for _, cue in self._soundtrack.between(before, playback.position):
                self._app.speaker.play(*cue)
        moment = self._timeline.at(playback.position)
        animated_s = AT_ONCE if jumped else seconds * playback.speed
        self._camera.update(seconds)
        self._table_view.follow(self._camera.orbit, seconds, closely=playback.speed < 1)
        self._table_view.show(moment.poses, moment.game_checkpoint, animated_s)
        self._table_view.say(*self._caption(moment))
        self._forces.update(moment.tick)
        test = self._recording.setup.disturbance
        turn = f"{test.kind.capitalize()} test" if test else f"Turn {moment.checkpoint.turns + 1}"
        turn += " (taken back)" * moment.undone
        self._bar.show(turn)
        paused = f" · paused at tick {moment.tick}" * (not playback.playing)
        self._app.title(f"Replay · {turn} · {playback.speed:g}×{paused}")

    def _caption(self, moment: ReplayFrame) -> tuple[str, str]:
        if time.monotonic() < self._notice_until:
            return self._notice, GOLD
        cut_off = self._playback.position >= self._timeline.length and not self._recording.complete
        return "The recording is cut off here." if cut_off else moment.caption, INK

    def _bind_keys(self) -> None:
        on, playback, settings = self._keys.on, self._playback, self._app.settings
        on("space", playback.pause_or_play)
        on("escape", lambda: self._toggle_help() if self._page else self._app.menu())
        self._keys.on_help(self._toggle_help)
        on("home", playback.seek, 0)
        on("end", playback.seek, self._timeline.length)
        for act, back, forward in (
            (playback.step, ",", "."),
            (playback.change_speed, "[", "]"),
            (playback.skip_turn, "page_up", "page_down"),
        ):
            on(back, act, -1, repeat=True)
            on(forward, act, 1, repeat=True)
        # These are not reserved, so the player may have given one to the camera.
        taken = {key for action, key in settings.keys.items() if action.startswith(("pan", "circle", "zoom"))}
        for key, does in {
            "p": lambda: self._jump("fall or catch", -1),
            "n": lambda: self._jump("fall or catch", 1),
            "i": playback.mark_start,
            "o": playback.mark_end,
            "f": self._forces.toggle,
            "backspace": playback.clear_marks,
        }.items():
            if key not in taken:
                on(key, does)

    def _scrub(self, pressed: bool) -> None:
        self._scrubbing = pressed
        self._playback.seek(self._bar.position_under(2 * self._keys.pixel()[0] / self._keys.size[0] - 1))

    def _jump(self, to: str, way: int) -> None:
        playback = self._playback
        places = {"fall": playback.falls, "catch": playback.catches, "fall or catch": playback.highlights}[to]
        self._notice_until = 0
        if playback.skip(places, way):
            playback.playing = True
        else:
            self._say(f"There is no {'later' if way > 0 else 'earlier'} {to}.")

    def _say(self, notice: str, seconds: float = _NOTICE_S) -> None:
        self._notice, self._notice_until = notice, time.monotonic() + seconds

    def _play_on(self) -> None:
        take = self._recording.take_at(self._timeline.at(self._playback.position).tick)
        try:
            self._app.resume(store_branch(self._recording, take))
        except InputError as error:
            self._say(str(error), 3 * _NOTICE_S)

    def _save(self, suffix: str) -> None:
        first, last = map(self._timeline.tick_at, self._playback.span)
        path, speed = self._recording.path, self._playback.speed
        save_video(self._app, path, (first, last), self._camera.orbit, suffix, speed)

    def _toggle_help(self) -> None:
        if self._page:
            self._page.destroy()
            self._page = None
        else:
            self._page = help_page(self._app.window, HELP, self._toggle_help, "Watching and sharing")
        keep_card_above(self._app.window, 0 if self._page else HEIGHT)
