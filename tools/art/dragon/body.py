"""The dragon's scaly parts: flanks, neck, tail and legs."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tools.art.dragon import palette, trunk, wings
from tools.art.dragon.figure import Figure
from tools.art.dragon.scales import DIAMOND, ROUNDED, scales
from tools.art.dragon.thorns import claw, fin, leaf
from tools.art.geometry import UP, Floats, floats, frame, length, mix, smoothstep, spline
from tools.art.solids import Ellipsoid
from tools.art.surface import Surface, ball, sheet, tube_rings

# Rows of x, y, z and radius, in the direction that the scales point. Everything sinks a little into the
# table, which leaves no undercut for a piece to roll into, and stands well clear of the flank.
NECK = floats(
    [
        (-46, -100, 21, 14),
        (-68, -97, 15, 13.5),
        (-90, -84, 11.5, 13.8),
        (-101, -58, 12, 15),
        (-94, -30, 16, 17.5),
        (-78, -13, 21, 19.5),
        (-62, -5, 24, 20),
    ]
)
TAIL = floats(
    [
        (70, 10, 12, 17),
        (98, 1, 7.5, 12.5),
        (118, -29, 6, 9.8),
        (117, -68, 5, 8.2),
        (97, -103, 4.2, 6.6),
        (69, -121, 3.2, 4.9),
        (46, -123, 2.4, 3.1),
    ]
)
FAR_FORELEG = floats([(-36, -50, 13, 12), (-27, -70, 6, 9), (-15, -87, 4.5, 7), (-3, -101, 4, 6.2)])
NEAR_FORELEG = floats([(-80, -93, 8, 10), (-71, -113, 5, 8), (-57, -124, 4.2, 6.6), (-42, -127, 4, 6.2)])
SHANK = floats([(56, -47, 6, 9), (56, -68, 4.5, 7.5), (47, -79, 4, 6.2)])
HAUNCH = Ellipsoid(floats((44, -56, 9)), floats((25, 24, 15)), frame((0.15, 0, -1), (0.5, -0.87, 0)))
# Scales stand proud of the skin, so the collider splits the difference.
SCALE_MARGIN = 0.3


def add_to(figure: Figure) -> None:
    """Add the flanks, neck, tail and legs to the figure."""
    _add_flanks(figure)
    _add_limb(figure, "neck", NECK, hulls=8, rings=11, sides=14, scales_around=(15, 11))
    _add_limb(figure, "tail", TAIL, hulls=12, rings=20, sides=10, scales_around=(9, 6))
    _add_spines(figure, NECK, np.linspace(0.17, 0.73, 7), np.array([5, 6, 7, 7.5, 8, 8, 7]))
    _add_spines(figure, TAIL, np.linspace(0.14, 0.93, 12), np.linspace(7, 4, 12))
    stalk = TAIL[-1, :3] + (3, -0.2, 0)
    figure.solid("tail", leaf(figure, stalk, stalk + np.array((-27, 4, -0.8)), floats((1.4, 9.5, 0)), 7))
    for foreleg in FAR_FORELEG, NEAR_FORELEG:
        _add_leg(figure, foreleg, hulls=3)
    for mirror in floats((1, 1, 1)), floats((1, -1, 1)):
        _add_haunch(figure, mirror)
        _add_leg(figure, SHANK * (*mirror, 1), hulls=2)


def _hide_colours(points: Floats, upward: Floats) -> Floats:
    """Return the hide's colours: darkest where it faces up and palest low down, with slow mottling."""
    mottle = np.sin(points @ (0.11, 0.07, 0.1)) * np.sin(points @ (-0.06, 0.13, 0.05))
    colours = mix(palette.HIDE, palette.HIDE_DARK, smoothstep(0.55, 1.2, upward + 0.15 * mottle))
    return mix(colours, palette.HIDE_LIGHT, 0.7 * smoothstep(0.5, -0.6, upward + 0.2 * mottle))


def _is_in_view(points: Floats) -> NDArray[np.bool_]:
    """Say whether points are above the table and outside the trunk, give or take a scale."""
    return (points[:, 2] > 0.5) & (length(points[:, :2] / (trunk.SEMI_AXES + 6)) > 1)


def _closed(rings: Floats) -> Floats:
    return np.concatenate([rings, rings[:, :1]], axis=1)


def _skin(figure: Figure, grid: Floats, colours: Floats) -> Surface:
    """Return a sheet of skin, dark where it shows only in the cracks between scales."""
    return sheet(grid, colours * (0.35 if figure.fine else 0.8))


def _add_flanks(figure: Figure) -> None:
    def flank(heights: Floats, sides: int) -> tuple[Floats, Floats]:
        sunk = 0.45 + smoothstep(42, 50, heights)
        grid = trunk.on_flank(np.linspace(2 * np.pi, 0, sides + 1), heights[:, None], -sunk[:, None])
        return grid, _hide_colours(grid, grid[..., 2] / 25 - 0.3)

    def below_wings(points: Floats) -> NDArray[np.bool_]:
        angles = np.arctan2(*(points[:, :2] / (trunk.SEMI_AXES + 8)).T[::-1])
        return points[:, 2] < wings.hem_height(np.pi - np.abs(angles)) + figure.count(3, 0)

    figure.draw(_skin(figure, *flank(trunk.FLANK[:, 1], figure.count(72, 40))))
    shape = ROUNDED if figure.fine else DIAMOND
    figure.draw(scales(*flank(np.linspace(50, 0, 26), 180), shape, figure.count(70, 52), below_wings))


def _add_limb(
    figure: Figure,
    name: str,
    knots: Floats,
    hulls: int,
    rings: int,
    sides: int,
    scales_around: tuple[int, int],
) -> None:
    """Add a scaly neck or tail along a curve, with its colliders.

    `rings` and `sides` are for the coarse model, and `scales_around` is for the fine and the coarse.
    """

    def sleeve(rings: int, sides: int) -> tuple[Floats, Floats]:
        joints = spline(knots, rings)
        grid = _closed(tube_rings(joints, sides))
        return grid, _hide_colours(grid, (grid[..., 2] - joints[:, 2:3]) / joints[:, 3:])

    figure.draw(_skin(figure, *sleeve(figure.count(2 * rings, rings), figure.count(sides + 4, sides))))
    shape = ROUNDED if figure.fine else DIAMOND
    figure.draw(scales(*sleeve(80, 48), shape, figure.count(*scales_around), _is_in_view))
    padded = tube_rings(spline(knots, 3 * hulls + 1) + np.array((0, 0, 0, SCALE_MARGIN)), 48)
    for start, end in pairwise(range(0, len(padded), 3)):
        figure.collide(name, padded[start : end + 1])


def _add_spines(figure: Figure, knots: Floats, places: Floats, heights: Floats) -> None:
    joints = spline(knots, 201)
    for index, height in zip(np.round(places * 200).astype(int), heights, strict=True):
        backward, _, outward = frame(joints[index + 1, :3] - joints[index - 1, :3])
        root = joints[index, :3] + outward * (joints[index, 3] - 1)
        tip = root + outward * (height + 1) + backward * 0.45 * height
        figure.solid("spine", fin(figure, root, tip, backward * 0.85 * height, 1.5 + 0.4 * height))


def _add_haunch(figure: Figure, mirror: Floats) -> None:
    def dome(rings: int, sides: int) -> tuple[Floats, Floats]:
        latitude, longitude = np.meshgrid(
            np.linspace(0.3, 2.0, rings), mirror[1] * np.linspace(-1.8, 1.8, sides + 1), indexing="ij"
        )
        ring = np.sin(latitude)
        sphere = np.stack([-np.cos(latitude), -ring * np.sin(longitude), ring * np.cos(longitude)], axis=-1)
        grid = (HAUNCH.centre + sphere * HAUNCH.radii @ HAUNCH.axes) * mirror
        return grid, _hide_colours(grid, grid[..., 2] / 25 - 0.3)

    skin = _skin(figure, *dome(figure.count(12, 7), figure.count(18, 10)))
    shape = ROUNDED if figure.fine else DIAMOND
    figure.draw(skin, scales(*dome(30, 30), shape, figure.count(9, 7), _is_in_view))
    figure.collide("haunch", skin.vertices + skin.normals * 2 * SCALE_MARGIN)


def _add_leg(figure: Figure, knots: Floats, hulls: int) -> None:
    _add_limb(figure, "leg", knots, hulls, rings=5, sides=9, scales_around=(9, 6))
    wrist = knots[-1, :3]
    axes = frame((wrist - knots[-2, :3]) * (1, 1, 0))
    pad = Ellipsoid(wrist + axes[0], floats((8, 8.2, 6.9)), axes)
    figure.solid("paw", ball(pad, figure.count(18, 8)).painted(palette.HIDE))
    for splay in -0.62, 0, 0.62:
        heading = np.cos(splay) * axes[0] + np.sin(splay) * axes[1]
        toe = Ellipsoid(wrist + heading * 8.5 - UP, floats((5.6, 3.2, 3.9)), frame(heading))
        figure.solid(
            "toe",
            ball(toe, figure.count(14, 6)).painted(mix(palette.HIDE, palette.HIDE_LIGHT, 0.3)),
            claw(figure, toe.centre + heading * 3.8, toe.centre + heading * 9 - UP * 2, 2.2),
        )
