"""The folded wings, which hang from the back over the flanks in pleats.

Places on a wing are given as a sweep round the trunk and a height.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from tools.art.dragon import palette, trunk
from tools.art.dragon.figure import Figure
from tools.art.dragon.thorns import claw
from tools.art.geometry import Floats, floats, mix, smoothstep, spline
from tools.art.surface import merge, sheet, tube

# The sweeps between which each finger crosses the shoulder of the crowned back, on its way to the flank.
RIBS = np.radians([(52.0, 48.9), (52.0, 57.9), (52.0, 67.4), (52.0, 90.7), (100.0, 125.5)])
# Each finger's course down the flank, in degrees of sweep and height.
FINGERS = (
    ((49.2, 50), (49, 40), (54, 29), (63, 20)),
    ((57, 50), (64, 39), (73, 27), (86, 16)),
    ((65, 50), (80, 40), (94, 31), (108, 23)),
    ((85, 50), (100, 45.5), (112, 42), (123, 38.5)),
    ((121.5, 50), (139, 45), (152, 40), (163, 33)),
)
REAR_EDGE = ((170, 49.5), (174, 48.5), (178, 47))  # The membrane ends here, with no bone.
BONE = mix(palette.HIDE, palette.HIDE_LIGHT, 0.08)
_SCALLOP = 0.3  # The hem draws back by this share of a finger's length, halfway between two fingers.


def add_to(figure: Figure) -> None:
    """Add both wings to the figure."""
    for side in -1, 1:
        for finger in FINGERS:
            _add_finger(figure, finger, side)
        for edges in pairwise((*FINGERS, REAR_EDGE)):
            _add_pleat(figure, edges, side)
        root, tip = trunk.on_flank(trunk.angle_of(np.radians((48, 39)), side), (45, 38), (-0.3, 0.9))
        figure.solid("thumb", claw(figure, root, tip, 3.2))


def covers(points: Floats) -> Floats:
    """Return how far above the hem of a wing some points on the flank lie. It is negative off the wing."""
    sweep = np.pi - np.abs(np.arctan2(*(points[:, :2] / (trunk.SEMI_AXES + 12)).T[::-1]))
    hem = np.vstack([_pleat(edges, 2, 12)[-1] for edges in pairwise((*FINGERS, REAR_EDGE))])
    hem = np.vstack([_course(FINGERS[0], np.linspace(0, 1, 6)), hem])
    return floats(points[:, 2] - np.interp(sweep, np.maximum.accumulate(hem[:, 0]), hem[:, 1], left=99))


def membrane_colours(points: Floats, bones: Floats) -> Floats:
    """Return colours that are dark in the folds beside the bones, and brighter between them."""
    clearance = KDTree(bones).query(points)[0]
    return mix(palette.MEMBRANE_DARK, palette.MEMBRANE, smoothstep(-1, 11, clearance))


def _course(knots: ArrayLike, fractions: Floats) -> Floats:
    """Return the sweep and height at some fractions of the way along a finger."""
    path = spline(np.pad(floats(knots), ((0, 0), (0, 1))), 50)
    sweep, height = (np.interp(fractions, np.linspace(0, 1, 50), path[:, axis]) for axis in (0, 1))
    return np.stack([np.radians(sweep), height], axis=-1)


def _pleat(edges: tuple[ArrayLike, ArrayLike], rows: int, columns: int) -> Floats:
    """Return a grid of sweeps and heights between two fingers, from the back to the scalloped hem."""
    across = np.linspace(0, 1, columns)
    down = np.linspace(0, 1, rows)[:, None] * (1 - _SCALLOP * 4 * across * (1 - across))
    return mix(_course(edges[0], down), _course(edges[1], down), across)


def _on_flank(places: Floats, side: int, lift: Floats) -> Floats:
    return trunk.on_flank(trunk.angle_of(places[..., 0], side), places[..., 1], lift)


def _add_finger(figure: Figure, knots: ArrayLike, side: int) -> None:
    fraction = np.linspace(0, 1, figure.count(17, 7))
    radius = 2.3 + 0.8 * np.sin(np.pi * fraction) - 0.7 * fraction
    lift = -1.4 + 0.8 * smoothstep(0, 0.35, fraction) + 0.9 * fraction
    joints = np.column_stack([_on_flank(_course(knots, fraction), side, lift), radius])
    end = joints[-1, :3]
    # The nail lies along the flank, where it cannot hook a falling piece.
    last_joint, tip = _course(knots, floats((0.9, 1)))
    beyond = mix(last_joint, tip, 2.3)
    nail = claw(figure, end, _on_flank(beyond, side, floats(0.5)), 1.9)
    bone = tube(joints, figure.count(10, 5), mix(BONE, palette.HIDE_LIGHT, 0.35 * fraction))
    figure.draw(bone, nail)
    figure.collide("finger", merge([bone, nail]).vertices, ceiling=trunk.TOP)


def _add_pleat(figure: Figure, edges: tuple[ArrayLike, ArrayLike], side: int) -> None:
    rows, columns = figure.count(10, 5), figure.count(15, 7)
    down, across = np.linspace(0, 1, rows)[:, None], np.linspace(0, 1, columns)
    near_a_finger = np.abs(2 * across - 1)
    places = _pleat(edges, rows, columns)
    places[0, :, 1] = trunk.TOP
    grid = _on_flank(places, side, -0.1 + down * (0.7 + 0.3 * near_a_finger**4))
    colours = mix(palette.MEMBRANE, palette.MEMBRANE_EDGE, smoothstep(0.15, 1.15, down + 0 * across))
    # Each pleat lies in the shade of the finger above it.
    colours = mix(colours, palette.MEMBRANE_DARK, 0.75 * smoothstep(0.45, 1, across) + 0 * down)
    figure.draw(sheet(grid[:, ::side], colours[:, ::side]))
    if figure.fine:
        figure.draw(tube(np.column_stack([grid[-1], np.full(columns, 0.55)]), 4, palette.AMBER))
