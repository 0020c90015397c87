"""Draws the window only when its picture would differ, whatever is shown in it."""

import time
from typing import Any

from panda3d.core import UpdateSeq

# Panda3D does not say when a window is uncovered, so even a still picture is drawn again now and then.
_REFRESH_S = 2.0
_REFRESH_SHARE = 0.01  # of the time, at most


class Canvas:
    def __init__(self, base: Any) -> None:
        self.frames_drawn = 0
        self._base = base
        self._pointer: tuple[float, ...] = ()
        self._shown: tuple[int, ...] = ()
        self._refresh_at = 0.0
        base.task_mgr.remove("igLoop")  # which would draw at every step

    def listen(self) -> bool:
        """Fetch what the mouse and keys have done, and say whether they have done anything."""
        engine, window = self._base.graphics_engine, self._base.win
        # Panda3D fetches events only in rendering a frame, so it is given one with nothing to draw.
        active = [output for output in engine.windows if output.is_active()]
        for output in active:
            output.set_active(False)
        engine.render_frame()
        for output in active:
            output.set_active(True)
        pointer = window.get_pointer(0)
        was, self._pointer = self._pointer, (pointer.x, pointer.y, pointer.in_window)
        return was != self._pointer or bool(window.get_input_device(0).has_button_event())

    def draw(self, regardless: bool) -> bool:
        """Says whether anything had changed."""
        started = time.monotonic()
        changed = regardless or self._versions() != self._shown
        if changed or started > self._refresh_at:
            self._base.graphics_engine.render_frame()
            self._base.graphics_engine.flip_frame()  # now, and not as the next frame starts
            self.frames_drawn += 1
            self._shown = self._versions()
            self._refresh_at = started + max(
                _REFRESH_S, min((time.monotonic() - started) / _REFRESH_SHARE, 30)
            )
        return changed

    def _versions(self) -> tuple[int, ...]:
        """A node's bounds get a new version when anything under it is moved, painted, hidden or added."""
        base, versions = self._base, []
        for root in (base.render, base.render2d):
            root.node().get_bounds(version := UpdateSeq())
            versions.append(version.get_seq())
        return (*versions, *base.win.size)
