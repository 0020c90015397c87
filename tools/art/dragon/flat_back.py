"""The flat back: a tray that sits on the trunk. Each wing's leading bone is half of its rim."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tools.art.colliders import Hull
from tools.art.dragon import palette, trunk, wings
from tools.art.dragon.figure import Figure
from tools.art.dragon.scales import ROUNDED, scales
from tools.art.geometry import UP, Floats, floats, mix, smoothstep, spline, unit
from tools.art.model import Model
from tools.art.occlusion import shaded
from tools.art.surface import Surface, sheet, tube, tube_rings

FLOOR, DEPTH = 52, 8
# As distance outside the crest, and height.
RIM = floats([(-11, 52), (-2.2, 59.2), (-0.6, 60), (0.8, 60), (3.2, 58.6), (4.6, 55), (5.2, 50)])
WRIST, KNUCKLES = np.radians(52), np.radians([100, 140])  # as sweeps round the rim
# The fingers on the floor, as x and distance from the spine, from the wrist onward.
FLOOR_FINGERS = (
    ((-43, 46), (-45, 27), (-39, 4)),
    ((-43, 46), (-25, 29), (-8, 4)),
    ((-43, 46), (-6, 33), (28, 4)),
    ((-43, 46), (12, 40), (62, 8)),
    ((-43, 46), (-8, 47), (28, 42), (60, 28)),
)
# The tray's membrane lies this far under its collider, which leaves room for ribs to stand out.
SAG = 0.15


@cache
def build() -> Model:
    """Build the flat back in both qualities, with its colliders: the floor and twenty lengths of rim."""
    high, light = Figure(fine=True), Figure(fine=False)
    for figure in high, light:
        for side in -1, 1:
            _add_leading_bone(figure, side)
        _add_floor(figure)
        _add_seam(figure)
        angles = np.linspace(0, 2 * np.pi, figure.count(128, 48) + 1)
        outside = trunk.swept(angles, [[5.2], [4.6], [3.8]], [[trunk.TOP - 1], [54], [56]])
        figure.draw(sheet(outside, palette.MEMBRANE_DARK))
    floor = trunk.rings(floats([(-5, FLOOR), (-5, FLOOR - 22)]), 16)[:-1]
    rim = trunk.rings(np.vstack([RIM, (RIM[0, 0], RIM[-1, 1])]), 20)
    figures = {"width_mm": trunk.WIDTH, "breadth_mm": trunk.BREADTH, "floor_mm": FLOOR, "depth_mm": DEPTH}
    return Model(
        shaded(high.surface(), texel=0.9, darkest=0.22),
        shaded(light.surface(), texel=1.4, darkest=0.42),
        [Hull("back", floor.reshape(-1, 3)), *(Hull("back", np.vstack(ends)) for ends in pairwise(rim))],
        {"back": figures},
    )


def _on_tray(plan: Floats, lift: ArrayLike) -> Floats:
    """Return points `lift` above the floor, or the slope around it, at the given x and y."""
    height = np.interp(trunk.outset(plan), RIM[:, 0], RIM[:, 1]) + floats(lift)
    return np.concatenate([plan, height[..., None]], axis=-1)


def _add_leading_bone(figure: Figure, side: int) -> None:
    def joints(sweep: Floats) -> Floats:
        knuckles = np.exp(-(((sweep[:, None] - (WRIST, *KNUCKLES)) / 0.06) ** 2)) @ (0.5, 0.6, 0.6)
        radius = np.interp(sweep, (0, WRIST, np.pi), (4.0, 4.1, 3.9)) + knuckles
        centres = trunk.swept(trunk.angle_of(sweep, side), 0.1, FLOOR + DEPTH - radius + knuckles / 2)
        return np.column_stack([centres, radius])

    sweep = np.linspace(0, np.pi, figure.count(96, 24))
    colours = mix(palette.HIDE_DARK, wings.BONE, smoothstep(WRIST - 0.1, WRIST + 0.3, sweep) / 2 + 0.5)
    figure.draw(tube(joints(sweep), figure.count(12, 8), colours))
    if figure.fine:
        arm = tube_rings(joints(np.linspace(0, WRIST + 0.15, 40)), 24)
        colours = np.broadcast_to(palette.HIDE, arm.shape)
        figure.draw(scales(arm, colours, ROUNDED, 6, lambda centres: centres[:, 2] > 53, rise=0.4))


def _add_floor(figure: Figure) -> None:
    paths = [floats([(x, side * y, 0) for x, y in knots]) for knots in FLOOR_FINGERS for side in (-1, 1)]
    figure.draw(*(_rib(figure, spline(path, figure.count(24, 10))[:, :2]) for path in paths))

    angles = np.linspace(0, 2 * np.pi, figure.count(128, 32) + 1)
    outsets = np.linspace(-1.5, -10.6, figure.count(3, 2))
    heights = np.interp(outsets + 10.6, (0, 9.1), (FLOOR - SAG, 58.6))
    slope = trunk.swept(angles, outsets[:, None], heights[:, None])
    shrink = np.linspace(1, 0.01, figure.count(24, 4))[1:, None]
    grid = np.concatenate([slope, mix(UP * (FLOOR - SAG), slope[-1], shrink)])
    bones = _on_tray(np.vstack([spline(path, 100)[:, :2] for path in paths]), 0)
    figure.draw(sheet(grid, wings.membrane_colours(grid, bones)))


def _rib(figure: Figure, path: Floats) -> Surface:
    """Return a low ridge along a path, shaded as if it were round."""
    across = np.linspace(-1, 1, figure.count(5, 3))
    right = unit(np.gradient(path, axis=0))[:, ::-1] * (1, -1)
    half_width = np.linspace(2.6, 1.2, len(path))
    plan = path[:, None] + (right * half_width[:, None])[:, None] * across[:, None]
    grid = _on_tray(plan, 0.55 - 0.55 * across**2)
    ridge = sheet(grid, np.tile(mix(wings.BONE, palette.HIDE_DARK, across**2), (len(path), 1)))
    lean = (np.pad(right, ((0, 0), (0, 1)))[:, None] * across[:, None]).reshape(-1, 3)
    return Surface(ridge.vertices, ridge.faces, unit(ridge.normals + 0.6 * lean), ridge.colours)


def _add_seam(figure: Figure) -> None:
    """Add the strip of back that shows between the wings, with a row of plates down the spine."""

    plan = np.stack(np.meshgrid((-71.5, -63.8, 63.8, 71.5), (6, 0, -6), indexing="ij"), axis=-1)
    figure.draw(sheet(_on_tray(floats(plan), 0), palette.HIDE_DARK))
    for x in np.linspace(-57, 57, 13):
        outline = floats([(-4.4, 0), (-1.5, -3.6), (1, -2.9), (5, 0), (1, 2.9), (-1.5, 3.6)]) + np.array(
            (x, 0)
        )
        points = np.vstack([_on_tray(outline, 0.2), (x, 0, FLOOR + 0.65)])
        faces = np.array([(6, corner, (corner + 1) % 6) for corner in range(6)])
        normals = unit(UP + 0.12 * (points - points[-1]))
        colours = mix(palette.RUST, palette.AMBER, (0.1, 0.2, 0.5, 0.9, 0.5, 0.2, 1))
        figure.draw(Surface(points, faces, normals, colours))
