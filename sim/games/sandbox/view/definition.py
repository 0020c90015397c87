"""The sandbox's view, as the registry finds it."""

from sim.view.game_view import GameView
from sim.view.input.free_table import FreeTableControls

VIEW = GameView(controls=lambda scene: FreeTableControls)
