"""Weapons and trappings. A weapon's origin is in the fist, and it points up +Z."""

import numpy as np
from numpy.typing import ArrayLike

from tools.art.conan import forms
from tools.art.conan.palette import (
    BONE,
    CHALK,
    CRIMSON,
    DARK_LEATHER,
    DARK_WOOD,
    EDGE,
    FLINT,
    GOLD,
    HIDE,
    INK,
    IRON,
    OCHRE,
    STEEL,
    WOOD,
)
from tools.art.conan.sculpture import SIDES, Sculpture
from tools.art.geometry import Floats, floats, frame, mix, unit
from tools.art.surface import circle, sheet

FRONT = (1, 0, 0)


def wield(
    figure: Sculpture, weapon: Sculpture, hand: ArrayLike, up: ArrayLike, flat: ArrayLike = FRONT
) -> None:
    """Put a weapon in a hand, with the flat of its blade toward `flat`."""
    along, left, face = frame(up, flat)
    figure.attach(weapon, hand, np.stack([face, -left, along]))


def _shaft(bottom: float, top: float, radius: float, colour: Floats) -> Sculpture:
    weapon = Sculpture()
    weapon.tube([(0, 0, bottom, radius), (0, 0, top, radius)], colour, 4)
    return weapon


def battle_axe() -> Sculpture:
    """Sculpt a steel battle axe on a dark wooden shaft."""
    axe = _shaft(-3, 20, 0.7, DARK_WOOD)
    axe.tube([(0, 0, 15.6, 1.0), (0, 0, 19, 1.0)], IRON)
    axe.spike((0, 0, 20), (0, 0, 23), 0.8, STEEL)
    axe.ball((0, 0, -3.2), 1.1, GOLD)
    for parts, count in (axe.high, 9), (axe.light, 4):
        sweep = np.linspace(-1, 1, count)
        # From the haft to the edge: half thickness, reach, bulge and half height.
        stations = [(0.7, 0.4, 0, 1.3), (0.5, 2, 0.3, 1.7), (0.35, 3.1, 1.1, 3.6), (0, 3.5, 1.7, 4.4)]
        colours = np.repeat([IRON, STEEL * 0.7, STEEL, EDGE], count, axis=0)
        for side in SIDES:
            for face in SIDES:
                rows = [
                    np.column_stack(
                        [np.full(count, face * x), side * (y + bulge * (1 - sweep**2)), 17.3 + z * sweep]
                    )
                    for x, y, bulge, z in stations
                ]
                parts.append(sheet(np.stack(rows)[:, :: -side * face], colours))
    return axe


def sword(span: float, curve: float, breadth: float) -> Sculpture:
    """Sculpt a sword whose blade is `span` long, and bends sideways by `curve` at the tip."""
    weapon = Sculpture()
    fractions = floats((0, 0.08, 0.5, 0.8, 1))
    widths = floats((0, 0.75, 0.9, 1.1, 0)) * breadth
    blade = np.column_stack([0 * fractions, curve * fractions**2.5, 1.4 + span * fractions, widths])
    weapon.vane(blade, FRONT, [STEEL, STEEL, EDGE, EDGE, EDGE], 0.8)
    weapon.tube([(0, -1.8, 1.9, 0.45), (0, 1.8, 1.9, 0.45)], GOLD, 3)
    weapon.ball((0, 0, -2), 0.8, GOLD)
    return weapon


def spear() -> Sculpture:
    """Sculpt a flint-headed spear with a feather."""
    weapon = _shaft(-19.4, 15, 0.55, WOOD)
    weapon.add(
        forms.faceted(forms.vane([(0, 0, 14, 0), (0, 0, 16.3, 1.7), (0, 0, 22, 0)], FRONT, 1.2, FLINT * 1.8))
    )
    weapon.tube([(0, 0, 13, 0.8), (0, 0, 14.6, 0.8)], CRIMSON)
    feather(weapon, (0.4, 0, 13.4), (1, 1.6, 8.6), CHALK, CRIMSON, light=False)
    return weapon


def stone_axe(span: float, size: float) -> Sculpture:
    """Sculpt an axe with a stone head, lashed to a shaft about `span` long."""
    weapon = _shaft(-3, span + 1, 0.45 + 0.25 * size, WOOD)
    head = [(0.9, -1.6, 0.7), (0.9, -1.6, -0.7), (1, 1, 1.2), (1, 1, -1.2), (0, 3.2, 1.7), (0, 3.3, -1.6)]
    points = np.vstack([head, floats(head[:4]) * (-1, 1, 1)])
    weapon.add(forms.chunk(points * size + (0, 0, span - size), FLINT * 1.4))
    for side in SIDES:
        lashing = [(0.95, -0.8 * side, -1.2, 0.25), (1.1, 0, 0, 0.25), (0.95, 0.8 * side, 1.2, 0.25)]
        weapon.tube(floats(lashing) * size + (0, 0, span - size, 0), HIDE)
    return weapon


def drawn_bow() -> Sculpture:
    """Sculpt a drawn bow with its arrow, aimed along +Y."""
    weapon = Sculpture()
    half = [(0, -7.5, 18, 0.7), (0, -4.4, 14.6, 1), (0, -1, 7.5, 1.2)]
    stave = np.vstack([half, (0, 0, 0, 1), floats(half[::-1]) * (1, 1, -1, 1)])
    weapon.tube(stave, [CHALK, CHALK, BONE, DARK_LEATHER, BONE, CHALK, CHALK], 3)
    for side in SIDES:
        weapon.tube([(0, -7.5, side * 17.6, 0.35), (0, -15, 0, 0.35)], CHALK, 3)
    weapon.tube([(0.9, -15, 0, 0.4), (0.9, 0.6, 0, 0.4)], CHALK, 3)
    return weapon


def hide_shield() -> Sculpture:
    """Sculpt a hide shield, painted with a target and facing +Z."""
    shield = Sculpture()
    rings = [(0, 5.6, DARK_LEATHER), (0.7, 5.5, DARK_LEATHER), (0.75, 4.9, CHALK), (1.2, 3.5, CHALK)]
    rings += [(1.22, 3.4, OCHRE), (1.6, 1.7, OCHRE), (1.62, 1.6, INK)]
    rows, colours = [(0, z, radius, radius) for z, radius, _ in rings], floats([ring[2] for ring in rings])
    shield.high.append(forms.column(rows, 20, colours))
    shield.light.append(forms.column(floats(rows)[[0, 2, 3, 4]], 8, colours[[0, 2, 3, 4]]))
    for x, y in circle(8):
        shield.spike((3.4 * x, 3.4 * y, 1.2), (5.2 * x, 5.2 * y, 0.85), 0.45, INK)
    return shield


def skull() -> Sculpture:
    """Sculpt a skull about 4 mm across, facing +X."""
    head = Sculpture()
    head.ball((0, 0, 0.3), (2, 1.8, 1.8), BONE, 6)
    head.add(forms.block((0.2, -1, -2), (1.75, 1, -0.4), BONE), light=False)
    for side in SIDES:
        head.ball((1.6, side * 0.75, 0.2), (0.45, 0.55, 0.6), INK, 4)
    head.spike((1.8, 0, -0.9), (2, 0, -0.1), 0.3, INK)
    return head


def feather(
    figure: Sculpture,
    root: ArrayLike,
    tip: ArrayLike,
    colour: Floats,
    end: Floats,
    width: float = 0.9,
    light: bool = True,
) -> None:
    """Add a feather from `root` to `tip`, whose last part has the colour `end`."""
    fractions, widths = (0, 0.3, 0.62, 0.75, 1), floats((0, 0.8, 1, 0.9, 0)) * width
    joints = np.column_stack([mix(root, tip, fractions), widths])
    colours = floats([colour, colour, colour, end, end])
    facing = unit((1, 0, 0.3))
    figure.high.append(forms.vane(joints, facing, 0.6, colours))
    if light:
        figure.light.append(forms.vane(joints[::2], facing, 0.6, colours[::2]))


def tooth_necklace(figure: Sculpture, reach: float) -> None:
    """Add five teeth round the front of a figure's neck."""
    for angle in np.radians((-56, -28, 0, 28, 56)):
        x, y = np.cos(angle), np.sin(angle)
        root = floats((reach * x - 0.3, 3 * y, 31.6 - 1.4 * x))
        figure.spike(root, root + floats((1.3 * x, 0.6 * y, -1.9)), 0.5, CHALK)
