"""Sums up games between bots."""

from collections.abc import Sequence

from sim.core.definition import GameResult, ResultsTable


def results_table(played: Sequence[GameResult], names: Sequence[str]) -> ResultsTable:
    """Return a row for each game, and a line that sums them up."""
    rows = [(game["seed"], game["rounds"], game["dragon_life"], game["winner"]) for game in played]
    won = sum(game["winner"] == "heroes" for game in played)
    footer = f"Heroes ({names[0]}): {won}. Overlord ({names[1]}): {len(played) - won}."
    return ResultsTable(["Seed", "Rounds", "Dragon's life", "Won by"], rows, footer)
