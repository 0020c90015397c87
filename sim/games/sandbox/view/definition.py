"""The sandbox's view, as the registry finds it."""

from sim.games.sandbox.view.controls import SandboxControls
from sim.games.sandbox.view.overlay import SandboxOverlay
from sim.view.game_view import GameView
from sim.view.render.lighting import SATIN
from sim.view.sound import Voice

VIEW = GameView(
    controls=lambda scene: SandboxControls,
    overlay=lambda renderer, scene: SandboxOverlay(renderer),
    finishes={"model": SATIN},
    voices={"sphere": Voice("egg"), "box": Voice("wood", 2.2), "cylinder": Voice("wood", 2.2)},
)
