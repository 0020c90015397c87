"""Gives the lab the metrics and the table of results of games between bots."""

from collections.abc import Sequence

from sim.core.definition import ResultsTable
from sim.core.metrics import GameMetrics, GameResult, Metric, Proportion


def results_table(played: Sequence[GameResult]) -> ResultsTable:
    """Return a row for each game, with a column for each player wherever they sat."""
    names = [seat["name"] for seat in played[0]["players"]]

    def row(game: GameResult) -> list[object]:
        seats = {seat["name"]: seat for seat in game["players"]}
        scores = ["{lizards} − {eggs} = {score}".format_map(seats[name]) for name in names]
        winners = "stalled" if game["stalled"] else ", ".join(game["winners"])
        return [game["seed"], game["turns"], *scores, game["players"][0]["name"], winners]

    heads = ["Seed", "Turns", *names, "First seat", "Won by"]
    return ResultsTable(heads, list(map(row, played)), "Scores are lizards − eggs.")


def _measure(game: GameResult) -> dict[str, float]:
    return {"eggs_lost": sum(seat["eggs"] for seat in game["players"]), "turns": game["turns"]}


def _winning_seats(game: GameResult) -> list[int]:
    return [seat for seat, player in enumerate(game["players"]) if player["name"] in game["winners"]]


GAME_METRICS = GameMetrics(
    known={
        "eggs_lost": Metric("Eggs lost a game", resolution=1, most=15, needs_bot=True),
        "turns": Metric("Turns a game", margin=2, resolution=1, needs_bot=True),
    },
    bot="careless",
    length="turns",
    measure=_measure,
    winning_seats=_winning_seats,
    breakdowns={"eggs_by_third": [f"Eggs lost in the {each} third" for each in ("first", "second", "last")]},
    shares={
        "eggs_lost_share": Proportion(
            "eggs_lost", "eggs.count", Metric("Share of eggs lost", 0.07, 1 / 15, most=1, needs_bot=True)
        )
    },
)
