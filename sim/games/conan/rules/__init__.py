"""The rules, as pure functions over immutable states. Dice and drawn cards arrive as values."""

from sim.games.conan.rules.actions import ConanAction, Kind, PendingDraw, PendingRoll
from sim.games.conan.rules.rulebook import Rules
from sim.games.conan.rules.state import HEROES, OVERLORD, Side, State, Step, from_json, to_json

__all__ = [
    "HEROES",
    "OVERLORD",
    "ConanAction",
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
