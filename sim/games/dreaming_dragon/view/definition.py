"""Dreaming Dragon's view, as the registry finds it."""

from sim.games.dexterity.view import definition as general
from sim.games.dreaming_dragon.schema import DRAGON, EGG
from sim.games.dreaming_dragon.view.controls import HELP, DragonControls
from sim.games.dreaming_dragon.view.lesson import lesson_match
from sim.games.dreaming_dragon.view.overlay import DragonOverlay
from sim.games.dreaming_dragon.view.sleeper import HIDE
from sim.view.game_view import GameView
from sim.view.render.lighting import Finish
from sim.view.sound import Cue, Voice

VIEW = GameView(
    controls=lambda scene: DragonControls,
    help=lambda scene: HELP,
    overlay=lambda renderer, scene: DragonOverlay(renderer),
    lesson=lesson_match,
    finishes={
        DRAGON: HIDE,
        EGG: Finish(roughness=0.2, metallic=True, sphere_map="gold.png"),
    },
    voices={EGG: Voice("egg")},
    cues={f"fell {EGG}": Cue("waking", 0.55)},
    colour_blind={
        # Lizards: red, green and purple
        "#e8392f": "#c24a00",
        "#74d12c": "#f4f4f4",
        "#ab52e6": "#cc79a7",
        **general.VIEW.colour_blind,
    },
)
