"""Plays the lab's games in which a program's own bots have seats."""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from loky.backend.reduction import dumps

from sim.api.bot_digest import bot_digest
from sim.api.table import OwnBot, name_of, seated, table_of
from sim.core.records import Player
from sim.engine.layout import Layout
from sim.errors import MoveError
from sim.lab.autoplay import Lineup
from sim.scene.schema import Scene
from sim.session.scripted import ScriptedSession
from sim.session.session import Warn

_MOST_MOVES = 20_000  # In Conan a bot could hand a card to and fro for ever.


def lineup_of(scene: Scene, entries: str | list[str | OwnBot]) -> Lineup:
    """Return the bots of some games, and what plays them.

    In the lab's figures an own bot's kind is its name, which two seats share only if they share the bot.
    """
    players, own_bots = seated(scene, entries)
    if not own_bots:
        return Lineup(players)
    built_in = {player.bot for player in players}

    def with_its_kind(player: Player) -> Player:
        if not (bot := own_bots.get(player.name)):
            return player
        name = name_of(bot)
        has_a_namesake = any(other is not bot and name_of(other) == name for other in own_bots.values())
        return player.replace(
            bot=f"own {name}" if name in built_in else player.name if has_a_namesake else name
        )

    return Lineup(
        tuple(map(with_its_kind, players)),
        partial(_play_out, own_bots),
        lambda: [bot_digest(bot) for bot in own_bots.values()],
    )


def _play_out(
    own_bots: dict[str, OwnBot],
    scene: Scene,
    bots: Sequence[Player],
    *,
    seed: int,
    record: Path | None,
    warn: Warn,
    layout: Layout,
) -> dict[str, Any]:
    # Each game gets its own copy, as on a worker, so that what a bot learns in one cannot change another.
    # A bot that cannot be copied can still play in this process.
    with suppress(TypeError, pickle.PicklingError):
        own_bots = pickle.loads(dumps(own_bots))
    players = [player.replace(bot=None) if player.name in own_bots else player for player in bots]
    with table_of(ScriptedSession.start(scene, seed, players, record, layout, warn=warn), own_bots) as table:
        for _ in range(_MOST_MOVES):
            table.play()
            if table.over:
                return {"seed": seed, "bots": [player.bot for player in bots]} | table.summary()
    raise MoveError(f"The game did not end in {_MOST_MOVES:,} moves.")
