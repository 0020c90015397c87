"""Plays many bot games, side by side."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sim.games.game import Player
from sim.lab.workers import local_workers
from sim.replay import runs, shelf
from sim.replay.session import Warn
from sim.scene.schema import Scene


class Fixture(NamedTuple):
    scene: Scene
    seed: int
    bots: tuple[Player, ...]
    record: Path | None = None


def play_fixtures(
    fixtures: Sequence[Fixture], workers: int | None, warn: Warn, progress: Callable[[], object]
) -> list[dict[str, Any]]:
    for fixture in fixtures:  # before any is played
        runs.require_bots(fixture.scene, fixture.bots)
        if fixture.record:
            shelf.refuse_existing(fixture.record)
    games, warned = [], False
    with local_workers(workers, len(fixtures)) as spread:
        for game, warnings in spread(_play, fixtures):
            games.append(game)
            if warnings and not warned:  # a full disk is the same news for every game
                warn(warnings[0])
                warned = True
            progress()
    return games


def _play(fixture: Fixture) -> tuple[dict[str, Any], list[str]]:
    warnings: list[str] = []
    scene, seed, bots, record = fixture
    return runs.play_out(scene, bots, seed=seed, record=record, warn=warnings.append), warnings
