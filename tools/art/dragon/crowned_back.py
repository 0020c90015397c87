"""The crowned back: a hide with spine plates and folded wings, which sits on the trunk.

It is sculpted level. A scene's `crown_mm` domes it, and its `back_depth_mm` sets the height of the bones.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tools.art.colliders import Hull, fit_hull
from tools.art.dragon import palette, trunk, wings
from tools.art.dragon.figure import Figure
from tools.art.dragon.scales import DIAMOND, ROUNDED, scales
from tools.art.dragon.thorns import fin
from tools.art.geometry import UP, Floats, floats, mix, smoothstep, spline, unit
from tools.art.model import Model
from tools.art.occlusion import shaded
from tools.art.surface import Surface, merge, sheet, tube

FLOOR, DEPTH = 55, 3  # the heights of the hide, and of a bone above the hide
# As distance outside the crest, and height.
SHOULDER = floats([(-5, FLOOR), (-1, 54.5), (2.6, 53.1), (5.1, 50.9), (6.2, 48)])
# One wing's bones, as rows of x, distance from the spine, half width, and height as a fraction of DEPTH.
WRIST = (-43, 44, 3.4, 1.25)
ARM = ((-66, 8, 3.8, 1.1), (-59, 27, 3.2, 1.1), WRIST)
FINGERS = (
    (WRIST, (-18, 53.5, 2.4, 1), (12, 55, 2.3, 1), (36, 46, 2.1, 1), (49, 35, 1.8, 0.9)),
    (WRIST, (-14, 37, 2.3, 1), (20, 33, 2.2, 1), (48, 21, 2.0, 1), (63, 9, 1.8, 0.9)),
    (WRIST, (-29, 28, 2.2, 0.9), (-8, 15, 1.7, 0.7)),
)
SPINE_HALF_WIDTH = 9
PLATES = [(x, 8.5 - 3.5 * (x / 60) ** 2) for x in np.linspace(-57, 57, 7)]  # as x and height
_COLLIDER_STEP = 16  # a longer straight length of bone would stand off the dome
_RIB_RADIUS, _RIB_PROUD = 2.4, 0.6  # a rib has no collider, so it stays nearly flush
_SIDES = 24  # of the colliders' polygon


@cache
def build() -> Model:
    """Build the crowned back in both qualities, with its colliders."""
    high, light = (_sculpt(Figure(fine=fine)) for fine in (True, False))
    figures = {
        "width_mm": trunk.WIDTH,
        "breadth_mm": trunk.BREADTH,
        "floor_mm": FLOOR,
        "depth_mm": DEPTH,
    }
    return Model(
        shaded(high, texel=0.9, darkest=0.3),
        shaded(light, texel=1.4, darkest=0.5),
        hulls(),
        {"back": figures},
    )


def hulls() -> list[Hull]:
    """Return the colliders: the hide, eight lengths of shoulder, the bones and the spine plates."""
    rings = trunk.rings(SHOULDER, _SIDES)
    inner = [
        trunk.swept(np.linspace(0, 2 * np.pi, count, endpoint=False), SHOULDER[0, 0], FLOOR) * (size, size, 1)
        for count, size in ((17, 0.77), (11, 0.52), (6, 0.26))
    ]
    found = [Hull("back", np.vstack([rings[:-1, 0], *inner, UP * FLOOR, UP * 0]))]
    for start in range(0, _SIDES, 3):
        arc = rings[start : start + 4]
        found.append(Hull("back", np.vstack([*arc, arc[[0, -1], -1] * (0.75, 0.75, 1)])))
    for bone in _bones():
        span = np.linalg.norm(np.diff(bone[:, :2], axis=0), axis=1).sum()
        sections = _bone_sections(_along(bone, int(np.ceil(span / _COLLIDER_STEP)) + 1), 6)
        found += [Hull("back", np.vstack(ends)) for ends in pairwise(sections)]
    return found + [fit_hull("back", plate.vertices, most=16) for plate in _plates(Figure(fine=True))]


def _sculpt(figure: Figure) -> Surface:
    bones = (_bone(figure, bone) for bone in _bones())
    ribs = (tube(rib, figure.count(8, 5), wings.BONE) for rib in _ribs(figure.count(24, 8)))
    return merge([_hide(figure), _scales(figure), *_plates(figure), *bones, *ribs])


def _ribs(count: int) -> list[Floats]:
    """Return the joints of ribs that join a wing's wrist, over the shoulder, to its fingers on the flank."""
    profile = np.vstack([(-9, FLOOR), SHOULDER])
    lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(profile, axis=0), axis=1))]
    fraction = np.linspace(0, 1, count)
    section = np.column_stack([np.interp(fraction * lengths[-1], lengths, each) for each in profile.T])
    outward = unit(np.gradient(section, axis=0))[:, ::-1] * (-1, 1)
    centres = section - outward * (_RIB_RADIUS - _RIB_PROUD)
    return [
        np.column_stack(
            [
                trunk.swept(side * (np.pi - root - (end - root) * fraction**1.5), *centres.T),
                np.full(count, _RIB_RADIUS),
            ]
        )
        for root, end in wings.RIBS
        for side in (-1, 1)
    ]


def _bones() -> list[Floats]:
    return [floats(bone) * (1, side, 1, 1) for bone in (ARM, *FINGERS) for side in (-1, 1)]


def _along(bone: Floats, count: int) -> Floats:
    """Return evenly spaced rows along a bone."""
    return np.delete(spline(np.insert(bone, 2, 0, axis=1), count), 2, axis=1)


def _on_hide(plan: Floats, lift: ArrayLike) -> Floats:
    height = np.interp(trunk.outset(plan), *SHOULDER.T) + floats(lift)
    return np.concatenate([plan, height[..., None]], axis=-1)


def _is_scaly(points: Floats) -> NDArray[np.bool_]:
    """Say whether points lie along the spine or ahead of the arms, where no wing covers the hide."""
    x, y = points[..., 0], np.abs(points[..., 1])
    ahead_of_arm = (x < np.interp(y, *floats(ARM)[:, 1::-1].T)) & (x < WRIST[0] - 2)
    return np.asarray(ahead_of_arm | (y < SPINE_HALF_WIDTH))


def _hide(figure: Figure) -> Surface:
    angles = np.linspace(0, 2 * np.pi, figure.count(144, 48) + 1)
    profile = SHOULDER[::-1] if figure.fine else SHOULDER[[4, 3, 2, 0]]
    shoulder = trunk.swept(angles, profile[:, :1], profile[:, 1:])
    shrink = np.linspace(1, 0.01, figure.count(32, 9))[1:, None]
    grid = np.concatenate([shoulder, mix(UP * FLOOR, shoulder[-1], shrink)])
    lines = [_along(bone, 100) for bone in _bones()] + _ribs(40)
    bones = _on_hide(np.vstack(lines)[:, :2], 0)
    under_scales = palette.HIDE_DARK * figure.count(4, 8) / 10
    return sheet(grid, mix(wings.membrane_colours(grid, bones), under_scales, _is_scaly(grid)))


def _scales(figure: Figure) -> Surface:
    x, y = np.meshgrid(np.linspace(-82, 82, 165), np.linspace(60, -60, 121), indexing="ij")
    skin = _on_hide(np.stack([x, y], axis=-1), 0.1)
    colours = mix(palette.HIDE_DARK, palette.HIDE, 0.35 + 0.65 * smoothstep(0, 14, np.abs(y)))

    def wanted(centres: Floats) -> NDArray[np.bool_]:
        return _is_scaly(centres) & (trunk.outset(centres[:, :2]) < 4.2)

    return scales(skin, colours, ROUNDED if figure.fine else DIAMOND, figure.count(23, 17), wanted, rise=0.5)


def _plates(figure: Figure) -> list[Surface]:
    return [
        fin(
            figure,
            floats((x, 0, FLOOR)),
            floats((x + 0.4 * height, 0, FLOOR + height)),
            floats((7, 0, 0)),
            4.4,
        )
        for x, height in PLATES
    ]


def _bone_sections(rows: Floats, points: int) -> Floats:
    """Return an arch of points across the bone at each of its rows, from left to right."""
    right = unit(np.gradient(rows[:, :2], axis=0))[:, ::-1] * (1, -1)
    angles = np.linspace(np.pi, 0, points)
    plan = rows[:, None, :2] + (right * rows[:, 2:3])[:, None] * np.cos(angles)[:, None]
    arch = np.sin(angles) / np.sin(angles).max()
    return np.concatenate(
        [plan, FLOOR + (DEPTH * rows[:, 3:] * arch - 0.5 * (arch < 0.01))[..., None]], axis=-1
    )


def _bone(figure: Figure, bone: Floats) -> Surface:
    """Return a bone with rounded ends. A finger ends in a pale nail."""
    rows = _along(bone, figure.count(8, 2) * len(bone))
    ends = [rows[end].copy() for end in (0, -1)]
    for end, beside in zip(ends, (1, -2), strict=True):
        end[:2] += unit(end[:2] - rows[beside, :2]) * 0.9
        end[2:] = 0.5 * end[2], 0
    grid = _bone_sections(np.vstack([ends[0], rows, ends[1]]), figure.count(9, 5))
    colours = mix(palette.HIDE_DARK, wings.BONE, smoothstep(FLOOR - 0.5, FLOOR + 2, grid[..., 2]))
    from_tip = np.linalg.norm(grid[..., :2] - bone[-1, :2], axis=-1)
    return sheet(grid, mix(colours, palette.IVORY, smoothstep(7, 3, from_tip) * (len(bone) > len(ARM))))
