"""The pointed ornaments: claws, spines and fins."""

import numpy as np

from tools.art.dragon import palette
from tools.art.dragon.figure import Figure
from tools.art.geometry import Floats, mix, unit
from tools.art.surface import Surface, circle, loft, tube


def claw(figure: Figure, root: Floats, tip: Floats, radius: float) -> Surface:
    """Return a tapering claw from `root` to `tip`, which pales to ivory."""
    fraction = np.linspace(0, 1, figure.count(4, 2))
    joints = np.column_stack([mix(root, tip, fraction), radius * (1 - 0.85 * fraction**1.6)])
    return tube(joints, figure.count(8, 4), mix(palette.HORN_ROOT, palette.IVORY, 0.5 + fraction / 2))


def fin(figure: Figure, root: Floats, tip: Floats, half_base: Floats, thickness: float) -> Surface:
    """Return a plate that tapers from a lens-shaped base to a blunt point."""
    fraction = np.array([0, 0.25, 0.5, 0.72, 0.9] if figure.fine else [0, 0.6])
    side = unit(np.cross(tip - root, half_base)) * thickness / 2
    section = circle(figure.count(10, 4)) @ np.stack([half_base, side])
    rings = mix(root, tip, fraction)[:, None] + section * (1 - fraction**1.7)[:, None, None]
    return loft(
        root + (root - tip) * 0.05, rings, tip, mix(palette.RUST, palette.AMBER, fraction / fraction[-1])
    )


def leaf(figure: Figure, stalk: Floats, tip: Floats, half_width: Floats, thickness: float) -> Surface:
    """Return a plate that is narrow at both ends and widest near its stalk."""
    fraction = np.linspace(0.08, 0.93, figure.count(12, 5)) ** 1.2
    side = unit(np.cross(tip - stalk, half_width)) * thickness / 2
    section = circle(figure.count(12, 6)) @ np.stack([half_width, side])
    rings = mix(stalk, tip, fraction)[:, None] + section * np.sin(np.pi * fraction**0.6)[:, None, None]
    return loft(stalk, rings, tip, mix(palette.RUST, palette.AMBER, np.sqrt(fraction)))
