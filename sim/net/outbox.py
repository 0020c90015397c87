"""Queues the messages for one guest. Adding to it never waits, so a slow guest holds nobody up."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from sim.core.records import Event
from sim.live.codec import Encoder
from sim.live.protocol import Company, Failed, Frame, HostMessage, Impacts, MoveStarted, SetupFrame
from sim.net import limits

_MOST_IMPACTS = 8  # for one frame; no more could be heard
_FAR_BEHIND = 200  # messages, as when a large table is still on its way


class Outbox:
    """Keeps every message in order, except that a frame gives way to a later one until it is due."""

    def __init__(self, overflow: Callable[[], object]) -> None:
        """`overflow` is called if the guest falls too far behind."""
        self._overflow = overflow
        self._waiting: deque[HostMessage] = deque()
        self._frame: Frame | SetupFrame | None = None  # newer than all that waits
        self._impacts = Impacts([])
        self._changed = asyncio.Event()

    def put(self, message: HostMessage) -> None:
        """Add a message. A guest who is far behind is spared the course of the moves that are over."""
        if isinstance(message, MoveStarted) and len(self._waiting) > _FAR_BEHIND:
            self._waiting = deque(
                each for each in self._waiting if not isinstance(each, Frame | Impacts | Event)
            )
        if isinstance(message, Frame | SetupFrame):
            self._frame = message
        elif isinstance(message, Impacts):
            loudest = sorted(
                [*self._impacts.impacts, *message.impacts], key=lambda each: -each.impulse_g_mm_s
            )
            self._impacts = Impacts(loudest[:_MOST_IMPACTS])
        elif len(self._waiting) >= limits.MOST_UNSENT:
            self._overflow()
        else:
            if not isinstance(message, Company):  # which has no place in the order of play
                self._release_frame()
            self._waiting.append(message)
        self._changed.set()

    async def drain(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        """Send messages as they come, until one is `Failed`."""
        encoder, frame_due_at = Encoder(), 0.0
        while True:
            self._changed.clear()
            wait_s = frame_due_at - time.monotonic() if self._frame else None
            if not self._waiting and wait_s is not None and wait_s <= 0:
                self._release_frame()
            if not self._waiting:
                await self._sleep(wait_s)
                continue
            message = self._waiting.popleft()
            data = encoder.encode(message)
            if isinstance(message, Frame | SetupFrame):
                interval_s = max(1 / limits.FRAMES_A_SECOND, len(data) / limits.FRAME_BYTES_A_SECOND)
                frame_due_at = time.monotonic() + interval_s
            await send(data)
            if isinstance(message, Failed):
                return

    def _release_frame(self) -> None:
        if self._frame:
            self._waiting.append(self._frame)
            if self._impacts.impacts:
                self._waiting.append(self._impacts)
            self._frame, self._impacts = None, Impacts([])

    async def _sleep(self, seconds: float | None) -> None:
        if seconds is None:
            await self._changed.wait()
        else:
            await asyncio.sleep(seconds)
