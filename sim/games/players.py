"""Reads a list of players such as `Ann,Bo,bot:careful`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sim.errors import InputError
from sim.games.conan.bots import BOTS as CONAN_BOTS
from sim.games.dreaming_dragon.bots import BOTS
from sim.games.dreaming_dragon.rules import MAX_PLAYERS
from sim.games.game import Player
from sim.scene.schema import CONAN, DREAMING_DRAGON
from sim.spelling import meant

BOT_PREFIX = "bot:"
MAX_NAME_LENGTH = 24

_BOT = re.compile(r"bot\s*[:\N{FULLWIDTH COLON}](.*)", re.IGNORECASE)
_COMMA = re.compile("[,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}]")


class Seating(NamedTuple):
    bots: tuple[str, ...]
    counts: range
    how_many: str
    opponent: str  # the bot that a person meets unless they say otherwise
    roles: tuple[str, ...] = ()  # where the seats differ


def seating(game: str) -> Seating:
    if game == CONAN:
        how_many = "2 players, the heroes and then the Overlord"
        return Seating(tuple(CONAN_BOTS), range(2, 3), how_many, "tactician", ("Heroes", "Overlord"))
    how_many = f"2 to {MAX_PLAYERS} players, or 1 for practice"
    return Seating(tuple(BOTS), range(1, MAX_PLAYERS + 1), how_many, "careful")


def listed_players(text: str, game: str) -> list[Player]:
    """From a list with the commas of any script."""
    return seat_players(_COMMA.split(text), game)


def bot_kind(text: str) -> str | None:
    """Of a Dreaming Dragon bot, named with its prefix or without."""
    return seat_players([text if _BOT.match(text.strip()) else BOT_PREFIX + text])[0].bot


def seat_players(entries: Sequence[str], game: str = DREAMING_DRAGON) -> list[Player]:
    """Bots are named after their kind, and numbered where that is not enough."""
    seats = seating(game)
    if len(entries) not in seats.counts:
        raise InputError(
            f"The game is for {seats.how_many}, not {len(entries)}. "
            f"List them as in Ann,{BOT_PREFIX}{seats.opponent}."
        )
    players = [_player(entry.strip(), seats) for entry in entries]
    wanted = Counter(player.name.casefold() for player in players)
    for seat, player in enumerate(players):
        if player.bot and wanted[player.name.casefold()] > 1:
            players[seat] = player.but(name=f"{player.name} {seat + 1}")
    names = [player.name.casefold() for player in players]
    for player in players:
        if names.count(player.name.casefold()) > 1:
            raise InputError(f"Two players are called {player.name}. Give each a different name.")
    return players


def _player(entry: str, seats: Seating) -> Player:
    if bot := _BOT.match(entry):
        if not (kind := meant(bot[1], seats.bots)):
            known = " or ".join(BOT_PREFIX + name for name in seats.bots)
            raise InputError(f"There is no bot called {bot[1].strip()!r}. Use {known}.")
        return Player(name=f"{kind.capitalize()} bot", bot=kind)
    name = unicodedata.normalize("NFC", entry)
    if all(unicodedata.category(letter) in ("Cf", "Zs") for letter in name):
        raise InputError(
            f"A player has no name. Give each one a name, or a bot such as bot:{seats.opponent}."
        )
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"The name {name[:MAX_NAME_LENGTH]}… is too long. Use at most {MAX_NAME_LENGTH} letters."
        )
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise InputError(f"The name {name!a} holds a control character or broken text. Type it again.")
    return Player(name=name)
