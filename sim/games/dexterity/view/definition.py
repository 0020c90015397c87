"""The dexterity game's view, as the registry finds it."""

from sim.core.definition import start_game
from sim.games.dexterity.definition import dexterity
from sim.games.dexterity.view.controls import DexterityControls, help_for
from sim.games.dexterity.view.overlay import DexterityOverlay
from sim.view.game_view import GameView

VIEW = GameView(
    controls=lambda scene: DexterityControls,
    help=lambda scene: help_for(scene.rulebook),
    overlay=lambda renderer, scene: DexterityOverlay(
        renderer, dexterity(start_game(scene, 0, renderer.layout))
    ),
    colour_blind={
        # Hints: safe, stuck and costly
        "#35e06b": "#3aa0ff",
        "#4f86e8": "#ffffff",
        "#e8281e": "#ff9d00",
        # The third and fourth seats
        "#ff6fb5": "#fff04a",
        "#45e0d2": "#56a8ff",
    },
)
