"""Where the camera starts in Dreaming Dragon. Needs no Panda3D."""

import numpy as np

from sim.engine.layout import Layout
from sim.games.dreaming_dragon.schema import BACK, DRAGON
from sim.view.render.orbit import Orbit

# It frames a dragon that reaches this far from the middle of the table, along X and Y, and is this tall.
DRAGON_VIEW = Orbit(target=(0, -12, 60), distance_mm=580)
_FRAMED_MM = (130, 140, 90)
_DRAGONS_SHARE = 0.75  # The dragon fills this share of that view's height.
_NEARER_MM = 90.0  # The target comes nearer as the scale grows, to keep the head in view.
_STEEPER_DEG, _STEEPEST_DEG = 17.0, 56.0  # The pitch grows too, to hide the table's far edge.


def dragon_scale(layout: Layout) -> float:
    """Return how many times larger a layout's dragon is than `DRAGON_VIEW` frames, and at least 1."""
    corners = np.vstack([layout.shapes[part].corners() for part in (DRAGON, BACK)])
    return max(float((np.abs(corners) / _FRAMED_MM).max()), 1)


def dragon_view(layout: Layout) -> Orbit:
    """Return the view that frames a layout's dragon, and looks at the top of its back."""
    scale, (x, y, _) = dragon_scale(layout), DRAGON_VIEW.target
    top = float(layout.shapes[BACK].corners()[:, 2].max())
    # A lift needs the same room above a dragon of any size, so the view grows by less than the dragon does.
    growth = scale - 1
    target = x * scale, y * scale - _NEARER_MM * growth, top
    pitch = min(DRAGON_VIEW.pitch_deg + _STEEPER_DEG * growth, _STEEPEST_DEG)
    return Orbit(target, DRAGON_VIEW.distance_mm * (1 + _DRAGONS_SHARE * growth), pitch_deg=pitch)
