"""Watches one attempt tick by tick, and reports what came of it."""

import math
from collections import deque
from collections.abc import Collection

from sim.core.records import Event
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World
from sim.games.dreaming_dragon import wording
from sim.games.dreaming_dragon.pile import DragonContacts
from sim.games.dreaming_dragon.rules import CLEAR_MM, CLEAR_S, EMPTY_CLOSINGS, SET_DOWN_S, Attempt, Ending
from sim.games.dreaming_dragon.schema import EGG, LIZARD
from sim.pincher.motion import Withdrawal

MAX_WAIT_TICKS = ticks(6)  # The referee waits no longer than this for the pile to come to rest.

_GRIP_TICKS = ticks(0.1)  # A shorter squeeze is a graze.
_SLIP_TICKS = ticks(0.3)  # A shorter loss of grip is a wobble.
_CLOSING_TICKS = ticks(0.6)  # Jaws that have gripped nothing by now have missed.
_SHOW_FALL_TICKS = ticks(0.6)
_LIFT_MM_S = 55.0
_LIFT_MM = 125.0  # This takes a lizard well clear, even with another hanging from it.
_WITHDRAW_MM = 25.0


CLEAR_TICKS = ticks(CLEAR_S)

_RIDDEN_MM = 6.0  # An egg that a gripped lizard has raised by less has only been nudged.
_RIDING_TICKS = ticks(0.05)  # A shorter ride is a bounce.
_SET_DOWN_TICKS = ticks(0.3)  # A shorter rest is a bounce too.
_LOWERING_MM_S = 10.0  # A load is being lowered only if it sinks faster than a hand trembles.


class Referee:
    """Passes the player's commands to the pincher until the attempt ends, then finishes the move."""

    def __init__(self, world: World) -> None:
        assert world.pincher, "a turn has a pincher"
        self.ending: Ending | None = None
        self.attempt: Attempt | None = None  # The attempt is set once the pile is at rest again.
        self._world = world
        self._pincher = world.pincher
        self._lizards = set(world.layout.names(LIZARD))
        self._eggs = set(world.layout.names(EGG))
        self._tick = 0
        self._removed: list[str] = []
        self._fallen: list[str] = []
        self._touched: set[str] = set()
        self._last_fall = -_SHOW_FALL_TICKS
        self._misses = 0
        self._closing_ticks = 0
        self._squeezed_ticks = 0
        self._last_gripped: int | None = None  # This is the last tick at which this closing held a lizard.
        self._load = Load(world)
        self._withdrawal: Withdrawal | None = None  # The withdrawal begins when the attempt ends.
        self._ended_at = 0

    def tick(self, command: PincherCommand | None) -> list[Event]:
        """Advance the world by one tick, and return what was gripped, missed, riding, dropped or removed.

        Once the attempt has ended, the command is ignored and the referee raises the pincher itself.
        """
        if self._withdrawal:
            command = next(self._withdrawal)
        self._world.tick(command)
        self._tick += 1
        if not self._world.touched:
            return []
        squeezing = command is not None and command.squeezes
        contacts = DragonContacts(self._world)
        self._touched |= contacts.at_jaws & self._lizards
        held = contacts.squeezed if squeezing else set()
        events = self._watch_grip(squeezing, held) if not self.ending else []
        # A grip that has not slipped still counts in a tick in which a jaw bears no force.
        holding = bool(held & self._lizards) or (squeezing and self._last_gripped is not None)
        events += self._watch_falls(contacts.fallen(held), holding)
        self._load.watch(contacts)
        if self._load.is_due(in_hand=not self.ending):
            events += self._take_load()
        if self.ending and self._withdrawal:
            self._watch_rest(self.ending, self._withdrawal)
        else:
            events += self._load.warnings(contacts, held)
        return events

    def _watch_grip(self, squeezing: bool, held: set[str]) -> list[Event]:
        """Note a grip or a miss, and end the attempt on letting go, a slip or the last miss."""
        if self._last_gripped is not None:
            if not squeezing:
                self._end(Ending.LET_GO)
            elif held & self._lizards or self._load.is_clear:
                self._last_gripped = self._tick
            elif self._tick - self._last_gripped > _SLIP_TICKS:
                self._end(Ending.SLIPPED)
            return []
        self._squeezed_ticks = self._squeezed_ticks + 1 if held & self._lizards else 0
        if self._squeezed_ticks >= _GRIP_TICKS:
            self._last_gripped = self._tick
            return [Event(kind="gripped", pieces=tuple(sorted(held & self._lizards)))]
        # A closing is judged once: when the jaws have had time to meet, or open before that.
        missed = self._closing_ticks == _CLOSING_TICKS or (
            not squeezing and 0 < self._closing_ticks < _CLOSING_TICKS
        )
        if not self._squeezed_ticks:
            self._closing_ticks = self._closing_ticks + 1 if squeezing else 0
            if missed:
                self._misses += 1
                if self._misses < EMPTY_CLOSINGS:
                    return [Event(kind="missed", text=wording.missed(EMPTY_CLOSINGS - self._misses))]
                self._end(Ending.MISSED)
        return []

    def _watch_falls(self, fallen: Collection[str], holding: bool) -> list[Event]:
        """Note pieces that have newly fallen, which ends the attempt."""
        fresh = sorted(set(fallen).difference(self._fallen))
        if not fresh:
            return []
        self._fallen += fresh
        self._last_fall = self._tick
        if not self.ending:
            self._end(Ending.FALL, keep_hold=holding)
        eggs = len(self._eggs.intersection(self._fallen))
        return [Event(kind="fell", text=wording.fell(eggs, len(self._fallen) - eggs), pieces=tuple(fresh))]

    def _take_load(self) -> list[Event]:
        """Take what the pincher carries out of the world, which ends the attempt."""
        load = self._load.pieces.difference(self._fallen)
        lizards, eggs = sorted(load & self._lizards), sorted(load & self._eggs)
        self._removed += lizards
        self._load.forget()
        self._world.remove(*lizards, *eggs, wake=False)
        self._end(self.ending or (Ending.REMOVAL if lizards else Ending.FALL))
        falls = self._watch_falls(eggs, holding=False)  # House rule: an egg taken off has fallen.
        if eggs:
            text = wording.carried_off(len(eggs), len(lizards))
        else:
            text = wording.removed(len(lizards), len(self._eggs.intersection(self._fallen)))
        removals = [Event(kind="removed", text=text, pieces=tuple(lizards))] if lizards else []
        return removals + [fall.replace(text=text) for fall in falls]

    def _end(self, ending: Ending, keep_hold: bool = False) -> None:
        """Take the pincher from the player and withdraw it, holding on or letting go."""
        self.ending = ending
        self._ended_at = self._tick
        rise_mm, open_by_mm = (_LIFT_MM, None) if keep_hold else (_WITHDRAW_MM, 4)
        self._withdrawal = Withdrawal(self._world, self._pincher.state.z + rise_mm, _LIFT_MM_S, open_by_mm)

    def _watch_rest(self, ending: Ending, withdrawal: Withdrawal) -> None:
        """Set `attempt` once the pincher has withdrawn and the pile is at rest, or the wait runs out."""
        raised = withdrawal.done and not self._load.is_well_clear
        if withdrawal.squeezes:
            if raised:  # The load never came well clear.
                self._end(ending)
            return
        if self._removed and self._world.at_rest():
            self._world.sleep()  # All that is left to happen is the empty pincher's rise.
        shown = self._tick - self._last_fall >= _SHOW_FALL_TICKS
        settled = raised and shown and self._world.at_rest(ignoring=self._fallen)
        if settled or self._tick - self._ended_at >= MAX_WAIT_TICKS:
            self.attempt = Attempt(
                ending=ending,
                removed=tuple(self._removed),
                fallen_lizards=tuple(name for name in self._fallen if name in self._lizards),
                fallen_eggs=tuple(name for name in self._fallen if name in self._eggs),
                touched=tuple(sorted(self._touched)),
            )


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
        self._eggless_ticks = 0  # This counts the latest clear ticks with no egg in the load.
        self._spent_ticks = 0  # This much of the time allowed for setting an egg down has been used.
        self._riding_ticks = self._resting_ticks = 0
        self._warning: Event | None = None
        self.is_well_clear = False  # A load is well clear once it has been lifted far enough to be won.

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
