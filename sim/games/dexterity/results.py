"""Gives the lab the metrics and the table of results of games between bots."""

from collections.abc import Sequence

from sim.core.definition import ResultsTable
from sim.core.metrics import GameMetrics, GameResult, Metric, Proportion

_SKILL_GAP, _HANDS = "skill_gap", ("careful", "hasty")
_STEP = 1 / 30  # One more fall or failure changes a rate by about this much in a game of the usual length.

# None of these grows with the number of pieces.
RATES = {
    "falls_per_attempt": Metric("Falls an attempt", 0.05, _STEP, needs_bot=True),
    "failed_attempt_share": Metric("Share of attempts that fail", 0.05, _STEP, most=1, needs_bot=True),
    _SKILL_GAP: Metric("Careful's lead over hasty", 0.1, least=-1, most=1, needs_bot=True, own_bots=_HANDS),
}
TURNS = Metric("Turns a game", margin=2, resolution=1, needs_bot=True, is_count=True)


def results_table(played: Sequence[GameResult], score: str = "{score}", footer: str = "") -> ResultsTable:
    """Return a row for each game, with a column for each player wherever they sat.

    `score` is filled in from a player's entry in the game's summary.
    """
    names = [seat["name"] for seat in played[0]["players"]]

    def row(game: GameResult) -> list[object]:
        seats = {seat["name"]: seat for seat in game["players"]}
        scores = [score.format_map(seats[name]) + " (lost)" * (name == game.get("loser")) for name in names]
        winners = "stalled" if game["stalled"] else ", ".join(game["winners"])
        return [game["seed"], game["turns"], *scores, game["players"][0]["name"], winners]

    return ResultsTable(["Seed", "Turns", *names, "First seat", "Won by"], list(map(row, played)), footer)


def rates(game: GameResult, falls: int) -> dict[str, float | None]:
    """Return a game's `RATES`, given how many pieces fell in it. One that it does not show is None."""
    found: dict[str, float | None] = dict.fromkeys(RATES) | {"falls_per_attempt": falls / game["turns"]}
    if "failed_attempts" in game:  # A study may hold games from before these were counted.
        found["failed_attempt_share"] = game["failed_attempts"] / game["turns"]
    if sorted(game["bots"]) == list(_HANDS):
        careful, hasty = (game["players"][game["bots"].index(kind)] for kind in _HANDS)
        if game.get("loser"):
            found[_SKILL_GAP] = 1 if game["loser"] == hasty["name"] else -1
        else:
            both = abs(careful["score"]) + abs(hasty["score"])
            found[_SKILL_GAP] = (careful["score"] - hasty["score"]) / max(both, 1)
    return found


def winning_seats(game: GameResult) -> list[int]:
    """Return the seats that have won a game."""
    return [seat for seat, player in enumerate(game["players"]) if player["name"] in game["winners"]]


def _measure(game: GameResult) -> dict[str, float | None]:
    falls = sum(sum(seat["dropped"].values()) for seat in game["players"])
    return {"pieces_lost": falls, "turns": game["turns"], **rates(game, falls)}


GAME_METRICS = GameMetrics(
    known={
        "pieces_lost": Metric("Pieces lost a game", resolution=1, needs_bot=True, is_count=True),
        "turns": TURNS,
        **RATES,
    },
    bot="careless",
    length="turns",
    measure=_measure,
    winning_seats=winning_seats,
    per_attempt=("falls_per_attempt", "failed_attempt_share"),
    shares={
        "pieces_lost_share": Proportion(
            "pieces_lost", "loose_piece_count", Metric("Share of pieces lost", 0.05, most=1, needs_bot=True)
        )
    },
)
