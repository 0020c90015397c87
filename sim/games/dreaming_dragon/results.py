"""Gives the lab the dragon's names for the results of games between bots."""

from functools import partial

from sim.core.metrics import GameResult, Metric, Proportion
from sim.games.dexterity import results

results_table = partial(
    results.results_table, score="{lizards} − {eggs} = {score}", footer="Scores are lizards − eggs."
)


def _measure(game: GameResult) -> dict[str, float | None]:
    eggs = sum(seat["eggs"] for seat in game["players"])
    return {"eggs_lost": eggs, "turns": game["turns"], **results.rates(game, eggs + game["boxed_lizards"])}


GAME_METRICS = results.GAME_METRICS._replace(
    known={
        "eggs_lost": Metric("Eggs lost a game", resolution=1, most=15, needs_bot=True, is_count=True),
        "turns": results.TURNS,
        **results.RATES,
    },
    measure=_measure,
    breakdowns={"eggs_by_third": [f"Eggs lost in the {each} third" for each in ("first", "second", "last")]},
    shares={
        "eggs_lost_share": Proportion(
            "eggs_lost", "eggs.count", Metric("Share of eggs lost", 0.07, 1 / 15, most=1, needs_bot=True)
        )
    },
)
