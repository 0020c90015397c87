"""Where the camera starts in a dexterity game, and how it follows a catch or a fall. Needs no Panda3D."""

from dataclasses import replace

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, capped, vector
from sim.games.dexterity.pile import Arena
from sim.view.render.orbit import Orbit, focal_length

_LIFT_MM = 40.0  # The view leaves this much room above the pile.
_LEAST_HALF_WIDTH_MM = 70.0
# The camera stands this many half widths of the pile away, or this many heights, whichever is farther.
_HALF_WIDTHS_AWAY, _HEIGHTS_AWAY = 4.6, 2.6
_FLAT_PITCH_DEG, _TALL_PITCH_DEG = 50.0, 22.0
_GROWTH = 1.2  # The view leaves room for a tower to grow to this many times its height.
_CORNER_DEG = 40.0  # A tower is seen across a corner, so that an end of every block shows.

_CLOSING_MARGIN_MM, _CLOSING_PITCH_DEG = 24.0, 54.0
_CLEAR_OF_BUTTONS = 0.78  # as a share of the window's height

_LIFTED_MM, _DROPPED_MM = 10.0, 12.0  # A piece that has risen or dropped by less is only settling.
# The camera keeps still for the delicate part of a lift: until the catch has risen this far, or is above the
# middle of the view by this share of the camera's distance.
_CARRIED_MM, _HIGH_IN_VIEW = 40.0, 0.2
_SHARE_FOLLOWED = 0.5  # The camera goes this share of the way with a catch.
_FARTHEST = 0.7  # It follows nothing farther from its target than this share of its distance.
_DRAWING_BACK = 2.2  # It draws back by so many mm for each that it goes.
_CLOSE_TO_A_CATCH = 0.9  # In slow motion its distance is multiplied by this.
_ROOM_FOR_A_FALL, _ROUND_A_FALL_MM = (0.9, 0.8), 25.0  # shares of the window, and a margin


def first_view(arena: Arena) -> Orbit:
    """Return the view that frames a pile and its base: from above if it is flat, and lower if it is tall."""
    centre = arena.oval.centre
    base_mm = np.abs(arena.base_corners[:, :2] - centre).max()
    half_width_mm = float(max(base_mm, *arena.oval.half_axes, _LEAST_HALF_WIDTH_MM))
    height_mm = max([arena.crest_mm, *(at[2] for at in arena.placed().values())])
    height_mm *= _GROWTH if arena.book.keys.then == "stack" else 1
    distance_mm = max(_HALF_WIDTHS_AWAY * half_width_mm, _HEIGHTS_AWAY * (height_mm + _LIFT_MM))
    tallness = height_mm / half_width_mm
    pitch_deg = float(np.interp(tallness, (0.5, 2.5), (_FLAT_PITCH_DEG, _TALL_PITCH_DEG)))
    # A heap lies on top of its base, and a tall stack is seen about its middle.
    level_mm = float(np.interp(tallness, (1, 2.5), (1, 0.62))) * height_mm + 8
    x, y = centre.tolist()
    return Orbit((x, y, level_mm), distance_mm, _CORNER_DEG * arena.book.is_tower, pitch_deg)


def closing_view(home: Orbit, points: Array, size: tuple[int, int], covered: float) -> Orbit:
    """Return a view of some points from the front, beside a page that covers a share of the window."""
    focal, middle = focal_length(size), (points.min(axis=0) + points.max(axis=0)) / 2
    view = Orbit(vector(middle), home.distance_mm, 0, _CLOSING_PITCH_DEG, covered / 2 * size[0] / focal)
    return view.zoomed(zoom_to_fit(view, points, size, (1 - covered, _CLEAR_OF_BUTTONS), _CLOSING_MARGIN_MM))


def zoom_to_fit(
    view: Orbit, points: Array, size: tuple[int, int], shares: tuple[float, float], margin_mm: float = 0
) -> float:
    """Return how many times as far a view must be, at least 1, to fit points in shares of the window."""
    right, ahead, up = view.axes @ (points - view.target).T
    half_room = np.multiply(size, shares)[:, None] / 2
    fitting_mm = (np.abs([right, up]) + margin_mm) * focal_length(size) / half_room - ahead
    return float(fitting_mm.max(initial=view.distance_mm)) / view.distance_mm


class Follower:
    """Finds the catch or the falling pieces in a move, and the view that follows them."""

    def __init__(self, arena: Arena) -> None:
        self._oval, self._names = arena.oval, [piece.name for piece in arena.layout.moving]
        self._is_target = np.isin(self._names, list(arena.book.targets))
        self._is_costly = np.isin(self._names, arena.book.costly)
        self._checkpoint: Checkpoint | None = None
        self._starts: Array = np.full((len(self._names), 3), np.nan)
        self._places = self._starts
        self.witnesses: list[Array] = []  # These points stay in the picture of a fall.

    def watch(self, poses: Array, checkpoint: Checkpoint) -> None:
        """Note where the pieces are now, in the move that began at a checkpoint."""
        if checkpoint is not self._checkpoint:
            self._checkpoint, absent = checkpoint, (np.nan,) * 3
            self._starts = np.array([checkpoint.pieces.get(name, absent)[:3] for name in self._names])
        self._places = poses[: len(self._names), :3]

    def shot(self, view: Orbit, size: tuple[int, int], closely: bool) -> Orbit:
        """Return a view moved to follow the costly pieces that fall, or else the catch, if there is any.

        Unless it follows `closely`, it keeps most of what it showed in sight.
        """
        rise_mm = self._places[:, 2] - self._starts[:, 2]
        falling = self._is_costly & (rise_mm < -_DROPPED_MM) & (self._oval.outwardness(self._places) > 1)
        lifted = self._is_target & (rise_mm > _LIFTED_MM)
        if falling.any():
            # All but the closest shot keep the pile in the picture too.
            subjects = [view.target + self._way_to(place, view) for place in self._places[falling]]
            points = np.array([*subjects, *self.witnesses, *[view.target] * (not closely)])
            aimed = replace(view, target=vector((points.min(axis=0) + points.max(axis=0)) / 2))
            return aimed.zoomed(zoom_to_fit(aimed, points, size, _ROOM_FOR_A_FALL, _ROUND_A_FALL_MM))
        if lifted.any() and closely:
            return _moved(view, self._way_to(self._places[lifted].mean(axis=0), view), _CLOSE_TO_A_CATCH)
        if lifted.any():  # Only the height is followed, since a sideways drift would mislead the hand.
            high_mm = (self._places[lifted] - view.target) @ view.axes[2] - _HIGH_IN_VIEW * view.distance_mm
            beyond_mm = np.clip(high_mm, rise_mm[lifted] - _CARRIED_MM, rise_mm[lifted] - _LIFTED_MM)
            up_mm = _SHARE_FOLLOWED * max(float(beyond_mm.max()), 0)
            return _moved(view, np.array([0, 0, up_mm]), 1 + _DRAWING_BACK * up_mm / view.distance_mm)
        return view

    @staticmethod
    def _way_to(place: Array, view: Orbit) -> Array:
        on_the_table = np.maximum(place, (-np.inf, -np.inf, 0))
        return capped(on_the_table - view.target, _FARTHEST * view.distance_mm)


def _moved(view: Orbit, way: Array, zoom: float) -> Orbit:
    return replace(view, target=vector(view.target + way), distance_mm=zoom * view.distance_mm)
