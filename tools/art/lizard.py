"""The lizard: a toy gecko whose hooked tail and legs tangle with its neighbours."""

from tools.art.clay import Clay
from tools.art.colliders import Capsule
from tools.art.colour import linear
from tools.art.geometry import floats
from tools.art.model import Model, centred
from tools.art.solids import Limb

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
EYE = linear("#141018")


def build() -> Model:
    clay = Clay((-35, -20, -7), (31, 25, 10), cell=0.3)
    clay.add([Limb(c.a, c.b, c.radius, c.radius) for c in CAPSULES], 1.0)
    return centred(clay.surface(2000), clay.surface(420), CAPSULES)
