"""The sleeping dragon."""

import numpy as np

from tools.art.colour import linear
from tools.art.dragon import trunk
from tools.art.model import Model
from tools.art.surface import loft


def build() -> Model:
    profile = np.vstack([trunk.RIM, trunk.FLANK[1:]])[::-1]
    rings = trunk.swept(np.arange(64) * np.pi / 32, profile[:, :1], profile[:, 1:])
    body = loft((0, 0, 0), rings, (0, 0, trunk.FLOOR), linear("#2a8070"))
    back = {
        "width_mm": trunk.WIDTH,
        "breadth_mm": trunk.BREADTH,
        "floor_mm": trunk.FLOOR,
        "depth_mm": trunk.DEPTH,
    }
    return Model(body, body, trunk.hulls(), {"back": back})
