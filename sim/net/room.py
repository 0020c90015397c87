"""A shared table: it stands between many windows and one simulation, and decides what each may do and see.

It touches no socket and keeps no clock of its own, and all of it runs on one thread.
"""

import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import count

from sim.core.contest import NO_AIDS
from sim.live.protocol import (
    Answer,
    ClientMessage,
    Company,
    Dragged,
    Failed,
    FromSeats,
    GiveToBot,
    Hello,
    HostMessage,
    Hurry,
    MoveStarted,
    Notice,
    Pause,
    PlayInput,
    Question,
    Request,
    SetRunning,
    StandIn,
    Undo,
    Vacate,
    Welcome,
)
from sim.net import limits
from sim.net.relay import Relay
from sim.net.roster import Member, Roster
from sim.pincher.pointer import Pointer

_JITTER_S = 0.08  # A guest's drag is spread over at least this long, or late messages would jerk the pincher.


@dataclass
class Vote:
    """One open request."""

    number: int
    request: Request
    asker: Member
    awaited: set[Member]
    lapses_at: float

    def as_seen_by(self, member: Member | None) -> Question:
        """Return the question, saying whether this member has still to answer it."""
        return Question(self.number, self.request, self.asker.name, member in self.awaited)


def voters(members: Collection[Member], asker: Member) -> set[Member]:
    """Return those who must agree to a request."""
    return {member for member in members if member.plays and member is not asker}


class Room:
    """Admits members, passes on the inputs that are theirs to give, and asks for consent where it is due."""

    def __init__(
        self,
        welcome: Welcome,
        roster: Roster,
        start: Callable[[], Callable[[ClientMessage], None]],
        bot_after_s: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`start` starts the simulation once the seats are taken, and returns what sends it a message."""
        self.roster = roster
        self.relay = Relay(roster, welcome.setup.layout.rows)
        # This is called when the people at the table change.
        self.on_change: Callable[[], object] = lambda: None
        self._welcome, self._start, self._bot_after_s, self._clock = welcome, start, bot_after_s, clock
        self._simulation: Callable[[ClientMessage], None] | None = None
        self._vote: Vote | None = None
        self._numbers = count(1)
        self._paused = False
        self._away_since: dict[int, float] = {}
        self._hand_taken_at = self._hand_moved_at = 0.0
        self._refused_at: dict[str, float] = {}  # The time of each refusal is kept by the asker's ticket.
        self._checked_at = clock()
        self._waited_s = 0.0  # A guest has held the present move up for this long.
        self._waited_for_move = 0

    def open(self) -> None:
        """Start the game if no seat is waiting, and tell everyone who is here."""
        if self._simulation is None and self.roster.is_full:
            self._simulation = self._start()
            self._simulation(SetRunning(True))
        self._away_since = {seat: self._away_since.get(seat, self._clock()) for seat in self.roster.absent()}
        self._announce()
        self.on_change()

    def company(self, reader: Member | None = None) -> Company:
        """Return who is here, as one member is to see it."""
        question, hand = self._vote.as_seen_by(reader) if self._vote else None, self.relay.hand
        people = tuple(self.roster.people(reader))
        return Company(
            people, self._simulation is not None, self._paused, question, hand.name if hand else ""
        )

    def admit(self, hello: Hello, send: Callable[[HostMessage], None]) -> Member:
        """Let a guest in and bring them up to date, or raise InputError with the reason why not."""
        earlier = self.roster.earlier_window(hello)
        # A seat keeps its name once the game has begun, so a watcher of that name is refused below.
        if earlier and not (hello.watching and earlier.seats and self._simulation):
            earlier.send(Failed("You have joined this game from another window."))
            self.leave(earlier)
        member = self.roster.admit(hello, send)
        send(self._welcome)
        send(self.company(member))
        for seat in member.seats:
            self._tell_simulation(StandIn(seat, None))
        self.relay.catch_up(member)
        if member.plays:
            self._refuse_vote(f"{member.name} has joined, so ask again.")
        self.open()
        return member

    def leave(self, member: Member) -> None:
        """Let a member go. In a game that has begun their seat waits, and what they hold is let go."""
        if member not in self.roster.members:
            return
        self.roster.members.remove(member)
        for seat in member.seats:
            if self._simulation:
                self._simulation(Vacate(seat))
            else:
                self.roster.free(seat)
        self._empty_hand(member)
        if member.plays:
            self._refuse_vote(f"{member.name} has left.")
        if self._paused and not any(each.plays for each in self.roster.members):
            self._set_paused(False)  # Nobody is left who could end the pause.
        self.open()

    def hear(self, member: Member, message: ClientMessage) -> None:
        """Act on a member's message if it is theirs to send, and otherwise ignore it."""
        if member not in self.roster.members:
            return
        if isinstance(message, GiveToBot) and member.is_host:
            self._give_to_a_bot(message.seat)
        if not (member.plays and self._simulation) or self.relay.over:
            if isinstance(message, Undo):
                member.send(Notice("The game is over." if self.relay.over else "Only a player can undo."))
            return
        match message:
            case Dragged(pointer, seconds) if not member.is_host:
                self._simulation(FromSeats(member.seats, Dragged(pointer, max(seconds, _JITTER_S))))
            case Pointer() | Dragged():
                self._simulation(FromSeats(member.seats, message))
            case PlayInput() if not self._paused:
                self._play(member, message)
            case Hurry():
                self._simulation(message)
            case Undo():
                self._ask_to_undo(member)
            case Pause(True) if not self._paused:
                self._ask(member, "pause")
            case Pause(False):
                self._go_on(member)
            case Answer(number, agrees) if self._vote and self._vote.number == number:
                self._answer(member, self._vote, agrees)

    def from_simulation(self, message: HostMessage) -> None:
        """Pass the simulation's message on to everyone."""
        hand = self.relay.hand
        self.relay.pass_on(message)
        # A move that only starts again, as it may when its player drops out, has still been waited for.
        if isinstance(message, MoveStarted) and message.checkpoint.moves != self._waited_for_move:
            self._waited_s, self._waited_for_move = 0, message.checkpoint.moves
        if isinstance(message, MoveStarted) and self._vote and self._vote.request == "undo":
            self._refuse_vote("The game has moved on, so nothing is undone.")
        elif self.relay.hand is not hand:
            self._announce()

    def check_timeouts(self) -> None:
        """Let a question lapse, and have a bot play for a guest who holds the game up. Call it often."""
        now = self._clock()
        if self._vote and now >= self._vote.lapses_at:
            self._refused_at[self._vote.asker.ticket] = now
            self._refuse_vote("Not everyone answered in time.")
        for seat, since in tuple(self._away_since.items()):
            if self._simulation and self._bot_after_s is not None and now - since >= self._bot_after_s:
                self._give_to_a_bot(seat)
        self._waited_s += (now - self._checked_at) * self._is_held_up()
        self._checked_at = now
        if self._waited_s >= max(limits.LONGEST_WAIT_S, self._bot_after_s or 0):
            self._stop_waiting()

    def _awaited_guests_seat(self) -> int | None:
        seat = self.relay.awaited_seat
        place = None if seat is None else self.roster.places[seat]
        return seat if place and place.is_guests and not place.replaced else None

    def _is_held_up(self) -> bool:
        """Say whether a guest is keeping another player waiting, or a host who has asked not to wait."""
        players, is_in_a_hurry = self.roster.active_players(), self._bot_after_s is not None
        if self._paused:  # Every other player has agreed to the pause, and any of them can end it.
            return is_in_a_hurry and len(players) <= 1 and not any(each.is_host for each in players)
        seat = self._awaited_guests_seat()
        return seat is not None and (is_in_a_hurry or any(seat not in each.seats for each in players))

    def _stop_waiting(self) -> None:
        self._waited_s = 0
        if self._paused:
            self._set_paused(False)
        if (seat := self._awaited_guests_seat()) is not None:
            self._seat_a_bot(seat)

    def _go_on(self, member: Member) -> None:
        """End any pause, and give a member back the seat that a bot was playing for them."""
        if self._paused:
            self._set_paused(False)
        for seat in member.seats:
            if self.roster.take_back(seat):
                self._tell_simulation(StandIn(seat, None))
                self.open()

    def _tell_simulation(self, message: ClientMessage) -> None:
        if self._simulation:
            self._simulation(message)

    def _announce(self) -> None:
        for member in self.roster.members:
            member.send(self.company(member))

    def _give_to_a_bot(self, seat: int) -> None:
        if seat in self.roster.absent():
            self._seat_a_bot(seat)

    def _seat_a_bot(self, seat: int) -> None:
        self._tell_simulation(StandIn(seat, self.roster.give_to_a_bot(seat)))
        self.open()

    def _play(self, member: Member, message: PlayInput) -> None:
        """Pass an input on if it is the member's move, or with no seats, if no other hand is busy."""
        relay, hand, now = self.relay, self.relay.hand, self._clock()
        if self.roster.seating:
            if hand and hand is not member and relay.is_to_move(member):  # A team mate has a model in hand.
                if now - self._hand_taken_at < limits.LONGEST_HOLD_S:
                    return
                for seat in hand.seats:
                    self._tell_simulation(Vacate(seat))
            # The simulation decides whose move it is, since the relay may be a message behind.
            self._tell_simulation(FromSeats(member.seats, message))
            if not relay.is_to_move(member):
                return
        else:
            if hand and hand is not member:
                is_idle = now - self._hand_moved_at >= limits.IDLE_HAND_S
                if not (is_idle or now - self._hand_taken_at >= limits.LONGEST_HOLD_S):
                    return
                self._empty_hand(hand)
            self._tell_simulation(message)
        self._hand_moved_at = now
        relay.follow_hand(member, message.input)
        if relay.hand is not hand:
            self._hand_taken_at = now
            self._announce()

    def _empty_hand(self, member: Member) -> None:
        if self.relay.hand is member:
            self.relay.follow_hand(member, None)
            if not self.roster.seating:
                self._tell_simulation(Vacate(None))

    def _ask_to_undo(self, member: Member) -> None:
        if not self._welcome.setup.contest.aids:
            member.send(Notice(NO_AIDS))
        elif not self.relay.can_undo:
            member.send(Notice("There is nothing to undo."))
        elif away := [self.roster.places[seat].name for seat in self.roster.absent()]:
            member.send(Notice(f"{away[0]} is away, and so cannot agree to an undo."))
        else:
            self._ask(member, "undo")

    def _ask(self, member: Member, request: Request) -> None:
        # Only one question is open at a time, so a guest who asked without end would silence the others.
        if self._clock() - self._refused_at.get(member.ticket, -math.inf) < limits.QUESTION_S:
            member.send(Notice("Wait a little before you ask again."))
        elif not self._vote:
            awaited, lapses_at = voters(self.roster.members, member), self._clock() + limits.QUESTION_S
            self._vote = Vote(next(self._numbers), request, member, awaited, lapses_at)
            self._count_votes(self._vote)

    def _answer(self, member: Member, vote: Vote, agrees: bool) -> None:
        if member in vote.awaited:
            vote.awaited.remove(member)
            if agrees:
                self._count_votes(vote)
            else:
                self._refused_at[vote.asker.ticket] = self._clock()
                self._refuse_vote(f"{member.name} says no.")

    def _count_votes(self, vote: Vote) -> None:
        if not vote.awaited:
            self._vote = None
            if vote.request == "undo":
                self._tell_simulation(Undo())
            else:
                self._set_paused(True)
        self._announce()

    def _refuse_vote(self, refusal: str) -> None:
        """Refuse any open request, and tell its asker why."""
        if self._vote:
            self._vote.asker.send(Notice(refusal))
            self._vote = None
            self._announce()

    def _set_paused(self, paused: bool) -> None:
        self._paused = paused
        self._tell_simulation(SetRunning(not paused))
        self._announce()
