"""The dragon's scaly parts: flanks, belly, neck, tail, haunches and legs."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tools.art.dragon import palette, trunk, wings
from tools.art.dragon.figure import Figure
from tools.art.dragon.scales import DIAMOND, ROUNDED, scales
from tools.art.dragon.thorns import claw, fin, leaf
from tools.art.geometry import UP, Floats, floats, frame, mix, smoothstep, spline
from tools.art.solids import Ellipsoid
from tools.art.surface import Surface, ball, sheet, tube_rings

# Rows of x, y, z and radius, in the direction that the scales point. Everything sinks a little into the
# table, which leaves no undercut for a piece to roll into. A limb either slopes out of the flank, or stands
# far enough from it for an egg to drop between them.
NECK = floats(
    [
        (-130, -22, 16, 15),
        (-137, 6, 10.5, 15),
        (-124, 33, 9.5, 16.5),
        (-98, 40, 12, 20),
        (-72, 26, 18, 25),
        (-48, 10, 21, 27),
    ]
)
TAIL = floats(
    [
        (52, 8, 17, 29),
        (86, 11, 11, 23),
        (118, 1, 6.5, 16),
        (135, -32, 4.5, 12),
        (125, -80, 3.5, 9.8),
        (88, -118, 3, 8.2),
        (42, -134, 2.8, 6.8),
    ]
)
TAIL_TIP = floats(
    [
        (48, -132.6, 2.8, 6.3),
        (36, -134.6, 2.8, 6.5),
        (14, -133, 2.6, 5.7),
        (-8, -127, 2.4, 4.6),
        (-28, -125, 2.2, 3.2),
    ]
)
TAIL_PIVOT = TAIL[-1, :3]
NEAR_FORELEG = floats([(-48, -54, 5, 14), (-58, -71, 3.5, 10.5), (-68, -83, 3.2, 8.2), (-78, -92, 3.4, 7)])
FAR_FORELEG = floats([(-129, -12, 5, 9), (-135, -42, 4.5, 8.5), (-134, -66, 4.5, 7)])
SHANK = floats([(56, -70, 3, 10), (43, -83, 2.8, 8), (30, -91, 3.2, 7)])
# The first axis of each runs the way that its scales point, and the last points out of the flank.
HAUNCH = Ellipsoid(floats((50, -54, 8)), floats((34, 34, 26)), frame((0.8, 0.6, -0.1), (0.56, -0.75, 0.2)))
SHOULDER = Ellipsoid(floats((-51, -47, 7)), floats((23, 31, 22)), frame((0.8, -0.6, 0), (-0.6, -0.8, 0.3)))
BELLY_SWEEPS, BELLY_HEIGHT = np.radians((58, 114)), 21
# Scales stand proud of the skin, so the collider splits the difference.
SCALE_MARGIN = 0.3


def add_to(figure: Figure) -> None:
    """Add all but the head and the tip of the tail to the figure."""
    _add_flanks(figure)
    _add_belly(figure)
    _add_limb(figure, "neck", NECK, hulls=7, rings=13, sides=14, scales_around=(15, 11))
    _add_limb(figure, "tail", TAIL, hulls=13, rings=27, sides=14, scales_around=(11, 8))
    _add_spines(figure, NECK, np.linspace(0.22, 0.68, 4), floats((9, 11, 11, 9)))
    _add_spines(figure, TAIL, np.linspace(0.22, 0.94, 7), np.linspace(10.5, 6, 7))
    _add_leg(figure, NEAR_FORELEG, hulls=2)
    _add_leg(figure, FAR_FORELEG, hulls=2)
    _add_muscle(figure, "shoulder", SHOULDER, floats((1, 1, 1)), scales_across=(9, 7))
    for mirror in floats((1, 1, 1)), floats((1, -1, 1)):
        _add_muscle(figure, "haunch", HAUNCH, mirror, scales_across=(11, 8))
        _add_leg(figure, SHANK * (*mirror, 1), hulls=2)


def add_tail_tip(figure: Figure) -> None:
    """Add the end of the tail, which turns about `TAIL_PIVOT`, inside the rest."""
    _add_limb(figure, "tail", TAIL_TIP, hulls=3, rings=7, sides=9, scales_around=(9, 6))
    _add_spines(figure, TAIL_TIP, floats((0.28, 0.6)), floats((5.5, 4.5)))
    stalk = TAIL_TIP[-1, :3] + (3, 0, 0.4)
    figure.solid("tail", leaf(figure, stalk, stalk + np.array((-31, -4, -0.6)), floats((-1.5, 11, 0)), 7))


def _hide_colours(points: Floats, upward: Floats) -> Floats:
    """Return the hide's colours: darkest where it faces up and palest low down, with slow mottling."""
    mottle = np.sin(points @ (0.11, 0.07, 0.1)) * np.sin(points @ (-0.06, 0.13, 0.05))
    colours = mix(palette.HIDE, palette.HIDE_DARK, smoothstep(0.55, 1.2, upward + 0.15 * mottle))
    return mix(colours, palette.HIDE_LIGHT, 0.7 * smoothstep(0.5, -0.6, upward + 0.2 * mottle))


def _is_in_view(points: Floats) -> NDArray[np.bool_]:
    """Say whether points are above the table and outside the trunk, give or take a scale."""
    return (points[:, 2] > 0.5) & trunk.is_outside(points, margin=3)


def _closed(rings: Floats) -> Floats:
    return np.concatenate([rings, rings[:, :1]], axis=1)


def _skin(figure: Figure, grid: Floats, colours: Floats) -> Surface:
    """Return a sheet of skin, dark where it shows only in the cracks between scales."""
    return sheet(grid, colours * (0.35 if figure.fine else 0.8))


def _add_flanks(figure: Figure) -> None:
    def colours(grid: Floats) -> Floats:
        return _hide_colours(grid, grid[..., 2] / 30 - 0.5)

    def is_bare(points: Floats) -> NDArray[np.bool_]:
        under_muscles = np.minimum(HAUNCH.distance(points * (1, -side, 1)), SHOULDER.distance(points)) < -3
        on_the_belly = (points[:, 2] < _belly_top(points[:, 0]) - 1) & (side < 0)
        return (wings.covers(points) < -1) & ~under_muscles & ~on_the_belly

    heights = np.linspace(0, trunk.TOP, figure.count(11, 7))[:, None]
    grid = trunk.on_flank(np.linspace(0, 2 * np.pi, figure.count(72, 52) + 1), heights, -0.3)
    figure.draw(_skin(figure, grid, colours(grid)))
    shape = ROUNDED if figure.fine else DIAMOND
    for side in -1, 1:
        angles = trunk.angle_of(np.linspace(0, np.pi, 90), side)[:, None]
        grid = trunk.on_flank(angles, np.linspace(0, trunk.TOP - 1, 26)[::side], -0.45)
        figure.draw(scales(grid, colours(grid), shape, figure.count(8, 6), is_bare))
    core = floats([(0, 0, 0), (0, 0, trunk.TOP)])
    for start, end in pairwise(np.linspace(0, 2 * np.pi, 7)):
        wall = trunk.on_flank(np.linspace(start, end, 13), np.linspace(0, trunk.TOP, 12)[:, None], 0.1)
        figure.collide("flank", np.vstack([*wall, core]))


def _belly_top(x: Floats) -> Floats:
    return BELLY_HEIGHT * (1 - (x / 62) ** 2)


def _add_belly(figure: Figure) -> None:
    """Add the pale plates that show on the players' side, between the elbow and the haunch."""
    edges = trunk.angle_of(np.linspace(BELLY_SWEEPS[0], BELLY_SWEEPS[1], 8), -1)
    across = np.linspace(0, 1, figure.count(5, 3))
    roundness = np.sqrt(4 * across * (1 - across))
    for start, end in pairwise(edges):
        angles = start + (end - start) * across
        top = _belly_top(trunk.on_flank(angles, 10)[:, 0]) + roundness
        plate = trunk.on_flank(angles, np.linspace(0, 1, figure.count(5, 3))[:, None] * top, 0.7 * roundness)
        figure.draw(
            sheet(
                plate,
                np.broadcast_to(mix(palette.HORN_ROOT, palette.BELLY, 0.4 + 0.6 * roundness), plate.shape),
            )
        )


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


def _add_muscle(
    figure: Figure, name: str, mass: Ellipsoid, mirror: Floats, scales_across: tuple[int, int]
) -> None:
    """Add a scaly haunch or shoulder that swells out of the flank, with a collider for each half."""

    def dome(rings: int, sides: int) -> tuple[Floats, Floats]:
        latitude, longitude = np.meshgrid(
            np.linspace(0.05, 3.1, rings), mirror[1] * np.linspace(-2, 2, sides + 1), indexing="ij"
        )
        ring = np.sin(latitude)
        sphere = np.stack([-np.cos(latitude), -ring * np.sin(longitude), ring * np.cos(longitude)], axis=-1)
        grid = (mass.centre + sphere * mass.radii @ mass.axes) * mirror
        return grid, _hide_colours(grid, 0.9 - 1.1 * sphere[..., 2] ** 2)

    shape = ROUNDED if figure.fine else DIAMOND
    skin, colours = dome(36, 30)
    figure.draw(
        _skin(figure, *dome(figure.count(18, 11), figure.count(20, 12))),
        scales(skin[3:-3], colours[3:-3], shape, figure.count(*scales_across), _is_in_view),
    )
    grid, _ = dome(31, 30)
    padded = mix(mass.centre * mirror, grid, 1 + 2 * SCALE_MARGIN / mass.radii.mean())
    for half in padded[:16], padded[15:]:
        figure.collide(name, half)


def _add_leg(figure: Figure, knots: Floats, hulls: int) -> None:
    _add_limb(figure, "leg", knots, hulls, rings=5, sides=9, scales_around=(9, 6))
    wrist = knots[-1, :3]
    axes = frame((wrist - knots[-2, :3]) * (1, 1, 0))
    pad = Ellipsoid(wrist + axes[0], floats((9, 9.4, 7.6)), axes)
    figure.solid("paw", ball(pad, figure.count(18, 8)).painted(palette.HIDE))
    for splay in -0.62, 0, 0.62:
        heading = np.cos(splay) * axes[0] + np.sin(splay) * axes[1]
        toe = Ellipsoid(wrist + heading * 9.5 - UP, floats((6, 3.7, 4.4)), frame(heading))
        figure.solid(
            "toe",
            ball(toe, figure.count(14, 6)).painted(mix(palette.HIDE, palette.HIDE_LIGHT, 0.3)),
            claw(figure, toe.centre + heading * 4.2, toe.centre + heading * 9.6 - UP * 2, 2.4),
        )
