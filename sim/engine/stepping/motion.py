"""Finds what the moving pieces ask of the solver, so that none passes through another or bounces falsely."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.stepping.members import Members

LIVELY_MM_S = 50.0  # a slower piece is at rest, or as good as
MOST_RECOVERY = 0.25  # with more, for the warm start that stacks have, they sway
HEAVY = 5  # a mass ratio from which iterations help more than substeps

_LONGEST_STRIDE_MM = 2.0
_BOUNCY = 0.25  # a ball with less restitution hardly leaves the table
_BOUNCE_ERROR = 0.015  # of its speed, that each of two causes may add
_SLOWEST_BOUNCE_MM_S = 600.0  # that is held to it: a drop of 20 mm


class Motion(NamedTuple):
    """What one tick's movement asks of the solver. The defaults are those of a calm tick."""

    substeps: float = 0
    recovery: float = MOST_RECOVERY  # the most; the push out of an overlap adds to a bounce
    mass_ratio: float = 0  # the greatest, of a piece to one that it may strike
    fastest: int = 0  # the row that needs the most substeps for its speed
    to_stay_apart: float = 0  # the substeps with fewer than which that piece could pass through something


class MotionGauge:
    """Turns the pieces' velocities into a `Motion`."""

    def __init__(self, members: Members, stride_mm: float) -> None:
        """With a `stride_mm` of 0, each piece's stride follows from its thickness."""
        self._members = members
        # Two pieces that overlap by more than this are pushed out on the wrong sides.
        self._crossing_mm = (members.thicknesses + members.thinnest_mm) / 2
        self._strides_mm = stride_mm or np.minimum(self._crossing_mm / 2, _LONGEST_STRIDE_MM)
        restitutions = members.restitutions
        self._bouncy_balls = members.is_ball & (restitutions > _BOUNCY)
        most = np.minimum(
            (1 - restitutions) / 3, np.where(self._bouncy_balls, _BOUNCE_ERROR * restitutions, 1)
        )
        self._recoveries = np.clip(most, 0.001, MOST_RECOVERY)

    def read(self, poses: Array, velocities: Array, new: NDArray[np.bool_], gravity_mm_s2: float) -> Motion:
        """Return what the coming tick asks. A `new` piece counts as moving, since it may be about to fall."""
        members, gain_mm_s = self._members, gravity_mm_s2 / TICKS_PER_SECOND
        speeds = members.speeds(velocities)
        moving = (speeds >= LIVELY_MM_S) | new
        if not moving.any():
            return Motion()
        travels_mm = (speeds + gain_mm_s) / TICKS_PER_SECOND * moving
        substeps = max(float((travels_mm / self._strides_mm).max()), 1)
        if (bouncing := self._bouncy_balls & (np.abs(velocities[:, 2]) > LIVELY_MM_S)).any():
            # A ball loses or gains what gravity adds to its speed in the substep of its bounce.
            error_mm_s = _BOUNCE_ERROR * _SLOWEST_BOUNCE_MM_S * members.restitutions[bouncing].min() ** 2
            substeps = max(substeps, gain_mm_s / error_mm_s)
        crossings = travels_mm / self._crossing_mm
        return Motion(
            substeps,
            float(self._recoveries[moving].min()),
            self._mass_ratio(poses[:, :3], travels_mm, moving),
            int(crossings.argmax()),
            float(crossings.max()),
        )

    def _mass_ratio(self, places: Array, travels_mm: Array, moving: NDArray[np.bool_]) -> float:
        grams, radii = self._members.grams, self._members.radii
        heavy = moving & (grams > HEAVY * grams.min())
        near = (
            np.linalg.norm(places[heavy, None] - places, axis=2) < (radii + travels_mm)[heavy, None] + radii
        )
        return float((grams[heavy, None] / grams * near).max(initial=0))
