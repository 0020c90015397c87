"""Measures how a player pulls a lizard: how fast, and whether from the side. Needs no Panda3D."""

import math
from collections import deque

from sim.engine.geometry import Vector
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.live.protocol import Frame
from sim.view.input.pincher_controls import SIDE_GRIP_DEG, pincher_pose

JERK_MM_S = 160.0  # three times the pace of a careful lift

_SPAN_TICKS = ticks(0.2)  # a mouse moves in steps, so speed is judged over this long
_PULL_MM = 40.0  # farther out, the lizard has left the pile, and speed does no harm there


class Pull:
    """One grip's speed and tilt, from the frames in which it holds a lizard."""

    def __init__(self, layout: Layout) -> None:
        self.speed_mm_s = 0.0
        self.jerked = False
        self.from_the_side = False
        self._layout = layout
        self._start: Vector | None = None
        self._lately: deque[tuple[int, Vector]] = deque()

    def watch(self, frame: Frame) -> None:
        """Take in a frame in which the lizard is gripped."""
        now = pincher_pose(self._layout, frame.poses)
        if now is None or (self._lately and self._lately[-1][0] == frame.tick):
            return
        if self._start is None:
            self._start, self.from_the_side = now.tip, now.lean_deg >= SIDE_GRIP_DEG
        self._lately.append((frame.tick, now.tip))
        while len(self._lately) > 1 and frame.tick - self._lately[1][0] >= _SPAN_TICKS:
            self._lately.popleft()
        tick, was = self._lately[0]
        self.speed_mm_s = math.dist(was, now.tip) * TICKS_PER_SECOND / max(frame.tick - tick, _SPAN_TICKS)
        self.jerked |= self.speed_mm_s > JERK_MM_S and math.dist(was, self._start) < _PULL_MM
