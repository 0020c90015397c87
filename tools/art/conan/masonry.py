"""Rocks, and the cliff in the north-east corner."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from tools.art.colliders import Hull
from tools.art.conan import forms, plan
from tools.art.conan.palette import MOSS, STONE
from tools.art.conan.sculpture import Sculpture
from tools.art.geometry import Floats, floats, length, mix, smoothstep, sphere_directions
from tools.art.surface import Surface

# Two convex halves, so that each is a collider too.
CLIFF = (
    floats([(178, 358), (178, 316), (212, 298), (418, 298), (418, 358)]),
    floats([(212, 298), (238, 176), (328, 116), (418, 96), (418, 298)]),
)
CLIFF_HEIGHTS = (21.0, 33.0)  # at its foot and in the corner
CRAG_SPACING = 40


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
