"""Builds 20 piles, and leaves each awake for 10 s."""

import time
from statistics import fmean, median

import numpy as np

from sim.engine.layout import ticks
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session

_SEEDS = range(20)
_AWAKE_S = 10


def _pile(seed: int) -> tuple[float, float, int]:
    started = time.process_time()
    with Session.new(load_scene(overrides=["physics.sleeping=false"]), seed, ONLOOKER) as session:
        built, world = time.process_time(), session.move.world
        before = world.poses
        for _ in range(ticks(_AWAKE_S)):
            world.tick()
        creep = np.linalg.norm((world.poses - before)[: len(world.layout.moving), :3], axis=1)
        return built - started, float(np.median(creep)), len(session.game.fallen(world))


def measure() -> dict[str, object]:
    """Return how long the piles take to build, how far their pieces creep, and how many fall."""
    with local_workers(None, len(_SEEDS)) as parallel_map:
        set_up, creep, fallen = zip(*parallel_map(_pile, _SEEDS), strict=True)
    return {
        "built": len(set_up),
        "pieces_fallen": sum(fallen),
        "set_up_s_median_worst": [round(median(set_up), 1), round(max(set_up), 1)],
        "piles_per_minute_on_one_core": round(60 / fmean(set_up)),
        "median_piece_creep_mm_median_worst": [round(median(creep), 3), round(max(creep), 3)],
    }
