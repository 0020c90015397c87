"""The viewer's bar: the timeline, and the buttons that play, jump, mark and save."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sim.engine.layout import TICKS_PER_SECOND
from sim.view.screens.playback import Playback
from sim.view.ui.widgets import BAD, BUTTON, DARK, FAINT, GOLD, GOOD, INK, Label, Layer, panel
from sim.view.window import Window

_HALF = 1.24  # the timeline's half width
_TRACK_Y, _UPPER_Y, _LOWER_Y = 0.268, 0.172, 0.072
HEIGHT = 0.335
_ARROW = 0.09  # the width of a button with one sign on it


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


class ViewerBar:
    """Draws a playback's state along the foot of the window, and works it by the mouse."""

    def __init__(self, window: Window, playback: Playback, actions: BarActions) -> None:
        self._window, self._playback = window, playback
        self._layer = Layer(window)
        self._bar = self._layer.anchor(0, -1)
        panel(self._bar, (-1.3, 1.3, 0.012, HEIGHT), DARK + "e8", 0.03)
        self._span_shown: object = None
        self._draw_track(actions)
        self._draw_playing_row(actions)
        self._draw_saving_row(actions)

    def destroy(self) -> None:
        """Remove the bar from the window."""
        self._layer.destroy()

    def position_under(self, across: float) -> int:
        """Return the timeline's position under a place in the window, from -1 at its left edge to 1."""
        x = self._bar.get_relative_point(self._window.render2d, (across, 0, 0)).x
        return round((x / _HALF + 1) / 2 * self._playback.timeline.length)

    def show(self, turn: str) -> None:
        """Bring the bar up to date. `turn` names the part of the recording that is showing."""
        playback, timeline = self._playback, self._playback.timeline
        self._knob.set_x(self._x(playback.position))
        self._pause.say("Pause" if playback.playing else "Play")
        self._speed.say(f"{playback.speed:g}×")
        now, last = (clock(timeline.tick_at(at)) for at in (playback.position, timeline.length))
        self._where.say(f"{turn} · {now} / {last}")
        if (span := (playback.span, playback.start, playback.end, playback.speed)) != self._span_shown:
            self._span_shown = span
            self._draw_span()

    def _x(self, position: float) -> float:
        return _HALF * (2 * position / max(self._playback.timeline.length, 1) - 1)

    def _draw_track(self, actions: BarActions) -> None:
        timeline, y = self._playback.timeline, _TRACK_Y
        blocks = self._bar.attach_new_node("blocks")
        for turn in timeline.turns():
            start, end = self._x(turn.start), self._x(turn.end)
            colour = BUTTON if turn.undone else ("#8d7a86", "#bba9b3")[turn.number % 2]
            panel(blocks, (start, max(end - 0.004, start + 0.002), y - 0.013, y + 0.013), colour, 0.004)
        for x in map(self._x, timeline.catches()):
            panel(blocks, (x - 0.004, x + 0.004, y + 0.02, y + 0.036), GOOD, 0.002)
        for x in map(self._x, timeline.falls()):
            panel(blocks, (x - 0.01, x + 0.01, y + 0.032, y + 0.052), BAD)
        self._span = self._bar.attach_new_node("span")
        self._knob = panel(self._bar, (-0.005, 0.005, y - 0.034, y + 0.034), INK)
        self._layer.region(self._bar, (-1.3, 1.3, y - 0.05, y + 0.067), actions.scrub)

    def _draw_playing_row(self, actions: BarActions) -> None:
        playback, button, y = self._playback, partial(self._layer.button, self._bar), _UPPER_Y
        self._pause = button("Pause", (-1.15, y), 0.22, playback.pause_or_play, main=True)
        self._stepper("Step", -0.855, y, playback.step)
        self._stepper("Turn", -0.5, y, playback.skip_turn)
        self._speed = self._stepper("", -0.145, y, playback.change_speed, signs="−+")
        self._where = Label(self._bar, "", (0.81, y - 0.015), 0.04, align="right", fit=0.76)
        button("Help", (0.94, y), 0.2, actions.help)
        button("Menu", (1.16, y), 0.2, actions.menu)

    def _draw_saving_row(self, actions: BarActions) -> None:
        playback, button, y = self._playback, partial(self._layer.button, self._bar), _LOWER_Y
        for text, x, colour, places in (
            ("Fall", -1.1, BAD, playback.falls),
            ("Catch", -0.745, GOOD, playback.catches),
        ):
            if places:
                self._stepper(text, x, y, partial(actions.jump, text.lower()), colour)
        button("Mark start", (-0.42, y), 0.26, playback.mark_start)
        button("Mark end", (-0.155, y), 0.25, playback.mark_end)
        self._clear = self._bar.attach_new_node("clear")
        self._layer.button(self._clear, "Clear", (0.06, y), 0.16, playback.clear_marks)
        self._length = Label(self._bar, "", (0.67, y - 0.015), 0.04, FAINT, align="right", fit=0.5)
        button("Save MP4", (0.835, y), 0.27, partial(actions.save, ".mp4"))
        button("Save GIF", (1.125, y), 0.27, partial(actions.save, ".gif"))

    def _stepper(
        self,
        text: str,
        x: float,
        y: float,
        act: Callable[[int], object],
        colour: str = INK,
        signs: str = "‹›",
    ) -> Label:
        """Draw a word between a button that goes back and one that goes on, and return it."""
        panel(self._bar, (x - 0.16, x + 0.16, y - 0.043, y + 0.043), BUTTON + "70")
        for sign, way in zip(signs, (-1, 1), strict=True):
            self._layer.button(self._bar, sign, (x + way * (0.16 - _ARROW / 2), y), _ARROW, partial(act, way))
        return Label(self._bar, text, (x, y - 0.015), 0.04, colour, align="centre", fit=0.125)

    def _draw_span(self) -> None:
        """Underline what would be saved, with a bracket at each mark, and give its length."""
        playback, y = self._playback, _TRACK_Y
        start, end = playback.span
        marks = [(at, way) for at, way in ((playback.start, 1), (playback.end, -1)) if at is not None]
        self._span.get_children().detach()
        panel(self._span, (self._x(start), self._x(end), y - 0.027, y - 0.019), GOLD if marks else FAINT, 0)
        if marks:
            panel(self._span, (self._x(start), self._x(end), y - 0.013, y + 0.013), GOLD, 0)
        for at, way in marks:
            x = self._x(at) - 0.004 * way
            panel(self._span, (x - 0.004, x + 0.004, y - 0.04, y + 0.04), GOLD, 0)
        self._clear.show() if marks else self._clear.hide()
        what = "Marked" if marks else "This turn" if playback.timeline.at(start).in_a_game else "This test"
        seconds = (end - start) / TICKS_PER_SECOND / playback.speed
        pace = f" at {playback.speed:g}×" * (playback.speed != 1)
        self._length.say(f"{what}: {seconds:.1f} s{pace}", GOLD if marks else FAINT)
