"""Finds the places where the pincher can straddle a piece. Bots and the mouse aim by the same ones."""

import math
from typing import NamedTuple

import numpy as np

from sim.core.pincher.limbs import limbs_of
from sim.core.pincher.pile_geometry import PileGeometry
from sim.engine.geometry import Array, Vector, transform, vector
from sim.engine.inputs import PincherCommand
from sim.engine.pincher import LOWEST_TIP_MM

HOVER_MM = 10.0  # how far above the top of the pile the pincher travels

# The blade of a jaw as seen from above, with a little room for an unsteady hand.
_BLADE_HALF_WIDTH_MM = 2.8
_BLADE_THICKNESS_MM = 2.0
_SIDE_ROOM_MM = 1.6  # between each open jaw and the limb
_GOOD_BITE_MM = 1.0
_FULL_BITE_MM = 3.0
_SPACING_MM = 3.0


class Grip(NamedTuple):
    """A place on one limb of a piece where the jaws could close, and how much room they have there."""

    piece: str
    limb: str
    centre: Vector  # of the limb, between the jaws
    yaw_deg: float
    gap_mm: float
    bite_mm: float  # how far below the limb's middle the tips can get; negative where something stops them
    crowded: bool  # another piece is between the jaws too

    @property
    def reachable(self) -> bool:
        """Whether the tips can get far enough below the limb's middle to hold it."""
        return self.bite_mm >= _GOOD_BITE_MM

    @property
    def awkwardness(self) -> float:
        """A cost for choosing among grips: 0 for a full, clean bite, and about 10 for a blocked one."""
        return min(_FULL_BITE_MM - self.bite_mm, 6) + 3 * self.crowded + 4 * (not self.reachable)

    def command(self) -> PincherCommand:
        """Return the command that puts the open jaws astride the limb.

        At a blocked grip they will stop on whatever is in the way.
        """
        x, y, z = self.centre
        return PincherCommand(x, y, z - max(self.bite_mm, _GOOD_BITE_MM), self.yaw_deg, self.gap_mm)


def grips_on(geometry: PileGeometry, piece: str) -> list[Grip]:
    """Return a grip every few mm along each limb of a piece, reachable or not."""
    limbs, fractions = [], []
    for limb in limbs_of(geometry.world.layout.shape_of(piece)):
        count = max(round(math.dist(limb.a, limb.b) / _SPACING_MM), 1)
        limbs += [limb] * count
        fractions += [(step + 0.5) / count for step in range(count)]
    a, b = transform(geometry.world.pose_of(piece), [[limb.a for limb in limbs], [limb.b for limb in limbs]])
    centres = a + (b - a) * np.array(fractions)[:, None]
    yaws = np.arctan2((b - a)[:, 1], (b - a)[:, 0])
    half_gaps = np.array([limb.radius for limb in limbs]) + _SIDE_ROOM_MM
    bites, crowded = _bites_and_crowding(geometry, piece, centres, yaws, half_gaps)
    return [
        Grip(piece, limb.name, vector(centre), math.degrees(yaw), 2 * float(half), float(bite), bool(crowd))
        for limb, centre, yaw, half, bite, crowd in zip(
            limbs, centres, yaws, half_gaps, bites, crowded, strict=True
        )
    ]


def _bites_and_crowding(
    geometry: PileGeometry, piece: str, centres: Array, yaws: Array, half_gaps: Array
) -> tuple[Array, Array]:
    """Return each grip's bite, and whether it is crowded."""
    middle = centres.mean(axis=0)
    beads = geometry.near(middle, float(np.linalg.norm(centres - middle, axis=1).max()) + 10)
    places, radii = geometry.centres[beads], geometry.radii[beads]
    along = np.column_stack([np.cos(yaws), np.sin(yaws)])
    across = np.column_stack([-along[:, 1], along[:, 0]])
    offset = places[:, :2] - centres[:, None, :2]
    past_edge = np.maximum(np.abs((offset * along[:, None]).sum(axis=2)) - _BLADE_HALF_WIDTH_MM, 0)
    past_face = np.abs((offset * across[:, None]).sum(axis=2)) - half_gaps[:, None]

    def tops(sideways: Array) -> Array:
        room = radii**2 - past_edge**2 - np.maximum(sideways, 0) ** 2
        return np.where(room > 0, places[:, 2] + np.sqrt(np.abs(room)), -np.inf)

    under_blades = tops(np.maximum(-past_face, past_face - _BLADE_THICKNESS_MM)).max(axis=1)
    corners = [
        centres[:, :2] + side * across * (half_gaps[:, None] + _BLADE_THICKNESS_MM) + end * along
        for side in (-1, 1)
        for end in (-_BLADE_HALF_WIDTH_MM, _BLADE_HALF_WIDTH_MM)
    ]
    ground = geometry.ground(np.vstack(corners)).reshape(len(corners), -1).max(axis=0)
    bites = np.minimum(centres[:, 2] - np.maximum(under_blades, ground) - LOWEST_TIP_MM, _FULL_BITE_MM)
    others = geometry.owner[beads] != geometry.names.index(piece)
    between = np.where(others, tops(past_face), -np.inf).max(axis=1)
    return bites, between > centres[:, 2] - np.maximum(bites, 0) + _GOOD_BITE_MM
