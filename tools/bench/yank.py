"""The same straight lifts from the same positions, made slowly and yanked."""

import numpy as np

from sim.core.players import seat_players
from sim.games.dreaming_dragon.bots import BOTS
from sim.games.dreaming_dragon.definition import SEATING
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session
from tools.bench.games import SEEDS
from tools.lifts import lift_straight_up


def _game(seed: int) -> list[list[int]]:
    """Return the eggs that a slow lift and a yank each drop, before each turn of a careful game."""
    with Session.new(load_scene(), seed, seat_players(["bot:careful"], SEATING)) as session:
        dropped = []
        while not session.over:
            lifts = (
                lift_straight_up(session.game, session.checkpoint, BOTS[kind].lift_mm_s)
                for kind in ("careful", "hasty")
            )
            dropped.append([len(attempt.fallen_eggs) for attempt in lifts])
            play_move(session)
        return dropped


def measure() -> dict[str, object]:
    """Return the number of positions, and the eggs that each kind of lift dropped from them all."""
    with local_workers(None, len(SEEDS)) as parallel_map:
        dropped = np.vstack(list(parallel_map(_game, SEEDS)))
    slow, yanked = dropped.sum(axis=0).tolist()
    return {"positions": len(dropped), "eggs_when_slow": slow, "eggs_when_yanked": yanked}
