"""Finds what lies straight below the pincher and its load, from which a player judges depth."""

from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, Vector, vector
from sim.engine.limbs import Beads
from sim.engine.world import World
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.pile_geometry import PileGeometry

_TIPS_MM = 5.0  # The shadow of the pincher's tips has this radius.
_THICKNESS_MM = 1.5  # A line is this thick, so that it stops on a limb that it grazes.


class DropLine(NamedTuple):
    """A vertical line from the pincher's tips or from a piece in its load, down to what lies below."""

    top: Vector
    foot_mm: float  # The line ends at this height.
    radius_mm: float  # The shadow at its foot has this radius.


def drop_lines(world: World) -> tuple[DropLine, ...]:
    """Return a line for the tips, then one for each piece that is gripped or hangs from the jaws."""
    if not world.pincher or world.layout.has_level_pincher:
        return ()
    pile, load = PileGeometry(world), set[str]()
    if world.touched:
        contacts = ContactGraph(world)
        load = contacts.carried() or contacts.squeezed
    owners = [index for index, name in enumerate(pile.names) if name in load]
    tops = np.vstack([world.pincher.state.tip, pile.places[owners]])
    radii = [_TIPS_MM, *(_shadow_radius(pile, owner) for owner in owners)]
    others = ~np.isin(pile.owner, owners)
    below = Beads(pile.centres[others], pile.radii[others])
    grounds = world.cast_at_fixed(tops, tops * (1, 1, 0))[:, 2]
    return tuple(
        DropLine(vector(top), min(max(float(ground), _highest_under(top, below)), float(top[2])), radius)
        for top, ground, radius in zip(tops, grounds, radii, strict=True)
    )


def _shadow_radius(pile: PileGeometry, owner: int) -> float:
    """Return the mean distance of a piece's surface from its middle, as seen from above."""
    own = pile.owner == owner
    return float((np.hypot(*(pile.centres[own] - pile.places[owner])[:, :2].T) + pile.radii[own]).mean())


def _highest_under(point: Array, beads: Beads) -> float:
    offset = beads.centres - point
    under = (np.hypot(*offset[:, :2].T) < beads.radii + _THICKNESS_MM) & (offset[:, 2] < 0)
    return float((beads.centres[under, 2] + beads.radii[under]).max(initial=0))
