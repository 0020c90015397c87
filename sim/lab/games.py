"""Plays one game between bots, on whichever worker is given the job."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sim.core.records import Player
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.scene.schema import Scene
from sim.session.headless import play_out

PlayOut = Callable[..., dict[str, Any]]  # is called as `play_out` is


class Lineup(NamedTuple):
    """The bots of some games, and what plays a game between them if they are not all built in."""

    bots: tuple[Player, ...]
    play: PlayOut | None = None
    digests: Callable[[], list[str]] = list  # gives a digest of each bot that is not built in


class GameJob(NamedTuple):
    """All that a worker needs to play one game between bots."""

    scene: Scene
    layout: Layout
    seed: int
    bots: tuple[Player, ...]
    record: Path | None = None
    send_back: bool = False  # the recording, whole, instead of writing it as the game goes
    play: PlayOut | None = None


class Played(NamedTuple):
    """What a worker sends back."""

    game: dict[str, Any]  # its summary, or else its `seed` and `why_not` if it could not be played
    warnings: list[str]
    recording: bytes | None = None


def play_game(job: GameJob) -> Played:
    """Play a job's game. A seed that cannot be played is a result, so that it costs no other."""
    scene, layout, seed, bots, record, send_back, play = job
    if record and send_back:
        with TemporaryDirectory(prefix="tabletop-") as folder:
            here = Path(folder, "game.mcap")
            played = play_game(job._replace(record=here, send_back=False))
            return played._replace(recording=here.read_bytes() if here.exists() else None)
    warnings: list[str] = []
    try:
        game = (play or play_out)(scene, bots, seed=seed, record=record, warn=warnings.append, layout=layout)
    except InputError as error:
        game = {"seed": seed, "why_not": str(error)}
    return Played(game, warnings)
