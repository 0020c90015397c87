"""Conan's view, as the registry finds it."""

from sim.games.conan.view.controls import ConanControls
from sim.games.conan.view.free_controls import FreeConanControls
from sim.games.conan.view.overlay import ConanOverlay
from sim.view.game_view import GameView

VIEW = GameView(
    controls=lambda scene: ConanControls if scene.referee else FreeConanControls, overlay=ConanOverlay
)
