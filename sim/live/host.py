"""Runs a session by the wall clock: takes a client's messages, and tells it what happens."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from sim.core.contest import NO_AIDS
from sim.core.game import IDLE_TICKS, TeamGame, people_asked, waits_for_a_person
from sim.core.inputs import Edit, Input
from sim.engine.geometry import vector
from sim.engine.impacts import ImpactDetector
from sim.engine.inputs import Hold
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.live.codec import ClientPipe
from sim.live.drop_lines import drop_lines
from sim.live.protocol import (
    ClientMessage,
    Dragged,
    Frame,
    FromSeats,
    Hurry,
    Impacts,
    MoveStarted,
    Notice,
    PlayInput,
    SetRunning,
    StandIn,
    Undo,
    Vacate,
)
from sim.pincher.pointer import Pointer, PointerController
from sim.replay.format import Cause
from sim.session.session import Session

_LONGEST_S = 0.25  # A longer frame is a stall, and the pincher should not lag by as much again.

_MOST_WAITING = 60  # A person cannot send more inputs than this in the second that they would take to play.

_MAX_LAG_S = 0.25  # A slow machine plays in slow motion rather than in bursts.
_HURRIED_SPEED = 4


class EvenPointer:
    """The latest pointer, with each frame's drag spread over as many ticks as the frame took.

    The pincher is quick enough to follow every step, so at a low frame rate a slow pull would otherwise
    be a row of small jerks.
    """

    def __init__(self) -> None:
        self._given: Pointer | None = None
        self._goal: Pointer | None = None
        self._ticks_left = 1

    def put(self, pointer: Pointer, seconds: float = 0) -> None:
        """Take in a pointer that has been dragged to where it is over so many seconds."""
        if not (pointer.pressed and self._goal and self._goal.pressed):
            self._given = pointer
        self._goal, self._ticks_left = pointer, max(ticks(min(seconds, _LONGEST_S)), 1)

    def release(self) -> None:
        """Let the button go, wherever the pointer is."""
        if self._goal:
            self.put(self._goal._replace(pressed=False))

    def take(self) -> Pointer | None:
        """Return the pointer for the coming tick, or None until there has been one."""
        if self._given and self._goal and self._ticks_left > 1:
            step = np.subtract(self._goal.drag_mm, self._given.drag_mm) / self._ticks_left
            self._given = self._goal._replace(drag_mm=vector(self._given.drag_mm + step))
            self._ticks_left -= 1
        else:
            self._given = self._goal
        return self._given


class InputQueue:
    """One move's inputs from a person, waiting for their ticks."""

    def __init__(self, controller: PointerController | None) -> None:
        self.controller = controller
        self._waiting: deque[Input] = deque(maxlen=_MOST_WAITING)
        self._hold: Hold | None = None

    def put(self, given: Input) -> None:
        """Queue an input. Each gets a tick, except a place on a drag that a later one has overtaken."""
        match self._waiting[-1] if self._waiting else None, given:
            case Hold(letting_go=False), Hold(letting_go=False):
                self._waiting[-1] = given
            case _:
                self._waiting.append(given)

    def let_go(self) -> None:
        """Forget what waits, and set down any piece that is carried."""
        self._waiting.clear()
        self._hold = None

    def take(self, pointer: Pointer | None) -> Input | None:
        """Return the next input that waits, or else the pointer's command, or else the hold that lasts."""
        if not self._waiting:
            return self.controller.command(pointer) if self.controller else self._hold
        given = self._waiting.popleft()
        if not isinstance(given, Edit):  # An edit does not interrupt a drag.
            self._hold = given if isinstance(given, Hold) else None
        return given


class Host:
    """The loop that steps one session sixty times a second, for one client."""

    def __init__(self, session: Session, client: ClientPipe, may_undo: bool = True) -> None:
        self._session = session
        self._may_undo = may_undo
        self._client = client
        self._running = False
        self._hurried = False
        self._next_tick_at = 0.0
        # Each seat has a pointer. The one under None belongs to a window that plays every seat.
        self._pointers: dict[int | None, EvenPointer] = defaultdict(EvenPointer)
        self._mover: int | None = None
        self._asked: tuple[int, ...] = ()  # The people in these seats may make the move.
        self._persons_move = False
        self._inputs = InputQueue(None)
        self._stand_in: Iterator[Input] | None = None  # This bot finishes a move that a person began.
        self._last_sent: tuple[object, ...] = ()
        self._impacts = ImpactDetector(session.move.world)
        self._idle_ticks = 0

    def run(self, cause: Cause) -> None:
        """Serve the client until its connection raises EOFError."""
        self._start_move(cause)
        while True:
            ticking = self._running and not self._session.over and self._idle_ticks < IDLE_TICKS
            if self._client.poll(max(self._next_tick_at - time.monotonic(), 0) if ticking else None):
                self._handle(self._client.recv())
            else:
                rate = TICKS_PER_SECOND * (_HURRIED_SPEED if self._hurried and not self._persons_move else 1)
                self._next_tick_at = max(self._next_tick_at, time.monotonic() - _MAX_LAG_S) + 1 / rate
                self._step()

    def _handle(self, message: ClientMessage) -> None:
        if self._idle_ticks:  # Nothing is moving, so the answer need not wait for the next tick.
            self._next_tick_at = time.monotonic()
        self._idle_ticks = 0
        match message:
            case Pointer() | Dragged() | PlayInput():
                self._take(message, None)
            case FromSeats(seats, inner):
                for seat in seats:
                    self._take(inner, seat)
            case Vacate(seat):
                self._vacate(seat)
            case StandIn(seat, bot):
                self._session.set_stand_in(seat, bot)
                if bot and seat == self._mover and self._persons_move:
                    self._hand_to_a_bot(bot)
            case SetRunning(running):
                self._running, self._next_tick_at = running, time.monotonic()
            case Hurry(on):
                self._hurried = on
            case Undo() if not self._may_undo:
                self._client.send(Notice(NO_AIDS))
            case Undo():
                if self._session.undo_to_a_person():
                    self._start_move(Cause.UNDO)
                else:
                    self._client.send(Notice("There is nothing to undo."))

    def _take(self, message: Pointer | Dragged | PlayInput, seat: int | None) -> None:
        match message:
            case Pointer():
                self._pointers[seat].put(message)
            case Dragged(pointer, seconds):
                self._pointers[seat].put(pointer, seconds)
            case PlayInput(move, given) if move == self._session.checkpoint.moves:
                if seat is None or self._may_give(seat, given):
                    self._inputs.put(given)

    def _may_give(self, seat: int, given: Input) -> bool:
        game, checkpoint = self._session.game, self._session.checkpoint
        return seat in self._asked and (
            not isinstance(game, TeamGame) or game.allows(checkpoint, seat, given)
        )

    def _vacate(self, seat: int | None) -> None:
        """Let go of whatever a seat's player holds. Nothing that has happened is taken back."""
        if pointer := self._pointers.get(seat):
            pointer.release()
        if seat not in (self._mover, *self._asked) or not self._persons_move:
            return
        # To set a model down would make a decision that its player had not yet made.
        if seat is not None and not self._inputs.controller and self._is_unbegun:
            self._restart_move()
        else:
            self._inputs.let_go()

    def _hand_to_a_bot(self, kind: str) -> None:
        """Have a bot play a person's move, from as far as they have got."""
        session = self._session
        if self._is_unbegun:
            self._restart_move()
        elif session.move.accepts_input:
            self._stand_in = session.game.bot(session.checkpoint, session.move.world, kind)
            self._persons_move = False

    @property
    def _is_unbegun(self) -> bool:
        """Whether the move could start again with nothing lost and nothing learnt."""
        return self._session.move.accepts_input and not self._session.move.under_way

    def _restart_move(self) -> None:
        self._session.restart_move()
        self._start_move(Cause.SET_UP)  # Nothing was undone, so the windows are not told of an undo.

    def _next_input(self) -> Input | None:
        pointer = (self._pointers.get(self._mover) or self._pointers[None]).take()
        return next(self._stand_in) if self._stand_in else self._inputs.take(pointer)

    def _step(self) -> None:
        session, move = self._session, self._session.move
        number = session.checkpoint.moves
        events = session.step(self._next_input() if move.accepts_input else None)
        in_control = self._persons_move and move.accepts_input
        frame = Frame(session.tick, move.world.poses, number, move.under_way, in_control)
        if in_control and (controller := self._inputs.controller):
            frame = frame._replace(phase=controller.phase, aim=controller.aim)
        self._idle_ticks = self._idle_ticks + 1 if in_control and move.world.asleep and not events else 0
        if (shown := (frame.poses.tobytes(), *frame[2:])) != self._last_sent:
            self._last_sent, self._idle_ticks = shown, 0
            # A move that has just ended has closed its world.
            self._client.send(frame if move.result else frame._replace(drop_lines=drop_lines(move.world)))
        for event in events:
            self._client.send(event)
        if session.move is not move:
            self._start_move(Cause.PLAYED)
        elif impacts := self._impacts.read():
            self._client.send(Impacts(impacts))

    def _start_move(self, cause: Cause) -> None:
        game, checkpoint, move = self._session.game, self._session.checkpoint, self._session.move
        self._mover = game.mover(checkpoint)
        self._persons_move = waits_for_a_person(game, checkpoint) and not self._session.bot_is_moving
        self._asked = people_asked(game, checkpoint) if self._persons_move else ()
        self._inputs = InputQueue(game.controller(move) if self._persons_move else None)
        self._stand_in = None
        self._impacts, self._idle_ticks = ImpactDetector(move.world), 0
        pause = 0 if self._persons_move or self._hurried else game.bot_pause_s
        self._next_tick_at = time.monotonic() + pause
        self._last_sent = ()
        lines, over = game.score_lines(checkpoint), game.is_over(checkpoint)
        started = MoveStarted(checkpoint, cause, move.world.poses, lines, over, self._mover)
        self._client.send(started._replace(yours=self._persons_move, seats=self._asked))
