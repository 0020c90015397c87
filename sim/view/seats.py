"""Picks the seat that a scene is played from."""

from sim.scene.schema import DragonScene, Scene
from sim.view.dragon.seat import DragonSeat
from sim.view.free_seat import FreeSeat
from sim.view.seat import Seat


def seat_for(scene: Scene) -> type[Seat]:
    return DragonSeat if isinstance(scene, DragonScene) else FreeSeat
