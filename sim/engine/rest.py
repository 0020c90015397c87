"""Tells pieces at rest from those that are moving."""

import math
from collections.abc import Iterator
from itertools import compress

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import Layout, ticks

REST_TICKS = ticks(0.25)  # A piece that has been still for this long is at rest.

# A piece is still while it stays this near to one pose. Speed would be a poor measure, since the solver
# leaves a resting piece with a speed that buzzes round zero.
_STILL_MM = 0.5
# Tightly hooked limbs can tremble for ever and go nowhere, which after a while counts as still too.
_TREMBLING_MM, _TREMBLING_TICKS = 2.0, ticks(1)
_NOTICED_MM = 0.2  # To save time, a tick is skipped if no piece has moved this far along or about any axis.


class RestDetector:
    """Tracks how long each moving piece of a layout has been still."""

    def __init__(self, layout: Layout) -> None:
        self._names = [piece.name for piece in layout.moving]
        self._span_mm2 = np.array([(2 * reach_mm) ** 2 for reach_mm in layout.reaches_mm])
        self._limits_mm2 = np.array([[_STILL_MM**2], [_TREMBLING_MM**2], [-np.inf]])
        self._noticed = np.full((len(self._names), 7), _NOTICED_MM)
        self._noticed[:, 3:] /= np.sqrt(self._span_mm2)[:, None]
        # These hold each piece's pose and the tick when it last broke each limit. The third is always broken,
        # so it holds the latest poses that were studied.
        self._reference_poses = np.zeros((3, len(self._names), 7))
        self._reference_ticks = np.zeros((3, len(self._names)), dtype=int)
        self._tick = 0
        self.has_settled = False  # The world sets this once all has come to rest since the last disturbance.
        # This is each piece's squared travel, rotation included, since the previous tick in which anything
        # moved. It is None if nothing moved in the latest tick.
        self.travels_mm2: Array | None = None
        self.farthest_mm = 0.0  # This is the longest of those travels.
        self._still_since = [0] * len(self._names)

    def watch(self, poses: Array) -> None:
        """Take in one tick's poses."""
        self._tick += 1
        self.travels_mm2, self.farthest_mm = None, 0.0
        now = poses[: len(self._names)]
        if not np.count_nonzero(np.abs(now - self._reference_poses[2]) > self._noticed):
            return
        shift = self._reference_poses[..., :3] - now[:, :3]
        alignment = np.vecdot(self._reference_poses[..., 3:], now[:, 3:])
        away_mm2 = np.vecdot(shift, shift) + (1 - alignment * alignment) * self._span_mm2
        strayed = away_mm2 > self._limits_mm2
        np.copyto(self._reference_poses, now, where=strayed[..., None])
        self._reference_ticks[strayed] = self._tick
        self.travels_mm2 = away_mm2[2]
        self.farthest_mm = math.sqrt(np.fmax.reduce(self.travels_mm2, initial=0))
        self._note_ticks()

    def disturb(self, poses: Array, rows: int | slice = slice(None)) -> None:
        """Count every piece, or that of one row, as having just moved to these poses."""
        self.has_settled = False
        self._reference_poses[:, rows] = poses[: len(self._names)][rows]
        self._reference_ticks[:, rows] = self._tick
        self._note_ticks()

    def calm(self) -> None:
        """Count every piece as being at rest."""
        np.minimum(self._reference_ticks, self._tick - REST_TICKS, out=self._reference_ticks)
        self._note_ticks()

    def restless(self, for_ticks: int) -> Iterator[str]:
        """Return the pieces that have been still for fewer than this many ticks."""
        return compress(self._names, map((self._tick - for_ticks).__lt__, self._still_since))

    def _note_ticks(self) -> None:
        still, trembling = self._reference_ticks[0], self._reference_ticks[1]
        self._still_since = np.minimum(still, trembling + _TREMBLING_TICKS).tolist()
