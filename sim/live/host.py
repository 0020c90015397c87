"""Runs a session by the wall clock: takes a client's messages, and tells it what happens."""

import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from sim.core.game import waits_for_a_person
from sim.core.pointer import Pointer
from sim.engine.impacts import ImpactDetector
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import prepare_colliders
from sim.errors import InputError
from sim.live.drop_lines import drop_lines
from sim.live.even_pointer import EvenPointer
from sim.live.input_queue import InputQueue
from sim.live.played_moves import played_moves
from sim.live.protocol import (
    ClientMessage,
    Dragged,
    EarlierMoves,
    Failed,
    Frame,
    Impacts,
    MoveStarted,
    Notice,
    PlayInput,
    SetRunning,
    SetupFrame,
    Undo,
)
from sim.replay.format import Cause
from sim.replay.recording import open_recording
from sim.session.match import Match
from sim.session.session import Session

_MAX_LAG_S = 0.25  # a slow machine plays in slow motion rather than in bursts
_IDLE_TICKS = ticks(2)  # after this long asleep and unchanged, only a message can change anything


def serve(from_client: Connection, to_client: Connection, match: Match) -> None:
    """Play a match until the client hangs up or dies; either way the recording is closed properly."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer
    with suppress(EOFError, ConnectionError):
        try:
            if match.resume:
                to_client.send(EarlierMoves(played_moves(open_recording(match.resume))))
            session = match.open_session(
                warn=lambda text: to_client.send(Notice(text, is_warning=True)),
                watch=lambda poses: to_client.send(SetupFrame(poses)),
            )
        except InputError as error:
            to_client.send(Failed(str(error)))
            return
        with session:
            prepare_colliders(session.game.layout)
            Host(session, from_client, to_client).run(Cause.RESUME if match.resume else Cause.SET_UP)


class Host:
    """The loop that steps one session sixty times a second, for one client."""

    def __init__(self, session: Session, from_client: Connection, to_client: Connection) -> None:
        self._session = session
        self._from_client = from_client
        self._to_client = to_client
        self._running = False
        self._next_tick_at = 0.0
        self._pointer = EvenPointer()
        self._persons_move = False
        self._inputs = InputQueue(None)
        self._last_sent: tuple[object, ...] = ()
        self._impacts = ImpactDetector(session.move.world)
        self._idle_ticks = 0

    def run(self, cause: Cause) -> None:
        """Serve the client until its connection raises EOFError."""
        self._start_move(cause)
        while True:
            ticking = self._running and not self._session.over and self._idle_ticks < _IDLE_TICKS
            if self._from_client.poll(max(self._next_tick_at - time.monotonic(), 0) if ticking else None):
                self._handle(self._from_client.recv())
            else:
                self._next_tick_at = (
                    max(self._next_tick_at, time.monotonic() - _MAX_LAG_S) + 1 / TICKS_PER_SECOND
                )
                self._step()

    def _handle(self, message: ClientMessage) -> None:
        if self._idle_ticks:  # nothing is moving, so the answer need not wait for the next tick
            self._next_tick_at = time.monotonic()
        self._idle_ticks = 0
        match message:
            case Pointer():
                self._pointer.put(message)
            case Dragged(pointer, seconds):
                self._pointer.put(pointer, seconds)
            case PlayInput(move, given) if move == self._session.checkpoint.moves:
                self._inputs.put(given)
            case SetRunning(running):
                self._running, self._next_tick_at = running, time.monotonic()
            case Undo():
                if self._session.undo_to_a_person():
                    self._start_move(Cause.UNDO)
                else:
                    self._to_client.send(Notice("There is nothing to undo."))

    def _step(self) -> None:
        session, move = self._session, self._session.move
        number = session.checkpoint.moves
        events = session.step(self._inputs.take(self._pointer.take()) if move.accepts_input else None)
        in_control = self._persons_move and move.accepts_input
        frame = Frame(session.tick, move.world.poses, number, move.under_way, in_control)
        if in_control and (controller := self._inputs.controller):
            frame = frame._replace(phase=controller.phase, aim=controller.aim)
        self._idle_ticks = self._idle_ticks + 1 if in_control and move.world.asleep and not events else 0
        if (shown := (frame.poses.tobytes(), *frame[2:])) != self._last_sent:
            self._last_sent, self._idle_ticks = shown, 0
            # A move that has just ended has closed its world.
            self._to_client.send(frame if move.result else frame._replace(drop_lines=drop_lines(move.world)))
        for event in events:
            self._to_client.send(event)
        if session.move is not move:
            self._start_move(Cause.PLAYED)
        elif impacts := self._impacts.read():
            self._to_client.send(Impacts(impacts))

    def _start_move(self, cause: Cause) -> None:
        game, checkpoint, move = self._session.game, self._session.checkpoint, self._session.move
        self._persons_move = waits_for_a_person(game, checkpoint)
        self._inputs = InputQueue(game.controller(move) if self._persons_move else None)
        self._impacts, self._idle_ticks = ImpactDetector(move.world), 0
        self._next_tick_at = time.monotonic() + (0 if self._persons_move else game.bot_pause_s)
        self._last_sent = ()
        lines, over = game.score_lines(checkpoint), game.is_over(checkpoint)
        self._to_client.send(MoveStarted(checkpoint, cause, move.world.poses, lines, over))
