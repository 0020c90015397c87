"""Finds the places where the pincher can straddle a piece. Bots and the mouse aim by the same ones."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, Vector, transform
from sim.engine.inputs import PincherCommand
from sim.engine.limbs import limbs_of
from sim.engine.pincher import LOWEST_TIP_MM
from sim.engine.shapes import Shape
from sim.pincher.pile_geometry import PileGeometry

HOVER_MM = 10.0  # The pincher travels this far above the top of the pile.
SIDE_TILT_DEG = 50.0  # A side grip leans this far from upright.

# These are a blade's sizes as seen along the pincher's axis, with a little room for an unsteady hand.
_BLADE_HALF_WIDTH_MM = 2.8
_BLADE_THICKNESS_MM = 2.0
_JAW_LENGTH_MM = 90.0
_SIDE_ROOM_MM = 1.6  # Each open jaw stands this far from the limb.
# A closing jaw must clear the ground at these points, given as distances outside its open face and along it.
_BLADE_POINTS_MM = np.array(
    [*product((_BLADE_THICKNESS_MM, -_SIDE_ROOM_MM), (-_BLADE_HALF_WIDTH_MM, _BLADE_HALF_WIDTH_MM)), (0, 0)]
)
_GOOD_BITE_MM = 1.0
_FULL_BITE_MM = 3.0
_SPACING_MM = 3.0
_GRAZE_MM = 0.5  # The jaws may stray this far from their line as they come down.
_ROUNDING_MM = 0.01  # Single precision errs by less than this.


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


class _Places(NamedTuple):
    """The places along a piece's limbs where it might be gripped. Each array has a row for each."""

    limbs: NDArray[np.str_]
    centres: Array
    yaws_deg: Array
    gaps_mm: Array


def grips_on(geometry: PileGeometry, piece: str, tilt_deg: float = 0) -> list[LimbGrip]:
    """Return a grip at one tilt every few mm along each limb of a piece, reachable or not."""
    places = _places_on(geometry, piece)
    return _measured(geometry, piece, places, np.full(len(places.limbs), float(tilt_deg)))


def handiest_grips(geometry: PileGeometry, piece: str) -> list[LimbGrip]:
    """Return a grip at each place on a piece: from above, or from the side where only that has room."""
    places = _places_on(geometry, piece)
    grips = _measured(geometry, piece, places, np.zeros(len(places.limbs)))
    if blocked := [index for index, grip in enumerate(grips) if grip.crowded or not grip.reachable]:
        rows, tilts_deg = blocked * 2, np.repeat((SIDE_TILT_DEG, -SIDE_TILT_DEG), len(blocked))
        sideways = _measured(geometry, piece, _Places._make(column[rows] for column in places), tilts_deg)
        for index, grip in zip(rows, sideways, strict=True):
            if grip.reachable and grip.awkwardness < grips[index].awkwardness:
                grips[index] = grip
    return grips


def pushed_by(geometry: PileGeometry, landing: PincherCommand) -> tuple[str, ...]:
    """Return the pieces, other than targets, that the jaws would meet as they come down and close."""
    layout = geometry.world.layout
    assert layout.pincher, "a grip needs a pincher"
    jaw, yaw = layout.shapes[layout.pincher.shape], math.radians(landing.yaw_deg)
    across = np.array([-math.sin(yaw), math.cos(yaw), 0])
    axes = np.array([np.cross(across, landing.axis), across, landing.axis])
    beads = ~geometry.is_target[geometry.owner]
    lengthways, sideways, height = axes @ (geometry.centres[beads] - landing.tip).T
    met = np.zeros(len(height), dtype=bool)
    # Each part of a jaw sweeps a column that reaches up from where it lands, and inwards as it closes.
    for corners in (part.corners() for part in jaw.parts):
        (half_width, outside, _), below_hinge = corners.max(axis=0), -corners[:, 2].min()
        outside += landing.gap_mm / 2 * below_hinge / jaw.below()
        gaps = [abs(lengthways) - half_width, abs(sideways) - outside, jaw.below() - below_hinge - height]
        met |= np.linalg.norm(np.maximum(gaps, 0), axis=0) < geometry.radii[beads] + _GRAZE_MM
    return tuple(geometry.names[index] for index in np.unique(geometry.owner[beads][met]))


def _places_on(geometry: PileGeometry, piece: str) -> _Places:
    limbs, ends, fractions, gaps_mm = _spots_of(geometry.world.layout.shape_of(piece))
    a, b = transform(geometry.world.pose_of(piece), ends)
    x, y, _ = (b - a).T
    return _Places(limbs, a + (b - a) * fractions[:, None], np.degrees(np.arctan2(y, x)), gaps_mm)


@lru_cache(maxsize=64)
def _spots_of(shape: Shape) -> tuple[NDArray[np.str_], Array, Array, Array]:
    """Return, for each place on a shape: its limb's name and ends, how far along it is, and its gap."""
    limbs, fractions = [], []
    for limb in limbs_of(shape):
        count = max(round(math.dist(limb.a, limb.b) / _SPACING_MM), 1)
        limbs += [limb] * count
        fractions += [(step + 0.5) / count for step in range(count)]
    return (
        np.array([limb.name for limb in limbs]),
        np.array([[limb.a for limb in limbs], [limb.b for limb in limbs]]),
        np.array(fractions),
        np.array([2 * (limb.radius + _SIDE_ROOM_MM) for limb in limbs]),
    )


def _measured(geometry: PileGeometry, piece: str, places: _Places, tilts_deg: Array) -> list[LimbGrip]:
    """Return a grip at each of some places on a piece, with its bite and whether it is crowded."""
    centres, half_gaps = places.centres, places.gaps_mm / 2
    yaws, tilts = np.radians(places.yaws_deg), np.radians(tilts_deg)
    x, y, level, up = np.cos(yaws), np.sin(yaws), np.sin(tilts), np.cos(tilts)
    # Each grip's axes run along the blade's edge, across the gap, and up the pincher.
    axes = np.array([[up * x, up * y, -level], [-y, x, np.zeros(len(x))], [level * x, level * y, up]])
    lean_mm = (geometry.top_mm - centres[:, 2].min()) * np.abs(level / up).max()
    rows, beads = _near_the_jaws(geometry, centres, axes, half_gaps, lean_mm)

    offsets, radii = (
        geometry.centres.T.take(beads, axis=1) - centres.T.take(rows, axis=1),
        geometry.radii[beads],
    )
    lengthways, sideways, height = (axes.take(rows, axis=2) * offsets).sum(axis=1)
    past_edge = np.maximum(np.abs(lengthways) - _BLADE_HALF_WIDTH_MM, 0)
    past_face = np.abs(sideways) - half_gaps[rows]

    def highest(aside: Array, counts: NDArray[np.bool_] | bool) -> Array:
        room, tops = radii**2 - past_edge**2 - np.maximum(aside, 0) ** 2, np.full(len(centres), -np.inf)
        np.maximum.at(tops, rows, np.where(counts & (room > 0), height + np.sqrt(np.abs(room)), -np.inf))
        return tops

    under_blades = highest(np.maximum(-past_face, past_face - _BLADE_THICKNESS_MM), True)
    # Rays are slow, so the ground is sought only where the pieces leave room for a bite.
    free = -under_blades - LOWEST_TIP_MM >= _GOOD_BITE_MM
    ground = _ground(geometry, centres[free], axes[..., free], half_gaps[free])
    under_blades[free] = np.maximum(under_blades[free], ground)
    bites = np.minimum(-under_blades - LOWEST_TIP_MM, _FULL_BITE_MM)
    between = highest(past_face, geometry.owner[beads] != geometry.names.index(piece))
    crowded = between > _GOOD_BITE_MM - np.maximum(bites, 0)
    limbs, middles, *numbers = (column.tolist() for column in (*places, tilts_deg, bites, crowded))
    return list(map(LimbGrip, [piece] * len(limbs), limbs, map(tuple, middles), *numbers))


def _near_the_jaws(
    geometry: PileGeometry, centres: Array, axes: Array, half_gaps: Array, lean_mm: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the grip and the bead of each pair in which the bead may be in the way of the jaws.

    This is a broad phase, so it may use matrix products, whose rounding varies by processor.
    """
    middle = centres.mean(axis=0)
    offsets = centres - middle
    beads = geometry.near(middle, math.sqrt(np.vecdot(offsets, offsets).max()) + lean_mm + 10)
    points = np.ones((4, len(beads)), np.float32)
    points[:3] = geometry.centres.T.take(beads, axis=1) - middle[:, None]
    planes = np.concatenate([axes[:2], -(axes[:2] * offsets.T).sum(axis=1, keepdims=True)], axis=1)
    clear_by = np.abs(planes.astype(np.float32).transpose(0, 2, 1) @ points)
    clear_by -= (geometry.radii[beads] + _ROUNDING_MM).astype(np.float32)
    outer_faces = (half_gaps[:, None] + _BLADE_THICKNESS_MM).astype(np.float32)
    pairs = np.flatnonzero((clear_by[0] < _BLADE_HALF_WIDTH_MM) & (clear_by[1] < outer_faces))
    rows, columns = np.divmod(pairs, len(beads))
    return rows, beads[columns]


def _ground(geometry: PileGeometry, centres: Array, axes: Array, half_gaps: Array) -> Array:
    """Return how far up each grip's axis its blades would meet a fixed piece, from the limb's middle."""
    along, across, axis = axes.transpose(0, 2, 1)
    outward, lengthwise = _BLADE_POINTS_MM.T[..., None, None]
    sideways = across * (half_gaps[:, None] + outward)
    blades = centres + np.array([-sideways, sideways]) + lengthwise * along
    deepest_mm = _FULL_BITE_MM + LOWEST_TIP_MM + _ROUNDING_MM
    starts, ends = ((blades + axis * way).reshape(-1, 3) for way in (_JAW_LENGTH_MM, -deepest_mm))
    hits = geometry.world.cast_at_fixed(starts, ends).reshape(blades.shape)
    heights: Array = np.vecdot(hits - blades, axis).max(axis=(0, 1))
    return heights
