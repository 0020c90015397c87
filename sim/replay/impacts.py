"""Finds impacts in a recording's poses, so that a replay can be heard. A recording holds no contacts."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sim.engine.impacts import Impact
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.replay.timeline import Timeline

_FAINTEST_MM_S = 30.0  # a smaller change of speed is a pile shifting its weight
_SUDDEN = 2.0  # times the least change around it. A piece that is carried changes speed smoothly
_APART = 2  # ticks on either side of an impact, in which its piece has no harder one
_MOST_AT_ONCE = 4
_BLOCK = TICKS_PER_SECOND  # positions that are worked out together


class RecordedImpacts:
    """The impacts along a timeline, worked out a second at a time as they are asked for."""

    def __init__(self, timeline: Timeline, layout: Layout) -> None:
        self._timeline = timeline
        self._names = [piece.name for piece in layout.moving]
        reach = {key: layout.shapes[key].reach() for key in {piece.shape for piece in layout.moving}}
        self._low_mm = [reach[piece.shape] + 3 for piece in layout.moving]
        self._grams = np.array([layout.mass_g(piece) for piece in layout.moving])
        self._fall = np.array([0, 0, -layout.physics.gravity_mm_s2 / TICKS_PER_SECOND])
        self._block = lru_cache(maxsize=2)(lambda number: list(self._find(number * _BLOCK)))

    def between(self, start: float, end: float) -> Iterator[tuple[int, Impact]]:
        """Yield each impact after one position and up to another, with its position."""
        for number in range(int(start) // _BLOCK, int(end) // _BLOCK + 1):
            yield from ((at, impact) for at, impact in self._block(number) if start < at <= end)

    def _find(self, start: int) -> Iterator[tuple[int, Impact]]:
        margin = _APART + 1
        moments = [self._timeline.at(at) for at in range(start - margin, start + _BLOCK + margin)]
        places = np.array([moment.poses[: len(self._names), :3] for moment in moments])
        velocities = np.diff(places, axis=0) * TICKS_PER_SECOND
        # Between moves a piece may be placed afresh.
        velocities[np.diff([moment.checkpoint.moves for moment in moments]) != 0] = np.nan
        changes = np.nan_to_num(np.diff(velocities, axis=0))
        # Neither falling nor being held up makes a sound.
        jolts = np.minimum(np.linalg.norm(changes, axis=2), np.linalg.norm(changes - self._fall, axis=2))
        around = sliding_window_view(jolts, 2 * _APART + 1, axis=0)
        own = around[..., _APART]
        struck = (
            (around.argmax(axis=2) == _APART) & (own > _FAINTEST_MM_S) & (own > _SUDDEN * around.min(axis=2))
        )
        # Being picked up is silent. It shows as a rise that starts from dead still.
        lifted = ~velocities[:-1].any(axis=2) & (velocities[1:, :, 2] > _FAINTEST_MM_S)
        struck &= ~lifted[_APART:-_APART]
        # An impact is shared between two ticks.
        impulses = (own + np.maximum(around[..., _APART - 1], around[..., _APART + 1])) * self._grams * struck
        for frame in np.flatnonzero(struck.any(axis=1)).tolist():
            for row in np.argsort(-impulses[frame])[: min(struck[frame].sum(), _MOST_AT_ONCE)].tolist():
                low = bool(places[frame + margin, row, 2] < self._low_mm[row])
                yield start + frame, Impact(self._names[row], float(impulses[frame, row]), low)
