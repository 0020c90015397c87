"""Picks the seat that a scene is played from."""

from sim.scene.schema import ConanScene, DragonScene, Scene
from sim.view.conan.free_seat import FreeConanSeat
from sim.view.conan.seat import ConanSeat
from sim.view.dragon.seat import DragonSeat
from sim.view.free_seat import FreeSeat
from sim.view.seat import Seat


def seat_for(scene: Scene) -> type[Seat]:
    if isinstance(scene, ConanScene):
        return ConanSeat if scene.referee else FreeConanSeat
    return DragonSeat if isinstance(scene, DragonScene) else FreeSeat
