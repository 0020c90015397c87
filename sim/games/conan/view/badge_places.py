"""Finds where in an area its cost can lie in plain sight. Needs no Panda3D."""

import numpy as np

from sim.engine.geometry import Array
from sim.games.conan.schema.board import Area

_HIDDEN_MM = (0.0, 15.0, 30.0)  # behind something that stands on the board, as the usual camera sees it
_CLEAR_MM = 42.0


def badge_place(area: Area, standing: Array, away: Array) -> tuple[float, float]:
    """Return the area's dot if nothing stands on it or hides it, and otherwise its clearest spot.

    `standing` has the x and y of each obstacle, and `away` is the camera's direction along the table.
    """
    places = np.array([area.dot_mm, *area.spots_mm])
    hidden = (standing[:, None, :2] + np.outer(_HIDDEN_MM, away[:2])).reshape(-1, 2)
    room = np.linalg.norm(places[:, None] - hidden, axis=2).min(axis=1, initial=_CLEAR_MM)
    x, y = places[(room - np.linalg.norm(places - area.dot_mm, axis=1) / 1000).argmax()]
    return float(x), float(y)
