"""The window: shows one screen at a time, until it is closed."""

import time
from collections.abc import Callable
from pathlib import Path

from panda3d.core import WindowProperties

from sim.engine.layout import Layout
from sim.errors import InputError
from sim.live.link import Link
from sim.live.messages import Match
from sim.replay.recording import Recording, open_recording
from sim.scene.resolve import resolve
from sim.view.lighting import light_up
from sim.view.menu import Choices, MenuScreen
from sim.view.play import PlayScreen
from sim.view.screen import Screen
from sim.view.viewer import ViewerScreen
from sim.view.widgets import plain
from sim.view.window import TITLE, open_window

_FRAME_S = 1 / 60
_LONGEST_FRAME_S = 0.25  # animations pause through a longer stall rather than jump


class App:
    def __init__(self, quality: str) -> None:
        self.base = open_window(on_screen=True)
        self.base.userExit = self.quit  # what the window's close button calls
        self.lighting = light_up(self.base, quality)
        self.screen: Screen | None = None
        self._next: Callable[[], Screen] | None = None
        self._choices = Choices()
        self._screens_made = 0
        self._done = False
        self._title = TITLE

    def run(self, each_frame: Callable[[float], object] = lambda seconds: None) -> None:
        last = time.monotonic()
        try:
            while not self._done:
                time.sleep(max(last + _FRAME_S - time.monotonic(), 0))
                seconds, last = time.monotonic() - last, time.monotonic()
                self._change_screen()
                if self.screen:
                    self.screen.update(min(seconds, _LONGEST_FRAME_S))
                self.base.task_mgr.step()
                each_frame(seconds)
        finally:
            if self.screen:
                self.screen.destroy()

    def join(self, match: Match, link: Link, layout: Layout) -> None:
        """Play a match whose simulation was started early, to build the pile while the window opened."""
        self._next = lambda: PlayScreen(self, match, link, layout)

    def play(self, match: Match) -> None:
        self._next = lambda: PlayScreen(self, match, Link(match), resolve(match.scene))

    def resume(self, recording: Path) -> None:
        def screen() -> Screen:
            opened = open_recording(recording)
            match = Match.resuming(opened)
            return PlayScreen(self, match, Link(match), opened.setup.layout)

        self._next = screen

    def watch(self, recording: Path | Recording) -> None:
        self._next = lambda: ViewerScreen(
            self, open_recording(recording) if isinstance(recording, Path) else recording
        )

    def menu(self, complaint: str = "") -> None:
        self._next = lambda: MenuScreen(self, self._choices, complaint)

    def refuse(self, reason: str) -> None:
        """Say why a game cannot go on: on the command line if that asked for it, and else in the menu."""
        if self._screens_made <= 1:
            raise InputError(reason)
        if self._next is None:
            self.menu(reason)

    def title(self, text: str) -> None:
        title = f"{plain(text)} – {TITLE}" if text else TITLE
        if title != self._title:
            self._title = title
            self.base.win.request_properties(WindowProperties(title=title))

    def quit(self) -> None:
        self._done = True

    def _change_screen(self) -> None:
        """Between frames, so that no screen is destroyed inside one of its own buttons."""
        if make := self._next:
            if self.screen:
                self.screen.destroy()
            self.screen = self._next = None
            self._screens_made += 1
            try:
                self.screen = make()
            except InputError as error:
                self.refuse(str(error))
