"""Seats people, built-in bots and a program's own bots."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sim.core.definition import seating_of
from sim.core.players import MAX_NAME_LENGTH, listed_players, seat_players
from sim.core.records import Player
from sim.errors import InputError
from sim.scene.schema import Scene

OwnBot = Callable[..., Any]  # is given a table, and returns a move
Players = str | list[str | OwnBot] | None

_USUAL_COUNT = 2


class Seats(NamedTuple):
    """The players of a game. To the game, a program's own bot is a person, and is known by its name."""

    players: tuple[Player, ...]
    own_bots: dict[str, OwnBot]


def seated(scene: Scene, entries: Players) -> Seats:
    """Seat names, built-in bots such as "bot:careful", and callables. None seats two people.

    Raises:
        InputError: if the game does not take these players.
    """
    if not (seating := seating_of(scene)):
        if entries:
            raise InputError(f"{scene.name} is a sandbox or has its referee off, so it has no seats.")
        return Seats((), {})
    if isinstance(entries, str):
        return Seats(tuple(listed_players(entries, seating)), {})
    if entries is None:
        count = _USUAL_COUNT if _USUAL_COUNT in seating.counts else seating.counts[0]
        entries = [f"Player {seat + 1}" for seat in range(count)]
    names = [entry if isinstance(entry, str) else name_of(entry) for entry in entries]
    repeated = {name for name in names if names.count(name) > 1}
    own_seats = [seat for seat, entry in enumerate(entries) if callable(entry)]
    for seat in own_seats:
        if names[seat] in repeated:
            names[seat] += f" {seat + 1}"
    players = tuple(seat_players(names, seating))
    return Seats(
        players, {player.name: bot for player, bot in zip(players, entries, strict=True) if callable(bot)}
    )


def name_of(bot: OwnBot) -> str:
    """Return the name of a function or of an object's class, short enough to take a seat's number."""
    named = getattr(bot, "func", bot)  # of a functools.partial
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")[: MAX_NAME_LENGTH - len(" 1")]
