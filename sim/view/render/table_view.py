"""Draws one moment of any game. Play, replays, screenshots and video all draw through this."""

import math

import numpy as np

from sim import registry
from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.scene.schema import Scene
from sim.view.render.lighting import Lighting
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer
from sim.view.ui import palette
from sim.view.ui.widgets import INK, Layer, Pill
from sim.view.window import Window

AT_ONCE = 60.0  # This many seconds are enough for any animation to finish.
# The time constants of the camera's glide to a game's shot, and back. It returns quickly, for the next aim.
_OUTWARD_S, _BACK_S = 0.3, 0.13


class TableView:
    """The drawn table: its pieces, the game's overlay and a caption."""

    def __init__(self, window: Window, lighting: Lighting, scene: Scene, layout: Layout) -> None:
        view = registry.view(scene.game)
        palette.set_game_colours(view.colour_blind)
        self.renderer = PieceRenderer(window, lighting, layout, view.finishes)
        self.overlay = view.overlay(self.renderer, scene)
        self._strayed: Array = np.zeros(7)  # the way from the player's own view to the camera's
        self._layer = Layer(window, self.overlay.hud_half_height)
        x, y, size, width = self.overlay.caption
        place = self._layer.anchor(0, 1).attach_new_node("caption")
        place.set_x(x)
        self._caption = Pill(place, y, size, width)

    def destroy(self) -> None:
        """Remove all of it from the window."""
        for part in (self.overlay, self.renderer, self._layer):
            part.destroy()

    def show(self, poses: Array, checkpoint: Checkpoint | None = None, seconds: float = AT_ONCE) -> None:
        """Draw the pieces at these poses, with the overlay's animations `seconds` further on."""
        self.renderer.show(self.overlay.arrange(poses, checkpoint, seconds))

    def follow(self, view: Orbit, seconds: float = AT_ONCE, closely: bool = False) -> Orbit:
        """Glide the camera `seconds` further from a view to the overlay's shot, and return where it is.

        With the motion setting off, it cuts to the shot.
        """
        way = view.way_to(self.overlay.shot(view, closely))
        left = (self._strayed - way) * math.exp(-seconds / (_OUTWARD_S if way.any() else _BACK_S))
        glides = self.renderer.window.settings.motion and view.would_show(left)
        self._strayed = way + left if glides else way
        self.renderer.point_camera(shown := view.moved(self._strayed))
        return shown

    def narrow_caption(self, width: float | None) -> None:
        """Wrap the caption at a width, to keep it clear of a card, or at its usual one for None."""
        self._caption.wrap(width or self.overlay.caption[3])

    def say(self, text: str, colour: str = INK) -> None:
        """Set the caption over the table. An empty one is hidden."""
        self._caption.say(text, colour)
