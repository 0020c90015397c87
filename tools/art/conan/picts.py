"""Zogar Sag and his three kinds of tribesman, each with an outline of his own to tell him by."""

import numpy as np

from tools.art import surface
from tools.art.clay import Clay
from tools.art.colour import linear
from tools.art.conan import forms, gear
from tools.art.conan.anatomy import Arm, Body, face, flesh, long_hair, put_on
from tools.art.conan.palette import (
    BONE,
    CHALK,
    COPPER,
    CRIMSON,
    DARK_LEATHER,
    DARK_WOOD,
    GOLD,
    INK,
    JADE,
    LEAF,
    LEATHER,
    OCHRE,
    RAVEN,
    WOAD,
)
from tools.art.conan.sculpture import SIDES, Sculpture, lump
from tools.art.geometry import Floats, floats, frame, mix
from tools.art.solids import chain
from tools.art.surface import circle

WOLF = linear("#8c9098")
STOOP = 0.5  # their heads sit lower than the heroes'
KNEELING_DROP = 8.0


class _Kneeling(Body):
    """A body on its right knee. Its ground is `KNEELING_DROP` above that of one that stands."""

    def leg(self, side: int) -> Floats:
        """Return rows for the hip, thigh, knee, calf and ankle, each with its radius."""
        left = [(0, 2.1, 18.6), (2.2, 4, 19.4), (4.6, 6.4, 19.6), (4.4, 6.6, 16.6), (4, 6.8, 12.8)]
        right = [(0, -2.1, 18.6), (1, -3.4, 15.8), (2, -4.6, 12.7), (-1.6, -5, 12.9), (-6, -5.2, 12.8)]
        return np.column_stack([left if side > 0 else right, super().leg(side)[:, 3]])


def _tribesman(body: Body, cloth: Floats, paint: Floats) -> Sculpture:
    figure = Sculpture()
    clay = flesh(figure, body)
    figure.column([(0, 17, 3.5, 5.1), (0, 19.4, 3.3, 4.6), (0, 21, 3, 3.8)], cloth, 6, folds=0.2)
    figure.column([(0, 20.2, 3.3, 4.2), (0.1, 21.3, 3.2, 3.9)], DARK_LEATHER)
    for side in SIDES:
        flap = [
            (side * 3, 0, 21, 0),
            (side * 3.6, 0, 19.4, 1.8),
            (side * 4, 0, 14, 1.6),
            (side * 3.8, 0, 12, 0),
        ]
        figure.vane(flap, gear.FRONT, cloth)
        for z in 26.9, 28.3:
            figure.stripe(clay, [(3.4, side * 0.6, z - 0.3), (2.8, side * 3.6, z + 0.5)], 0.65, paint, 0.14)
        bars = floats([[(3.6, 0.3, 25.6), (2.2, 4, 26.4)], [(4.1, 0.3, 27.8), (2.6, 4.3, 28.2)]])
        figure.light.append(surface.sheet((bars * (body.brawn, side * body.brawn, 1))[:, ::side], paint))
        _, thigh, _, calf, ankle = body.leg(side)
        for z in 0, -1.3:
            band = thigh[:3] + floats([(1, -side * 2, z), (2.5, 0, z - 0.5), (0.6, side * 2.4, z)])
            figure.stripe(clay, band, 0.6, paint, 0.14)
        figure.tube([(*mix(calf, ankle, fraction)[:3], calf[3] - 0.1) for fraction in (0.6, 0.75)], cloth)
        figure.tube(body.arm(side).forearm(0.58, 0.68, (1.5 * body.brawn, 1.4 * body.brawn)), cloth)
    gear.tooth_necklace(figure, 3.1 * body.brawn)
    return figure


def _painted_face(paint: Floats, jaw: float = 1.0) -> tuple[Sculpture, Clay]:
    head, clay = face(COPPER, jaw)
    for side in SIDES:
        for z in -0.55, -1.25:
            head.stripe(clay, [(3, side * 1.2, z), (1.6, side * 2.7, z + 0.2)], 0.4, paint)
        cheek = floats([[(3.2, 0.9, -1.4), (2.2, 2.4, -1.4)], [(3.35, 0.9, -0.5), (2.4, 2.4, -0.4)]])
        head.light.append(surface.sheet((cheek * (1, side, 1))[:, ::side], paint))
    return head, clay


def hunter() -> Sculpture:
    """Sculpt the Pict hunter: tall and thin, with his arms in and a spear upright."""
    left, right = Arm((-0.6, 5.8, 24), (2.6, 4.4, 20.6)), Arm((0.6, -6, 24.2), (4.6, -4.4, 23.2))
    figure = _tribesman(Body(COPPER, left, right, brawn=0.78, stride=1.2), CRIMSON * 0.7, CHALK)
    gear.wield(figure, gear.spear(), right.hand, (0.02, 0.03, 1))

    head, clay = _painted_face(CHALK)
    for side in SIDES:
        head.stripe(clay, [(2.8, side * 1.3, 2), (0.6, side * 2, 3.2), (-2.4, side * 1.8, 2)], 0.7, CHALK)
    for angle in np.radians(np.linspace(48, 190, 7)):
        out = floats((np.cos(angle), 0, np.sin(angle)))
        crest = np.column_stack([out * floats((2.4, 4.4, 7.4))[:, None] + (0, 0, 0.5), (0, 1.5, 0)])
        head.vane(crest, (0, 1, 0), [RAVEN, CRIMSON, CRIMSON], 3.4)
    head.tube([(3.6, -1.1, -1.05, 0.2), (3.6, 1.1, -1.05, 0.2)], BONE)
    put_on(figure, head, STOOP)
    return figure


def warrior() -> Sculpture:
    """Sculpt the Pict warrior: as broad as his base, in a wolf's pelt and behind a great round shield."""
    left, right = Arm((0.2, 8, 23.8), (3.6, 4.4, 21.6)), Arm((1, -8.4, 24.6), (3.6, -7.6, 27))
    figure = _tribesman(Body(COPPER, left, right, brawn=1.2), DARK_LEATHER, WOAD)
    gear.wield(figure, gear.stone_axe(14, 1.9), right.hand, (-0.25, 0.12, 1), (-0.1, -1, 0))
    figure.attach(gear.hide_shield(), (6.2, 1.2, 19), frame((1, 0.15, 0.45))[[1, 2, 0]], 1.45)
    pelt = [(-3.4, 7, 3.6, 9.6), (-3.2, 20, 3.8, 10.2), (-1.8, 29.4, 4.2, 10.2), (-1, 33, 2.6, 4)]
    figure.column(pelt, [WOLF * 0.35, WOLF * 0.6, WOLF, WOLF], 8, folds=0.4)

    head, _ = _painted_face(WOAD, jaw=1.08)
    hood = Clay((-6, -5.5, -5), (8, 5.5, 7), cell=0.2)
    hood.add([lump((-0.4, 0, 2.8), (3.7, 3.5, 2.3)), lump((-1.4, 0, -0.2), (2.9, 3.8, 3.9))], 1)
    hood.add(chain([(1.8, 0, 3.4, 1.8), (5.4, 0, 3.2, 1.0)]), 1)
    fur = hood.surface(420)
    head.high.append(forms.mottled(fur.painted(mix(WOLF * 1.5, WOLF * 0.6, fur.normals[:, 2] ** 4)), 0.15))
    head.light.append(
        forms.column([(-1.6, -3, 2.6, 3.7), (-0.3, 2.4, 3.9, 3.8), (-0.2, 5, 2.2, 2.2)], 6, WOLF)
    )
    head.light.append(surface.tube([(1.6, 0, 3.4, 2), (5.4, 0, 3.2, 1.1)], 4, [WOLF, WOLF * 1.6]))
    head.ball((6.2, 0, 3.5), 0.6, INK)
    for side in SIDES:
        head.spike((-0.4, side * 2.1, 4), (-0.6, side * 2.9, 7.4), 1.3, WOLF * 0.6, 3)
        head.ball(hood.settle(floats((2.8, side * 1.5, 4.4))), 0.4, GOLD)
        head.spike((5, side * 0.7, 2.6), (5.1, side * 0.7, 1.3), 0.3, CHALK)
    put_on(figure, head, STOOP)
    return figure


def archer() -> Sculpture:
    """Sculpt the Pict archer: low on one knee, drawing a bow that is taller than he is."""
    left, right = Arm((1.6, 7.4, 28.2), (2.6, 9.9, 29.4)), Arm((0.6, -9.6, 29.4), (4.2, -4.6, 30))
    figure = _tribesman(_Kneeling(COPPER, left, right, brawn=0.9), LEAF * 0.7, INK)
    gear.wield(figure, gear.drawn_bow(), (2.6, 9.9, 30), (0, 0, 1), (1, 0.11, 0))
    figure.tube([(-3.8, 2, 20, 1.5), (-4.2, -2.8, 31, 1.8)], LEATHER, 5)
    for x, y in circle(3):
        root = floats((-4.2 + x, -2.9 + y, 31))
        gear.feather(figure, root, root + floats((0.4 * x, 0.6 * y - 2.6, 6.4)), CHALK, CRIMSON)

    head, clay = _painted_face(CHALK, jaw=0.95)
    head.stripe(clay, [(3.2, 0, -2.3), (2.6, 0, -3.4)], 0.6, CHALK)
    long_hair(head, RAVEN, 4, fringe=False)
    head.column([(-0.3, 1.7, 3.85, 3.9), (-0.3, 2.7, 3.65, 3.7)], LEAF, 8)
    for side in SIDES:
        gear.feather(head, (-3, side * 0.4, 2), (-5.6, side * 2.2, 7), GOLD, INK, 1.15)
    put_on(figure, head, STOOP)
    lowered = Sculpture()
    lowered.attach(figure, (0, 0, -KNEELING_DROP))
    return lowered


def zogar_sag() -> Sculpture:
    """Sculpt Zogar Sag, the shaman, in his feathered headdress."""
    left, right = Arm((0.6, 8, 25), (4.6, 7.6, 27.4)), Arm((0.8, -7.8, 24), (5.6, -6.8, 23))
    figure = _tribesman(Body(COPPER, left, right, brawn=0.82, stride=1.6), OCHRE, CHALK)
    for index, (x, y) in enumerate(circle(12)):
        colour, end = (JADE, CHALK) if index % 2 else (CRIMSON, INK)
        skirt = [(2.8 * x, 3.6 * y, 21, 0), (4.5 * x, 5.6 * y, 16, 1.6), (5.6 * x, 6.8 * y, 10.6, 0)]
        figure.vane(skirt, (x, y, 0), [colour, colour, end], light=index % 3 > 0)
        if x < 0.6:
            ruff = [(1.2 * x, 1.5 * y, 32, 0), (3.5 * x, 5 * y, 31.2, 1.6), (5.4 * x, 8.6 * y, 28.6, 0)]
            figure.vane(ruff, (x, y, 2), [RAVEN, JADE * 0.4, JADE], light=False)
    x, y, _ = right.hand
    staff = [(x, y, 3.7, 0.6), (x - 0.4, y, 14, 0.7), (x, y, 23, 0.65), (x + 0.4, y, 33, 0.7)]
    figure.tube(staff, DARK_WOOD, 3)
    figure.attach(gear.skull(), (x + 0.4, y, 34.6), scale=1.05)
    gear.feather(figure, (x + 1, y, 32.4), (x + 1.6, y - 1.2, 26.6), CHALK, CRIMSON, light=False)
    gear.wield(figure, gear.sword(6.5, 1.2, 0.9), left.hand, (0.1, 0, 1))

    head, clay = face(COPPER, jaw=0.9, iris=CRIMSON)
    head.high[0] = head.high[0].painted(mix(COPPER, BONE, np.clip(head.high[0].vertices[:, 0] - 0.6, 0, 1)))
    head.light[0] = head.light[0].painted(mix(COPPER, BONE, head.light[0].vertices[:, 0] > 1.5))
    for y in -0.8, -0.27, 0.27, 0.8:
        head.stripe(clay, [(3.2, y, -1.4), (3, y, -2.5)], 0.16, INK, 0.13)
    for side in SIDES:
        head.stripe(clay, [(3, side * 1.3, 0), (2.6, side * 1.8, -1.5)], 0.45, CRIMSON)
        head.tube(
            [(0.6, side * 2.6, 2.4, 0.8), (1.2, side * 4.6, 3.2, 0.6), (1.8, side * 4.6, 5.6, 0.12)], BONE
        )
    head.column([(-0.1, 1.8, 3.5, 3.2), (-0.1, 3, 3, 2.8), (-0.2, 4.1, 1.4, 1.4)], [GOLD, CRIMSON, RAVEN], 6)
    for index, angle in enumerate(np.radians(np.linspace(-12, 192, 11))):
        out = floats((-0.3, np.cos(angle), np.sin(angle)))
        colour, end = (CRIMSON, GOLD) if index % 2 else (JADE, CHALK)
        gear.feather(head, out * 2 + (-0.6, 0, 1), out * 8.3 + (-0.6, 0, 1), colour, end, 1.25)
    put_on(figure, head, 1.2)
    return figure
