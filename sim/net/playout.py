"""Turns frames that come seldom and unevenly into one for each tick, at an even pace."""

from collections import deque
from collections.abc import Iterator

from sim.core.free_table import TRADED
from sim.core.records import Event
from sim.engine.geometry import interpolate
from sim.engine.layout import TICKS_PER_SECOND
from sim.live.protocol import Frame, HostMessage, MoveStarted

_MOST_FILLED = 12  # ticks between two frames; a longer gap is a rest, and not a journey
_SLACK_S = 0.06  # that may build up to ride out jitter. Beyond it, frames are played faster
_CATCHING_UP = 0.5  # of a tick, for which each frame is then shown
_MOST_BEHIND_S = 0.3  # beyond it, frames take no time at all


class Playout:
    """Holds messages until they are due, in their order. One thread may add while another takes."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, HostMessage]] = deque()
        self._last: Frame | None = None
        self._due = 0.0

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, message: HostMessage, now: float) -> None:
        """Add a message that has just arrived."""
        if isinstance(message, MoveStarted) or (isinstance(message, Event) and message.kind == TRADED):
            self._last = None  # no piece travels from the last frame to the next
        if not isinstance(message, Frame):
            self._waiting.append((self._due, message))
            return
        last, self._last = self._last or message, message
        gap = message.tick - last.tick
        ticks = gap if 1 < gap <= _MOST_FILLED else 1
        behind_s = self._due - now
        pace = 1 if behind_s < _SLACK_S else _CATCHING_UP if behind_s < _MOST_BEHIND_S else 0
        tick_s = pace / TICKS_PER_SECOND
        for step in range(1, ticks + 1):
            self._due = max(self._due + tick_s, now)
            poses = interpolate(last.poses, message.poses, step / ticks) if step < ticks else message.poses
            self._waiting.append((self._due, message._replace(tick=message.tick - ticks + step, poses=poses)))

    def due(self, now: float) -> Iterator[HostMessage]:
        """Yield the messages whose time has come."""
        for _ in range(len(self._waiting)):
            if self._waiting[0][0] > now:
                return
            yield self._waiting.popleft()[1]
