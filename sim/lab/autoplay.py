"""Plays many bot games, side by side."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sim.core.players import BOT_PREFIX, Seating
from sim.core.records import Player
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.files.writing import written_atomically
from sim.lab.workers import ParallelMap
from sim.replay import storage
from sim.scene.schema import Scene
from sim.session import headless
from sim.session.session import Warn


class GameJob(NamedTuple):
    """All that a worker needs to play one game between bots."""

    scene: Scene
    layout: Layout
    seed: int
    bots: tuple[Player, ...]
    record: Path | None = None
    remote: bool = False  # played on another machine, so the recording must be sent back


class Played(NamedTuple):
    """What a worker sends back: the game's summary, any warnings, and a remote job's recording."""

    game: dict[str, Any]
    warnings: list[str]
    recording: bytes | None = None


def check_jobs(jobs: Sequence[GameJob], seats: Seating) -> None:
    """Raise InputError if any job seats a person or would overwrite a file, before any is played."""
    for job in jobs:
        if person := next((player for player in job.bots if not player.bot), None):
            bot = BOT_PREFIX + seats.opponent
            raise InputError(f"{person.name} is not a bot, and nobody has a mouse here. Use {bot}.")
        if job.record:
            storage.refuse_existing(job.record)


def play_jobs(
    jobs: Sequence[GameJob], parallel_map: ParallelMap, warn: Warn, progress: Callable[[], object]
) -> list[dict[str, Any]]:
    """Play the games in parallel, save any recordings sent back, and return the summaries in order."""
    games, warned = [], False
    for job, (game, warnings, recording) in zip(jobs, parallel_map(_play, jobs), strict=True):
        if recording and job.record:
            try:
                storage.refuse_existing(job.record)
                with written_atomically(job.record) as draft:
                    draft.write_bytes(recording)
            except InputError as error:
                warnings.append(f"{error} The game goes unrecorded.")
        if warnings and not warned:  # a full disk is the same news for every game
            warn(warnings[0])
            warned = True
        games.append(game)
        progress()
    return games


def _play(job: GameJob) -> Played:
    scene, layout, seed, bots, record, remote = job
    if record and remote:
        with TemporaryDirectory(prefix="tabletop-") as folder:
            here = Path(folder, "game.mcap")
            played = _play(job._replace(record=here, remote=False))
            return played._replace(recording=here.read_bytes() if here.exists() else None)
    warnings: list[str] = []
    return Played(
        headless.play_out(scene, bots, seed=seed, record=record, warn=warnings.append, layout=layout),
        warnings,
    )
