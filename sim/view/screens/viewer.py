"""The screen on which a recording is watched. It draws stored poses, and never runs the physics."""

from functools import partial

from sim.engine.layout import TICKS_PER_SECOND
from sim.replay.recording import Recording
from sim.replay.timeline import Timeline
from sim.view.input.camera import CameraControls
from sim.view.input.devices import MouseAndKeys
from sim.view.render.table_view import AT_ONCE, TableView
from sim.view.screens.screen import AppContext
from sim.view.ui.widgets import BAD, BUTTON, DARK, FAINT, GOLD, INK, Label, Layer, panel

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8)
_HALF = 1.24  # the timeline's half width
_TRACK_Y = 0.225
_KEYS = "Space pause   ,  . step   [  ] speed   Page Up, Page Down turn   right drag circle   C reset view"


def clock(ticks: float) -> str:
    """Return a number of ticks as minutes and seconds, such as 1:05.25."""
    minutes, seconds = divmod(ticks / TICKS_PER_SECOND, 60)
    return f"{minutes:.0f}:{seconds:05.2f}"


class ViewerScreen:
    """Plays a recording, with a bar to pause, step, seek and change speed."""

    def __init__(self, app: AppContext, recording: Recording) -> None:
        window = app.window
        self._app, self._recording = app, recording
        self._timeline = Timeline(recording)
        self._table_view = TableView(window, app.lighting, recording.setup.scene, recording.setup.layout)
        home = self._table_view.overlay.first_view(self._timeline.at(0).poses)
        self._camera = CameraControls(window, recording.setup.layout, home, "c")
        self._position, self._speed = 0.0, SPEEDS.index(1)
        self._playing, self._scrubbing, self._jumped = True, False, True
        self._layer = Layer(window)
        self._draw_bar()
        self._keys = MouseAndKeys(window)
        self._keys.on("space", self._pause)
        self._keys.on("escape", app.menu)
        self._keys.on("home", self._seek, 0)
        self._keys.on("end", self._seek, self._timeline.length)
        for act, back, on in (
            (self._step, ",", "."),
            (self._change_speed, "[", "]"),
            (self._skip_turn, "page_up", "page_down"),
        ):
            self._keys.on(back, act, -1, repeat=True)
            self._keys.on(on, act, 1, repeat=True)

    def destroy(self) -> None:
        """Remove the table and the bar, and stop listening to the keys."""
        for part in (self._table_view, self._camera, self._layer, self._keys):
            part.destroy()

    def update(self, seconds: float) -> None:
        """Play on or follow the scrubbing, and show the moment that is reached."""
        timeline, speed = self._timeline, SPEEDS[self._speed]
        if self._scrubbing:
            self._scrub(True)
        elif self._playing:
            self._position = min(self._position + seconds * TICKS_PER_SECOND * speed, timeline.length)
            self._playing = self._position < timeline.length
        moment = timeline.at(self._position)
        self._table_view.show(moment.poses, moment.checkpoint, AT_ONCE if self._jumped else seconds * speed)
        self._jumped = False
        cut_off = self._position >= timeline.length and not self._recording.complete
        self._table_view.say("The recording is cut off here." if cut_off else moment.caption)
        self._camera.update(seconds)
        self._table_view.renderer.point_camera(self._camera.orbit)
        self._knob.set_x(self._x(self._position))
        self._pause_caption.say("Pause" if self._playing else "Play")
        self._speed_caption.say(f"{speed:g}×")
        turn = f"Turn {moment.checkpoint.turns + 1}{' (taken back)' * moment.undone}"
        self._where.say(f"{turn} · {clock(self._position)} / {clock(timeline.length)}")
        self._app.title(
            f"Replay · {turn} · {speed:g}×" + f" · paused at tick {moment.tick}" * (not self._playing)
        )

    def _x(self, position: float) -> float:
        return _HALF * (2 * position / max(self._timeline.length, 1) - 1)

    def _draw_bar(self) -> None:
        layer, y = self._layer, _TRACK_Y
        bar = self._bar = layer.anchor(0, -1)
        panel(bar, (-1.3, 1.3, 0.012, 0.29), DARK + "e8", 0.03)
        marks = bar.attach_new_node("marks")
        for turn in self._timeline.turns():
            start, end = self._x(turn.start), self._x(turn.end)
            colour = BUTTON if turn.undone else ("#8d7a86", "#bba9b3")[turn.number % 2]
            panel(marks, (start, max(end - 0.004, start + 0.002), y - 0.013, y + 0.013), colour, 0.004)
        for x in map(self._x, self._timeline.falls()):
            panel(marks, (x - 0.009, x + 0.009, y + 0.022, y + 0.04), BAD)
        self._knob = panel(bar, (-0.009, 0.009, y - 0.032, y + 0.032), GOLD)
        layer.region(bar, (-1.3, 1.3, y - 0.05, y + 0.06), self._scrub)
        self._pause_caption = layer.button(bar, "Pause", (-1.13, 0.12), 0.22, self._pause, main=True)
        buttons = (
            ("‹ Turn", -0.9, 0.2, self._skip_turn, -1),
            ("‹", -0.74, 0.09, self._step, -1),
            ("›", -0.635, 0.09, self._step, 1),
            ("Turn ›", -0.475, 0.2, self._skip_turn, 1),
            ("−", -0.28, 0.09, self._change_speed, -1),
            ("+", -0.01, 0.09, self._change_speed, 1),
        )
        for text, x, width, act, way in buttons:
            layer.button(bar, text, (x, 0.12), width, partial(act, way))
        self._speed_caption = Label(bar, "", (-0.145, 0.105), 0.042, align="centre", bold=True)
        self._where = Label(bar, "", (0.97, 0.105), 0.04, INK, align="right", fit=0.9)
        layer.button(bar, "Menu", (1.13, 0.12), 0.22, self._app.menu)
        Label(bar, f"{_KEYS}   ● a fall", (0, 0.032), 0.03, FAINT, align="centre")

    def _seek(self, position: float) -> None:
        self._position, self._jumped = min(max(position, 0), self._timeline.length), True

    def _scrub(self, pressed: bool) -> None:
        self._scrubbing = pressed
        window = self._app.window
        across = 2 * self._keys.pixel()[0] / self._keys.size[0] - 1
        x = self._bar.get_relative_point(window.render2d, (across, 0, 0)).x
        self._seek(round((x / _HALF + 1) / 2 * self._timeline.length))

    def _pause(self) -> None:
        if self._position >= self._timeline.length:
            self._seek(0)
        self._playing = not self._playing

    def _step(self, way: int) -> None:
        self._playing = False
        self._seek(int(self._position) + way)

    def _change_speed(self, way: int) -> None:
        self._speed = min(max(self._speed + way, 0), len(SPEEDS) - 1)

    def _skip_turn(self, way: int) -> None:
        starts = [turn.start for turn in self._timeline.turns()]
        if way > 0:
            self._seek(min((at for at in starts if at > self._position), default=self._timeline.length))
        else:  # just after a start, "back" means the turn before
            self._seek(max((at for at in starts if at < self._position - TICKS_PER_SECOND / 2), default=0))
