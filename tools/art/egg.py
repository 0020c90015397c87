"""The egg."""

import numpy as np

from tools.art.colliders import Capsule
from tools.art.geometry import floats
from tools.art.model import Model, centred
from tools.art.surface import Surface, spindle

LENGTH = 20.0
WIDTH = 15.0
# How much narrower the +X end is than an ellipsoid's, and the other end wider.
TAPER = 0.13
# Three short capsules along the axis, by their middles and radii, which follow the shell to within 0.2 mm.
SHELL = [
    Capsule("shell", floats((x - 0.25, 0, 0)), floats((x + 0.25, 0, 0)), radius)
    for x, radius in ((-2.1, 7.53), (0.6, 7.35), (3.95, 5.67))
]


def build() -> Model:
    """Build the egg in both qualities, placed on its centre of mass."""
    return centred(_shell(rings=20, sides=30), _shell(rings=7, sides=12, swell=1.02), SHELL)


def _shell(rings: int, sides: int, swell: float = 1.0) -> Surface:
    """Return the egg's mesh. `swell` makes up for the volume that flat facets cut from a coarse one."""
    latitudes = np.linspace(0, np.pi, rings + 2)
    along = -np.cos(latitudes)
    return spindle(along * LENGTH / 2, np.sin(latitudes) * (1 - TAPER * along) * swell * WIDTH / 2, sides)
