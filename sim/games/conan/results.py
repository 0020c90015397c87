"""Gives the lab the metrics and the table of results of games between bots."""

from collections.abc import Sequence

from sim.core.definition import ResultsTable
from sim.core.metrics import GameMetrics, GameResult, Metric
from sim.games.conan.rules import HEROES


def results_table(played: Sequence[GameResult]) -> ResultsTable:
    """Return a row for each game."""
    rows = [
        (game["seed"], *game["bots"], game["rounds"], game["dragon_life"], game["winner"]) for game in played
    ]
    return ResultsTable(["Seed", "Heroes", "Overlord", "Rounds", "Dragon's life", "Won by"], rows)


GAME_METRICS = GameMetrics(
    known={
        "rounds": Metric("Rounds a game", margin=0.5, resolution=1, needs_bot=True),
        "dragon_life": Metric("Dragon's life at the end", resolution=1, needs_bot=True),
    },
    bot="tactician",
    length="rounds",
    measure=lambda game: {key: game[key] for key in ("rounds", "dragon_life")},
    winning_seats=lambda game: [0 if game["winner"] == HEROES else 1],
)
