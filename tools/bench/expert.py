"""The expert against the careful bot: 20 piles, each played from both seats."""

import time
from itertools import product
from statistics import fmean

from sim.core.players import seat_players
from sim.games.dreaming_dragon.bots import EXPERT
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.moves import state_of
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from sim.session.session import Session

_GAMES = list(product(range(20), (0, 1)))  # the seed, and the expert's seat


def _game(game: tuple[int, int]) -> tuple[int, list[float]]:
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


def measure() -> dict[str, object]:
    """Return the expert's wins, ties and losses, its mean lead, and its thinking time."""
    with local_workers(None, len(_GAMES)) as parallel_map:
        leads, thoughts = zip(*parallel_map(_game, _GAMES), strict=True)
    every_turn = [seconds for game in thoughts for seconds in game]
    return {
        "won_tied_lost": [sum(lead > 0 for lead in leads), leads.count(0), sum(lead < 0 for lead in leads)],
        "mean_lead": round(fmean(leads), 1),
        "thinking_s_mean_longest": [round(fmean(every_turn), 1), round(max(every_turn), 1)],
    }
