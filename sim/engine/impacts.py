"""Detects impacts in a world, so that they can be heard. It only reads, and no headless run calls it."""

from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.world import World

FAINTEST_MM_S = 30.0  # A smaller change of speed is only a pile shifting its weight.
_TELEPORT_MM_S = 4000.0  # No fall is so fast, so a faster piece has been placed afresh.
_RINGING_TICKS = 4  # A piece that has struck something is not heard again for this long.
MOST_AT_ONCE = 4  # Only this many impacts of one tick are reported.


class Impact(NamedTuple):
    """One piece striking something, and how hard."""

    piece: str
    impulse_g_mm_s: float
    on_the_table: bool


class ImpactDetector:
    """Finds impacts from each piece's change of momentum over a tick, less gravity's part.

    An engine's contact forces are for the last substep of a tick alone, and so miss most bounces.
    """

    def __init__(self, world: World) -> None:
        layout = world.layout
        self._world = world
        self._names = [piece.name for piece in layout.moving]
        self._reach = layout.reaches_mm
        self._grams = np.array([layout.mass_g(piece) for piece in layout.moving])
        self._fall = np.array([0, 0, -layout.physics.gravity_mm_s2 / TICKS_PER_SECOND])
        self._positions: Array = world.poses[: len(self._names), :3]
        self._velocities: Array = np.zeros_like(self._positions)
        self._flying = np.zeros(len(self._names), dtype=bool)
        self._last_impact_tick = np.full(len(self._names), -_RINGING_TICKS)
        self._begun: dict[int, float] = {}
        self._tick = 0

    def read(self) -> list[Impact]:
        """Return the hardest impacts that began in the tick before the latest. Call it after each tick.

        They are reported a tick late because an impact may run on into the next tick.
        """
        self._tick += 1
        positions = self._world.poses[: len(self._names), :3]
        velocities = np.nan_to_num(positions - self._positions) * TICKS_PER_SECOND
        velocities[np.abs(velocities).max(axis=1) > _TELEPORT_MM_S] = 0
        change, was_flying = velocities - self._velocities, self._flying
        self._positions, self._velocities = positions, velocities
        by_contact = np.linalg.norm(change - self._fall, axis=1)
        self._flying = by_contact < FAINTEST_MM_S
        # What merely holds a piece up makes no sound.
        jolts = np.minimum(by_contact, np.linalg.norm(change, axis=1))
        struck = np.flatnonzero(
            (jolts > FAINTEST_MM_S) & (self._tick - self._last_impact_tick >= _RINGING_TICKS)
        )
        impulses = jolts * self._grams
        impacts = [
            Impact(
                self._names[row], begun + float(impulses[row]), bool(positions[row, 2] < self._reach[row] + 3)
            )
            for row, begun in self._begun.items()
        ]
        self._begun = {}
        for row in sorted(struck.tolist(), key=lambda row: -impulses[row]):
            if len(self._begun) < MOST_AT_ONCE and self._has_met_something(self._names[row], was_flying[row]):
                self._last_impact_tick[row], self._begun[row] = self._tick, float(impulses[row])
        return impacts

    def _has_met_something(self, name: str, was_flying: bool) -> bool:
        """Say whether a piece's change of speed came from a contact.

        Fingers change a piece's speed too, in silence. In a sleeping world it has been set down.
        """
        world = self._world
        return name in world.present and bool(was_flying or world.asleep or world.contacts(name))
