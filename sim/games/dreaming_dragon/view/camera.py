"""Where the camera starts in Dreaming Dragon. Needs no Panda3D."""

from dataclasses import replace

import numpy as np

from sim.engine.geometry import vector
from sim.engine.layout import Layout, Stretch
from sim.games.dreaming_dragon.layout import BODY
from sim.games.dreaming_dragon.schema import BACK, DRAGON
from sim.view.render.orbit import Orbit

# It frames a dragon that reaches this far from the middle of the table, along X and Y, and is this tall.
DRAGON_VIEW = Orbit(target=(0, -12, 60), distance_mm=580)
_FRAMED_MM = (130, 140, 90)
_DRAGONS_SHARE = 0.75  # The dragon fills this share of that view's height.
_NEARER_MM = 90.0  # The target comes nearer as the scale grows, to keep the head in view.
_STEEPER_DEG, _STEEPEST_DEG = 17.0, 56.0  # The pitch grows too, to hide the table's far edge.

# The view of the heap and the face of the built-in dragon as it was sculpted, in windows of two shapes.
_SHAPES = (4 / 3, 16 / 9)
_HEAP_RIGHT_MM, _HEAP_DISTANCES_MM = (-26, -19), (257, 222)
_HEAP_AWAY_MM, _HEAP_HEADING_DEG, _HEAP_PITCH_DEG = -11.5, 42, 55

_LAYING_VIEW = Orbit(target=(-10, -62, 30), distance_mm=560, pitch_deg=52)


def built_in_stretch(layout: Layout) -> Stretch | None:
    """Return how a layout stretches the built-in dragon, or None if it has a user's or an earlier one."""
    look = layout.by_name[DRAGON].look
    return look.stretch if look and look.model == BODY else None


def dragon_scale(layout: Layout) -> float:
    """Return how many times larger a layout's dragon is than `DRAGON_VIEW` frames, and at least 1."""
    if stretch := built_in_stretch(layout):
        return max(stretch.across, 1)
    corners = np.vstack([layout.shapes[part].corners() for part in (DRAGON, BACK)])
    return max(float((np.abs(corners) / _FRAMED_MM).max()), 1)


def dragon_view(layout: Layout, size: tuple[int, int]) -> Orbit:
    """Return the first view in a window of some size.

    It is of the built-in dragon's heap and face, or of the whole of any other dragon.
    """
    scale, (x, y, _) = dragon_scale(layout), DRAGON_VIEW.target
    top = float(layout.shapes[BACK].corners()[:, 2].max())
    if built_in_stretch(layout):
        shape = size[0] / max(size[1], 1)
        right, distance = (
            float(np.interp(shape, _SHAPES, mm)) for mm in (_HEAP_RIGHT_MM, _HEAP_DISTANCES_MM)
        )
        view = Orbit((0, 0, top), distance * scale, _HEAP_HEADING_DEG, _HEAP_PITCH_DEG)
        return view.panned(right * scale, _HEAP_AWAY_MM * scale)
    # A lift needs the same room above a dragon of any size, so the view grows by less than the dragon does.
    growth = scale - 1
    target = x * scale, y * scale - _NEARER_MM * growth, top
    pitch = min(DRAGON_VIEW.pitch_deg + _STEEPER_DEG * growth, _STEEPEST_DEG)
    return Orbit(target, DRAGON_VIEW.distance_mm * (1 + _DRAGONS_SHARE * growth), pitch_deg=pitch)


def laying_view(layout: Layout) -> Orbit:
    """Return a view of the dragon's back and of the eggs that wait in front of it."""
    scale = dragon_scale(layout)
    target = vector(np.multiply(_LAYING_VIEW.target, scale))
    return replace(_LAYING_VIEW, target=target, distance_mm=_LAYING_VIEW.distance_mm * scale)
