"""Piles at rest: building them, leaving them awake, and letting their pieces sleep.

`piles` builds 20 piles, and leaves each awake for 10 s. `sleeping` checks that letting pieces sleep changes
how a turn ends no more often than a tiny nudge does.
"""

import time
from collections import Counter
from functools import partial
from statistics import fmean, median

import numpy as np

from sim.core.definition import lay_out
from sim.core.players import seat_players
from sim.core.records import Checkpoint
from sim.engine.layout import ticks
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.schema import DragonScene
from sim.games.dreaming_dragon.state import state_of
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session

_PILE_SEEDS = range(20)
_AWAKE_S = 10
_SLEEPING_SEEDS = range(1000, 1002)
_NUDGE_MM = 0.001


def _pile(seed: int) -> tuple[float, float, int]:
    started = time.process_time()
    with Session.new(load_scene(overrides=["physics.sleeping=false"]), seed, ONLOOKER) as session:
        built, world = time.process_time(), session.move.world
        before = world.poses
        for _ in range(ticks(_AWAKE_S)):
            world.tick()
        creep = np.linalg.norm((world.poses - before)[: len(world.layout.moving), :3], axis=1)
        return built - started, float(np.median(creep)), len(session.game.fallen(world))


def measure_piles() -> dict[str, object]:
    """Return how long the piles take to build, how far their pieces creep, and how many fall."""
    with local_workers(None, len(_PILE_SEEDS)) as parallel_map:
        set_up, creep, fallen = zip(*parallel_map(_pile, _PILE_SEEDS), strict=True)
    return {
        "built": len(set_up),
        "pieces_fallen": sum(fallen),
        "set_up_s_median_worst": [round(median(set_up), 1), round(max(set_up), 1)],
        "piles_per_minute_on_one_core": round(60 / fmean(set_up)),
        "median_piece_creep_mm_median_worst": [round(median(creep), 3), round(max(creep), 3)],
    }


def _played(game: DreamingDragon, checkpoint: Checkpoint) -> Checkpoint:
    move = game.begin(checkpoint)
    with move.world as world:
        bot = game.bot(checkpoint, world)
        assert bot, "every seat has a bot"
        while not move.result:
            move.tick(next(bot) if move.accepts_input else None)
    return move.result


def _game(kind: str, seed: int) -> Counter[str]:
    """Play each turn of a game in full, in full after a nudge, and with sleeping, and count how they end."""
    scene = load_scene()
    assert isinstance(scene, DragonScene), "the default scene is the dragon's"
    layout = lay_out(scene)
    sleeping = DreamingDragon(layout, seed, scene.heap)
    full = DreamingDragon(layout.replace(physics=layout.physics.replace(sleeping=False)), seed)
    checkpoint, counts = sleeping.set_up(seat_players([f"bot:{kind}"] * 2, SEATING)), Counter[str]()
    while not full.is_over(checkpoint):
        nudged = {name: (x + _NUDGE_MM, *rest) for name, (x, *rest) in checkpoint.pieces.items()}
        endings = {
            "full": _played(full, checkpoint),
            "nudged": _played(full, checkpoint.replace(pieces=nudged)),
            "sleeping": _played(sleeping, checkpoint),
        }
        before, reference = state_of(checkpoint), endings["full"]
        for name, ending in endings.items():
            counts[f"{name}_same"] += ending.pieces.keys() == reference.pieces.keys()
            counts[f"{name}_eggs"] += before.others_left - state_of(ending).others_left
        checkpoint = reference
    counts["turns"] = counts.pop("full_same")
    return counts


def measure_sleeping() -> dict[str, object]:
    """Return how many turns left the same pieces as the full simulation did, and the eggs that fell."""
    with local_workers(None, len(_SLEEPING_SEEDS)) as parallel_map:
        return {
            kind: dict(sum(parallel_map(partial(_game, kind), _SLEEPING_SEEDS), Counter[str]()))
            for kind in ("careful", "hasty", "careless")
        }
