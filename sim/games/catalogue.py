"""Picks the game that a scene asks for."""

from sim.engine.layout import Layout
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.game import Game
from sim.games.sandbox import Sandbox
from sim.scene.resolve import resolve
from sim.scene.schema import DragonScene, Scene


def game_for(scene: Scene, seed: int, layout: Layout | None = None) -> Game:
    """A recording passes its own layout, so that later changes to the built-in pieces do not reach it."""
    layout = layout or resolve(scene)
    return DreamingDragon(layout, seed) if isinstance(scene, DragonScene) else Sandbox(scene, layout)
