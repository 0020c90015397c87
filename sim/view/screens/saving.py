"""Saves a video from the window, with a card that shows its progress and then where it went."""

import time
from datetime import datetime
from functools import cache
from pathlib import Path

import platformdirs
from direct.task.Task import Task

from sim.errors import InputError
from sim.view.export.background import BackgroundFilm, VideoJob
from sim.view.folders import show_folder
from sim.view.render.orbit import Orbit
from sim.view.screens.screen import AppContext
from sim.view.ui.layout import Button, Column, Row, Text, Widget, place
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import BAD, CARD, DARK, FAINT, GOLD, GOOD, Layer, panel
from sim.view.window import TITLE, Window

_LARGEST = {".mp4": (1920, 1080), ".gif": (640, 480)}
_SHOWN_S = 20.0  # The card shows the outcome for this long.
_WIDTH, _GAP = 1.0, 0.025
_STEPS = 20  # The progress bar moves in few steps, since each redraws the whole window.


def videos_folder() -> Path:
    """Return the folder, among the user's videos, into which the window saves."""
    return platformdirs.user_videos_path() / TITLE


def video_size(window_size: tuple[int, int], suffix: str) -> tuple[int, int]:
    """Return a size for a video that has the window's shape, and so shows what the window does."""
    scale = min(1, *(most / max(side, 1) for most, side in zip(_LARGEST[suffix], window_size, strict=True)))
    width, height = (max(2 * round(side * scale / 2), 64) for side in window_size)
    return width, height


def save_video(
    app: AppContext, recording: Path, part: tuple[int, int] | int, view: Orbit, suffix: str, speed: float = 1
) -> None:
    """Start saving part of a recording, as `VideoJob` names one, unless another is being saved."""
    out = videos_folder() / f"{datetime.now():%Y-%m-%d_%H%M%S}{suffix}"
    size, quality = video_size(app.window.size, suffix), app.lighting.quality
    looks = app.settings.colour_blind, app.settings.motion
    job = VideoJob(recording.absolute(), part, out, view, size, speed, quality, *looks)
    _card_of(app.window).start(job)


def keep_card_above(window: Window, height: float = 0) -> None:
    """Tell the card that another page is showing, whose controls reach so far up from the window's foot.

    With no height it goes to the top right corner, where no page has a control. A finished card is put away.
    """
    _card_of(window).lift(height)


@cache
def _card_of(window: Window) -> "_Card":
    return _Card(window)


class _Card:
    """The card belongs to the window, so that a video is saved whatever screen is showing."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._film: BackgroundFilm | None = None
        self._layer: Layer | None = None
        self._steps_shown, self._closes_at = 0, 0.0
        self._height = 0.0
        window.task_mgr.add(self._update, "saving")

    def lift(self, height: float) -> None:
        self._height = height
        if self._film:
            self._draw_progress()
        else:
            self._close()

    def start(self, job: VideoJob) -> None:
        if self._film:
            self._note.say("This one must finish first, or be cancelled.", GOLD)
            return
        self._film = BackgroundFilm(job)
        self._draw_progress()

    def _draw_progress(self) -> None:
        self._steps_shown, self._bar = 0, Row(height=0.018, colour=CARD)
        self._draw("Saving…", GOLD, "You can carry on meanwhile.", [("Cancel", self._close)], self._bar)

    def _update(self, task: Task) -> int:
        film = self._film
        if film and film.finished:
            self._film, self._closes_at = None, time.monotonic() + _SHOWN_S
            self._report(film)
        elif film and (steps := int(film.progress * _STEPS)) > self._steps_shown:
            self._steps_shown = steps
            self._heading.say(f"Saving… {steps / _STEPS:.0%}")
            left, right, bottom, top = self._bar.box
            panel(self._bar.node, (left, right * steps / _STEPS, bottom, top), GOLD)
        elif not film and time.monotonic() > self._closes_at:
            self._close()
        return Task.cont

    def _report(self, film: BackgroundFilm) -> None:
        out, close = film.out, ("Close", self._close)
        if film.error:
            self._draw("Not saved", BAD, film.error, [close])
        else:
            show = ("Show folder", lambda: self._show_folder(out.parent))
            self._draw("Saved", GOOD, f"{out.name}, in\n{out.parent}", [close, show])

    def _show_folder(self, folder: Path) -> None:
        try:
            show_folder(folder)
        except InputError as error:
            self._draw("Saved", GOOD, str(error), [("Close", self._close)])

    def _draw(self, title: str, colour: str, note: str, buttons: Buttons, bar: Widget | None = None) -> None:
        """Draw the card afresh, with its first button on the right."""
        if self._layer:
            self._layer.destroy()
        layer = self._layer = Layer(self._window)
        layer.root.set_bin("gui-popup", 0)  # This keeps it above screens that are opened later.
        self._heading = Text(title, 0.052, colour, bold=True, grow=1)
        self._note = Text(note, 0.036, FAINT, wrap=True)
        card = Column(
            Row(self._heading, *(Button(text, act) for text, act in reversed(buttons))),
            self._note,
            bar,
            padding=0.03,
            width=_WIDTH,
            colour=DARK + "f0",
            radius=0.03,
            pressed=lambda down: None,
            name="Saving",
        )
        place(layer, card, (-1, -1) if self._height else (1, 1), (0.03, self._height + _GAP))

    def _close(self) -> None:
        if self._film:
            self._film.cancel()
        if self._layer:
            self._layer.destroy()
        self._film = self._layer = None
