"""Ten whole games between careless bots and ten between careful ones, set-up included."""

import time
from functools import partial
from statistics import fmean, median
from typing import Any

from sim.core.players import seat_players
from sim.engine.layout import TICKS_PER_SECOND
from sim.games.dreaming_dragon.seating import SEATING
from sim.lab.workers import local_workers
from sim.scene.load import load_scene
from sim.session.session import Session

_SEEDS = range(10)


def _game(kind: str, seed: int) -> dict[str, Any]:
    began, changes = time.process_time(), []
    with Session.new(load_scene(), seed, seat_players([f"bot:{kind}"] * 2, SEATING)) as session:
        while not session.over:
            turn, before = session.move, time.process_time()
            session.step()
            if session.move is not turn:
                changes.append(time.process_time() - before)
        return session.game.summary(session.history) | {
            "played_s": session.tick / TICKS_PER_SECOND,
            "spent_s": time.process_time() - began,
            "changes_s": changes,
        }


def _figures(games: list[dict[str, Any]]) -> dict[str, object]:
    def mean(key: str) -> float:
        return fmean(game[key] for game in games)

    changes = [seconds for game in games for seconds in game["changes_s"]]
    return {
        "realtime_factor": round(mean("played_s") / mean("spent_s"), 2),
        "processor_s_a_game": round(mean("spent_s"), 1),
        "turn_change_s_median_worst": [round(median(changes), 2), round(max(changes), 2)],
        "eggs_dropped_a_game": fmean(sum(seat["eggs"] for seat in game["players"]) for game in games),
        "hooked_attempts_a_game": mean("hooked_attempts"),
        "most_turns": max(game["turns"] for game in games),
        "stalled": sum(game["stalled"] for game in games),
    }


def measure() -> dict[str, object]:
    """Return, for each kind of bot, how fast its games run and how they go."""
    with local_workers(None, len(_SEEDS)) as parallel_map:
        return {
            kind: _figures(list(parallel_map(partial(_game, kind), _SEEDS)))
            for kind in ("careless", "careful")
        }
