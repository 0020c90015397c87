"""The rules, as pure functions over immutable states. Dice and drawn cards arrive as values."""

from sim.games.conan.rules.actions import Action, Draw, Kind, Throw
from sim.games.conan.rules.referee import Rules
from sim.games.conan.rules.state import HEROES, OVERLORD, Side, State, Step, from_json, to_json

__all__ = [
    "HEROES",
    "OVERLORD",
    "Action",
    "Draw",
    "Kind",
    "Rules",
    "Side",
    "State",
    "Step",
    "Throw",
    "from_json",
    "to_json",
]
