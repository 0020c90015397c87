"""Finds the places where the pincher can straddle a piece. Bots and the mouse aim by the same ones."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, Vector, transform, vector
from sim.engine.inputs import PincherCommand
from sim.engine.limbs import limbs_of
from sim.engine.pincher import LOWEST_TIP_MM
from sim.pincher.pile_geometry import PileGeometry

HOVER_MM = 10.0  # The pincher travels this far above the top of the pile.
SIDE_TILT_DEG = 50.0  # A side grip leans this far from upright.

# These are a blade's sizes as seen along the pincher's axis, with a little room for an unsteady hand.
_BLADE_HALF_WIDTH_MM = 2.8
_BLADE_THICKNESS_MM = 2.0
_JAW_LENGTH_MM = 90.0
_SIDE_ROOM_MM = 1.6  # Each open jaw stands this far from the limb.
# A closing jaw must clear the ground at these points, given as distances outside its open face and along it.
_BLADE_POINTS_MM = (
    *product((_BLADE_THICKNESS_MM, -_SIDE_ROOM_MM), (-_BLADE_HALF_WIDTH_MM, _BLADE_HALF_WIDTH_MM)),
    (0, 0),
)
_GOOD_BITE_MM = 1.0
_FULL_BITE_MM = 3.0
_SPACING_MM = 3.0


class LimbGrip(NamedTuple):
    """A place on one limb of a piece where the jaws could close, and how much room they have there."""

    piece: str
    limb: str
    centre: Vector  # This is the point on the limb's axis that lies between the jaws.
    yaw_deg: float
    gap_mm: float
    tilt_deg: float  # The pincher leans along the limb. A tilt of 0 comes from straight above.
    # The tips can get this far past the limb's middle. It is negative if they are stopped short.
    bite_mm: float = 0
    crowded: bool = False  # A grip is crowded if another piece is between the jaws too.

    @property
    def reachable(self) -> bool:
        """Whether the tips can get far enough past the limb's middle to hold it."""
        return self.bite_mm >= _GOOD_BITE_MM

    @property
    def awkwardness(self) -> float:
        """A cost for choosing among grips: 0 for a full, clean bite from above, about 10 if it is blocked."""
        shortfall = min(_FULL_BITE_MM - self.bite_mm, 6)
        return shortfall + 3 * self.crowded + 4 * (not self.reachable) + abs(self.tilt_deg) / SIDE_TILT_DEG

    def command(self) -> PincherCommand:
        """Return the command that puts the open jaws astride the limb.

        At a blocked grip they will stop on whatever is in the way.
        """
        middle = PincherCommand(*self.centre, self.yaw_deg, self.gap_mm, self.tilt_deg)
        return middle.drawn_back(middle.z - max(self.bite_mm, _GOOD_BITE_MM) * middle.axis[2])


def grips_on(geometry: PileGeometry, piece: str, tilt_deg: float = 0) -> list[LimbGrip]:
    """Return a grip at one tilt every few mm along each limb of a piece, reachable or not."""
    limbs, fractions = [], []
    for limb in limbs_of(geometry.world.layout.shape_of(piece)):
        count = max(round(math.dist(limb.a, limb.b) / _SPACING_MM), 1)
        limbs += [limb] * count
        fractions += [(step + 0.5) / count for step in range(count)]
    a, b = transform(geometry.world.pose_of(piece), [[limb.a for limb in limbs], [limb.b for limb in limbs]])
    centres = a + (b - a) * np.array(fractions)[:, None]
    yaws = np.degrees(np.arctan2((b - a)[:, 1], (b - a)[:, 0])).tolist()
    places = [
        LimbGrip(piece, limb.name, vector(centre), yaw, 2 * (limb.radius + _SIDE_ROOM_MM), tilt_deg)
        for limb, centre, yaw in zip(limbs, centres, yaws, strict=True)
    ]
    return _measured(geometry, places)


def handiest_grips(geometry: PileGeometry, piece: str) -> list[LimbGrip]:
    """Return a grip at each place on a piece: from above, or from the side where only that has room."""
    grips = grips_on(geometry, piece)
    blocked = [index for index, grip in enumerate(grips) if grip.crowded or not grip.reachable]
    for tilt in (SIDE_TILT_DEG, -SIDE_TILT_DEG) if blocked else ():
        sideways = _measured(geometry, [grips[index]._replace(tilt_deg=tilt) for index in blocked])
        for index, grip in zip(blocked, sideways, strict=True):
            if grip.reachable and grip.awkwardness < grips[index].awkwardness:
                grips[index] = grip
    return grips


def _measured(geometry: PileGeometry, grips: Sequence[LimbGrip]) -> list[LimbGrip]:
    """Return grips on one piece, each with its bite and whether it is crowded."""
    centres = np.array([grip.centre for grip in grips])
    half_gaps = np.array([grip.gap_mm for grip in grips]) / 2
    yaws, tilts = np.radians([(grip.yaw_deg, grip.tilt_deg) for grip in grips]).T
    # Each grip's axes run along the blade's edge, across the gap, and up the pincher.
    across = np.column_stack([-np.sin(yaws), np.cos(yaws), np.zeros_like(yaws)])
    axis = np.column_stack([np.sin(tilts) * np.cos(yaws), np.sin(tilts) * np.sin(yaws), np.cos(tilts)])
    along = np.cross(across, axis)

    middle = centres.mean(axis=0)
    lean = (geometry.top_mm - centres[:, 2].min()) * np.abs(np.tan(tilts)).max()
    beads = geometry.near(middle, float(np.linalg.norm(centres - middle, axis=1).max() + lean) + 10)
    offset, radii = geometry.centres[beads] - centres[:, None], geometry.radii[beads]
    lengthways, sideways, height = (np.einsum("gbx,gx->gb", offset, way) for way in (along, across, axis))
    past_edge = np.maximum(np.abs(lengthways) - _BLADE_HALF_WIDTH_MM, 0)
    past_face = np.abs(sideways) - half_gaps[:, None]

    def tops(aside: Array) -> Array:
        room = radii**2 - past_edge**2 - np.maximum(aside, 0) ** 2
        return np.where(room > 0, height + np.sqrt(np.abs(room)), -np.inf)

    under_blades = tops(np.maximum(-past_face, past_face - _BLADE_THICKNESS_MM)).max(axis=1)
    blades = np.array(
        [
            centres + side * across * (half_gaps[:, None] + outward) + lengthwise * along
            for side in (-1, 1)
            for outward, lengthwise in _BLADE_POINTS_MM
        ]
    )
    # Rays are slow, so the ground is sought only where the pieces leave room for a bite.
    ground = np.full(len(grips), -np.inf)
    free = -under_blades - LOWEST_TIP_MM >= _GOOD_BITE_MM
    blades, axis = blades[:, free], axis[free]
    starts, ends = ((blades + axis * way).reshape(-1, 3) for way in (_JAW_LENGTH_MM, -2 * _FULL_BITE_MM))
    hits = geometry.world.cast_at_fixed(starts, ends).reshape(blades.shape)
    ground[free] = ((hits - blades) * axis).sum(axis=2).max(axis=0)
    bites = np.minimum(-np.maximum(under_blades, ground) - LOWEST_TIP_MM, _FULL_BITE_MM)
    others = geometry.owner[beads] != geometry.names.index(grips[0].piece)
    crowded = np.where(others, tops(past_face), -np.inf).max(axis=1) > _GOOD_BITE_MM - np.maximum(bites, 0)
    return [
        grip._replace(bite_mm=bite, crowded=crowd)
        for grip, bite, crowd in zip(grips, bites.tolist(), crowded.tolist(), strict=True)
    ]
