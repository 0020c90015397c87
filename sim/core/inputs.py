"""Every input by which a mouse, a bot or a replay acts on a game, and the limits of each."""

import math
from typing import Annotated

from pydantic import Field

from sim.engine.geometry import clamped, pose
from sim.engine.inputs import Hold, PincherCommand, Row, Rows
from sim.frozen import Frozen

MAX_INPUT = 1e4  # No length or angle in an input may be larger than this.
MAX_LIFE = 999

Life = Annotated[int, Field(ge=0, le=MAX_LIFE)]


class Choice(Frozen):
    """An input that takes one of the actions that the rules list, by its index in that list."""

    option: Annotated[int, Field(ge=0)]


class Throw(Frozen):
    """An input that throws the named dice on a table with no referee."""

    dice: Annotated[tuple[str, ...], Field(max_length=64)]


class Delete(Frozen):
    """An input that takes pieces off a free table."""

    delete: Rows


class Lock(Frozen):
    """An input that fixes pieces where they lie on a free table, or frees them."""

    lock: Rows
    on: bool


class SetLife(Frozen):
    """An input that sets the life counter of a piece on a free table, or removes it for None."""

    row: Row
    life: Life | None


class SetSnapping(Frozen):
    """An input that turns a free table's snapping on or off."""

    snapping: bool


Edit = Delete | Lock | SetLife | SetSnapping
Input = PincherCommand | Hold | Choice | Throw | Edit


def within_limits(given: Input | None) -> Input | None:
    """Return the nearest input that a world can follow and a recording can hold, or None if there is none."""
    match given:
        case PincherCommand() if sum(map(abs, given)) <= MAX_INPUT:
            return given
        case PincherCommand() if not all(map(math.isfinite, given)):
            return None
        case PincherCommand(x, y, z, yaw_deg, gap_mm, tilt_deg):
            yaw_deg = yaw_deg if abs(yaw_deg) <= MAX_INPUT else math.remainder(yaw_deg, 360)
            return PincherCommand(*map(_limited, (x, y, z, yaw_deg, gap_mm, tilt_deg)))
        case Hold(at=at):
            largest = max(1.0, *map(abs, at[3:]))
            return given.replace(at=pose([*map(_limited, at[:3])], [part / largest for part in at[3:]]))
    return given


def _limited(value: float) -> float:
    return clamped(value, -MAX_INPUT, MAX_INPUT)
