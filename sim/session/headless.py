"""Sessions that run by themselves: a scene left untouched, and a game between bots."""

import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sim import registry
from sim.core.players import usual_name
from sim.core.records import Checkpoint, Event, Player
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.errors import InputError
from sim.scene.schema import Scene
from sim.session.session import MAX_TURN_TICKS, Session, Warn

ONLOOKER = (Player(name=usual_name(0)),)  # This player fills a seat and never moves.


def simulate(
    scene: Scene,
    seconds: float,
    *,
    seed: int = 0,
    record: Path | None = None,
    warn: Warn = warnings.warn,
    progress: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """Set a scene up and run it with no input, and return how far each piece moved, ready for JSON."""
    with Session.new(scene, seed, ONLOOKER, record, warn) as session:
        world = session.move.world
        in_play = set(world.present)  # Cards that are still in a deck are not in play.
        moving = [piece for piece in world.layout.moving if piece.name in in_play]
        starts = [world.pose_of(piece.name) for piece in moving]
        for _ in range(ticks(seconds)):
            session.step()
            progress()
        ends = [world.pose_of(piece.name) for piece in moving]
        # A piece that waits on the table to be brought into play is in the world, but not in the checkpoint.
        fallen = session.game.fallen(world) & session.checkpoint.pieces.keys()
        return {
            "seed": seed,
            "engine": scene.physics.engine,
            "seconds": session.tick / TICKS_PER_SECOND,
            "state_hash": session.state_hash,
            "warnings": world.warnings(),
            "pieces": [
                {
                    "name": piece.name,
                    "kind": piece.kind,
                    "start_mm": list(start[:3]),
                    "end_mm": list(end[:3]),
                    "end_rotation": list(end[3:]),
                    "moved_mm": math.dist(start[:3], end[:3]),
                    "fallen": piece.name in fallen,
                }
                for piece, start, end in zip(moving, starts, ends, strict=True)
            ],
        }


def play_out(
    scene: Scene,
    bots: Sequence[Player],
    *,
    seed: int = 0,
    record: Path | None = None,
    warn: Warn = warnings.warn,
    layout: Layout | None = None,
    first: Checkpoint | None = None,
) -> dict[str, Any]:
    """Let bots play a whole game, and return its summary, ready for JSON.

    A game that can be played without physics is played so, unless it is to be recorded. `layout` and
    `first` are as for `Session.new`.
    """
    seated = {"seed": seed, "bots": [player.bot for player in bots]}
    if (play_without_physics := registry.definition(scene.game).play_without_physics) and not record:
        return seated | play_without_physics(scene, bots, seed)
    with Session.new(scene, seed, bots, record, warn, layout=layout, first=first) as session:
        while not session.over:
            play_move(session)
        return seated | summary_of(session)


def summary_of(session: Session) -> dict[str, Any]:
    """Return how a session's game has gone, with its state hash and length, ready for JSON."""
    return {
        "state_hash": session.state_hash,
        "seconds": session.tick / TICKS_PER_SECOND,
        **session.game.summary(session.history),
    }


def play_move(session: Session) -> list[Event]:
    """Let the bot whose move it is finish it, and return the move's events."""
    move, events = session.move, []
    for _ in range(MAX_TURN_TICKS):
        events += session.step()
        if session.move is not move:
            return events
    raise InputError("A bot could not finish its turn in six minutes. Check the scene's pincher settings.")
