"""How soundly the dragon sleeps: it breathes, stirs as the pile shifts, and wakes when an egg falls."""

import math

import numpy as np

from sim.engine.geometry import Array

BREATH_S = 4.8
_BREATHS_WHILE_STILL = 4  # It then lies still, so that a window that is left alone draws nothing.
_SPAN_S = 0.12  # Motion is judged over this long, since a resting piece trembles from tick to tick.
_TREMBLE_MM_S = 4.0
_STIRRING_MM_S = 90.0  # The pile shifts enough to stir the dragon if its pieces' speeds add up to this.
_STIR_S, _AWAKE_S = 1.2, 3.0
_RISING_S, _SINKING_S = 0.3, 1.0


class Sleep:
    """The dragon's state. `breath`, `stirred` and `woken` each run from 0 to 1."""

    def __init__(self) -> None:
        self.clock_s = self._breathed_s = 0.0
        self.stirred = self.woken = 0.0
        self.holds_its_breath = False
        self._stirs_until = self._wakes_until = 0.0
        self._last_breath = _BREATHS_WHILE_STILL
        self._seen: Array | None = None
        self._seen_at = 0.0

    @property
    def breaths(self) -> int:
        """How many breaths have been finished."""
        return int(self._breathed_s / BREATH_S)

    @property
    def breath(self) -> float:
        """How full the lungs are."""
        if self.breaths > self._last_breath:
            return 0
        return (1 - math.cos(2 * math.pi * self._breathed_s / BREATH_S)) / 2

    def startle(self) -> None:
        """Wake the dragon for a few seconds."""
        self._wakes_until = self.clock_s + _AWAKE_S

    def watch(self, pieces: Array, pincher: Array, seconds: float) -> None:
        """Let some seconds pass, after which the pieces and the pincher are at these places."""
        self.clock_s += seconds
        self._breathed_s += 0 if self.holds_its_breath else seconds
        if (span_s := self.clock_s - self._seen_at) >= _SPAN_S:
            places = np.vstack([pieces, pincher])
            if self._seen is not None:
                self._feel(np.nan_to_num(np.linalg.norm(places - self._seen, axis=1)) / span_s)
            self._seen, self._seen_at = places, self.clock_s
        self.stirred = _eased(self.stirred, self.clock_s < self._stirs_until, seconds)
        self.woken = _eased(self.woken, self.clock_s < self._wakes_until, seconds)

    def _feel(self, speeds_mm_s: Array) -> None:
        moving = speeds_mm_s * (speeds_mm_s > _TREMBLE_MM_S)
        if moving.any():
            if self.breaths > self._last_breath:  # The next breath starts from empty lungs.
                self._breathed_s = self.breaths * BREATH_S
            self._last_breath = self.breaths + _BREATHS_WHILE_STILL
        # The fastest piece is left out, since lifting one cleanly disturbs nobody.
        if np.sort(moving[:-1])[:-1].sum() > _STIRRING_MM_S:
            self._stirs_until = self.clock_s + _STIR_S


def _eased(level: float, rising: bool, seconds: float) -> float:
    return min(level + seconds / _RISING_S, 1) if rising else max(level - seconds / _SINKING_S, 0)
