"""Dreaming Dragon's view, as the registry finds it."""

from sim.games.dreaming_dragon.view.controls import DragonControls
from sim.games.dreaming_dragon.view.lesson import lesson_match
from sim.games.dreaming_dragon.view.overlay import DragonOverlay
from sim.view.game_view import GameView

VIEW = GameView(
    controls=lambda scene: DragonControls,
    overlay=lambda renderer, scene: DragonOverlay(renderer),
    lesson=lesson_match,
)
