"""Dreaming Dragon's view, as the registry finds it."""

from sim.games.dreaming_dragon.schema import DRAGON, EGG
from sim.games.dreaming_dragon.view.controls import DragonControls
from sim.games.dreaming_dragon.view.lesson import lesson_match
from sim.games.dreaming_dragon.view.overlay import DragonOverlay
from sim.view.game_view import GameView
from sim.view.render.lighting import Finish
from sim.view.sound import Voice

VIEW = GameView(
    controls=lambda scene: DragonControls,
    overlay=lambda renderer, scene: DragonOverlay(renderer),
    lesson=lesson_match,
    finishes={
        DRAGON: Finish(roughness=0.45, specular=0.12),
        EGG: Finish(roughness=0.2, metallic=True, sphere_map="gold.png"),
    },
    voices={EGG: Voice("egg")},
    colour_blind={
        # Lizards: red, green and purple
        "#e8392f": "#c24a00",
        "#74d12c": "#f4f4f4",
        "#ab52e6": "#cc79a7",
        # Hints: safe, stuck and costly
        "#35e06b": "#3aa0ff",
        "#4f86e8": "#ffffff",
        "#e8281e": "#ff9d00",
        # The third and fourth seats
        "#ff6fb5": "#fff04a",
        "#45e0d2": "#56a8ff",
    },
)
