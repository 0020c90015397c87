"""What a player's record says of their games, besides how many they have won."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from sim.core.definition import PlayerFigure
from sim.core.records import Checkpoint
from sim.games.dreaming_dragon.moves import state_of


def _eggs(history: Sequence[Checkpoint], seat: int) -> float:
    return len(state_of(history[-1]).seats[seat].eggs)


def _best_lift(history: Sequence[Checkpoint], seat: int) -> float:
    """Return the most that a seat gained in one turn: the lizards that it took less the eggs that fell."""
    # By a slice, since a file from elsewhere may change its number of seats.
    players = (player for checkpoint in history for player in state_of(checkpoint).seats[seat : seat + 1])
    totals = (len(player.lizards) - len(player.eggs) for player in players)
    return max([0, *(after - before for before, after in pairwise(totals))])


PLAYER_FIGURES = (
    PlayerFigure("eggs_a_game", "Eggs a game", _eggs, fmean),
    PlayerFigure("best_lift", "Best lift", _best_lift, max),
)
