"""The plain values that a program gives to a table and gets back, and how they are read from a world."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field, InstanceOf

from sim.api.checking import checked_fields
from sim.core.inputs import MAX_INPUT
from sim.core.jolt import Place
from sim.engine.geometry import IDENTITY, Quaternion, Vector, pose
from sim.engine.inputs import PincherCommand
from sim.engine.layout import WIDEST_GAP_MM
from sim.engine.pincher import LEVEL_DEG, MAX_TILT_DEG
from sim.engine.world import World
from sim.errors import InputError, MoveError
from sim.pincher.grips import handiest_grips
from sim.pincher.level_hand import BITE_MM, astride, transfer_commands
from sim.pincher.motion import pull_commands
from sim.pincher.pile_geometry import COVER_MM, PileGeometry
from sim.pincher.tower import block_of
from sim.session.scripted import ScriptedSession

Millimetres = Annotated[float, Field(ge=-MAX_INPUT, le=MAX_INPUT)]
Point = tuple[Millimetres, Millimetres, Millimetres]
Gap = Annotated[float, Field(ge=0, le=WIDEST_GAP_MM)]
Lean = Annotated[float, Field(ge=-MAX_TILT_DEG, le=MAX_TILT_DEG)]


@dataclass(frozen=True)
class Pose:
    """Where a piece is. The table top is at a height of 0, with Z up."""

    position_mm: Vector
    rotation: Quaternion = IDENTITY  # The order is x, y, z, w.


@dataclass(frozen=True)
class Velocity:
    """How a piece's centre of mass moves, and how the piece spins about the table's axes."""

    velocity_mm_s: Vector
    spin_deg_s: Vector


@dataclass(frozen=True)
class Pincher:
    """Where the pincher is, which lags behind where it was sent."""

    at_mm: Vector  # This is the point between the tips.
    yaw_deg: float  # The jaws would straddle a limb that has this heading.
    tilt_deg: float  # The pincher leans this far from upright, along its heading.
    gap_mm: float


@checked_fields
@dataclass(frozen=True)
class Grip:
    """A place where the jaws can close on a piece. Get one from `Table.grips`."""

    piece: str
    limb: str
    at_mm: Point  # The tips go to this point.
    yaw_deg: float
    tilt_deg: Annotated[float, Field(ge=-MAX_TILT_DEG, le=LEVEL_DEG)]  # 0 is from above, and 90 is level.
    gap_mm: Gap
    bite_mm: float  # The tips can get this far past the limb's middle, up to 3 mm. Under 1 mm seldom holds.
    crowded: bool  # A grip is crowded if another piece is between the jaws too.
    covered_by: tuple[str, ...]  # The piece would meet these if it were lifted straight up.


@checked_fields
@dataclass(frozen=True)
class Pull:
    """A whole attempt: close the jaws at a grip, move them by `first_mm`, and then lift straight up."""

    grip: InstanceOf[Grip]
    speed_mm_s: Annotated[float, Field(ge=5, le=MAX_INPUT)] = 45.0
    first_mm: Point = (0.0, 0.0, 0.0)


def placing(piece: str, at: Pose) -> Place:
    """Return the jolt that places a piece, or raise InputError if no piece can have that pose."""
    with suppress(TypeError, ValueError):
        if (len(at.position_mm), len(at.rotation)) == (3, 4) and (size := math.hypot(*at.rotation)):
            return Place(place=piece, at=pose(at.position_mm, [float(part) / size for part in at.rotation]))
    raise InputError(f"A pose needs three lengths within {MAX_INPUT:g} mm and a quaternion, not {at!r}.")


def listed_grips(geometry: PileGeometry, pieces: Sequence[str]) -> list[Grip]:
    """Return the grips that the jaws can reach on these pieces, the handiest first.

    If none can be reached it returns the least blocked, so that a player always has a move.
    """
    if geometry.world.layout.has_level_pincher:
        return [grip for piece in pieces for grip in _end_grips(geometry.world, piece)]
    found = [grip for piece in pieces for grip in handiest_grips(geometry, piece)]
    found.sort(key=lambda grip: grip.awkwardness)
    names = geometry.names
    covers = {
        piece: tuple(names[index] for index in geometry.in_the_way(piece, COVER_MM).nonzero()[0])
        for piece in pieces
    }
    return [
        Grip(
            grip.piece,
            grip.limb,
            grip.command().tip,
            grip.yaw_deg,
            grip.tilt_deg,
            grip.gap_mm,
            grip.bite_mm,
            grip.crowded,
            covers[grip.piece],
        )
        for grip in [grip for grip in found if grip.reachable] or found[:1]
    ]


def _end_grips(world: World, piece: str) -> Iterator[Grip]:
    """Yield a grip at each end of a block of a tower."""
    block, above = block_of(world, piece), world.pose_of(piece)[2] + 1
    laden = tuple(
        sorted(
            name for name in world.touching(piece) if name in world.present and world.pose_of(name)[2] > above
        )
    )
    for limb, end in (("front", block), ("back", block.facing(-block.along))):
        at = astride(end)
        yield Grip(piece, limb, at.tip, at.yaw_deg, at.tilt_deg, at.gap_mm, BITE_MM, False, laden)


def commands_of(session: ScriptedSession, pull: Pull) -> Iterator[PincherCommand]:
    """Return the commands that make a pull, or raise MoveError if its piece is not there to be lifted."""
    world, survey, grip = session.move.world, session.definition.survey, pull.grip
    if not (survey and grip.piece in survey(session.game, world).targets):
        raise MoveError(f"{grip.piece} is not there to be lifted. Take a grip from this table's grips().")
    command = PincherCommand(*grip.at_mm, grip.yaw_deg, grip.gap_mm, grip.tilt_deg)
    if world.layout.has_level_pincher:
        block = block_of(world, grip.piece)
        return transfer_commands(world, block.facing(np.array(command.axis)), pull.speed_mm_s)
    return pull_commands(world, partial(survey, session.game), command, pull.first_mm, pull.speed_mm_s)
