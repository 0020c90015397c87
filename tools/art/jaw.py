"""One arm of the pincher, hanging from its hinge at the origin with its gripping face in the plane y=0."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from tools.art.colliders import Box
from tools.art.colour import WHITE
from tools.art.geometry import Floats, floats, length
from tools.art.model import Model, mass_figures
from tools.art.surface import Surface, loft

# Cross-sections from tip to hinge: z, the y of the middle, width in x, thickness in y.
SECTIONS = floats(
    [
        (-90.0, 0.9, 3.8, 1.8),
        (-89.2, 0.9, 5.0, 1.8),
        (-60.0, 0.9, 5.0, 1.8),
        (-54.0, 1.6, 6.2, 2.1),
        (-46.0, 3.4, 8.8, 2.7),
        (-38.0, 4.8, 10.6, 2.8),
        (-29.0, 5.2, 11.0, 2.8),
        (-16.0, 3.1, 10.0, 2.8),
        (-4.0, 0.8, 8.8, 2.8),
        (-1.6, 0.1, 9.6, 4.4),
        (0.0, 0.0, 9.8, 5.0),
        (1.7, 0.0, 9.4, 3.6),
    ]
)
KNOB_TOP = 2.5
RIB_HEIGHTS = np.linspace(-41, -23, 7)
RIB_RISE = 0.5
# Boxes as name, the y and z of each end, width and thickness.
BOXES = (
    ("tip", (0.9, -90), (0.9, -60), 5.0, 1.8),
    ("shank", (0.7, -60), (3.1, -47), 6.6, 2.2),
    ("pad", (3.5, -47), (5.9, -30), 9.7, 2.9),
    ("arm", (5.6, -30), (-0.3, 1.9), 9.8, 3.2),
)


def build() -> Model:
    """Build one arm in both qualities, with its box colliders and mass figures."""
    rib_stations = (RIB_HEIGHTS[:, None] + floats((-1, -0.4, 0.4, 1))).ravel()
    curve_stations = (-57, -50, -43.5, -20, -10, -2.8, -0.8, 0.9)
    stations = np.unique(np.r_[SECTIONS[:, 0], rib_stations, curve_stations])
    high = _arm(stations, corner_points=3, rib_rise=RIB_RISE)
    light = _arm(SECTIONS[:, 0], corner_points=2, rib_rise=0)
    return Model(high, light, [_box(*row) for row in BOXES], mass_figures(high))


def _arm(heights: Floats, corner_points: int, rib_rise: float) -> Surface:
    middle, width, thickness = PchipInterpolator(SECTIONS[:, 0], SECTIONS[:, 1:])(heights).T
    on_rib = np.abs(heights[:, None] - RIB_HEIGHTS).min(axis=1) < 0.5
    middle, thickness = middle + on_rib * rib_rise / 2, thickness + on_rib * rib_rise

    quarter = np.linspace(0, np.pi / 2, corner_points)
    angles = np.concatenate([quarter + quadrant * np.pi / 2 for quadrant in range(4)])
    signs = np.repeat(floats([(1, 1), (-1, 1), (-1, -1), (1, -1)]), corner_points, axis=0)
    bevel = 0.25 * thickness[:, None, None]
    half = np.stack([width, thickness], axis=-1)[:, None] / 2
    rings = np.empty((len(heights), len(angles), 3))
    rings[..., :2] = signs * (half - bevel) + bevel * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    rings[..., 1] += middle[:, None]
    rings[..., 2] = heights[:, None]

    # The arm is open to the light everywhere except between its ribs.
    in_groove = ~on_rib & (heights > RIB_HEIGHTS[0]) & (heights < RIB_HEIGHTS[-1])
    colours = WHITE * (0.95 - 0.5 * rib_rise * in_groove)[:, None]
    return loft((0, middle[0], heights[0]), rings, (0, 0, KNOB_TOP), colours)


def _box(
    name: str, low: tuple[float, float], high: tuple[float, float], width: float, thickness: float
) -> Box:
    start, end = floats((0, *low)), floats((0, *high))
    lean = np.arctan2(start[1] - end[1], end[2] - start[2])
    rotation = floats((np.sin(lean / 2), 0, 0, np.cos(lean / 2)))
    return Box(name, floats((width, thickness, float(length(end - start)))), (start + end) / 2, rotation)
