"""The rules, as pure functions over immutable states. Dice and drawn cards arrive as values."""

from sim.games.conan.rules.actions import Action, Kind, PendingDraw, PendingRoll
from sim.games.conan.rules.rulebook import Rules
from sim.games.conan.rules.state import HEROES, OVERLORD, Side, State, Step, from_json, to_json

__all__ = [
    "HEROES",
    "OVERLORD",
    "Action",
    "Kind",
    "PendingDraw",
    "PendingRoll",
    "Rules",
    "Side",
    "State",
    "Step",
    "from_json",
    "to_json",
]
