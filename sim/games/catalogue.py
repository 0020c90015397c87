"""Picks the game that a scene asks for."""

from sim.engine.layout import Layout
from sim.games.conan.free import FreeConan
from sim.games.conan.game import Conan
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.free_table import FreeTable
from sim.games.game import Game
from sim.scene.resolve import resolve, written_poses
from sim.scene.schema import ConanScene, DragonScene, Scene


def game_for(scene: Scene, seed: int, layout: Layout | None = None) -> Game:
    """A recording passes its own layout, so that later changes to the built-in pieces do not reach it."""
    layout = layout or resolve(scene)
    if isinstance(scene, DragonScene):
        return DreamingDragon(layout, seed, scene.eggs.by_hand)
    if isinstance(scene, ConanScene):
        return (Conan if scene.referee else FreeConan)(scene, layout, seed)
    return FreeTable(layout, written_poses(scene, layout))
