"""The viewer's bar: the timeline, and the buttons that play, jump, mark and save."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from panda3d.core import NodePath

from sim.engine.layout import TICKS_PER_SECOND
from sim.view.screens.playback import Playback
from sim.view.ui.layout import Button, Column, Drawing, Row, Text, Widget, place, stepper
from sim.view.ui.outlines import Rect
from sim.view.ui.widgets import BAD, BRASS, BUTTON, CARD, DARK, FAINT, GOLD, GOOD, INK, Layer, panel
from sim.view.window import Window

_HALF = 1.24  # the timeline's half width
WIDTH, HEIGHT = 2.6, 0.335
_GROOVE = "#170a09"  # It lies behind a pair of buttons and the word between them.


class BarActions(NamedTuple):
    """What the bar asks of its screen."""

    scrub: Callable[[bool], object]  # is told when the button goes down on the timeline, and up again
    jump: Callable[[str, int], object]  # to a "fall" or a "catch", back for -1 or on for 1
    save: Callable[[str], object]  # is given the file's suffix
    help: Callable[[], object]
    menu: Callable[[], object]


def clock(ticks: float) -> str:
    """Return a number of ticks as minutes and seconds, such as 1:05.25."""
    minutes, seconds = divmod(ticks / TICKS_PER_SECOND, 60)
    return f"{minutes:.0f}:{seconds:05.2f}"


def _stepper(name: str, step: Callable[[int], object], colour: str = INK) -> Row:
    """Return a word between a button that goes back and one that goes on."""
    return Row(stepper(name, Text(name, 0.04, colour, align="centre"), step, 0.32, "‹›"), colour=_GROOVE)


class ViewerBar:
    """Draws a playback's state along the foot of the window, and works it by the mouse."""

    def __init__(self, window: Window, playback: Playback, actions: BarActions) -> None:
        self._window, self._playback = window, playback
        self._layer = Layer(window)
        self._span_shown: object = None
        timeline = Column(Drawing(self._draw_track), height=0.117, pressed=actions.scrub, name="Timeline")
        rows = Column(self._playing_row(actions), self._saving_row(actions), gap=0.014, padding=(0.04, 0))
        bar = Column(
            timeline, rows, gap=0.003, width=WIDTH, height=HEIGHT - 0.012, colour=DARK + "e8", radius=0.03
        )
        place(self._layer, bar, (0, -1), (0, 0.012))

    def destroy(self) -> None:
        """Remove the bar from the window."""
        self._layer.destroy()

    def position_under(self, across: float) -> int:
        """Return the timeline's position under a place in the window, from -1 at its left edge to 1."""
        x = self._track.get_relative_point(self._window.render2d, (across, 0, 0)).x
        return round((x / _HALF + 1) / 2 * self._playback.timeline.length)

    def show(self, turn: str) -> None:
        """Bring the bar up to date. `turn` names the part of the recording that is showing."""
        playback, timeline = self._playback, self._playback.timeline
        self._knob.set_x(self._x(playback.position))
        self._pause.caption.say("Pause" if playback.playing else "Play")
        self._speed.say(f"{playback.speed:g}×")
        now, last = (clock(timeline.tick_at(at)) for at in (playback.position, timeline.length))
        self._where.say(f"{turn} · {now} / {last}")
        if (span := (playback.span, playback.start, playback.end, playback.speed)) != self._span_shown:
            self._span_shown = span
            self._draw_span()

    def _x(self, position: float) -> float:
        return _HALF * (2 * position / max(self._playback.timeline.length, 1) - 1)

    def _draw_track(self, parent: NodePath, box: Rect) -> None:
        timeline = self._playback.timeline
        self._track = parent.attach_new_node("track")  # Its origin is the middle of the line of turns.
        self._track.set_pos(box[1] / 2, 0, -0.067)
        blocks = self._track.attach_new_node("blocks")
        for turn in timeline.turns():
            start, end = self._x(turn.start), self._x(turn.end)
            colour = CARD if turn.undone else ("#96652c", BRASS)[turn.number % 2]
            panel(blocks, (start, max(end - 0.004, start + 0.002), -0.013, 0.013), colour, 0.004)
        for x in map(self._x, timeline.catches()):
            panel(blocks, (x - 0.004, x + 0.004, 0.02, 0.036), GOOD, 0.002)
        for x in map(self._x, timeline.falls()):
            panel(blocks, (x - 0.01, x + 0.01, 0.032, 0.052), BAD)
        self._span = self._track.attach_new_node("span")
        self._knob = panel(self._track, (-0.005, 0.005, -0.034, 0.034), INK)

    def _playing_row(self, actions: BarActions) -> Row:
        playback = self._playback
        self._pause = Button("Pause", playback.pause_or_play, 0.22, main=True)
        self._speed, self._where = Text("", 0.04, align="centre"), Text("", 0.04, align="right", grow=1)
        return Row(
            self._pause,
            _stepper("Step", playback.step),
            _stepper("Turn", playback.skip_turn),
            Row(stepper("Speed", self._speed, playback.change_speed, 0.32), colour=_GROOVE),
            self._where,
            Button("Help", actions.help, 0.21),
            Button("Menu", actions.menu, 0.21),
            gap=0.026,
        )

    def _saving_row(self, actions: BarActions) -> Row:
        playback = self._playback
        self._clear = Button("Clear", playback.clear_marks, 0.16)
        self._length = Text("", 0.04, FAINT, align="right", grow=1)
        return Row(
            _stepper("Fall", partial(actions.jump, "fall"), BAD) if playback.falls else Widget(0.32),
            _stepper("Catch", partial(actions.jump, "catch"), GOOD) if playback.catches else Widget(0.32),
            Row(
                Button("Mark start", playback.mark_start, 0.26),
                Button("Mark end", playback.mark_end, 0.25),
                self._clear,
                gap=0.01,
            ),
            self._length,
            Button("Save MP4", partial(actions.save, ".mp4"), 0.28, icon="video"),
            Button("Save GIF", partial(actions.save, ".gif"), 0.27, icon="image"),
            gap=0.026,
        )

    def _draw_span(self) -> None:
        """Underline what would be saved, with a bracket at each mark, and give its length."""
        playback = self._playback
        start, end = playback.span
        marks = [(at, way) for at, way in ((playback.start, 1), (playback.end, -1)) if at is not None]
        self._span.get_children().detach()
        panel(self._span, (self._x(start), self._x(end), -0.027, -0.019), GOLD if marks else FAINT, 0)
        if marks:
            panel(self._span, (self._x(start), self._x(end), -0.013, 0.013), BUTTON, 0)
        for at, way in marks:
            x = self._x(at) - 0.004 * way
            panel(self._span, (x - 0.004, x + 0.004, -0.04, 0.04), GOLD, 0)
        self._clear.show(bool(marks))
        what = "Marked" if marks else "This turn" if playback.timeline.at(start).in_a_game else "This test"
        seconds = (end - start) / TICKS_PER_SECOND / playback.speed
        pace = f" at {playback.speed:g}×" * (playback.speed != 1)
        self._length.say(f"{what}: {seconds:.1f} s{pace}", GOLD if marks else FAINT)
