"""The simulation's side: obeys orders, ticks by the wall clock, and reports."""

import signal
import time
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection

from sim.engine.fingers import Hold
from sim.engine.impacts import Impacts
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.errors import InputError
from sim.games.dreaming_dragon.egg_hand import EggHand
from sim.games.dreaming_dragon.game import EggMove
from sim.games.dreaming_dragon.hand import Hand, Pointer
from sim.games.game import Input
from sim.live.messages import Act, Began, Building, Frame, Knocks, Match, Notice, Order, Refused, Run, Undo
from sim.replay.format import Cause
from sim.replay.recording import open_recording
from sim.replay.session import Session

_MAX_LAG_S = 0.25  # a slow machine plays in slow motion rather than in bursts
_DOZE_TICKS = ticks(2)  # after this long asleep and unchanged, only an order can change anything


def serve(orders: Connection, reports: Connection, match: Match) -> None:
    """Play a match until the window hangs up or dies; either way the recording is closed properly."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to answer

    def warn(text: str) -> None:
        reports.send(Notice(text, is_warning=True))

    with suppress(EOFError, ConnectionError):
        try:
            if match.resume:
                session = Session.resumed(open_recording(match.resume), match.record, warn)
            else:
                scene, seed, players, record, *_ = match
                session = Session.new(
                    scene, seed, players, record, warn, lambda at: reports.send(Building(at))
                )
        except InputError as error:
            reports.send(Refused(str(error)))
            return
        with session:
            Host(session, orders, reports).run(Cause.RESUME if match.resume else Cause.SET_UP)


class Host:
    def __init__(self, session: Session, orders: Connection, reports: Connection) -> None:
        self._session = session
        self._orders = orders
        self._reports = reports
        self._running = False
        self._due = 0.0
        self._pointer: Pointer | None = None
        self._hand: Hand | None = None
        self._person = False
        self._inputs: deque[Input] = deque()
        self._hold: Hold | None = None
        self._shown: tuple[object, ...] = ()
        self._impacts = Impacts(session.move.world)
        self._idle_ticks = 0

    def run(self, cause: Cause) -> None:
        self._announce(cause)
        while True:
            ticking = self._running and not self._session.over and self._idle_ticks < _DOZE_TICKS
            if self._orders.poll(max(self._due - time.monotonic(), 0) if ticking else None):
                self._obey(self._orders.recv())
            else:
                self._due = max(self._due, time.monotonic() - _MAX_LAG_S) + 1 / TICKS_PER_SECOND
                self._step()

    def _obey(self, order: Order) -> None:
        if self._idle_ticks:  # nothing is moving, so the answer need not wait for the next tick
            self._due = time.monotonic()
        self._idle_ticks = 0
        match order:
            case Pointer():
                self._pointer = order
            case Act(move, given) if move == self._session.checkpoint.moves:
                self._take(given)
            case Run(running):
                self._running, self._due = running, time.monotonic()
            case Undo():
                self._undo()

    def _take(self, given: Input) -> None:
        """Each input gets a tick, except a place on a drag that a later one has overtaken."""
        match self._inputs[-1] if self._inputs else None, given:
            case Hold(letting_go=False), Hold(letting_go=False):
                self._inputs[-1] = given
            case _:
                self._inputs.append(given)

    def _input(self) -> Input | None:
        if self._hand and not self._inputs:
            return self._hand.command(self._pointer)
        if not self._inputs:
            return self._hold
        given = self._inputs.popleft()
        self._hold = given if isinstance(given, Hold) else None
        return given

    def _undo(self) -> None:
        """Go back past the bots' moves, since a bot would only make its move again."""
        session = self._session
        if not session.undo():
            self._reports.send(Notice("There is nothing to undo."))
            return
        waits = session.game.waits_for_a_person
        while not waits(session.checkpoint) and any(map(waits, session.history)):
            session.undo()
        self._announce(Cause.UNDO)

    def _step(self) -> None:
        session, move = self._session, self._session.move
        number = session.checkpoint.moves
        events = session.step(self._input() if move.listening else None)
        listening = self._person and move.listening
        frame = Frame(session.tick, move.world.poses, number, move.under_way, listening)
        if self._hand and listening:
            frame = frame._replace(stage=self._hand.stage, aim=self._hand.aim)
        self._idle_ticks = self._idle_ticks + 1 if listening and move.world.asleep and not events else 0
        if (shown := (frame.poses.tobytes(), *frame[2:])) != self._shown:
            self._shown, self._idle_ticks = shown, 0
            self._reports.send(frame)
        for event in events:
            self._reports.send(event)
        if session.move is not move:
            self._announce(Cause.PLAYED)
        elif impacts := self._impacts.read():
            self._reports.send(Knocks(impacts))

    def _announce(self, cause: Cause) -> None:
        session, world = self._session, self._session.move.world
        self._person = session.game.waits_for_a_person(session.checkpoint)
        hand = EggHand if isinstance(session.move, EggMove) else Hand
        self._hand = hand(world) if self._person and world.pincher else None
        self._impacts, self._idle_ticks = Impacts(world), 0
        self._inputs.clear()
        self._hold = None
        self._due = time.monotonic() + (0 if self._person else session.game.bot_pause_s)
        self._shown = ()
        standing = session.game.standing(session.checkpoint)
        self._reports.send(Began(session.checkpoint, cause, world.poses, standing))
