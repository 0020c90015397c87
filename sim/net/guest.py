"""A guest's link to a hosted game. It rejoins by itself, and keeps the recording that comes at the end."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from sim.core.definition import start_game
from sim.core.free_table import TRADED
from sim.core.players import persons_name
from sim.core.records import Checkpoint, Event
from sim.engine import DEFAULT_ENGINE
from sim.engine.geometry import interpolate
from sim.engine.layout import TICKS_PER_SECOND
from sim.errors import InputError
from sim.live.codec import Encoder, from_a_host
from sim.live.protocol import (
    VERSION,
    ClientMessage,
    Dragged,
    Failed,
    Frame,
    Hello,
    HostMessage,
    MoveStarted,
    Notice,
    RecordingPart,
    Welcome,
)
from sim.live.transport import Sender
from sim.net import limits
from sim.net.dialling import HostConnection, UnreachableError, dial, no_answer
from sim.net.invitation import Invitation
from sim.net.keys import ticket_for
from sim.net.recording_copy import RecordingCopy
from sim.net.validation import HostValidator, unusable
from sim.pincher.pointer import Aim, GripPhase, Pointer
from sim.replay.format import Setup
from sim.spelling import one_line

_MOST_FILLED = 12  # Gaps of up to this many ticks are interpolated. In a longer one, the pieces were at rest.
_SLACK_S = 0.06  # This much delay may build up to absorb jitter. Beyond it, frames are played faster.
_CATCHING_UP = 0.5  # While catching up, each frame is shown for this fraction of a tick.
_MOST_BEHIND_S = 0.3  # With more delay than this, frames take no time at all.

_VERDICT_S = 4.0  # The host has this long to take the connection.
_LONGEST_REASON = 300
_RETRY_S = 1.0
_MOST_UNREAD = 20_000  # Once the window has left this many messages unread, no more are read from the host.


class OwnAim:
    """Finds the pointer's aim in a local copy of one move's pile, which is never stepped."""

    def __init__(self, setup: Setup, checkpoint: Checkpoint) -> None:
        # The host may play on an engine that this computer lacks.
        scene = setup.scene.on_engine(DEFAULT_ENGINE)
        physics = setup.layout.physics.replace(engine=DEFAULT_ENGINE)
        game = start_game(scene, setup.seed, setup.layout.replace(physics=physics))
        self._moves = checkpoint.moves
        self._move = game.begin(checkpoint)
        self._controller = game.controller(self._move)
        self._pointer: Pointer | None = None

    def applied_to(self, frame: Frame, pointer: Pointer) -> Frame:
        """Return a frame with the aim of the pointer as it is now, while the pile is as the move found it."""
        if frame.phase is not GripPhase.HOVERING or frame.under_way or frame.move != self._moves:
            return frame
        return frame._replace(aim=self._aim(pointer._replace(pressed=False)) or frame.aim)

    def _aim(self, pointer: Pointer) -> Aim | None:
        if self._controller and pointer != self._pointer:
            self._pointer = pointer
            self._controller.command(pointer)
        return self._controller.aim if self._controller else None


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
            self._last = None  # Poses must not be interpolated across this message.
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


class Guest:
    """The `Link` of a window that has joined a game. All its waiting is done on threads of its own."""

    def __init__(self, invitation: Invitation, name: str, watching: bool = False) -> None:
        """Start to join, or raise InputError if the name is unfit. `setup` says how that went."""
        name = persons_name(name)
        self.connected = False
        self.record: Path | None = None  # This is the guest's copy of the recording, once it has come.
        self._invitation = invitation
        self._hello = Hello(VERSION, name, watching, ticket_for(invitation.code, name))
        self._playout = Playout()
        self._validator: HostValidator | None = None
        self._refusal = ""
        self._answered, self._closed = threading.Event(), threading.Event()
        self._verdict_due_at = time.monotonic() + _VERDICT_S
        self._over = False
        self._connection: HostConnection | None = None
        self._sender: Sender | None = None
        self._own_aim: OwnAim | None = None
        self._pointer: Pointer | None = None
        self._frame: Frame | None = None  # This is the last frame that the window was given.
        threading.Thread(target=self._stay_connected, daemon=True).start()

    @property
    def is_rejoining(self) -> bool:
        """Whether the connection has been lost in a game that is not over."""
        return not (self.connected or self._over)

    def setup(self, wait: bool = False) -> Setup | None:
        """Return the table once the host has let this guest in, and None until then.

        Raises:
            InputError: if the host has said no, or has not answered in a few seconds.
        """
        while wait and not self._answered.wait(0.05) and not self._is_overdue():
            pass
        if self._validator:
            return self._validator.setup
        if self._refusal or self._is_overdue():
            self.close()
            raise InputError(self._refusal or no_answer(self._invitation))
        return None

    def send(self, message: ClientMessage) -> None:
        """Send a message. While the host cannot be reached, it is dropped."""
        if isinstance(message, Pointer | Dragged):
            self._pointer = message if isinstance(message, Pointer) else message.pointer
        if sender := self._sender:
            sender.send(message)

    def received(self) -> Iterator[HostMessage]:
        """Yield the messages that are due: a frame for each tick, and another if the aim has moved."""
        for message in self._playout.due(time.monotonic()):
            if isinstance(message, Frame):
                message = self._frame = self._aimed(message)
            elif isinstance(message, MoveStarted):
                self._frame = None
            yield message
        if self._frame and (aimed := self._aimed(self._frame)).aim != self._frame.aim:
            self._frame = aimed
            yield aimed

    def close(self) -> None:
        """Leave the game."""
        self._closed.set()
        if connection := self._connection:
            connection.close()

    def _is_overdue(self) -> bool:
        return time.monotonic() > self._verdict_due_at

    def _aimed(self, frame: Frame) -> Frame:
        own_aim = self._own_aim
        return own_aim.applied_to(frame, self._pointer) if own_aim and self._pointer else frame

    def _pass_to_window(self, message: HostMessage) -> None:
        self._playout.add(message, time.monotonic())

    def _stay_connected(self) -> None:
        give_up_at = 0.0
        while not self._closed.is_set():
            try:
                connection = dial(self._invitation)
                with connection:
                    self._verdict_due_at = math.inf  # The table may take as long as it keeps coming.
                    self._exchange_messages(connection)
                if self._over and (self.record or self._hello.watching):
                    return
                if not self._validator:
                    raise InputError("The host hung up without an answer.")
                give_up_at = time.monotonic() + limits.REJOIN_S
            except InputError as error:
                if not (isinstance(error, UnreachableError) and time.monotonic() < give_up_at):
                    # It may quote the host, and may be printed.
                    self._refusal = one_line(str(error), _LONGEST_REASON)
                    if not self._over:  # The final score stays up.
                        self._pass_to_window(Failed(self._refusal))
                    self._answered.set()
                    return
            self._closed.wait(_RETRY_S)

    def _exchange_messages(self, connection: HostConnection) -> None:
        """Exchange messages until the connection is lost. Raise InputError if another would be no use."""
        encoder, decoder, copy = Encoder(), from_a_host(), RecordingCopy()

        def send(message: ClientMessage) -> None:
            with suppress(ConnectionClosed):
                connection.send(encoder.encode(message), text=True)

        send(self._hello)
        self._connection, self._sender, self.connected = connection, (sender := Sender(send)), True
        if self._pointer:
            sender.send(self._pointer._replace(pressed=False))
        try:
            while not self._closed.is_set():
                self._receive(decoder.decode(connection.next_message(is_due=not self._validator)), copy)
                while len(self._playout) > _MOST_UNREAD and not self._closed.wait(0.1):
                    pass
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == CloseCode.POLICY_VIOLATION:
                raise InputError(f"The host has dropped you. {closed.rcvd.reason}") from closed
        except TimeoutError:
            if not self._validator:
                raise InputError("The host stopped answering before its table had come.") from None
        except InputError:
            raise
        except Exception as error:  # A game's own checks and its physics each fail in their own way.
            raise InputError(unusable(error)) from error
        finally:
            self._connection, self._sender, self.connected = None, None, False
            sender.send(None)

    def _receive(self, message: HostMessage, copy: RecordingCopy) -> None:
        if isinstance(message, Failed):
            raise InputError(message.text.strip() or "The host has closed the table.")
        if not self._validator:
            if not isinstance(message, Welcome):
                raise ValueError("it did not describe its table")
            self._validator = HostValidator(message)
            self._answered.set()
        message = self._validator.checked(message)
        if isinstance(message, RecordingPart):
            self._keep_recording(message, copy, self._validator.setup.scene.game)
        elif not isinstance(message, Welcome):
            self._pass_to_window(message)
        if isinstance(message, MoveStarted):
            self._over, self._own_aim = message.over, None
            if message.yours and self._validator.setup.layout.pincher:
                self._own_aim = OwnAim(self._validator.setup, message.checkpoint)

    def _keep_recording(self, part: RecordingPart, copy: RecordingCopy, game: str) -> None:
        if self.record or not self._over:
            raise ValueError("it sent a recording out of turn")
        try:
            self.record = copy.add(part, game)
        except InputError as error:
            self._pass_to_window(Notice(f"Your copy of the game was not kept. {error}", is_warning=True))
            raise
        if self.record:
            self._pass_to_window(Notice("A copy of the game is in your library."))
