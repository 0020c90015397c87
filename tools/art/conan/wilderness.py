"""What nature put round the village: rocks, the cliff in the north-east corner, and plants.

Each plant is sculpted about its own foot and within its radius.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from tools.art.colliders import Hull
from tools.art.colour import linear
from tools.art.conan import forms, plan
from tools.art.conan.palette import DARK_LEAF, DARK_WOOD, LEAF, MOSS, STONE
from tools.art.conan.sculpture import Sculpture, lump
from tools.art.geometry import UP, Floats, floats, length, mix, smoothstep, sphere_directions, unit
from tools.art.surface import Surface, ball, circle, sheet

# Two convex halves, so that each is a collider too.
CLIFF = (
    floats([(178, 358), (178, 316), (212, 298), (418, 298), (418, 358)]),
    floats([(212, 298), (238, 176), (328, 116), (418, 96), (418, 298)]),
)
CLIFF_HEIGHTS = (21.0, 33.0)  # at its foot and in the corner
CRAG_SPACING = 40
SUNLIT = linear("#a4bc4c")


def _weathered(stone: Surface, random: Generator, moss: float, height: float) -> Surface:
    tint = STONE * random.uniform(0.5, 1.0) * random.uniform(0.95, 1.05, 3)
    damp = 0.25 + 0.75 * smoothstep(0.1 * height, height, stone.vertices[:, 2])
    overgrown = moss * smoothstep(0.88, 0.99, stone.normals[:, 2])
    return forms.mottled(stone.painted(mix(tint * damp[:, None], MOSS, overgrown)), 0.12)


def rock(centre: ArrayLike, radius: float, height: float, random: Generator) -> Sculpture:
    """Make a rock that stays within `radius` of the centre."""
    directions = sphere_directions(40)
    directions = directions[directions[:, 2] > -0.4]
    points = directions * random.uniform(0.8, 1, (len(directions), 1)) * (radius, radius, 0.75 * height)
    points[:, 2] = np.where(directions[:, 2] < -0.1, 0, points[:, 2] + 0.25 * height)
    points += (*floats(centre), 0)
    seed = random.integers(1000)
    high, light = (
        _weathered(forms.chunk(cloud, STONE), np.random.default_rng(seed), 0.3, 0.6 * height)
        for cloud in (points, points[::3])
    )
    return Sculpture(*([stone.keeping(stone.normals[::3, 2] > -0.9)] for stone in (high, light)))


def _clipped(polygon: Floats, point: Floats, normal: Floats) -> Floats:
    """Return the part of a convex polygon behind a line."""
    kept = []
    for start, end in plan.edges(polygon):
        first, second = (start - point) @ normal, (end - point) @ normal
        if first <= 0:
            kept.append(start)
        if first * second < 0:
            kept.append(start + (end - start) * first / (first - second))
    return floats(kept)


def crags() -> list[tuple[Floats, float]]:
    """Crack the cliff into Voronoi cells, and return the outline and height of each block."""
    random = np.random.default_rng(5)
    grid = np.mgrid[180:420:CRAG_SPACING, 100:360:CRAG_SPACING].reshape(2, -1).T
    seeds = grid + random.uniform(0, 0.8 * CRAG_SPACING, grid.shape)
    blocks = []
    for half in CLIFF:
        own = seeds[plan.depth_in(half, seeds) > 2]
        for seed in own:
            cell = half
            for other in own[length(own - seed) > 0]:
                cell = _clipped(cell, (seed + other) / 2, other - seed)
            height = np.interp(seed.sum(), (430, 660), CLIFF_HEIGHTS) + random.uniform(-7, 5)
            blocks.append((cell, float(height)))
    return blocks


def cliff(random: Generator) -> Sculpture:
    """Sculpt the cliff as weathered blocks of stone."""
    rocks = Sculpture()
    for cell, height in crags():
        middle = plan.centre_of(cell)
        seed, moss = random.integers(1000), random.uniform(0, 0.9)
        tilt = random.normal(0, 0.16, 2)
        fine = np.vstack([cell, plan.edges(cell).mean(axis=1)])
        rings = [forms.prism(cell, 0, 0)]
        for corners, size, rise in (
            (cell, 0.92, 0.8),
            (fine[::3], 0.4, 1),
            (fine, 1.03, 0.4),
            (fine[1::2], 0.72, 0.95),
        ):
            offsets = (corners - middle) * size * random.uniform(0.88, 1.06, (len(corners), 1))
            heights = height * rise + offsets @ tilt - random.uniform(0, 3, len(corners))
            rings.append(np.column_stack([middle + offsets, np.clip(heights, 1, CLIFF_HEIGHTS[1] + 6)]))
        for parts, count in (rocks.high, 5), (rocks.light, 3):
            block = forms.chunk(np.vstack(rings[:count]), STONE)
            block = block.keeping(block.normals[::3, 2] > -0.9)
            parts.append(_weathered(block, np.random.default_rng(seed), moss, height))
    return rocks


def cliff_hulls() -> list[Hull]:
    """Return a collider for each half of the cliff."""
    return [Hull("cliff", forms.prism(half, 0, float(np.mean(CLIFF_HEIGHTS)))) for half in CLIFF]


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
