"""Passes the simulation's messages on as each member is to see them, and brings latecomers up to date."""

from collections.abc import Container

from sim.core.inputs import Edit, Input
from sim.engine.inputs import Hold
from sim.live.played_moves import PlayedMove
from sim.live.protocol import EarlierMoves, Failed, Frame, HostMessage, MoveStarted, Notice
from sim.net.roster import Member, Roster
from sim.replay.format import Cause

# A latecomer is told of this many moves, which is more than a game of Dreaming Dragon has.
_MOST_EARLIER = 120


class Relay:
    """Forwards the simulation's messages, and remembers the latest move and frame for whoever joins."""

    def __init__(self, roster: Roster, pieces: Container[str]) -> None:
        self.hand: Member | None = None  # This member is carrying a piece.
        self._roster, self._pieces = roster, pieces
        self._held: str | None = None
        self._earlier: list[PlayedMove] = []  # Earlier moves are kept without their poses.
        self._started: MoveStarted | None = None
        self._frame: Frame | None = None

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return bool(self._started and self._started.over)

    @property
    def can_undo(self) -> bool:
        """Whether a move has been made or is under way."""
        has_moved = self._started and self._started.checkpoint.moves
        return bool(has_moved or (self._frame and self._frame.under_way))

    @property
    def awaited_seat(self) -> int | None:
        """The seat whose person is to make the present move, if any."""
        return self._started.mover if self._started and self._started.yours else None

    def is_to_move(self, member: Member) -> bool:
        """Say whether the present move is a member's to make."""
        started = self._started
        if not (started and started.yours and member.plays):
            return False
        return not self._roster.seating or not {started.mover, *started.seats}.isdisjoint(member.seats)

    def follow_hand(self, member: Member, given: Input | None) -> None:
        """Note whether a member's latest input leaves a piece in their hand. An edit changes nothing."""
        if isinstance(given, Edit):
            return
        self.hand = self._held = None
        if isinstance(given, Hold) and not given.letting_go and given.piece in self._pieces:
            self.hand, self._held = member, given.piece

    def pass_on(self, message: HostMessage) -> None:
        """Send a message of the simulation's to everyone whom it concerns."""
        match message:
            case EarlierMoves(moves):
                self._earlier = [move._replace(clips=()) for move in moves]
            case MoveStarted():
                self._begin(message)
            case Frame():
                self._frame = message
        for member in self._roster.members:
            # The simulation's own words are about the host's computer, and may name its files.
            if member.is_host or not isinstance(message, Notice | Failed):
                member.send(self._as_seen_by(member, message))

    def catch_up(self, member: Member) -> None:
        """Tell a member who has just come how the game stands."""
        if self._started:
            member.send(self._as_seen_by(member, EarlierMoves([])))
            member.send(self._as_seen_by(member, self._started._replace(cause=Cause.SET_UP)))
        if self._frame:
            member.send(self._as_seen_by(member, self._frame))

    def _begin(self, started: MoveStarted) -> None:
        if self._started:
            self._earlier.append(PlayedMove(self._started.checkpoint, "", ()))
        self._earlier = [move for move in self._earlier if move.start.moves < started.checkpoint.moves]
        del self._earlier[:-_MOST_EARLIER]
        self._started, self._frame = started, None
        if self._roster.seating or started.cause is Cause.UNDO:
            self.hand = self._held = None

    def _as_seen_by(self, member: Member, message: HostMessage) -> HostMessage:
        match message:
            case EarlierMoves() if not member.is_host:
                return EarlierMoves(self._earlier[-_MOST_EARLIER:])
            case MoveStarted():
                seats = tuple(seat for seat in message.seats if seat in member.seats)
                return message._replace(yours=self.is_to_move(member), seats=seats)
            case Frame() if not self.is_to_move(member) or self.hand not in (None, member):
                return message._replace(accepts_input=False, phase=None, aim=None, held=self._held)
        return message
