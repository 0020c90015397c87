"""Lists a world's grips as a program sees them, and turns a pull into pincher commands."""

from collections.abc import Iterator, Sequence

from sim.api.driver import Driver
from sim.api.values import Grip, Pull
from sim.core.pincher.grips import handiest_grips
from sim.core.pincher.pile_geometry import COVER_MM, PileGeometry
from sim.core.pincher.pull import pull_commands
from sim.engine.inputs import PincherCommand
from sim.errors import MoveError


def grips_on(geometry: PileGeometry, pieces: Sequence[str]) -> list[Grip]:
    """Return the grips that the jaws can reach on these pieces, the handiest first.

    If none can be reached it returns the least blocked, so that a player always has a move.
    """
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


def commands_of(driver: Driver, pull: Pull) -> Iterator[PincherCommand]:
    """Return the commands that make a pull, or raise MoveError if its piece is not there to be lifted."""
    world, survey, grip = driver.session.move.world, driver.definition.survey, pull.grip
    if not (survey and grip.piece in survey(world).targets):
        raise MoveError(f"{grip.piece} is not there to be lifted. Take a grip from this table's grips().")
    astride = PincherCommand(*grip.at_mm, grip.yaw_deg, grip.gap_mm, grip.tilt_deg)
    return pull_commands(world, survey, astride, pull.first_mm, pull.speed_mm_s)
