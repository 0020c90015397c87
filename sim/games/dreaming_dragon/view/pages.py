"""Dreaming Dragon's help."""

from sim.games.dreaming_dragon.rules import SET_DOWN_S
from sim.view.input.pincher_controls import PINCHER_KEYS
from sim.view.ui.pages import Help

_RULES = (
    "Take turns to lift a lizard off the dragon. Each is a point, and so is any that comes hooked to it.",
    "Whatever falls ends your turn. Each fallen egg costs you a point; a fallen lizard goes to the box.",
    f"Pull slowly, since a jerk flings the eggs. If one rides up, you have {SET_DOWN_S} seconds to lower it.",
    "Letting go ends your turn too, and so does closing on nothing three times.",
    "When the last lizard is off, the best score wins.",
)
HELP = Help(_RULES, (*PINCHER_KEYS, ("{hint}", "Hint: tint the lizards by risk")))
