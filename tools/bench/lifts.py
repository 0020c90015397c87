"""Scripted lifts: how often a grip holds a lone lizard, and how many more eggs a yank drops.

`grip` lifts from 100 places on the back, and from 100 against its rim. `yank` makes the same straight lifts
from the same positions, slowly and yanked.
"""

from functools import partial

import numpy as np

from sim.core.players import seat_players
from sim.games.dexterity.bots import BOTS
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.state import eggs_among
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session
from tools.bench.games import SEEDS
from tools.lifts import lift_lone_lizard, lift_straight_up

_GRIP_SEEDS = range(100)
_GAME_SEEDS = SEEDS[:20]


def measure_grip() -> dict[str, object]:
    """Return how many of the 100 lifts hold, anywhere and against the rim."""
    with local_workers(None, len(_GRIP_SEEDS)) as parallel_map:
        return {
            f"held_of_100_{where}": sum(
                parallel_map(partial(lift_lone_lizard, against_the_rim=rim), _GRIP_SEEDS)
            )
            for where, rim in (("anywhere", False), ("against_the_rim", True))
        }


def _game(seed: int) -> list[list[int]]:
    """Return the eggs that a slow lift and a yank each drop, before each turn of a careful game."""
    with Session.new(load_scene(), seed, seat_players(["bot:careful"], SEATING)) as session:
        dropped = []
        while not session.over:
            lifts = (
                lift_straight_up(session.game, session.checkpoint, BOTS[kind].lift_mm_s)
                for kind in ("careful", "hasty")
            )
            dropped.append([len(eggs_among(attempt.fallen)) for attempt in lifts])
            play_move(session)
        return dropped


def measure_yank() -> dict[str, object]:
    """Return the number of positions, and the eggs that each kind of lift dropped from them all."""
    with local_workers(None, len(_GAME_SEEDS)) as parallel_map:
        dropped = np.vstack(list(parallel_map(_game, _GAME_SEEDS)))
    slow, yanked = dropped.sum(axis=0).tolist()
    return {"positions": len(dropped), "eggs_when_slow": slow, "eggs_when_yanked": yanked}
