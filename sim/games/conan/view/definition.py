"""Conan's view, as the registry finds it."""

from sim.games.conan.table.pieces import CHEST, DIE, GEM, ITEM, MODEL, TILE, TOKEN, VILLAGE
from sim.games.conan.view.board.breaches import SCENERY
from sim.games.conan.view.board.overlay import ConanOverlay
from sim.games.conan.view.controls import ConanControls
from sim.games.conan.view.free_table import FreeConanControls
from sim.games.conan.view.lesson import lesson_match
from sim.games.conan.view.prints.decals import draw_prints
from sim.view.game_view import GameView
from sim.view.render.lighting import SATIN
from sim.view.sound import Cue, Voice

VIEW = GameView(
    controls=lambda scene: ConanControls if scene.referee else FreeConanControls,
    overlay=ConanOverlay,
    preload=draw_prints,
    lesson=lesson_match,
    finishes={VILLAGE: SCENERY, MODEL: SATIN},
    voices={
        GEM: Voice("egg", 1.6),
        DIE: Voice("die"),
        TOKEN: Voice(pitch=1.3),
        TILE: Voice(pitch=0.7),
        ITEM: Voice(pitch=0.7),
        CHEST: Voice(pitch=0.8),
    },
    cues={
        "struck": Cue("swing", 0.6),
        "shot": Cue("arrow", 0.6),
        "conjured": Cue("spell", 0.7),
        "cast": Cue("spell", 0.7, 0.7),
        "wounded": Cue("blow", 0.8),
        "unhurt": Cue("parry", 0.5),
        "died": Cue("death", 0.7),
        "slain": Cue("roar"),
        "wrecked": Cue("wreck"),
        "opened": Cue("find", 0.6),
    },
    colour_blind={
        "#7dff8a": "#56b4ff",  # an area that is free to reach
        "#ff4030": "#e040c0",  # the ring and the arrow of an attack
        "#cf2f28": "#8f1410",  # red dice
        "#f5d636": "#fff3a0",  # yellow dice
    },
)
