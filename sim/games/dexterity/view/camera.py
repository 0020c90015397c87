"""Where the camera starts in a dexterity game. Needs no Panda3D."""

import numpy as np

from sim.games.dexterity.pile import Arena
from sim.view.render.orbit import Orbit

_LIFT_MM = 40.0  # The view leaves this much room above the pile.
_LEAST_HALF_WIDTH_MM = 70.0
# The camera stands this many half widths of the pile away, or this many heights, whichever is farther.
_HALF_WIDTHS_AWAY, _HEIGHTS_AWAY = 5.2, 2.6
_FLAT_PITCH_DEG, _TALL_PITCH_DEG = 50.0, 22.0


def first_view(arena: Arena) -> Orbit:
    """Return the view that frames a pile and its base: from above if it is flat, and lower if it is tall."""
    centre = arena.oval.centre
    base_mm = np.abs(arena.base_corners[:, :2] - centre).max()
    half_width_mm = float(max(base_mm, *arena.oval.half_axes, _LEAST_HALF_WIDTH_MM))
    height_mm = max([arena.crest_mm, *(at[2] for at in arena.placed().values())])
    distance_mm = max(_HALF_WIDTHS_AWAY * half_width_mm, _HEIGHTS_AWAY * (height_mm + _LIFT_MM))
    tallness = height_mm / half_width_mm
    pitch_deg = float(np.interp(tallness, (0.5, 2.5), (_FLAT_PITCH_DEG, _TALL_PITCH_DEG)))
    # A heap lies on top of its base, and a tall stack is seen about its middle.
    level_mm = float(np.interp(tallness, (1, 2.5), (1, 0.62))) * height_mm + 8
    x, y = centre.tolist()
    return Orbit((x, y, level_mm), distance_mm, pitch_deg=pitch_deg)
