"""Follows what hangs from the pincher, and any egg that rides on it."""

import math
from collections import deque

from sim.core.records import Event
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World
from sim.games.dreaming_dragon import wording
from sim.games.dreaming_dragon.pile.contacts import DragonContacts
from sim.games.dreaming_dragon.rules import CLEAR_MM, CLEAR_S, SET_DOWN_S
from sim.games.dreaming_dragon.schema import EGG

CLEAR_TICKS = ticks(CLEAR_S)

_RIDDEN_MM = 6.0  # an egg that a gripped lizard has raised by less has only been nudged
_RIDING_TICKS = ticks(0.05)  # a shorter ride is a bounce
_SET_DOWN_TICKS = ticks(0.3)  # a shorter rest is a bounce too
_LOWERING_MM_S = 10.0  # a trembling hand is slower


class Load:
    """What the pincher has lifted clear of the pile, and whether it is time to take that away."""

    def __init__(self, world: World) -> None:
        assert world.pincher, "a turn has a pincher"
        self._world, self._pincher = world, world.pincher
        self._eggs = set(world.layout.names(EGG))
        self._start = world.poses
        self._height_mm = self._pincher.state.z
        # A swinging lizard loses touch for a tick now and then, and still hangs on.
        self._lately_carried: deque[set[str]] = deque(maxlen=3)
        self._clear_ticks = 0
        self._eggless_ticks = 0  # of those, the latest with no egg in the load
        self._spent_ticks = 0  # of the time to set an egg down
        self._riding_ticks = self._resting_ticks = 0
        self._warning: Event | None = None
        self.is_well_clear = False  # whether it has been lifted far enough to be won

    @property
    def pieces(self) -> set[str]:
        """The pieces that hang from the jaws."""
        return set().union(*self._lately_carried)

    @property
    def is_clear(self) -> bool:
        """Whether something hangs from the jaws and touches neither the pile nor the dragon."""
        return self._clear_ticks > 0

    def is_due(self, in_hand: bool) -> bool:
        """Say whether the load is to be taken away. One with an egg waits while the player has it in hand."""
        if not self.is_well_clear:
            return False
        if not in_hand:
            return self._clear_ticks >= CLEAR_TICKS
        return self._eggless_ticks >= CLEAR_TICKS or self._spent_ticks >= ticks(SET_DOWN_S)

    def watch(self, contacts: DragonContacts) -> None:
        """Take in one tick's contacts."""
        carried = contacts.carried()
        self._lately_carried.append(carried)
        was_mm, self._height_mm = self._height_mm, self._pincher.state.z
        self.is_well_clear = bool(carried) and all(map(self._is_well_clear, self.pieces))
        if not carried:
            self._clear_ticks = self._eggless_ticks = self._spent_ticks = 0
            return
        self._clear_ticks += 1
        if self._eggs.isdisjoint(self.pieces):
            self._eggless_ticks += 1
        else:
            self._eggless_ticks = 0
            lowering = (was_mm - self._height_mm) * TICKS_PER_SECOND >= _LOWERING_MM_S
            self._spent_ticks += self.is_well_clear and not lowering

    def warnings(self, contacts: DragonContacts, held: set[str]) -> list[Event]:
        """Return an event if an egg has begun to ride, has a second less to be set down, or is off again."""
        aloft = self._eggs & self.pieces
        riding = aloft or {egg for name in held for egg in contacts.touching(name) if self._has_risen(egg)}
        self._riding_ticks = self._riding_ticks + 1 if riding else 0
        self._resting_ticks = 0 if riding else self._resting_ticks + 1
        if self._riding_ticks >= _RIDING_TICKS:
            left_s = math.ceil(SET_DOWN_S - self._spent_ticks / TICKS_PER_SECOND) if aloft else None
            warning = Event(
                kind="riding", text=wording.riding(len(riding), left_s), pieces=tuple(sorted(riding))
            )
            was, self._warning = self._warning, warning
            return [warning] if warning != was else []
        if self._warning and self._resting_ticks >= _SET_DOWN_TICKS:
            self._warning = None
            return [Event(kind="unloaded", text=wording.UNLOADED)]
        return []

    def forget(self) -> None:
        """Start afresh, since the load has been taken away."""
        self._lately_carried.clear()
        self.is_well_clear = False
        self._clear_ticks = self._eggless_ticks = self._spent_ticks = 0

    def _is_well_clear(self, name: str) -> bool:
        """Say whether a piece is `CLEAR_MM` from all but the load and, if a lizard, has risen that far."""
        has_risen = name in self._eggs or self._rise_mm(name) >= CLEAR_MM
        return has_risen and self._world.pieces_within(name, CLEAR_MM) <= self.pieces

    def _has_risen(self, name: str) -> bool:
        return name in self._eggs and self._rise_mm(name) > _RIDDEN_MM

    def _rise_mm(self, name: str) -> float:
        row = self._world.layout.rows[name]
        return float(self._world.poses[row, 2] - self._start[row, 2])
