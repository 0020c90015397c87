"""Draws stills and films with no display."""

import sys
from collections.abc import Callable, Iterable, Iterator

from PIL import Image

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.processes import Channel
from sim.replay.format import Setup
from sim.replay.timeline import Timeline
from sim.scene.schema import Scene
from sim.view.render.lighting import light_up
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import show_colliders
from sim.view.render.table_view import AT_ONCE, TableView
from sim.view.window import open_window

Size = tuple[int, int]
_COLLIDER_OPACITY = 0.6
_SLOW = 0.9  # A film is in slow motion below this speed.
_WARM_UP_FRAMES = 3  # Shadows and shaders take this many to appear.


class OffscreenRenderer:
    """Draws one scene's table into pictures. It opens the process's one window, off screen."""

    def __init__(self, scene: Scene, layout: Layout, size: Size, quality: str, motion: bool = True) -> None:
        """Open the window. `motion` is the player's setting of that name."""
        self._window = open_window(size, on_screen=False)
        self._window.settings = self._window.settings.replace(motion=motion)
        lighting = light_up(self._window, quality)
        self.quality = lighting.quality
        self._table_view = TableView(self._window, lighting, scene, layout)

    def moment(self, poses: Array, checkpoint: Checkpoint) -> Image.Image:
        """Return a picture of a game in play, as its window frames it."""
        self._table_view.renderer.point_camera(view := self._table_view.overlay.first_view(poses))
        self._table_view.show(poses, checkpoint)
        self._table_view.follow(view)
        return self._window.photograph(_WARM_UP_FRAMES)

    def still(self, poses: Array, checkpoint: Checkpoint, colliders: bool = False) -> Image.Image:
        """Return a picture of the pieces, framed as the game prefers.

        With `colliders`, those are laid over the models, and the renderer can draw no further picture.
        """
        view, poses = self._table_view.overlay.portrait(poses, checkpoint)
        self._table_view.renderer.point_camera(view)
        self._table_view.renderer.show(poses)
        picture = self._window.photograph(_WARM_UP_FRAMES)
        if not colliders:
            return picture
        # Two pictures, since surfaces that coincide would flicker through each other in one.
        show_colliders(self._table_view.renderer, poses)
        return Image.blend(picture, self._window.photograph(_WARM_UP_FRAMES), _COLLIDER_OPACITY)

    def film(
        self,
        timeline: Timeline,
        frames: Iterable[tuple[float, float]],
        rate: int,
        progress: Callable[[], object],
        view: Orbit | None = None,
    ) -> Iterator[Image.Image]:
        """Yield a picture for each of `rate` frames a second, given as a position in a timeline and a speed.

        The camera follows the action from the first view or another, and closely in slow motion.
        """
        # Finding the first view also fits the shadows.
        first_view = self._table_view.overlay.first_view(timeline.at(0).poses)
        self._table_view.renderer.point_camera(view := view or first_view)
        for number, (position, speed) in enumerate(frames):
            moment = timeline.at(position)
            self._table_view.show(moment.poses, moment.game_checkpoint, speed / rate if number else AT_ONCE)
            self._table_view.follow(view, max(speed, 1) / rate if number else AT_ONCE, closely=speed < _SLOW)
            self._table_view.say(moment.caption)
            yield self._window.photograph(1 if number else _WARM_UP_FRAMES)
            progress()


def serve(parent: Channel) -> None:
    """Draw for sim/api/pictures.py: take a table, and then answer each moment with RGB pixels."""
    try:
        setup_json, size, quality = parent.receive()
        setup = Setup.model_validate_json(setup_json)
        renderer = OffscreenRenderer(setup.scene, setup.layout, size, quality)
        while True:
            parent.send(renderer.moment(*parent.receive()).convert("RGB").tobytes())
    except InputError as error:
        sys.exit(" ".join(str(error).split()))
