"""The folded wings, drawn over the tray and flanks.

Each wing's leading bone is half of the rim. Fingers fan from its wrist both ways: inward across the floor,
and outward down the flank. Places round the rim are given as a sweep, from 0 at the neck to pi at the tail.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from tools.art.dragon import palette, trunk
from tools.art.dragon.figure import Figure
from tools.art.dragon.scales import ROUNDED, scales
from tools.art.dragon.thorns import claw
from tools.art.geometry import UP, Floats, floats, mix, smoothstep, spline, unit
from tools.art.surface import Surface, sheet, tube, tube_rings

WRIST = np.radians(52)
# The points of the hem, as sweep and height. A finger ends at each but the first and last.
HEM_SWEEPS = np.radians([0, 44, 72, 102, 134, 163, 180])
HEM_HEIGHTS = floats([51, 27, 15, 17, 33, 28, 50])
# Where each of those fingers leaves the rim: all at the wrist but the last, which forks from a knuckle.
KNUCKLES = np.radians([100, 140])
FINGER_ROOTS = (WRIST, WRIST, WRIST, WRIST, KNUCKLES[0])
SCALLOP_RISES = floats([7, 10, 11, 9, 7, 4])
# The fingers on the floor, as x and distance from the spine, from the wrist onward.
FLOOR_FINGERS = (
    ((-43, 46), (-45, 27), (-39, 4)),
    ((-43, 46), (-25, 29), (-8, 4)),
    ((-43, 46), (-6, 33), (28, 4)),
    ((-43, 46), (12, 40), (62, 8)),
    ((-43, 46), (-8, 47), (28, 42), (60, 28)),
)
BONE = mix(palette.HIDE, palette.HIDE_LIGHT, 0.08)
# The tray's membrane lies this far under its collider, which leaves room for ribs to stand out.
SAG = 0.15


def add_to(figure: Figure) -> None:
    """Add both wings, and the seam between them, to the figure."""
    for side in -1, 1:
        _add_leading_bone(figure, side)
        _add_drape(figure, side)
    _add_floor(figure)
    _add_seam(figure)


def hem_height(sweep: Floats) -> Floats:
    """Return the height of a wing's scalloped lower edge at each sweep."""
    place = np.interp(sweep, HEM_SWEEPS, np.arange(len(HEM_SWEEPS)))
    scallop = np.minimum(place.astype(int), len(SCALLOP_RISES) - 1)
    fraction = place - scallop
    return floats(
        np.interp(sweep, HEM_SWEEPS, HEM_HEIGHTS) + SCALLOP_RISES[scallop] * 4 * fraction * (1 - fraction)
    )


def _angle(sweep: ArrayLike, side: int) -> Floats:
    return side * (np.pi - floats(sweep))


def membrane_colours(points: Floats, bones: Floats) -> Floats:
    """Return colours that are dark in the folds beside the bones, and brighter between them."""
    clearance = KDTree(bones).query(points)[0]
    return mix(palette.MEMBRANE_DARK, palette.MEMBRANE, smoothstep(-1, 11, clearance))


def _add_leading_bone(figure: Figure, side: int) -> None:
    def joints(sweep: Floats) -> Floats:
        knuckles = np.exp(-(((sweep[:, None] - (WRIST, *KNUCKLES)) / 0.06) ** 2)) @ (0.5, 0.6, 0.6)
        radius = np.interp(sweep, (0, WRIST, np.pi), (4.0, 4.1, 3.9)) + knuckles
        centres = trunk.swept(_angle(sweep, side), 0.1, trunk.FLOOR + trunk.DEPTH - radius + knuckles / 2)
        return np.column_stack([centres, radius])

    sweep = np.linspace(0, np.pi, figure.count(96, 24))
    colours = mix(palette.HIDE_DARK, BONE, smoothstep(WRIST - 0.1, WRIST + 0.3, sweep) / 2 + 0.5)
    figure.draw(tube(joints(sweep), figure.count(12, 8), colours))
    if figure.fine:
        arm = tube_rings(joints(np.linspace(0, WRIST + 0.15, 40)), 24)
        colours = np.broadcast_to(palette.HIDE, arm.shape)
        figure.draw(scales(arm, colours, ROUNDED, 6, lambda centres: centres[:, 2] > 53, rise=0.4))
    root, tip = trunk.on_flank(_angle(WRIST - floats((0.03, 0.2)), side), (48, 42), (-0.5, 2.5))
    figure.solid("thumb", claw(figure, root, tip, 2.7))


def finger_sweeps(height: float) -> list[tuple[float, float]]:
    """Return for each finger on the flank the sweep of its root, and its sweep where it passes a height."""
    fraction = np.linspace(1, 0, 100)
    return [
        (root, root + (tip - root) * float(np.interp(height, _finger_height(tip_height, fraction), fraction)))
        for root, tip, tip_height in zip(FINGER_ROOTS, HEM_SWEEPS[1:-1], HEM_HEIGHTS[1:-1], strict=True)
    ]


def _finger_height(tip_height: float, fraction: Floats) -> Floats:
    return 55 + (tip_height - 55) * (0.5 * fraction + 0.5 * fraction**2.4)


def _flank_finger(side: int, root: float, tip_sweep: float, tip_height: float, fraction: Floats) -> Floats:
    height = _finger_height(tip_height, fraction)
    radius = 2.7 - 1.3 * fraction
    # Beside the rim a finger stays nearly flush, since only the rim may collide up there.
    proud = np.interp(height, (45, 50.5, 53.5, 55), (2.2, 0.5, 0.4, -0.8))
    centres = trunk.on_flank(_angle(root + (tip_sweep - root) * fraction, side), height, proud - radius)
    return np.column_stack([centres, radius])


def _add_drape(figure: Figure, side: int) -> None:
    bones = []
    for root, tip_sweep, tip_height in zip(FINGER_ROOTS, HEM_SWEEPS[1:-1], HEM_HEIGHTS[1:-1], strict=True):
        rings = figure.count(2, 1) * (5 + int(6 * abs(tip_sweep - root)))
        joints = _flank_finger(side, root, tip_sweep, tip_height, np.linspace(0, 1, rings))
        end = joints[-1, :3]
        nail = claw(figure, end, end + unit(end - joints[-2, :3]) * 5, 1.6)
        figure.solid("finger", tube(joints, figure.count(8, 5), BONE), nail)
        bones.append(_flank_finger(side, root, tip_sweep, tip_height, np.linspace(0, 1, 100))[:, :3])

    steps = figure.count(14, 5)
    columns = np.arange(steps * len(SCALLOP_RISES) + 1) / steps
    sweep = np.interp(columns, np.arange(len(HEM_SWEEPS)), HEM_SWEEPS)[::-side]
    hem = hem_height(sweep)
    height = hem + (55 - hem) * np.linspace(0, 1, figure.count(10, 5))[:, None]
    # The membrane lifts toward its hem to clear the scales that tuck under it.
    grid = trunk.on_flank(_angle(sweep, side), height, -0.6 + 1.2 * smoothstep(52, 40, height))
    colours = membrane_colours(grid, np.vstack(bones))
    figure.draw(sheet(grid, mix(colours, palette.MEMBRANE_EDGE, 0.8 * smoothstep(17, -3, height - hem))))
    if figure.fine:
        piping = trunk.on_flank(_angle(sweep, side), hem, 0.25 - 0.6 * smoothstep(42, 50, hem))
        figure.draw(tube(np.column_stack([piping, np.full(len(hem), 0.7)]), 4, palette.AMBER))


def _add_floor(figure: Figure) -> None:
    paths = [floats([(x, side * y, 0) for x, y in knots]) for knots in FLOOR_FINGERS for side in (-1, 1)]
    figure.draw(*(_rib(figure, spline(path, figure.count(24, 10))[:, :2]) for path in paths))

    angles = np.linspace(0, 2 * np.pi, figure.count(128, 32) + 1)
    outsets = np.linspace(-1.5, -10.6, figure.count(3, 2))
    heights = np.interp(outsets + 10.6, (0, 9.1), (trunk.FLOOR - SAG, 58.6))
    slope = trunk.swept(angles, outsets[:, None], heights[:, None])
    shrink = np.linspace(1, 0.01, figure.count(24, 4))[1:, None]
    grid = np.concatenate([slope, mix(UP * (trunk.FLOOR - SAG), slope[-1], shrink)])
    bones = trunk.on_tray(np.vstack([spline(path, 100)[:, :2] for path in paths]), 0)
    figure.draw(sheet(grid, membrane_colours(grid, bones)))


def _rib(figure: Figure, path: Floats) -> Surface:
    """Return a low ridge along a path, shaded as if it were round."""
    across = np.linspace(-1, 1, figure.count(5, 3))
    right = unit(np.gradient(path, axis=0))[:, ::-1] * (1, -1)
    half_width = np.linspace(2.6, 1.2, len(path))
    plan = path[:, None] + (right * half_width[:, None])[:, None] * across[:, None]
    grid = trunk.on_tray(plan, 0.55 - 0.55 * across**2)
    ridge = sheet(grid, np.tile(mix(BONE, palette.HIDE_DARK, across**2), (len(path), 1)))
    lean = (np.pad(right, ((0, 0), (0, 1)))[:, None] * across[:, None]).reshape(-1, 3)
    return Surface(ridge.vertices, ridge.faces, unit(ridge.normals + 0.6 * lean), ridge.colours)


def _add_seam(figure: Figure) -> None:
    """Add the strip of back that shows between the wings, with a row of plates down the spine."""

    plan = np.stack(np.meshgrid((-71.5, -63.8, 63.8, 71.5), (6, 0, -6), indexing="ij"), axis=-1)
    figure.draw(sheet(trunk.on_tray(floats(plan), 0), palette.HIDE_DARK))
    for x in np.linspace(-57, 57, 13):
        outline = floats([(-4.4, 0), (-1.5, -3.6), (1, -2.9), (5, 0), (1, 2.9), (-1.5, 3.6)]) + np.array(
            (x, 0)
        )
        points = np.vstack([trunk.on_tray(outline, 0.2), (x, 0, trunk.FLOOR + 0.65)])
        faces = np.array([(6, corner, (corner + 1) % 6) for corner in range(6)])
        normals = unit(UP + 0.12 * (points - points[-1]))
        colours = mix(palette.RUST, palette.AMBER, (0.1, 0.2, 0.5, 0.9, 0.5, 0.2, 1))
        figure.draw(Surface(points, faces, normals, colours))
