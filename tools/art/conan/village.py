"""Puts the scenery together, and overgrows whatever ground belongs to no area."""

from functools import cache

import numpy as np
from numpy.random import Generator

from tools.art.conan import huts, palisade, plan, wilderness
from tools.art.conan.palette import DARK_WOOD, GOLD, OCHRE
from tools.art.conan.plan import FIRE
from tools.art.conan.sculpture import Sculpture
from tools.art.geometry import Floats, floats, length, mix, smoothstep
from tools.art.model import Model
from tools.art.surface import Surface, circle, merge

# Rows of x, y and radius.
POOLS = floats(
    [(-408, 338, 46), (-402, -345, 46), (412, -345, 52), (402, 66, 26), (-40, 348, 20), (-8, 350, 24)]
)


def build() -> Model:
    """Build the village, with colliders for its huts, palisade, cliff and boulders."""
    boulders = [huts.slab("boulders", edge, 1.6 * plan.BOULDER_RADIUS, 16) for edge in plan.boulder_edges()]
    return Model(*scenery(), [*huts.hulls(), *palisade.hulls(), *wilderness.cliff_hulls(), *boulders])


@cache
def scenery() -> tuple[Surface, Surface]:
    """Return all the scenery but the roofs, as a high and a light mesh."""
    random = np.random.default_rng(1)
    village = Sculpture()
    for part in huts.walls, palisade.build, wilderness.cliff, _boulders, _fire, _undergrowth:
        village.attach(part(random), (0, 0, 0))
    return _grounded(merge(village.high)), _grounded(merge(village.light))


def _grounded(surface: Surface) -> Surface:
    """Darken a surface near the ground, where little sky reaches."""
    return surface.painted(surface.colours * (0.65 + 0.35 * smoothstep(0, 10, surface.vertices[:, 2:])))


def _boulders(random: Generator) -> Sculpture:
    heap = Sculpture()
    for start, end in plan.boulder_edges():
        for centre in np.linspace(start, end, 11)[1::2]:
            heap.attach(
                wilderness.rock(centre, plan.BOULDER_RADIUS, random.uniform(14, 23), random), (0, 0, 0)
            )
    return heap


def _fire(random: Generator) -> Sculpture:
    hearth = Sculpture()
    for x, y in circle(9):
        hearth.high += wilderness.rock(FIRE + 10.5 * floats((x, y)), 3.4, 3.6, random).high
    for x, y in circle(5):
        out = floats((x, y))
        hearth.tube([(*(FIRE + 6 * out), 1.2, 1.2), (*(FIRE + out), 3.5, 1)], [DARK_WOOD, OCHRE * 0.3], 3)
        flame = [
            (*(FIRE + 2.4 * out), 3, 1),
            (*(FIRE + 2.2 * out), 5, 1.9),
            (*(FIRE + out), random.uniform(8, 13), 0.1),
        ]
        hearth.tube(flame, [OCHRE * 1.6, GOLD * (1.1, 0.6, 0.3), GOLD * 1.2], 3)
    return hearth


def pool_depth(points: Floats) -> Floats:
    """Return how far each point is inside a pool's edge, negative on dry land."""
    return floats(np.max([radius - length(points - (x, y)) for x, y, radius in POOLS], axis=0))


def _undergrowth(random: Generator) -> Sculpture:
    points = random.uniform(-plan.HALF_BOARD, plan.HALF_BOARD, (40_000, 2))
    taken = [*map(plan.outline, plan.board().areas), *wilderness.CLIFF]
    room = np.min(
        [
            *(-plan.depth_in(polygon, points) for polygon in taken),
            (plan.HALF_BOARD - abs(points)).min(axis=1),
            plan.distance_to(palisade.segments(), points),
            length(points[:, None] - palisade.TOTEMS).min(axis=1) - 8,
        ],
        axis=0,
    )
    room = np.minimum(room, random.uniform(9, 16, len(room)))
    wild = Sculpture()
    while room.max() > 5:
        centre, radius = points[room.argmax()], float(room.max())
        room = np.minimum(room, length(points - centre) - 0.62 * radius)
        depth, luck = pool_depth(centre), random.random()
        if depth > -4:
            if depth < 9:
                wild.attach(wilderness.reeds(radius, random), (*centre, 0))
        elif luck < 0.14:
            wild.attach(wilderness.rock(centre, radius, radius, random), (0, 0, 0))
        else:
            plant = wilderness.bush if radius > 8 and luck < 0.75 else wilderness.fern
            wild.attach(plant(radius, random), (*centre, 0))
    for cell, height in wilderness.crags():
        if height < 29 and random.random() < 0.5:
            wild.attach(
                wilderness.fern(random.uniform(9, 14), random),
                (*mix(plan.centre_of(cell), cell[0], 0.35), height - 3.5),
            )
    return wild
