"""Draws stills and films with no display."""

from collections.abc import Callable, Iterator

from PIL import Image

from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.game import Checkpoint
from sim.replay.timeline import Timeline
from sim.scene.schema import Scene
from sim.view.lighting import light_up
from sim.view.tableau import AT_ONCE, Tableau
from sim.view.window import open_window, photograph

Size = tuple[int, int]
_WARM_UP_FRAMES = 3  # shadows and shaders take this many to appear


class Studio:
    def __init__(self, scene: Scene, layout: Layout, size: Size, quality: str) -> None:
        self._base = open_window(size, on_screen=False)
        lighting = light_up(self._base, quality)
        self.quality = lighting.quality
        self._tableau = Tableau(self._base, lighting, scene, layout)

    def still(self, poses: Array, checkpoint: Checkpoint) -> Image.Image:
        view, poses = self._tableau.dressing.portrait(poses, checkpoint)
        self._tableau.stage.look(view)
        self._tableau.stage.show(poses)
        return photograph(self._base, _WARM_UP_FRAMES)

    def film(
        self, timeline: Timeline, positions: Array, seconds: float, progress: Callable[[], object]
    ) -> Iterator[Image.Image]:
        """A picture for each position, `seconds` of the game apart."""
        self._tableau.stage.look(self._tableau.dressing.first_view(timeline.at(0).poses))
        for number, position in enumerate(positions):
            moment = timeline.at(position)
            self._tableau.show(moment.poses, moment.checkpoint, seconds if number else AT_ONCE)
            self._tableau.say(moment.caption)
            yield photograph(self._base, 1 if number else _WARM_UP_FRAMES)
            progress()
