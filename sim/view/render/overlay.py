"""What a game shows besides its pieces, whether it is being played or watched."""

import math

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, vector
from sim.engine.layout import TABLE, Layout
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer

_RADII_AWAY = 3
_THROW = 2.2  # how far to the side a piece may land, for each mm that it falls
_LONGEST_THROW_MM = 120  # A tall stack needs no more room, since the camera is already far from it.


def view_of_all(layout: Layout, poses: Array, room_to_fall: bool = True) -> Orbit:
    """Return a view that takes in all the pieces as they lie, perhaps with room for them to topple."""
    corners = [np.zeros(3)]
    for piece in layout.pieces:
        if piece.name != TABLE:
            place = np.array(piece.fixed_at or poses[layout.rows[piece.name]])[:3]
            reach = layout.shapes[piece.shape].reach()
            loose = room_to_fall and not piece.fixed_at
            throw = np.clip((place[2] - reach) * _THROW, 0, _LONGEST_THROW_MM) if loose else 0
            margin = reach + np.array([throw, 0, 0])  # Only the sides need room; the view is deep already.
            corners += [place - margin, place + margin]
    low, high = np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)
    low[2] = max(low[2], 0)
    radius = max(float(np.linalg.norm(high - low)) / 2, 60)
    return Orbit(vector((low + high) / 2), _RADII_AWAY * radius, heading_deg=20, pitch_deg=32)


class GameOverlay:
    """A game's additions to the drawn table, and its camera. This one adds nothing; a game extends it."""

    # The caption's x and y from the middle of the top edge, its text size and its width.
    caption = (0.0, -0.3, 0.05, 1.25)
    hud_half_height = 0.75  # The room that the game's controls need. It limits the interface scale.
    zoom_out = 1.1  # The camera may always draw back to this many times the first view's distance.

    def __init__(self, renderer: PieceRenderer) -> None:
        self.renderer = renderer

    def destroy(self) -> None:
        """Remove whatever was added outside the renderer's root, which is removed for it."""

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        """Bring everything up to date, `seconds` after the last call, and return the poses to draw.

        The checkpoint is None while the table is being set up.
        """
        return poses

    def first_view(self, poses: Array) -> Orbit:
        """Return a view that takes in the pieces as they lie, and fit the shadows to them."""
        view = view_of_all(self.renderer.layout, poses)
        radius = view.distance_mm / _RADII_AWAY
        self.renderer.lighting.cover((radius + math.hypot(*view.target)) * METRES * 1.3)
        return view

    def shot(self, view: Orbit, closely: bool) -> Orbit:
        """Return the view that shows the present moment best, given the player's own.

        It follows the action `closely` in slow motion.
        """
        return view

    def portrait(self, poses: Array, checkpoint: Checkpoint) -> tuple[Orbit, Array]:
        """Return the view and the poses for a picture of the scene alone."""
        self.first_view(poses)  # This fits the shadows.
        return view_of_all(self.renderer.layout, poses, room_to_fall=False), poses

    def backdrop_view(self) -> Orbit:
        """Return the view from which the table is seen being set up behind the menu."""
        return self.first_view(np.full((len(self.renderer.layout.rows), 7), np.nan))
