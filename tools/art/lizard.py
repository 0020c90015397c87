"""The lizard: a toy gecko whose hooked tail and legs tangle with its neighbours."""

from itertools import pairwise

import numpy as np

from tools.art.clay import Clay
from tools.art.colliders import Capsule
from tools.art.colour import linear
from tools.art.geometry import UP, Floats, floats, frame, mix, spline
from tools.art.model import Model, centred
from tools.art.occlusion import shaded
from tools.art.solids import Ellipsoid, Limb, chain
from tools.art.surface import Surface, ball, circle, loft, merge, tube

# The collider, from which the sculpture also grows: name, one end, the other end, radius.
SKELETON = (
    ("body", (-7, 0, 0), (11, 0, 0), 3.7),
    ("head", (17, 0, 0.3), (23, 0.8, 0), 3.6),
    ("tail", (-8, 0, 0), (-19, 1.5, 0.3), 2.5),
    ("tail", (-19, 1.5, 0.3), (-28, 7, 1), 2.0),
    ("tail", (-28, 7, 1), (-29, 15, 2.5), 1.7),
    ("tail", (-29, 15, 2.5), (-22.5, 19.5, 4), 1.5),
    ("tail", (-22.5, 19.5, 4), (-16.5, 18, 5), 1.4),
    ("leg", (9, 2, 0), (8, 10, 0.5), 1.6),
    ("foot", (8, 10, 0.5), (15, 14, -2.2), 1.6),
    ("leg", (-6, 2, 0), (-3.5, 10, 0.5), 1.6),
    ("foot", (-3.5, 10, 0.5), (-10, 13.5, -2.2), 1.6),
    ("leg", (9, -2, 0), (8, -10, 0.5), 1.6),
    ("foot", (8, -10, 0.5), (15, -14, -2.2), 1.6),
    ("leg", (-6, -2, 0), (-3.5, -10, 0.5), 1.6),
    ("foot", (-3.5, -10, 0.5), (-10, -13.5, -2.2), 1.6),
)
CAPSULES = [Capsule(name, floats(a), floats(b), radius) for name, a, b, radius in SKELETON]
BODY, HEAD = CAPSULES[:2]
TAIL = [capsule for capsule in CAPSULES if capsule.name == "tail"]
LEGS = list(zip(CAPSULES[7::2], CAPSULES[8::2], strict=True))
HEAD_AXES = frame(HEAD.b - HEAD.a)
HEAD_CENTRE = (HEAD.a + HEAD.b) / 2

SKIN = floats((0.95, 0.95, 0.95))
MARKING = floats((0.5, 0.5, 0.5))
EYE = linear("#141018")


def build() -> Model:
    """Build the lizard in both qualities, placed on its centre of mass, with capsule colliders."""
    high = merge([_sculpted(), *_eyes(sides=10), *_spots()])
    light = merge([*_lofted(), *_eyes(sides=6)])
    return centred(shaded(high, 0.4, darkest=0.4), shaded(light, 0.6, darkest=0.7), CAPSULES)


def _sculpted() -> Surface:
    clay = Clay((-38, -24, -8), (34, 28, 12), cell=0.3)
    clay.add([Limb(BODY.a, BODY.b, BODY.radius - 0.1, BODY.radius - 0.1)], blend=1)
    clay.add(chain([(*BODY.b, 2.9), (*HEAD.a, 2.6)]), blend=0.8)
    clay.add(
        [Ellipsoid(HEAD_CENTRE, floats((7.0, HEAD.radius + 0.4, HEAD.radius - 0.3)), HEAD_AXES)], blend=1
    )
    clay.add(chain(spline(_tail(), 24)), blend=1.5)
    for leg, foot in LEGS:
        ankle = mix(foot.a, foot.b, 0.7)
        joints = [(*leg.a, leg.radius + 0.3), (*foot.a, foot.radius), (*ankle, foot.radius - 0.35)]
        clay.add(chain(joints), blend=1.5)
        for toe in _toes(foot):
            clay.add([Limb(ankle, toe, 0.7, 0.9)], blend=0.2)
    return clay.surface(1700).painted(SKIN)


def _lofted() -> list[Surface]:
    """Return the light model's body as tubes.

    Tubes keep thin limbs round on a budget at which decimation would shred them.
    """
    trunk = [
        (*(HEAD.b + HEAD_AXES[0] * 1.9), 2.3),
        (*mix(HEAD.a, HEAD.b, 0.8), HEAD.radius + 0.1),
        (*HEAD.a, HEAD.radius + 0.2),
        (*mix(BODY.b, HEAD.a, 0.5), 2.7),
        (*BODY.b, BODY.radius + 0.1),
        (*BODY.a, BODY.radius + 0.1),
        (*mix(TAIL[0].a, TAIL[0].b, 0.3), TAIL[0].radius + 0.2),
    ]
    tubes = [tube(np.vstack([trunk, _tail()[1:]]), 7, SKIN)]
    for leg, foot in LEGS:
        ankle = mix(foot.a, foot.b, 0.65)
        joints = [(*leg.a, 1.2 * leg.radius), (*foot.a, 1.15 * leg.radius), (*ankle, foot.radius)]
        tubes.append(tube(joints, 5, SKIN))
        for toe in _toes(foot):
            axes = frame(toe - ankle)
            pad = toe - axes[0] * 0.3 + 1.2 * circle(3) @ np.stack([axes[2], -axes[1]])
            tubes.append(loft(ankle - axes[0] * 2, pad[None], toe + axes[0] * 0.9, SKIN))
    return tubes


def _toes(foot: Capsule) -> Floats:
    return foot.b + floats([(1.45, 0, 0), (-0.5, 1.55, 0), (-0.5, -1.55, 0)]) @ frame(foot.b - foot.a)


def _tail() -> Floats:
    """Return joints whose radii taper smoothly through the capsules' steps."""
    bends = [(*near.b, (near.radius + far.radius) / 2) for near, far in pairwise(TAIL)]
    return floats([(*TAIL[0].a, TAIL[0].radius + 0.3), *bends, (*TAIL[-1].b, TAIL[-1].radius - 0.2)])


def _eyes(sides: int) -> list[Surface]:
    centres = HEAD_CENTRE + floats([(0.8, 2.1, 1.75), (0.8, -2.1, 1.75)]) @ HEAD_AXES
    return [ball(Ellipsoid(centre, np.full(3, 1.75)), sides).painted(EYE) for centre in centres]


def _spots() -> list[Surface]:
    centres = mix(BODY.a, BODY.b, np.linspace(0.05, 0.9, 5)) + UP * (BODY.radius - 0.25)
    return [ball(Ellipsoid(centre, floats((1.5, 1.3, 0.6))), 6).painted(MARKING) for centre in centres]
