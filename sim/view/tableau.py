"""One moment of any game, drawn whole. Play, replays, screenshots and video all draw through this."""

from typing import Any

from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.game import Checkpoint
from sim.scene.schema import ConanScene, DragonScene, Scene
from sim.view.conan.dressing import ConanDressing
from sim.view.dragon.dressing import DragonDressing
from sim.view.dressing import Dressing
from sim.view.lighting import Lighting
from sim.view.stage import Stage
from sim.view.widgets import INK, Layer, Pill

AT_ONCE = 60.0  # seconds enough for any animation to finish


class Tableau:
    def __init__(self, base: Any, lighting: Lighting, scene: Scene, layout: Layout) -> None:
        self.stage = Stage(base, lighting, layout)
        self.dressing = _dressing(scene, self.stage)
        self._layer = Layer(base, self.dressing.hud_half_height)
        x, y, size, width = self.dressing.caption
        place = self._layer.anchor(0, 1).attach_new_node("caption")
        place.set_x(x)
        self._caption = Pill(place, y, size, width)

    def destroy(self) -> None:
        for part in (self.dressing, self.stage, self._layer):
            part.destroy()

    def show(self, poses: Array, checkpoint: Checkpoint | None = None, seconds: float = AT_ONCE) -> None:
        self.stage.show(self.dressing.arrange(poses, checkpoint, seconds))

    def say(self, text: str, colour: str = INK) -> None:
        self._caption.say(text, colour)


def _dressing(scene: Scene, stage: Stage) -> Dressing:
    if isinstance(scene, ConanScene):
        return ConanDressing(stage, scene)
    return DragonDressing(stage) if isinstance(scene, DragonScene) else Dressing(stage)
