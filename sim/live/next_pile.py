"""Keeps a pile ready in the cache folder, since building one is the slowest part of a launch."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer
from typing import Literal

from sim import registry
from sim.core.definition import start_game
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.files.reading import read_bounded
from sim.files.writing import written_atomically
from sim.frozen import Frozen
from sim.processes import Channel, Child, lower_priority
from sim.replay.fingerprint import build_fingerprint
from sim.replay.format import Seed
from sim.replay.storage import fresh_seed
from sim.replay.validate import check_checkpoint
from sim.scene.schema import Scene
from sim.session.match import Match

_DELAY_S = 8.0  # The present game has started by then.
_NICENESS = 19
_LARGEST_FILE = 10_000_000


class _Dealt(Frozen):
    format: Literal[1]
    recipe: str  # This is a digest of all that decides the pile, besides its seed.
    seed: Seed
    first: Checkpoint


def taken_for(match: Match, layout: Layout) -> Match:
    """Return a match on the pile that is ready and with its seed, or unchanged if none fits its scene.

    The pile is the one that its seed deals, and no other match gets it.
    """
    with suppress(OSError, ValueError):
        dealt = _Dealt.model_validate_json(read_bounded(_path(), _LARGEST_FILE))
        if dealt.recipe == _recipe(match.scene, layout):
            _path().unlink()  # Of two launches at once, this fails for the second.
            check_checkpoint(dealt.first)
            start_game(match.scene, dealt.seed, layout).validate(dealt.first)
            return match._replace(seed=dealt.seed, first=dealt.first)
    return match


@contextmanager
def dealing(match: Match, layout: Layout) -> Iterator[None]:
    """Have another process deal the next pile, if the match has a pile and the block lasts long enough."""
    children: list[Child] = []  # A child is killed once this list is freed.

    def start() -> None:
        with suppress(OSError):
            children.append(Child(__name__, serve.__name__))
            children[0].send((match.scene, layout, match.players))

    timer = Timer(_DELAY_S, start)
    if layout.pincher:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def serve(window: Channel) -> None:
    """Deal the pile that the window asks for. This runs in the child process."""
    lower_priority(_NICENESS)
    deal(*window.receive())


def deal(scene: Scene, layout: Layout, players: tuple[Player, ...]) -> None:
    """Build a pile with a fresh seed and keep it, if other players could have it too."""
    with suppress(InputError):  # The next launch is then only slower.
        first = start_game(scene, seed := fresh_seed(), layout).set_up(players)
        if registry.definition(scene.game).reseat(scene, layout, first, players):
            dealt = _Dealt(format=1, recipe=_recipe(scene, layout), seed=seed, first=first)
            with written_atomically(_path(), make_folder=True) as draft:
                draft.write_text(dealt.model_dump_json(), encoding="utf-8")


def _path() -> Path:
    return cache_folder() / "next-pile.json"


def _recipe(scene: Scene, layout: Layout) -> str:
    parts = build_fingerprint(scene.physics.engine), ascii(scene), layout.model_dump_json()
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()
