"""The bodies and faces that the seven people share. They face +X, with +Y on their left."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tools.art import surface
from tools.art.clay import Clay
from tools.art.conan import forms
from tools.art.conan.palette import CHALK, INK, OCHRE, RAVEN
from tools.art.conan.sculpture import SIDES, Sculpture, lump
from tools.art.geometry import Floats, floats, frame, mix
from tools.art.solids import chain

SOLES = 3.0  # the top of the base
HEAD = floats((0.5, 0, 35.6))
HEAD_SCALE = 1.12
# Chins are up, so that faces show from the players' height.
HEAD_AXES = frame((1, 0, 0.16))

Joint = tuple[float, float, float]


@dataclass(frozen=True)
class Arm:
    """The pose of an arm: where its elbow and hand are."""

    elbow: Joint
    hand: Joint

    def forearm(self, start: float, end: float, radii: tuple[float, float]) -> Floats:
        """Return joints for a bracer or a sleeve, between two fractions of the way to the hand."""
        return np.column_stack([mix(self.elbow, self.hand, (start, end)), radii])


@dataclass(frozen=True)
class Body:
    """A person's skin colour, build and pose."""

    skin: Floats
    left: Arm
    right: Arm
    brawn: float = 1.0
    stride: float = 2.6  # how far the left foot leads the middle
    woman: bool = False
    boots: Floats | None = None

    def shoulder(self, side: int) -> Floats:
        """Return the position of a shoulder: side 1 is the left, and -1 the right."""
        return floats((0, side * 5.5 * self.brawn**0.7, 29.2))

    def arm(self, side: int) -> Arm:
        """Return the left arm for side 1, and the right for -1."""
        return self.left if side > 0 else self.right

    def leg(self, side: int) -> Floats:
        """Return rows for the hip, thigh, knee, calf and ankle, each with its radius."""
        lead, girth = side * self.stride, self.brawn**0.6
        return floats(
            [
                (0, side * 2.1, 18.6, 2.5 * girth),
                (0.5 + 0.4 * lead, side * 3.0, 15.4, 2.55 * girth),
                (0.9 + 0.8 * lead, side * 3.9, 11.4, 1.7 * girth),
                (0.85 * lead - 0.1, side * 4.3, 8.8, 1.95 * girth),
                (lead - 0.4, side * 4.7, 4.8, 1.25 * girth),
            ]
        )


def flesh(figure: Sculpture, body: Body, light_trunk: ArrayLike | None = None) -> Clay:
    """Add the trunk, arms and legs, and return their clay for straps and paint to lie on."""
    b = body.brawn
    clay = Clay((-8, -13, 2), (13, 13, 38), cell=0.27)
    waist = 2.7 if body.woman else 3.3 * b**0.7
    clay.add([lump((0, 0, 27), (3.1 * b**0.7, 4.6 * b**0.8, 4.2)), lump((0, 0, 19.4), (2.8, 3.9, 2.6))], 1)
    clay.add([lump((0.1, 0, 22.8), (0.8 * waist, waist, 4))], 1.6)
    clay.add(chain([(0, 0, 29, 2.0 * b), (0.4, 0, 33.5, 1.6 * b)]), 1)
    for side in SIDES:
        if body.woman:
            clay.add([lump((1.9, side * 1.5, 27.1), 1.6)], 0.7)
        else:
            clay.add([lump((1.8 * b, side * 2.2 * b, 27.9), (1.5, 2.3 * b, 1.8))], 0.4)
            clay.add([lump((1.9 * b, side, z), (0.9, 1.05, 0.85)) for z in (22, 23.6, 25.1)], 0.25)
        arm, shoulder = body.arm(side), body.shoulder(side)
        upper = [(*shoulder, 1.7 * b), (*mix(shoulder, arm.elbow, 0.58), 1.85 * b), (*arm.elbow, 1.3 * b)]
        lower = [upper[-1], *arm.forearm(0.3, 0.85, (1.55 * b, 1.05 * b))]
        clay.add(chain([(-0.4, 0, 31, 1.3 * b), (*shoulder, 1.3 * b)]), 0.8)
        clay.add([lump(shoulder, 2.25 * b)], 0.5)
        clay.add(chain(upper), 0.3)
        clay.add(chain(lower), 0.3)
        clay.add([lump(arm.hand, 1.55 * b**0.5)], 0.3)
        leg = body.leg(side)
        clay.add(chain(leg), 0.6)
        clay.add([lump(foot(body, side), (2.6, 1.4, 1.15))], 0.8)

        inner = (0, side * 3.2, 29.6, 1.7 * b)
        joints = [inner, (*shoulder, 2.4 * b), (*arm.elbow, 1.7 * b), *arm.forearm(0.7, 1.05, (1.25, 1.6))]
        figure.light.append(surface.tube(joints, 5, body.skin))
        toe = (*(foot(body, side) + floats((0.9, 0, 0))), 1.3)
        shod = body.skin if body.boots is None else body.boots
        joints = [leg[0] * (1, 1, 1, 1.15), leg[2], leg[3] * (1, 1, 1, 1.15), leg[4] * (1, 1, 1, 1.2), toe]
        figure.light.append(surface.tube(joints, 5, [body.skin, body.skin, shod, shod, shod]))
    figure.high.append(clay.surface(2000).painted(body.skin))
    trunk = [(0, 20, 2.8, 3.7), (0.2, 23, 0.85 * waist, waist), (0.4, 28, 3.7 * b, 5 * b), (0.2, 32, 1.8, 2)]
    figure.light.append(forms.column(trunk, 6, body.skin if light_trunk is None else light_trunk))
    return clay


def foot(body: Body, side: int) -> Floats:
    """Return the position of the middle of a foot."""
    x, y, z, _ = body.leg(side)[-1]
    return floats((x + 1.2, y, z - 1))


def boots(figure: Sculpture, body: Body, cuff: Floats) -> None:
    """Add a pair of boots, with cuffs of this colour."""
    assert body.boots is not None
    for side in SIDES:
        _, _, knee, calf, ankle = body.leg(side) + floats((0, 0, 0, 0.3))
        figure.tube([ankle, calf], body.boots)
        figure.tube([calf + floats((0, 0, 0.2, 0.3)), (*mix(calf, knee, 0.55)[:3], calf[3] + 0.4)], cuff)
        figure.ball(foot(body, side) + floats((0, 0, 0.1)), (3.1, 1.8, 1.5), body.boots)


def face(
    skin: Floats, jaw: float = 1.0, iris: Floats = INK, brows: Floats = RAVEN, lips: Floats | None = None
) -> tuple[Sculpture, Clay]:
    """Sculpt a bald head about its own middle, for hair and paint to go on."""
    head = Sculpture()
    clay = Clay((-4.6, -4.6, -5), (5.4, 4.6, 5), cell=0.14)
    clay.add([lump((0, 0, 0.6), (3.3, 3.0, 3.2))], 1)
    clay.add([lump((0.9, 0, -1.5), (2.35, 2.35 * jaw, 2.1))], 0.8)
    clay.add([lump((2.3, 0, -2.7), (0.85, 1.15 * jaw**2, 0.85))], 0.6)
    clay.add([lump((1.9, side * 1.5, -0.75), (1.1, 1.05, 0.8)) for side in SIDES], 0.5)
    clay.add(chain([(2.4, -1.8, 1.3, 0.5 * jaw), (3, 0, 1.1, 0.45 * jaw), (2.4, 1.8, 1.3, 0.5 * jaw)]), 0.4)
    clay.add(chain([(3.05, 0, 0.7, 0.35), (3.55, 0, -0.7, 0.5 * jaw)]), 0.3)
    clay.add([lump((3.25, 0, -0.85), (0.45, 0.75 * jaw, 0.35))], 0.2)
    clay.add([lump((0, side * 3.0, -0.2), (0.6, 0.45, 0.95)) for side in SIDES], 0.2)
    head.high.append(clay.surface(760).painted(skin))
    skull = [(1.2, -3.5, 1.6, 1.5 * jaw), (0.3, -1, 3.2, 2.9), (0, 1.8, 3.4, 3), (0, 3.7, 1.7, 1.6)]
    head.light.append(forms.column(skull, 8, skin))
    for side in SIDES:
        head.stripe(clay, [(3, side * 0.65, 0.3), (2.6, side * 2.0, 0.45)], 0.85, INK, 0.14)
        head.stripe(clay, [(3, side * 0.8, 0.26), (2.6, side * 1.85, 0.36)], 0.52, CHALK, 0.18)
        head.ball(clay.settle(floats((3, side * 1.25, 0.33)), 0.16), (0.14, 0.34, 0.36), iris)
        brow = clay.settle(floats([(3.3, side * 0.55, 0.9), (3, side * 1.5, 1.3), (2.5, side * 2.2, 1.25)]))
        head.tube(np.column_stack([brow, np.multiply((0.28, 0.3, 0.16), jaw**2)]), brows)
        eye = floats(
            [(3.3, side * 0.6, 0.1), (2.75, side * 2.0, 0.1), (3.4, side * 0.6, 0.7), (2.75, side * 2, 1.1)]
        )
        head.light.append(surface.sheet(eye.reshape(2, 2, 3)[:, ::side], INK))
    head.light.append(forms.chunk([(3.4, 0, 0.8), (4, 0, -1), (3, 0.8, -1.1), (3, -0.8, -1.1)], skin))
    if lips is None:
        head.stripe(clay, [(3, -1, -2), (3.3, 0, -1.8), (3, 1, -2)], 0.28, OCHRE * 0.35)
    else:
        for z, width in (-1.65, 0.85), (-2, 0.65):
            head.ball(clay.settle(floats((3.3, 0, z)), -0.06), (0.3, width, 0.24), lips)
    return head, clay


def long_hair(head: Sculpture, colour: Floats, drop: float, fringe: bool) -> None:
    """Add hair over the crown, that falls in locks to `drop` below the head's middle."""
    clay = Clay((-7, -6.5, -drop - 2), (5, 6.5, 5.6), cell=0.18)
    clay.add([lump((-0.7, 0, 1.2), (3.35, 3.3, 3.1)), lump((-1.7, 0, -1.4), (2.3, 3.1, 3.4))], 1)
    for index, angle in enumerate(np.radians(np.linspace(78, 282, 11))):
        x, y = np.cos(angle), np.sin(angle)
        end = -drop * (1 - 0.2 * (index % 2)) * (0.75 - 0.25 * x)
        lock = [(0.9 * x, y, 3.6, 0.8), (2.6 * x, 2.6 * y, 2.4, 1), (3.3 * x, 3.3 * y, -0.6, 1)]
        clay.add(
            chain([*lock, (3.5 * x - 0.4, 3.6 * y, 0.7 * end, 0.95), (4.1 * x - 0.5, 4.2 * y, end, 0.35)]),
            0.15,
        )
    for angle in np.radians((-52, -26, 0, 26, 52) if fringe else (-55, 55)):
        x, y = np.cos(angle), np.sin(angle)
        clay.add(chain([(0.5, 0, 3.7, 0.8), (2.2 * x, 2.2 * y, 3.1, 0.9), (3 * x, 2.9 * y, 2.2, 0.55)]), 0.15)
    hair = clay.surface(900)
    head.high.append(hair.painted(mix(colour, colour * 1.6 + 0.012, np.clip(hair.normals[:, 2], 0, 1))))
    rows = [(-2.2, -drop * 0.85, 2.4, 4.2), (-1.2, 0.8, 3.4, 4.2), (-0.2, 2.5, 3.8, 3.6), (-0.2, 4.4, 2, 2)]
    head.light.append(forms.column(rows, 8, colour))


def put_on(figure: Sculpture, head: Sculpture, drop: float = 0.0) -> None:
    """Attach a head to a figure, `drop` lower than its usual place."""
    figure.attach(head, HEAD - (0, 0, drop), HEAD_AXES, HEAD_SCALE)
