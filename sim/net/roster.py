"""Who is at a shared table, in which seat, and who may come in."""

import hmac
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from sim.core.players import Seating, persons_name, seat_players
from sim.core.records import Player
from sim.errors import InputError
from sim.live.protocol import Hello, HostMessage, Person
from sim.net import limits
from sim.net.keys import digest_of
from sim.spelling import look_alike

GUEST = "guest"  # In a list of players, this word keeps a seat for someone who joins.


@dataclass(eq=False)
class Member:
    """One window at the table."""

    name: str
    # Sending never waits. A `Failed` is the last message that a member gets.
    send: Callable[[HostMessage], None]
    plays: bool
    seats: tuple[int, ...] = ()
    ticket: str = ""  # Only the digest of the ticket is kept.
    is_host: bool = False


class Place(NamedTuple):
    """One seat, and whose it is."""

    name: str  # The name is empty until a guest takes the seat.
    is_guests: bool = False
    bot: str | None = None
    ticket: str = ""  # Only the digest of its guest's ticket is kept.
    replaced: bool = False  # Whether a bot plays until the seat's guest is back.


def places_for(entries: Sequence[str], seating: Seating) -> list[Place]:
    """Return the seats for a list of names, bots and `guest`, or raise InputError if the game refuses it."""
    open_seats = [entry.strip().casefold() == GUEST for entry in entries]
    trial = [f"{GUEST} {seat + 1}" if open_seats[seat] else entry for seat, entry in enumerate(entries)]
    return [
        Place("", is_guests=True) if is_open else Place(player.name, bot=player.bot)
        for player, is_open in zip(seat_players(trial, seating), open_seats, strict=True)
    ]


def places_again(players: Sequence[Player], guests: Mapping[int, str]) -> list[Place]:
    """Return the seats of a game that goes on, given each guest's ticket. An empty one admits by name."""
    return [
        Place(player.name, seat in guests, player.bot, guests.get(seat, ""))
        for seat, player in enumerate(players)
    ]


class Roster:
    """The seats, and the members who are connected."""

    def __init__(self, places: Sequence[Place], seating: Seating | None) -> None:
        self.places, self.seating = list(places), seating
        self.members: list[Member] = []

    @property
    def players(self) -> tuple[Player, ...]:
        """Who has each seat."""
        return tuple(Player(name=place.name, bot=place.bot) for place in self.places)

    @property
    def is_full(self) -> bool:
        """Whether every seat has been given to someone."""
        return all(place.name for place in self.places)

    def member_in(self, seat: int | None) -> Member | None:
        """Return whoever is connected and plays a seat."""
        return next((member for member in self.members if seat in member.seats), None)

    def absent(self) -> list[int]:
        """Return the guests' seats that nobody is playing, not even a bot."""
        return [
            seat
            for seat, place in enumerate(self.places)
            if place.is_guests and not place.replaced and not self.member_in(seat)
        ]

    def seat_host(self, name: str, send: Callable[[HostMessage], None]) -> Member:
        """Add the host's own window, which plays every seat that is neither a guest's nor a bot's."""
        own = tuple(seat for seat, place in enumerate(self.places) if not (place.is_guests or place.bot))
        name = " and ".join(dict.fromkeys(self.places[seat].name for seat in own)) or name
        self.members.append(member := Member(name, send, bool(own) or not self.seating, own, is_host=True))
        return member

    def earlier_window(self, hello: Hello) -> Member | None:
        """Return the member who came with the same ticket, whose connection may have died unnoticed."""
        ticket = digest_of(hello.ticket)
        return next((member for member in self.members if hmac.compare_digest(member.ticket, ticket)), None)

    def admit(self, hello: Hello, send: Callable[[HostMessage], None]) -> Member:
        """Add a guest, or raise InputError with the reason why there is no place for them."""
        name, ticket = persons_name(hello.name), digest_of(hello.ticket)
        seat = None if hello.watching else self._seat_kept_for(name, ticket)
        if seat is None:
            if twin := self._name_like(name):
                raise InputError(f"Someone at this table is already called {twin}. Join under another name.")
            seat = self._open_seat(name, hello.watching)
        seats: tuple[int, ...] = ()
        if seat is not None:
            kept = self.places[seat].name  # A name that had several seats gets them all back.
            same = (n for n, place in enumerate(self.places) if place.is_guests and place.name == kept)
            name, seats = kept or name, tuple(same) if kept else (seat,)
        for each in seats:
            self.places[each] = Place(name, is_guests=True, ticket=ticket)
        self.members.append(Member(name, send, not hello.watching, seats, ticket))
        return self.members[-1]

    def free(self, seat: int) -> None:
        """Open a guest's seat to anyone again."""
        self.places[seat] = Place("", is_guests=True)

    def give_to_a_bot(self, seat: int) -> str:
        """Have a bot play a guest's seat, for good if nobody has taken it yet, and return its kind."""
        assert self.seating, "a table with seats has bots"
        place, kind = self.places[seat], self.seating.opponent
        if place.name:
            self.places[seat] = place._replace(replaced=True)
            return kind
        name = plain_name = f"{kind.capitalize()} bot"
        numbers = count(seat + 1)
        while self._name_like(name):
            name = f"{plain_name} {next(numbers)}"
        self.places[seat] = Place(name, bot=kind)
        return kind

    def take_back(self, seat: int) -> bool:
        """Give a guest their seat back from a bot, and say whether one was playing it."""
        place = self.places[seat]
        self.places[seat] = place._replace(replaced=False)
        return place.replaced

    def active_players(self) -> list[Member]:
        """Return the players who are connected, and for whom no bot is playing."""
        players = (member for member in self.members if member.plays)
        return [each for each in players if not any(self.places[seat].replaced for seat in each.seats)]

    def people(self, reader: Member | None) -> Iterator[Person]:
        """Yield each seat and then everyone who has none, as one member is to see them."""
        for seat, place in enumerate(self.places):
            if member := self.member_in(seat):
                yield Person(place.name, seat, "replaced" if place.replaced else "playing", member is reader)
            elif place.bot or place.replaced:
                yield Person(place.name, seat, "bot" if place.bot else "replaced")
            else:
                yield Person(place.name, seat, "away" if place.name else "awaited")
        for member in self.members:
            if not member.seats:
                yield Person(member.name, None, "playing" if member.plays else "watching", member is reader)

    def _name_like(self, name: str) -> str | None:
        return next((each.name for each in self.people(None) if look_alike(each.name, name)), None)

    def _seat_kept_for(self, name: str, ticket: str) -> int | None:
        for seat, place in enumerate(self.places):
            by_name = not place.ticket and place.name.casefold() == name.casefold()
            if place.is_guests and (by_name or hmac.compare_digest(place.ticket, ticket)):
                return seat
        return None

    def _open_seat(self, name: str, watching: bool) -> int | None:
        """Return the seat that a newcomer takes, or None if they need none."""
        playing = sum(member.plays for member in self.members)
        if watching:
            if len(self.members) - playing >= limits.MOST_WATCHERS:
                raise InputError(f"The table is full: it has {limits.MOST_WATCHERS} watchers already.")
            return None
        if not self.seating and playing < limits.MOST_HANDS:
            return None
        for seat, place in enumerate(self.places):
            if not place.name:
                return seat
        away = (each.name for each in self.people(None) if each.status in ("away", "replaced"))
        if names := " or ".join(away):
            raise InputError(f"No seat is kept for {name}. To go back to your seat, join as {names}.")
        raise InputError(
            "The table is full. If you had a seat, join under the same name. You can still watch."
        )
