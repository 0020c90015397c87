"""Finds the knocks in a world, for those who listen. It only reads, and nothing headless calls it."""

from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.world import World

_FAINTEST_MM_S = 30.0  # a smaller change of speed is a pile shifting its weight
_PUT_THERE_MM_S = 4000.0  # faster than a fall to the floor, so the piece was placed afresh
_RINGING_TICKS = 4  # for which a piece that has knocked is not heard again
_MOST_AT_ONCE = 4


class Impact(NamedTuple):
    piece: str
    impulse_g_mm_s: float
    on_the_table: bool


class ImpactDetector:
    """A piece's contact impulse over a tick is its change of momentum, less gravity's part.

    Bullet's own figures are for the last step of a tick alone, and so miss most bounces.
    """

    def __init__(self, world: World) -> None:
        layout = world.layout
        self._world = world
        self._names = [piece.name for piece in layout.moving]
        reach = {key: layout.shapes[key].reach() for key in {piece.shape for piece in layout.moving}}
        self._reach = [reach[piece.shape] for piece in layout.moving]
        self._grams = np.array(
            [
                layout.shapes[piece.shape].volume_mm3 / 1000 * layout.materials[piece.material].density_g_cm3
                for piece in layout.moving
            ]
        )
        self._fall = np.array([0, 0, -layout.physics.gravity_mm_s2 / TICKS_PER_SECOND])
        self._places: Array = world.poses[: len(self._names), :3]
        self._velocities: Array = np.zeros_like(self._places)
        self._flying = np.zeros(len(self._names), dtype=bool)
        self._heard = np.full(len(self._names), -_RINGING_TICKS)
        self._begun: dict[int, float] = {}
        self._tick = 0

    def read(self) -> list[Impact]:
        """Call after each tick. Returns the hardest knocks of the one before, which may run on into this."""
        self._tick += 1
        places = self._world.poses[: len(self._names), :3]
        velocities = np.nan_to_num(places - self._places) * TICKS_PER_SECOND
        velocities[np.abs(velocities).max(axis=1) > _PUT_THERE_MM_S] = 0
        change, was_flying = velocities - self._velocities, self._flying
        self._places, self._velocities = places, velocities
        by_contact = np.linalg.norm(change - self._fall, axis=1)
        self._flying = by_contact < _FAINTEST_MM_S
        # What merely holds a piece up makes no sound.
        jolts = np.minimum(by_contact, np.linalg.norm(change, axis=1))
        struck = np.flatnonzero((jolts > _FAINTEST_MM_S) & (self._tick - self._heard >= _RINGING_TICKS))
        impulses = jolts * self._grams
        impacts = [
            Impact(
                self._names[row], begun + float(impulses[row]), bool(places[row, 2] < self._reach[row] + 3)
            )
            for row, begun in self._begun.items()
        ]
        self._begun = {}
        for row in sorted(struck.tolist(), key=lambda row: -impulses[row]):
            if len(self._begun) < _MOST_AT_ONCE and self._has_met_something(
                self._names[row], was_flying[row]
            ):
                self._heard[row], self._begun[row] = self._tick, float(impulses[row])
        return impacts

    def _has_met_something(self, name: str, was_flying: bool) -> bool:
        """Fingers change a piece's speed too, in silence. In a sleeping world it has been set down."""
        world = self._world
        return name in world.present and bool(was_flying or world.asleep or world.contacts(name))
