"""Reads a list of players such as `Ann,Bo,bot:careful`."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from sim.errors import InputError
from sim.games.dreaming_dragon.bots import BOTS
from sim.games.dreaming_dragon.rules import MAX_PLAYERS
from sim.games.game import Player

BOT_PREFIX = "bot:"
MAX_NAME_LENGTH = 24


def seat_players(entries: Sequence[str]) -> list[Player]:
    """Bots are named after their kind, and numbered where that is not enough."""
    if not 1 <= len(entries) <= MAX_PLAYERS:
        raise InputError(
            f"The game is for 2 to {MAX_PLAYERS} players, or 1 for practice, not {len(entries)}. "
            "List them as in Ann,Bo,bot:careful."
        )
    players = [_player(entry.strip()) for entry in entries]
    wanted = Counter(player.name.casefold() for player in players)
    for seat, player in enumerate(players):
        if player.bot and wanted[player.name.casefold()] > 1:
            players[seat] = player.but(name=f"{player.name} {seat + 1}")
    names = [player.name.casefold() for player in players]
    for player in players:
        if names.count(player.name.casefold()) > 1:
            raise InputError(f"Two players are called {player.name}. Give each a different name.")
    return players


def _player(entry: str) -> Player:
    if entry.lower().startswith(BOT_PREFIX):
        kind = entry[len(BOT_PREFIX) :].strip().lower()
        if kind not in BOTS:
            known = " or ".join(BOT_PREFIX + name for name in BOTS)
            raise InputError(f"There is no bot called {kind!r}. Use {known}.")
        return Player(name=f"{kind.capitalize()} bot", bot=kind)
    name = unicodedata.normalize("NFC", entry)
    if not name:
        raise InputError("A player has no name. Give each one a name, or a bot such as bot:careful.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"The name {name[:MAX_NAME_LENGTH]}… is too long. Use at most {MAX_NAME_LENGTH} letters."
        )
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(f"The name {name!a} holds a control character or broken text. Type it again.")
    return Player(name=name)
