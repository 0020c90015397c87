"""The sandbox's view, as the registry finds it."""

from sim.view.game_view import GameView
from sim.view.input.free_table import FreeTableControls
from sim.view.render.finish import SATIN
from sim.view.sound import Voice

VIEW = GameView(
    controls=lambda scene: FreeTableControls,
    finishes={"model": SATIN},
    voices={"sphere": Voice("egg"), "box": Voice("wood", 2.2), "cylinder": Voice("wood", 2.2)},
)
