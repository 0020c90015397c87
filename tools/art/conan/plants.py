"""Bushes, ferns and reeds, each about its own foot and within its radius."""

import numpy as np
from numpy.random import Generator

from tools.art.colour import linear
from tools.art.conan import forms
from tools.art.conan.palette import DARK_LEAF, DARK_WOOD, LEAF
from tools.art.conan.sculpture import Sculpture, lump
from tools.art.geometry import UP, Floats, floats, mix, smoothstep, sphere_directions, unit
from tools.art.surface import Surface, ball, circle, sheet

SUNLIT = linear("#a4bc4c")


def _leaf(root: Floats, tip: Floats, width: float, colour: Floats, arch: float = 0) -> Surface:
    across = unit(np.cross(tip - root, UP)) * width
    middle = (root + tip) / 2 + UP * arch
    corners = floats([[middle - across, root], [tip, middle + across]])
    return sheet(corners, [colour, colour * 0.45, colour * 1.25, colour * 0.8])


def bush(radius: float, random: Generator) -> Sculpture:
    """Sculpt a rounded bush, with separate leaves in the high quality."""
    green = mix(LEAF * 0.6, SUNLIT * 0.7, random.uniform(0, 1) ** 2)
    size = floats((1, 1, 0.85)) * radius * 0.8
    core = ball(lump((0, 0, 0.3 * radius), size), 6)
    core = core.keeping(core.vertices[core.faces, 2].max(axis=1) > 0)
    core = core.painted(mix(DARK_LEAF * 0.6, green, smoothstep(0, radius, core.vertices[:, 2])))
    plant = Sculpture(
        [core.painted(core.colours * 0.5)], [forms.mottled(core, 0.3, int(random.integers(99)))]
    )
    directions = sphere_directions(int(6 * radius))
    for direction in unit(directions + random.normal(0, 0.1, directions.shape))[directions[:, 2] > -0.1]:
        root = direction * size * 0.92 + UP * 0.3 * radius
        outward = unit(direction * (1, 1, 0) + random.normal(0, 0.35, 3) * (1, 1, 0))
        tip = root + outward * 0.26 * radius + UP * random.uniform(0, 2)
        plant.high.append(_leaf(root - outward * 2.5, tip, 2, green * random.uniform(0.7, 1.6), 1))
    return plant


def fern(radius: float, random: Generator) -> Sculpture:
    """Sculpt a ring of arching fronds."""
    plant = Sculpture()
    green = mix(LEAF, SUNLIT, random.uniform(0, 0.8))
    for index, outward in enumerate(unit(circle(12) + random.normal(0, 0.15, (12, 2)))):
        reach, rise = (0.65, 0.6) if index % 2 else (1, 0.2)
        tip = floats((*outward * reach, rise)) * radius
        frond = _leaf(UP, tip, 0.17 * radius, green * random.uniform(0.7, 1.2), 0.22 * radius)
        plant.add(frond, light=index % 2 == 0)
    return plant


def reeds(radius: float, random: Generator) -> Sculpture:
    """Sculpt a clump of reeds, two of them with brown heads."""
    plant = Sculpture()
    for index, foot in enumerate(random.uniform(-0.4, 0.4, (7, 2)) * radius):
        tip = floats((*foot * 1.6, random.uniform(10, 17)))
        plant.spike((*foot, 0), tip, 1, SUNLIT * random.uniform(0.4, 0.9), 3 * (index < 3))
        if index < 2:
            plant.ball(mix((*foot, 0), tip, 0.8), (0.9, 0.9, 2), DARK_WOOD)
    return plant
