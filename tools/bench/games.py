"""Whole games between the dragon's bots, set-up included.

On each engine, `games` plays forty between each kind of bot and itself, and forty of careful against hasty.
One kind, "blind", is the benchmark's own: it takes the handiest grip and pulls slowly straight up.
`expert` plays the expert against the careful bot on 20 piles, each from both seats.
"""

import time
from collections.abc import Sequence
from functools import partial
from itertools import product
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

import numpy as np

from sim.core.players import seat_players
from sim.engine import Engine
from sim.engine.backend import installed_engines
from sim.engine.layout import TICKS_PER_SECOND
from sim.games.dexterity.bots import BOTS, EXPERT, grip_cost
from sim.games.dexterity.pile import Pile
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.state import state_of
from sim.lab.run.workers import local_workers
from sim.pincher.grips import LimbGrip, handiest_grips
from sim.scene.load import load_scene
from sim.session.session import Session

SEEDS = range(2000, 2040)  # tune on other seeds, so that these stay a fair test
_EXPERTS_GAMES = list(product(range(20), (0, 1)))  # the seed, and the expert's seat


def _game(engine: Engine, kinds: tuple[str, str], seed: int) -> dict[str, Any]:
    began, changes = time.process_time(), []
    scene = load_scene(overrides=[f"physics.engine={engine}"])
    with Session.new(scene, seed, seat_players([f"bot:{kind}" for kind in kinds], SEATING)) as session:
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


def _handiest(geometry: Pile, targets: Sequence[str], rng: np.random.Generator) -> LimbGrip:
    """Choose the grip with the most room, whatever lies on its lizard. Chance settles ties."""
    grips = (
        min(handiest_grips(geometry, targets[index]), key=partial(grip_cost, geometry))
        for index in rng.permutation(len(targets))
    )
    return min(grips, key=lambda grip: grip.awkwardness)


def _blind_game(engine: Engine, seed: int) -> dict[str, Any]:
    """Play a game in which both seats, though named careless, play blind."""
    with patch.dict(BOTS, careless=BOTS["careful"]._replace(choose=_handiest, slant=0, minds_riders=False)):
        return _game(engine, ("careless", "careless"), seed)


def _careful_against_hasty(engine: Engine, seed: int) -> dict[str, Any]:
    """Play one pile of two seeds, with careful in the first seat for the even seed."""
    seat = seed % 2
    game = _game(engine, ("hasty", "careful") if seat else ("careful", "hasty"), seed - seat)
    return game | {"lead": game["players"][seat]["score"] - game["players"][1 - seat]["score"]}


def _figures(games: list[dict[str, Any]]) -> dict[str, object]:
    def mean(key: str) -> float:
        return fmean(game[key] for game in games)

    changes = [seconds for game in games for seconds in game["changes_s"]]
    return {
        "realtime_factor": round(mean("played_s") / mean("spent_s"), 2),
        "processor_s_a_game": round(mean("spent_s"), 1),
        "turn_change_s_median_worst": [round(median(changes), 2), round(max(changes), 2)],
        "eggs_dropped_a_game": fmean(sum(seat["eggs"] for seat in game["players"]) for game in games),
        "eggs_by_third": np.sum([game["eggs_by_third"] for game in games], axis=0).tolist(),
        "boxed_lizards_a_game": mean("boxed_lizards"),
        "hooked_attempts_a_game": mean("hooked_attempts"),
        "most_turns": max(game["turns"] for game in games),
        "stalled": sum(game["stalled"] for game in games),
    }


def measure_games() -> dict[str, object]:
    """Return, for each engine and kind of bot, how fast its games run and how they go."""
    return {engine: _games_on(engine) for engine in installed_engines()}


def _games_on(engine: Engine) -> dict[str, object]:
    with local_workers(None, len(SEEDS)) as parallel_map:
        alike = {
            kind: _figures(list(parallel_map(partial(_game, engine, (kind, kind)), SEEDS)))
            for kind in ("careless", "careful", "hasty")
        }
        alike["blind"] = _figures(list(parallel_map(partial(_blind_game, engine), SEEDS)))
        matches = list(parallel_map(partial(_careful_against_hasty, engine), SEEDS))
    outcomes = np.sign([game["lead"] for game in matches]).tolist()
    record = {"won": outcomes.count(1), "tied": outcomes.count(0), "lost": outcomes.count(-1)}
    return {**alike, "careful_against_hasty": record | _figures(matches)}


def _experts_game(game: tuple[int, int]) -> tuple[int, list[float]]:
    """Play one game, and return the expert's lead, and how long it thought before each move."""
    seed, seat = game
    bots = seat_players([f"bot:{EXPERT if at == seat else 'careful'}" for at in (0, 1)], SEATING)
    thoughts = []
    with Session.new(load_scene(), seed, bots) as session:
        while not session.over:
            turn, began = session.move, time.process_time()
            waiting = turn.world.poses.tobytes()
            while turn.world.poses.tobytes() == waiting:
                session.step()
            if state_of(session.checkpoint).mover == seat:
                thoughts.append(time.process_time() - began)
            while session.move is turn:
                session.step()
        seats = state_of(session.checkpoint).seats
    return seats[seat].score - seats[1 - seat].score, thoughts


def measure_expert() -> dict[str, object]:
    """Return the expert's wins, ties and losses, its mean lead, and its thinking time."""
    with local_workers(None, len(_EXPERTS_GAMES)) as parallel_map:
        leads, thoughts = zip(*parallel_map(_experts_game, _EXPERTS_GAMES), strict=True)
    every_turn = [seconds for game in thoughts for seconds in game]
    return {
        "won_tied_lost": [sum(lead > 0 for lead in leads), leads.count(0), sum(lead < 0 for lead in leads)],
        "mean_lead": round(fmean(leads), 1),
        "thinking_s_mean_longest": [round(fmean(every_turn), 1), round(max(every_turn), 1)],
    }
