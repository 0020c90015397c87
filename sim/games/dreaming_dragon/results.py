"""Sums up games between bots."""

from collections.abc import Sequence
from statistics import fmean

from sim.core.definition import GameResult, ResultsTable


def results_table(played: Sequence[GameResult], names: Sequence[str]) -> ResultsTable:
    """Return a row for each game, and a line that sums them up."""
    rows = [
        (
            game["seed"],
            game["turns"],
            *(f"{seat['lizards']} − {seat['eggs']} = {seat['score']}" for seat in game["players"]),
            ", ".join(game["winners"]),
        )
        for game in played
    ]
    dropped = fmean(sum(seat["eggs"] for seat in game["players"]) for game in played)
    return ResultsTable(
        ["Seed", "Turns", *names, "Won by"],
        rows,
        f"Scores are lizards − eggs. Eggs dropped a game: {dropped:.1f}",
    )
