"""Decides when stacks get more substeps than their loads alone would ask for."""

from collections.abc import Collection

import numpy as np

from sim.engine.geometry import Array

_FIRM_START, _FIRMEST = 4, 8
_FIRM_SHAKY = 2
_SPARE_WORK = 900  # pieces times plain substeps in a tick, up to which a world keeps ahead of the clock
_EASING_TICKS = (20, 40)
_LEAN_MM = 0.2


class Firmness:
    """A factor on the substeps: high while new stacks take their weight, and raised if one begins to lean."""

    def __init__(self) -> None:
        self.factor = _FIRM_START  # in the first tick, when no contact has a force to start from
        self._ticks = 0
        self._has_leant = False
        self._calm_at: Array | None = None

    def follow(self, places: Array, calm: bool, stacked: Collection[int], work: float, shaky: bool) -> None:
        """Set the factor for the next tick, from how far the stacked rows have leant.

        `work` is that of a tick at a factor of 1. A `shaky` stack would wander by over a millimetre, so it is
        firmed once whatever that costs.
        """
        self._ticks += 1
        affordable = min(_SPARE_WORK / work, _FIRMEST) if stacked else 1
        if self._ticks == 1:
            self.factor = max(factor for factor in (1, 2, _FIRM_START) if factor <= max(affordable, 1))
        elif self._ticks in _EASING_TICKS and not self._has_leant:
            self.factor = max(self.factor // 2, 1)
        most = max(affordable, _FIRM_SHAKY) if shaky else affordable
        if not calm or self._calm_at is None or self._calm_at.shape != places.shape:
            self._calm_at = places if calm else None
        elif 2 * self.factor <= most and np.abs(places - self._calm_at)[list(stacked), :2].max() > _LEAN_MM:
            self.factor, self._has_leant, self._calm_at = 2 * self.factor, True, places
