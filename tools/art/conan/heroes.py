"""Conan, Bêlit and Pelias."""

import numpy as np

from tools.art import surface
from tools.art.colour import linear
from tools.art.conan import forms, gear
from tools.art.conan.anatomy import SOLES, Arm, Body, boots, face, flesh, long_hair, put_on
from tools.art.conan.palette import (
    BRONZED,
    CHALK,
    CRIMSON,
    DARK_LEATHER,
    FAIR,
    FUR,
    GOLD,
    JADE,
    LEATHER,
    RAVEN,
    STEEL,
    WOAD,
)
from tools.art.conan.sculpture import SIDES, Sculpture
from tools.art.geometry import floats, mix
from tools.art.surface import circle

SEA = linear("#14808c")
ROBE = linear("#3c4cb8")
MANTLE = linear("#5c2c8c")
SILVER_HAIR = linear("#c4c4cc")
ORB = linear("#7cf0e8")


def conan() -> Sculpture:
    """Sculpt Conan: brawny and bronzed, with long black hair and fur-cuffed boots."""
    figure = Sculpture()
    left, right = Arm((-0.8, 8.8, 24), (3.6, 7.6, 20.6)), Arm((1.4, -8.6, 23.8), (5.6, -7.2, 26.4))
    body = Body(BRONZED, left, right, brawn=1.22, boots=DARK_LEATHER)
    clay = flesh(figure, body)
    boots(figure, body, FUR)
    figure.column([(0.1, 15, 4.4, 6.3), (0, 18.4, 3.9, 5.4), (0, 21, 3.3, 4.3)], LEATHER, 8, folds=0.35)
    figure.column([(0.2, 20.2, 3.7, 4.6), (0.3, 23, 3.6, 4.4)], DARK_LEATHER, 6)
    figure.ball((3.9, 0, 21.6), (0.6, 1.7, 1.6), GOLD, 4)
    cloth = [(3.6, 0, 20.8, 0), (4.1, 0, 19.8, 1.7), (4.9, 0, 13.6, 1.9), (4.8, 0, 11.6, 0)]
    figure.vane(cloth, gear.FRONT, CRIMSON)
    for x in 3.8, -3.8:
        baldric = [(0, 3.8, 31.6), (x * 0.8, 3, 29.6), (x, 0, 26.4), (x * 0.7, -3, 23)]
        figure.stripe(clay, baldric, 1.7, DARK_LEATHER, 0.3)
    figure.light.append(
        forms.vane([(2, 4, 31.5, 0), (4.9, 0.6, 27.2, 1.2), (2.8, -3, 22, 0)], gear.FRONT, 1, DARK_LEATHER)
    )
    for stud in clay.settle(floats([(3, 2.8, 29.4), (3.8, 1, 27.5), (3.6, -1, 25.3)]), 0.35):
        figure.ball(stud, 0.42, GOLD)
    figure.ball((0, 6.5, 30.2), (3.2, 3.2, 2.3), STEEL * 0.6, 6)
    for x in -1.7, 0, 1.7:
        figure.spike((x, 7.2, 31.6), (1.3 * x, 8, 33.6), 0.6, STEEL)
    for arm in left, right:
        figure.tube(arm.forearm(0.42, 0.66, (2.05, 1.7)), DARK_LEATHER)
    gear.wield(figure, gear.battle_axe(), right.hand, (-0.68, 0.13, 1))

    head, _ = face(BRONZED, jaw=1.08, iris=WOAD * 0.6)
    long_hair(head, RAVEN, 5.2, fringe=True)
    put_on(figure, head)
    return figure


def belit() -> Sculpture:
    """Sculpt Bêlit, in crimson with black boots."""
    figure = Sculpture()
    left, right = Arm((-0.6, 7.8, 24.6), (3.6, 7.8, 22)), Arm((1.2, -7.8, 25.2), (4.8, -7.4, 27.6))
    body = Body(FAIR, left, right, brawn=0.8, woman=True, boots=RAVEN)
    flesh(figure, body, [CRIMSON, CRIMSON, CRIMSON, FAIR])
    boots(figure, body, LEATHER)
    for side in SIDES:
        hip, thigh, knee, _, _ = body.leg(side) + floats((0, 0, 0, 0.45))
        figure.tube([hip, thigh + floats((0, 0, -0.6, 0.2)), knee], CHALK, 6)
        figure.tube(body.arm(side).forearm(0.55, 0.68, (1.3, 1.2)), GOLD)
    bodice = [(0.1, 21.6, 2.5, 3.1), (0.2, 24, 2.7, 3.3), (0.65, 26.8, 3.5, 4.35), (0.45, 28.5, 3.15, 4.1)]
    figure.column(bodice, CRIMSON)
    for x, z in (2.75, 23), (3.15, 24.5), (3.9, 26):
        figure.tube([(x, -0.7, z, 0.22), (x, 0.7, z, 0.22)], GOLD)
    figure.column([(0, 18.4, 3.4, 5.2), (0, 20, 3.2, 4.5), (0.1, 21.8, 2.6, 3.2)], SEA, 6, folds=0.12)
    figure.vane(
        [(2, 3, 21, 0), (2.9, 4.4, 18, 1.3), (2.2, 6.6, 13.6, 1.5), (1, 7.4, 11, 0)], (1, 0.6, 0), SEA
    )
    figure.ball((2.6, 2.2, 20.4), 1.0, GOLD)
    figure.tube([(0.6, -1.9, 31.2, 0.35), (2.5, 0, 29.9, 0.4), (0.6, 1.9, 31.2, 0.35)], GOLD)
    figure.ball((2.8, 0, 29.5), 0.55, JADE)
    gear.wield(figure, gear.sword(16, 3.4, 1.3), right.hand, (0.02, -0.1, 1))
    gear.wield(figure, gear.sword(7, 0, 0.95), left.hand, (0.5, -0.05, 0.8), (0.4, 1, 0))

    head, _ = face(FAIR, jaw=0.84, lips=CRIMSON * 0.8)
    long_hair(head, RAVEN, 7.6, fringe=False)
    scarf = [(-0.2, 1.9, 3.85, 3.85), (-0.2, 3.3, 3.5, 3.5), (-0.3, 4.8, 1.6, 1.6)]
    head.column(scarf, CRIMSON, 8)
    head.column([(-0.2, 1.8, 3.98, 3.98), (-0.2, 2.4, 3.95, 3.95)], GOLD)
    head.spike((3.7, 0, 2), (3.9, 0, 4.2), 0.7, GOLD, 3)
    for side in SIDES:
        head.vane([(-3.4, 0, 2.8, 0), (-5.2, side, 0.8, 1), (-5.8, side * 2.2, -3, 0)], gear.FRONT, CRIMSON)
        head.ball((1.3, side * 3, -1.8), (0.3, 0.45, 0.75), GOLD)
    put_on(figure, head, drop=0.3)
    return figure


def pelias() -> Sculpture:
    """Sculpt Pelias, in a long robe and a gold circlet."""
    figure = Sculpture()
    left, right = Arm((0.8, 7, 24), (6, 6.2, 26)), Arm((0.6, -7.2, 24), (5.6, -7, 25.4))
    robe = [(-0.4, SOLES, 6.2, 6.8), (0, 12, 4.6, 5.3), (0, 22, 3.1, 3.7), (0, 28, 3.3, 4.8), (0, 32, 1.8, 2)]
    figure.column(robe, [ROBE * 0.7, ROBE, ROBE, ROBE, ROBE], 10, folds=0.55)
    figure.column([(-0.4, SOLES, 6.8, 7.4), (-0.35, SOLES + 1.5, 6.6, 7.2)], GOLD, 10, folds=0.2)
    cloak = [(-3.6, SOLES + 1, 4.8, 7.6), (-2.4, 18, 3.4, 6.4), (-1.2, 29, 3, 5.6)]
    figure.column(cloak, [MANTLE * 0.7, MANTLE, MANTLE], 8, folds=0.6)
    figure.column([(-0.2, 26.6, 4.5, 7.7), (-0.2, 29.8, 3.9, 6.8), (0, 32.4, 2, 2.6)], MANTLE, 8, folds=0.2)
    figure.column([(-0.2, 26.1, 4.8, 8), (-0.2, 26.9, 4.75, 7.95)], GOLD, folds=0.2)
    figure.column([(0, 21, 3.6, 4.2), (0, 22.6, 3.45, 4.05)], GOLD, 6)
    stole = [(3.2, 0, 22, 0), (3.7, 0, 20, 1), (5.6, 0, 9, 1.5), (6.1, 0, 6, 0)]
    figure.vane(stole, gear.FRONT, GOLD)
    for side, arm in zip(SIDES, (left, right), strict=True):
        cuff = mix(arm.elbow, arm.hand, 0.55) - (0, 0, 0.6)
        figure.tube([(0, side * 5, 28, 1.9), (*arm.elbow, 2), (*cuff, 2.3)], [ROBE, ROBE, ROBE * 1.5], 5)
        sleeve = [(*arm.elbow, 0), (*(cuff - (0.6, 0, 2.4)), 2.2), (*(cuff - (0.6, 0, 7.5)), 0)]
        figure.vane(sleeve, (0, 1, 0), ROBE, 2.4)
        figure.ball(arm.hand, 1.45, FAIR, 6)
    flame = [(6.2, 6.2, 27.6, 0.8), (6.2, 6.2, 28.8, 1.35), (6.1, 6.5, 30.6, 0.7), (6.2, 6, 32.4, 0.1)]
    figure.tube(flame, [CHALK, ORB, ORB, WOAD], 4)
    x, y, _ = right.hand
    figure.tube([(x, y, SOLES + 0.7, 0.6), (x, y, 40, 0.8)], RAVEN, 4)
    figure.ball((x, y, 42.6), 1.75, ORB, 6)
    figure.ball((x, y, 39.6), (1.15, 1.15, 0.7), GOLD)
    for dx, dy in circle(3):
        claw = [(x, y, 39.8, 0.5), (x + 1.9 * dx, y + 1.9 * dy, 42.2, 0.45), (x + dx, y + dy, 45, 0.15)]
        figure.tube(claw, RAVEN)

    head, _ = face(FAIR, jaw=0.96, brows=SILVER_HAIR)
    long_hair(head, SILVER_HAIR * 0.8, 4.4, fringe=False)
    for y in np.linspace(-1.7, 1.7, 5):
        tip = (3.9 - 0.2 * y**2, 0.4 * y, -8.4 + 1.5 * abs(y), 0.2)
        head.tube(
            [(2.5 - 0.3 * y**2, y, -2.9 + 0.3 * y**2, 0.7), (3.1 - 0.3 * y**2, 0.9 * y, -4.2, 0.9), tip],
            SILVER_HAIR,
        )
    head.light.append(surface.tube([(2.2, 0, -3.2, 2), (3.9, 0, -8, 0.3)], 4, SILVER_HAIR))
    for side in SIDES:
        head.tube(
            [(3.4, side * 0.3, -1.35, 0.3), (3.2, side * 1.2, -1.7, 0.4), (3, side * 1.8, -3, 0.15)],
            SILVER_HAIR,
        )
    head.ball((3.05, 0, 2.3), (0.4, 0.55, 0.7), ORB)
    head.column([(-0.3, 2, 3.6, 3.8), (-0.3, 2.6, 3.45, 3.65)], GOLD)
    put_on(figure, head)
    return figure
