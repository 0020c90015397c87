"""Plays many bot games, side by side."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sim.engine.layout import Layout
from sim.errors import InputError
from sim.files import written_atomically
from sim.games.game import Player
from sim.games.players import BOT_PREFIX, seating
from sim.lab.workers import Spread
from sim.replay import runs, shelf
from sim.replay.session import Warn
from sim.scene.schema import Scene


class Fixture(NamedTuple):
    scene: Scene
    layout: Layout
    seed: int
    bots: tuple[Player, ...]
    record: Path | None = None
    far_away: bool = False  # played on another machine, so the recording must be sent back


class Played(NamedTuple):
    game: dict[str, Any]
    warnings: list[str]
    recording: bytes | None = None


def check_fixtures(fixtures: Sequence[Fixture]) -> None:
    """Before any is played."""
    for fixture in fixtures:
        if person := next((player for player in fixture.bots if not player.bot), None):
            bot = BOT_PREFIX + seating(fixture.scene.game).opponent
            raise InputError(f"{person.name} is not a bot, and nobody has a mouse here. Use {bot}.")
        if fixture.record:
            shelf.refuse_existing(fixture.record)


def play_fixtures(
    fixtures: Sequence[Fixture], spread: Spread, warn: Warn, progress: Callable[[], object]
) -> list[dict[str, Any]]:
    games, warned = [], False
    for fixture, (game, warnings, recording) in zip(fixtures, spread(_play, fixtures), strict=True):
        if recording and fixture.record:
            try:
                shelf.refuse_existing(fixture.record)
                with written_atomically(fixture.record) as draft:
                    draft.write_bytes(recording)
            except InputError as error:
                warnings.append(f"{error} The game goes unrecorded.")
        if warnings and not warned:  # a full disk is the same news for every game
            warn(warnings[0])
            warned = True
        games.append(game)
        progress()
    return games


def _play(fixture: Fixture) -> Played:
    scene, layout, seed, bots, record, far_away = fixture
    if record and far_away:
        with TemporaryDirectory(prefix="tabletop-") as folder:
            here = Path(folder, "game.mcap")
            played = _play(fixture._replace(record=here, far_away=False))
            return played._replace(recording=here.read_bytes() if here.exists() else None)
    warnings: list[str] = []
    return Played(
        runs.play_out(scene, bots, seed=seed, record=record, warn=warnings.append, layout=layout), warnings
    )
