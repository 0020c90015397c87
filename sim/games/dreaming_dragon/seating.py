"""Who may play Dreaming Dragon."""

from sim.core.players import Seating
from sim.games.dreaming_dragon.bots.bot import BOTS
from sim.games.dreaming_dragon.rules import MAX_PLAYERS

SEATING = Seating(
    bots=tuple(BOTS),
    counts=range(1, MAX_PLAYERS + 1),
    how_many=f"2 to {MAX_PLAYERS} players, or 1 for practice",
    opponent="careful",
    autoplayers=("careful", "careless"),
    who_starts="Who last saw a lizard? They start.",
)
