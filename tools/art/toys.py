"""The models that dexterity scenes name as files: the pick-up sticks, and the manual's monkey.

Usage: python -m tools.art.toys
"""

from pathlib import Path

import numpy as np

from tools.art.colour import linear
from tools.art.geometry import floats, spline
from tools.art.model import write_glb
from tools.art.solids import Ellipsoid
from tools.art.surface import Surface, ball, circle, loft, merge, tube

SCENES = Path(__file__).resolve().parents[2] / "scenes"

_HALF_LENGTH, _RADIUS, _SIDES = 70.0, 2.7, 6
_POINT_LENGTH, _POINT_RADIUS = 9.0, 0.9
_BAMBOO = "#ecd09a"
# Each stick's paint, and its bands by their distances from the middle. The bands tell them apart too.
STICKS = {
    "yellow": ("#f5a800", [(0, 20), (58, 70)]),
    "red": ("#d1241b", [(5, 24), (58, 70)]),
    "blue": ("#1763c9", [(0, 7), (13, 28), (58, 70)]),
    "black": ("#1d1a22", [(0, 22), (25, 28), (31, 34), (37, 40), (43, 70)]),
}

_FUR, _SKIN, _INK = linear("#e0702a"), linear("#ffdcae"), linear("#22140e")


def stick(paint: str, bands: list[tuple[int, int]]) -> Surface:
    """Make a six-sided stick along X, with pointed ends and bands of paint."""
    edges = sorted({_HALF_LENGTH - _POINT_LENGTH, _HALF_LENGTH, *(edge for band in bands for edge in band)})
    # There is a ring just inside each end of every stretch, so that its colour stops sharply.
    half = np.array([[near + 0.05, far - 0.05] for near, far in zip([0, *edges], edges, strict=False) if far])
    along = np.r_[-half.ravel()[::-1], half.ravel()]
    taper = (_HALF_LENGTH - _POINT_LENGTH, _HALF_LENGTH)
    radii = np.asarray(np.interp(np.abs(along), taper, (_RADIUS, _POINT_RADIUS)))
    rings = np.empty((len(along), _SIDES, 3))
    rings[..., 0], rings[..., 1:] = along[:, None], radii[:, None, None] * circle(_SIDES)
    colours = [linear(paint if any(a < abs(x) < b for a, b in bands) else _BAMBOO) for x in along]
    return loft((-_HALF_LENGTH, 0, 0), rings, (_HALF_LENGTH, 0, 0), colours)


def monkey() -> Surface:
    """Make a monkey that lies on its back, with a hooked arm and a curled tail."""

    def blob(centre: tuple[float, ...], radii: tuple[float, ...], sides: int = 12) -> Surface:
        return ball(Ellipsoid(floats(centre), floats(radii)), sides)

    def limb(*joints: tuple[float, float, float]) -> Surface:
        return tube(spline([(x, y, 0, radius) for x, y, radius in joints], 2 * len(joints)), 7, _FUR)

    fur = [blob((0, 0, 0), (9.5, 5.6, 4.2)), blob((13.5, 0, 0), (6, 6.4, 4.8))]
    skin = [blob((-0.5, 0, 2.3), (6, 3.5, 2.3)), blob((11.6, 0, 3), (2.9, 3.7, 2.3))]
    ink = [blob((10.9, 0, 4.9), (0.35, 1.7, 0.45), 6)]
    for side in (-1, 1):
        skin += [
            blob((14.5, 7 * side, 0), (2.5, 2.5, 1.5), 8),
            blob((14.9, 1.9 * side, 3.1), (2.5, 2.2, 1.7), 8),
        ]
        ink.append(blob((15, 1.9 * side, 4.5), (0.9, 0.8, 0.6), 6))
        fur.append(limb((-6, 2.5 * side, 2.4), (-8, 10 * side, 2), (-16, 10 * side, 1.8)))
        skin.append(blob((-17, 11 * side, 0), (2, 3, 1.9), 8))
    fur += [
        limb((5, 3, 2.1), (8, 13, 1.8), (17, 19, 1.7), (26, 15, 1.6)),
        limb((5, -3, 2.1), (7, -13, 1.8), (1, -20, 1.7)),
        limb((-8, 0, 1.9), (-21, 1, 1.6), (-30, -4, 1.5), (-31, -13, 1.5), (-24, -17, 1.4)),
    ]
    skin += [blob((27, 13.5, 0), (2.4, 2.4, 2), 8), blob((-0.5, -20.5, 0), (2.4, 2.4, 2), 8)]
    return merge(
        part.painted(colour) for parts, colour in ((fur, _FUR), (skin, _SKIN), (ink, _INK)) for part in parts
    )


if __name__ == "__main__":
    for name, design in STICKS.items():
        write_glb(stick(*design), SCENES / "parts" / f"{name}-stick.glb")
    write_glb(monkey(), SCENES / "examples" / "monkey.glb")
