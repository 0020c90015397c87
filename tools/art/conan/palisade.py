"""The ring of stakes, and the totems at its gates."""

import numpy as np
from numpy.random import Generator

from tools.art.colliders import Hull
from tools.art.conan import forms, gear, plan
from tools.art.conan.huts import slab
from tools.art.conan.palette import BONE, CHALK, CUT_WOOD, DARK_WOOD, HIDE, INK, JADE, OCHRE, WOAD, WOOD
from tools.art.conan.sculpture import SIDES, Sculpture
from tools.art.geometry import Floats, floats, frame, length, mix, unit
from tools.art.surface import Surface, loft, tube_rings

RUNS = (
    floats(
        [
            (-262, 237),
            (-310, 190),
            (-345, 121),
            (-355, 46),
            (-355, -60),
            (-340, -140),
            (-300, -205),
            (-263, -240),
        ]
    ),
    floats(
        [
            (-168, -282),
            (-80, -298),
            (30, -302),
            (130, -290),
            (221, -262),
            (285, -205),
            (319, -130),
            (332, -52),
        ]
    ),
    floats([(335, 43), (310, 110), (276, 150)]),
    floats([(178, 313), (0, 315), (-90, 308), (-162, 284)]),
)
GATE_POSTS = floats([RUNS[0][0], RUNS[0][-1], RUNS[1][0], RUNS[1][-1], RUNS[2][0], RUNS[3][-1]])
TOTEMS = floats([(-38, 162), (298, -88)])
HEIGHT = 25.0


def segments() -> Floats:
    """Return each straight stretch of the palisade, as a start and an end."""
    return np.concatenate([plan.path_edges(run) for run in RUNS])


def hulls() -> list[Hull]:
    """Return a collider for each straight stretch of the palisade."""
    return [slab("palisade", edge, 6, HEIGHT) for edge in segments()]


def _stake(foot: Floats, radius: float, height: float, sides: int, random: Generator) -> Surface:
    tip = floats((*(foot + random.normal(0, 0.7, 2)), height))
    bark = mix(DARK_WOOD, WOOD, random.uniform(0.1, 1))
    rings = [(0, bark * 0.6), (0.76, bark * 1.1)] + [(0.78, CUT_WOOD * 0.7)] * (sides > 4)
    joints = [
        (*mix((*foot, 0), tip, fraction), radius * (1 - 0.1 * index))
        for index, (fraction, _) in enumerate(rings)
    ]
    stake = loft((*foot, 0), tube_rings(joints, sides), tip, [colour for _, colour in rings])
    stake = stake.painted(np.vstack([stake.colours[:-1], CUT_WOOD]))
    return stake.keeping((stake.faces > 0).all(axis=1))


def build(random: Generator) -> Sculpture:
    """Sculpt the palisade's stakes, skulls and totems."""
    fence = Sculpture()
    for start, end in segments():
        for parts, spacing, radius, sides in (fence.high, 5.6, 3, 6), (fence.light, 8.8, 5, 4):
            for foot in np.linspace(start, end, round(float(length(end - start)) / spacing), endpoint=False):
                parts.append(_stake(foot, radius, HEIGHT + random.uniform(-3, 3), sides, random))
        for side in SIDES:
            out = unit(end - start)[::-1] * (-side * 3, side * 3)
            fence.tube([(*(start + out), 12, 0.9), (*(end + out), 13, 0.9)], HIDE * 0.6)
    for x, y in GATE_POSTS:
        fence.tube([(x, y, 4, 4), (x, y, 28, 3.2)], [DARK_WOOD, OCHRE], 5)
        fence.attach(gear.skull(), (x, y, 33.4), frame((0, -1, 0.4)), 2)
    for x, y in TOTEMS:
        fence.attach(_totem(), (x, y, 0), frame((0, -1, 0)))
    return fence


def _totem() -> Sculpture:
    totem = Sculpture()
    for z, colour in (0, WOAD * 0.7), (12, JADE * 0.7), (24, OCHRE):
        totem.column(
            [(0, z, 4.2, 4.2), (0, z + 3, 5.2, 5.2), (0, z + 11, 5, 5), (0, z + 12, 4, 4)],
            [DARK_WOOD, colour, colour, WOOD],
            5,
        )
        totem.spike((4, 0, z + 6.4), (9.5, 0, z + 5), 1.8, BONE, 3)
        totem.add(forms.block((4, -2.6, z + 2.4), (5.3, 2.6, z + 3.8), CHALK), light=False)
        for side in SIDES:
            totem.ball((4.2, side * 2.3, z + 8.4), (1, 1.5, 1.5), CHALK, 4)
            totem.ball((5, side * 2.4, z + 8.5), 0.65, INK)
    for side in SIDES:
        for rise in 0, 4:
            wing = [(0, side * 3, 28, 0), (0, side * 8, 29 + rise, 2.4), (0, side * 13, 31 + 2 * rise, 0)]
            totem.vane(wing, gear.FRONT, [OCHRE, CHALK, INK], 1.6)
    return totem
