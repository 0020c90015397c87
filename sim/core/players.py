"""Reads a list of players such as `Ann,Bo,bot:careful`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sim.core.records import Player
from sim.errors import InputError
from sim.spelling import look_alike, meant, visible

BOT_PREFIX = "bot:"
MAX_NAME_LENGTH = 24

_BOT = re.compile(r"bot\s*[:\N{FULLWIDTH COLON}](.*)", re.IGNORECASE)
_COMMA = re.compile("[,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}]")


class Seating(NamedTuple):
    """How many may play a game, and its bots."""

    bots: tuple[str, ...]  # The kinds of bot are listed from the weakest to the strongest.
    counts: range
    how_many: str  # Messages give the allowed counts in these words.
    opponent: str  # A person plays against this bot unless they choose another.
    autoplayers: tuple[str, ...]  # `autoplay` seats these bots unless it is given others.
    roles: tuple[str, ...] = ()  # A game whose seats differ names each one's role.
    who_starts: str = ""  # If the players may choose who starts, the menu asks them this.
    # The first role may be shared out among these. One name may then have several seats.
    team: tuple[str, ...] = ()

    @property
    def usual_players(self) -> str:
        """The list of those who play unless others are chosen: one person, against the usual bot."""
        return f"{usual_name(0)},{BOT_PREFIX}{self.opponent}"

    @property
    def are_alike(self) -> bool:
        """Whether every seat plays the same part, so that the players can change seats between games."""
        return not self.roles

    def roles_for(self, count: int) -> tuple[str, ...]:
        """Return each seat's role when there are so many, or nothing if the seats are alike."""
        return self.roles if count == len(self.roles) else (*self.team, *self.roles[1:])


def usual_name(seat: int) -> str:
    """Return the name of a person who has given none."""
    return f"Player {seat + 1}"


def listed_players(text: str, seats: Seating) -> list[Player]:
    """Read a list of players, separated by the commas of any script."""
    return seat_players(listed_entries(text), seats)


def listed_entries(text: str) -> list[str]:
    """Split a list of players at the commas of any script."""
    return [entry.strip() for entry in _COMMA.split(text)]


def bot_kind(text: str, seats: Seating) -> str | None:
    """Return the kind of bot that a text names, with its prefix or without."""
    return _player(text.strip() if _BOT.match(text.strip()) else BOT_PREFIX + text, seats).bot


def seat_players(entries: Sequence[str], seats: Seating) -> list[Player]:
    """Make a player of each entry. Bots are named after their kind, and numbered where that is not enough.

    Raises:
        InputError: if there are too many or too few, a bot is unknown, or a name is unfit or repeated.
    """
    if len(entries) not in seats.counts:
        raise InputError(
            f"The game is for {seats.how_many}, not {len(entries)}. "
            f"List them as in Ann,{BOT_PREFIX}{seats.opponent}."
        )
    players = [_player(entry.strip(), seats) for entry in entries]
    wanted = Counter(player.name.casefold() for player in players)
    for seat, player in enumerate(players):
        if player.bot and wanted[player.name.casefold()] > 1:
            players[seat] = player.replace(name=f"{player.name} {seat + 1}")
    distinct = list(dict.fromkeys(players)) if seats.team and len(players) > len(seats.roles) else players
    for player in distinct:
        if sum(look_alike(player.name, other.name) for other in distinct) > 1:
            raise InputError(f"Two players are called {player.name}. Give each a different name.")
    return players


def _player(entry: str, seats: Seating) -> Player:
    """Return the bot or person that one entry names, or raise InputError."""
    if bot := _BOT.match(entry):
        if not (kind := meant(bot[1], seats.bots)):
            known = " or ".join(BOT_PREFIX + name for name in seats.bots)
            raise InputError(f"There is no bot called {bot[1].strip()!r}. Use {known}.")
        return Player(name=f"{kind.capitalize()} bot", bot=kind)
    if not visible(entry):
        raise InputError(
            f"A player has no name. Give each one a name, or a bot such as bot:{seats.opponent}."
        )
    return Player(name=persons_name(entry))


def persons_name(text: str) -> str:
    """Return a person's name in its standard form, or raise InputError if it is unfit to show."""
    name = visible(text)
    if not name or _BOT.match(name):
        raise InputError("A person needs a name, which does not start with bot:.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"The name {name[:MAX_NAME_LENGTH]}… is too long. Use at most {MAX_NAME_LENGTH} letters."
        )
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise InputError(f"The name {name!a} holds a control character or broken text. Type it again.")
    return name
