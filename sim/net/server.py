"""The WebSocket server of a shared table: it checks each connection's code, greeting, sizes and rate."""

import asyncio
import hmac
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.extensions.permessage_deflate import ServerPerMessageDeflateFactory
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from sim.core.records import Event
from sim.errors import InputError
from sim.files.reading import describe_os_error
from sim.live.codec import Decoder, Encoder, OtherVersionError, ProtocolError, from_a_client
from sim.live.protocol import (
    VERSION,
    ClientMessage,
    Company,
    Failed,
    Frame,
    Hello,
    HostMessage,
    Impacts,
    MoveStarted,
    SetupFrame,
)
from sim.net import limits
from sim.net.invitation import Address
from sim.net.room import Room
from sim.net.roster import Member

_MOST_IMPACTS = 8  # No more impacts than this could be heard in one frame.
_FAR_BEHIND = 200  # A guest is far behind when this many messages wait, as while a large table is on its way.

# The library would print a traceback for each stranger's junk.
QUIET = logging.Logger("websockets", logging.CRITICAL + 1)

_CLOSING_S = 1.0
# Messages wait their turn, so only pongs that are never read can fill this many bytes.
_MOST_BUFFERED = 2**20


class Outbox:
    """Keeps every message in order, except that a frame gives way to a later one until it is due."""

    def __init__(self, overflow: Callable[[], object]) -> None:
        """`overflow` is called if the guest falls too far behind."""
        self._overflow = overflow
        self._waiting: deque[HostMessage] = deque()
        self._frame: Frame | SetupFrame | None = None  # This frame is newer than every message that waits.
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
            if not isinstance(message, Company):  # A `Company` has no place in the order of play.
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


class _TokenBucket:
    """Allows so many a second, with some in hand for a burst."""

    def __init__(self, a_second: float, burst: float) -> None:
        self._a_second, self._burst = a_second, burst
        self._left, self._at = burst, time.monotonic()

    def spend(self, amount: float) -> bool:
        now = time.monotonic()
        self._left, self._at = min(self._left + (now - self._at) * self._a_second, self._burst), now
        if amount > self._left:
            return False
        self._left -= amount
        return True


class _Connection(ServerConnection):
    """A connection that counts as a stranger's until it is admitted, and whose bytes are rationed."""

    strangers: dict["_Connection", None]  # The oldest connection comes first.
    heard_at = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        # Pings and fragments never become messages, so only bytes can limit them.
        self._bytes = _TokenBucket(limits.GUEST_BYTES_A_SECOND, 3 * limits.GUEST_BYTES_A_SECOND)
        self.strangers[self] = None
        if len(self.strangers) > limits.MOST_STRANGERS:
            del self.strangers[oldest := next(iter(self.strangers))]
            oldest.transport.abort()

    def data_received(self, data: bytes) -> None:
        self.heard_at = time.monotonic()
        if self._bytes.spend(len(data)) and self.transport.get_write_buffer_size() < _MOST_BUFFERED:
            super().data_received(data)
        else:
            self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.strangers.pop(self, None)
        super().connection_lost(exc)


class GuestServer:
    """Lets guests who have the code into a room, and carries their messages."""

    def __init__(self, room: Room, code: str) -> None:
        self._room, self._code = room, code.encode()
        self._strangers: dict[_Connection, None] = {}
        self._joins = _TokenBucket(limits.JOINS_A_SECOND, limits.JOINS_AT_ONCE)

    async def open(self, address: Address) -> Server:
        """Start listening, or raise InputError."""

        def connection(*arguments: Any, **keywords: Any) -> _Connection:
            made = _Connection(*arguments, **keywords)
            made.strangers = self._strangers
            return made

        try:
            return await serve(
                self._serve_guest,
                *address,
                origins=[None],  # No web page that the host has open can connect.
                compression=None,
                extensions=[ServerPerMessageDeflateFactory(compress_settings={"level": 3})],
                process_request=self._check_code,
                server_header=None,
                open_timeout=limits.GREETING_S,
                ping_interval=limits.PING_S,
                ping_timeout=None,  # A ping may wait behind a large table, so any bytes count as life.
                close_timeout=_CLOSING_S,
                max_size=limits.GUEST_MESSAGE_BYTES,
                logger=QUIET,
                create_connection=connection,  # type: ignore[arg-type]
            )
        except (OSError, UnicodeError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else "that is no host's name"
            raise InputError(f"Cannot listen at {address}: {cause}. Choose another with --listen.") from error

    async def _check_code(self, connection: ServerConnection, request: Request) -> Response | None:
        given = request.path.rpartition("/")[2].lower()  # A proxy may leave its own path in front.
        if hmac.compare_digest(given.encode(errors="replace"), self._code):
            return None
        await asyncio.sleep(limits.WRONG_CODE_S)
        return connection.respond(HTTPStatus.FORBIDDEN, "Wrong code.\n")

    async def _serve_guest(self, connection: ServerConnection) -> None:
        assert isinstance(connection, _Connection), "`open` makes no other"
        decoder, outbox = from_a_client(), Outbox(connection.transport.abort)
        with suppress(ConnectionClosed, TimeoutError):
            try:
                hello = decoder.decode(await asyncio.wait_for(connection.recv(), limits.GREETING_S))
                if not isinstance(hello, Hello):
                    raise ProtocolError("it is no greeting")
                # Joins are rate-limited, since each guest is sent the whole table.
                if not self._joins.spend(1):
                    return  # No answer is sent, so that a guest who is rejoining tries again.
                member = self._room.admit(hello, outbox.put)
            except (InputError, ProtocolError) as error:
                await connection.send(Encoder().encode(Failed(_refusal(error))), text=True)
                return
            self._strangers.pop(connection, None)
            tasks = [
                asyncio.create_task(self._receive(connection, decoder, member)),
                asyncio.create_task(_send(connection, outbox)),
                asyncio.create_task(_abort_when_silent(connection)),
            ]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                self._room.leave(member)
                for task in tasks:
                    task.cancel()
                for outcome in await asyncio.gather(*tasks, return_exceptions=True):
                    if isinstance(outcome, Exception):
                        raise outcome

    async def _receive(
        self, connection: _Connection, decoder: Decoder[ClientMessage], member: Member
    ) -> None:
        allowance = _TokenBucket(limits.GUEST_MESSAGES_A_SECOND, limits.GUEST_BURST)
        try:
            async for data in connection:
                if not allowance.spend(1):
                    raise ProtocolError("there are too many")
                self._room.hear(member, decoder.decode(data))
        except ProtocolError as error:
            self._room.leave(member)
            await connection.close(CloseCode.POLICY_VIOLATION, f"A message was refused: {error}.")


async def _send(connection: ServerConnection, outbox: Outbox) -> None:
    sent, size = 0, limits.FRAGMENT_BYTES

    async def send(data: bytes) -> None:
        nonlocal sent
        sent += len(data)
        parts = (data[start : start + size] for start in range(0, len(data), size))
        await connection.send(parts if len(data) > size else data, text=True)

    await outbox.drain(send)
    # The guest hangs up on reading the last. Closing first could lose what is still on its way.
    await asyncio.sleep(limits.farewell_s(sent))


async def _abort_when_silent(connection: _Connection) -> None:
    while time.monotonic() - connection.heard_at < limits.SILENCE_S:
        await asyncio.sleep(limits.PING_S / 2)
    connection.transport.abort()


def _refusal(error: ValueError) -> str:
    if isinstance(error, OtherVersionError):
        return (
            f"The host speaks protocol version {VERSION}, and you another. Install the same release on both."
        )
    return str(error) if isinstance(error, InputError) else f"The greeting was refused: {error}."
