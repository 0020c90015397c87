"""Watches one attempt tick by tick, and reports what came of it."""

import math
from collections import deque
from collections.abc import Collection

import numpy as np

from sim.core.records import Event
from sim.engine.geometry import Array, transform
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.limbs import limbs_of
from sim.engine.world import World
from sim.games.dexterity import wording
from sim.games.dexterity.pile import Arena, Contacts
from sim.games.dexterity.rules import CLEAR_MM, CLEAR_S, EMPTY_CLOSINGS, SET_DOWN_S, Attempt, Ending, Rulebook
from sim.pincher.motion import Withdrawal

MAX_WAIT_TICKS = ticks(6)  # The referee waits no longer than this for the pile to come to rest.

_GRIP_TICKS = ticks(0.1)  # A shorter squeeze is a graze.
_SLIP_TICKS = ticks(0.3)  # A shorter loss of grip is a wobble.
_CLOSING_TICKS = ticks(0.6)  # Jaws that have gripped nothing by now have missed.
_SHOW_FALL_TICKS = ticks(0.6)
_LIFT_MM_S = 55.0
_LIFT_MM = 125.0  # This takes a piece well clear, even with another hanging from it.
_WITHDRAW_MM = 25.0

CLEAR_TICKS = ticks(CLEAR_S)

_RIDDEN_MM = 6.0  # A rider that a gripped target has raised by less has only been nudged.
_RIDING_TICKS = ticks(0.15)  # A shorter ride is a bounce, or a jerk that flings the piece.
_READING_TICKS = ticks(0.5)  # A warning stands this long before another replaces it.
_SET_DOWN_TICKS = ticks(0.3)  # A shorter rest is a bounce too.
_LOWERING_MM_S = 10.0  # A load is being lowered only if it sinks faster than a hand trembles.


class Referee:
    """Passes the player's commands to the pincher until the attempt ends, then finishes the move."""

    def __init__(self, arena: Arena, world: World) -> None:
        assert world.pincher, "a turn has a pincher"
        self.ending: Ending | None = None
        self.attempt: Attempt | None = None  # The attempt is set once the pile is at rest again.
        self._world = world
        self._pincher = world.pincher
        self._arena, self._book = arena, arena.book
        self._targets = set(arena.book.targets)
        self._fouls = FoulWatch(arena.book, world) if arena.book.keys.foul_moved_mm else None
        self._tick = 0
        self._removed: list[str] = []
        self._fallen: list[str] = []
        self._touched: set[str] = set()
        self._last_fall = -_SHOW_FALL_TICKS
        self._misses = 0
        self._closing_ticks = 0
        self._squeezed_ticks = 0
        self._last_gripped: int | None = None  # This is the last tick at which this closing held a target.
        self._load = Load(arena.book, world)
        self._withdrawal: Withdrawal | None = None  # The withdrawal begins when the attempt ends.
        self._ended_at = 0

    def tick(self, command: PincherCommand | None) -> list[Event]:
        """Advance the world by one tick, and return what the referee saw in it.

        Once the attempt has ended, the command is ignored and the referee raises the pincher itself.
        """
        if self._withdrawal:
            command = next(self._withdrawal)
        self._world.tick(command)
        self._tick += 1
        if not self._world.touched:
            return []
        squeezing = command is not None and command.squeezes
        contacts = self._arena.contacts(self._world)
        self._touched |= contacts.at_jaws & self._targets
        held = contacts.squeezed if squeezing else set()
        events = self._watch_play(squeezing, held, contacts)
        if self.ending and self._withdrawal:
            return events + self._watch_rest(self.ending, self._withdrawal, contacts)
        return events + self._warnings(contacts, held)

    def _watch_play(self, squeezing: bool, held: set[str], contacts: Contacts) -> list[Event]:
        """Note what has been gripped, moved, dropped or lifted clear."""
        events = self._watch_grip(squeezing, held) if not self.ending else []
        events += self._watch_fouls(held)
        # A grip that has not slipped still counts in a tick in which a jaw bears no force.
        holding = bool(held & self._targets) or (squeezing and self._last_gripped is not None)
        events += self._watch_falls(contacts.fallen(held), holding)
        self._load.watch(contacts)
        if self.ending is not Ending.FOUL and self._load.is_due(in_hand=not self.ending):
            events += self._take_load()
        return events

    def _warnings(self, contacts: Contacts, held: set[str]) -> list[Event]:
        return self._load.warnings(contacts, held)

    def _watch_grip(self, squeezing: bool, held: set[str]) -> list[Event]:
        """Note a grip or a miss, and end the attempt on letting go, a slip or the last miss."""
        if self._last_gripped is not None:
            if not squeezing:
                self._end(Ending.LET_GO)
            elif held & self._targets or self._load.is_clear:
                self._last_gripped = self._tick
            elif self._tick - self._last_gripped > _SLIP_TICKS:
                self._end(Ending.SLIPPED)
            return []
        self._squeezed_ticks = self._squeezed_ticks + 1 if held & self._targets else 0
        if self._squeezed_ticks >= _GRIP_TICKS:
            self._last_gripped = self._tick
            return [Event(kind="gripped", pieces=tuple(sorted(held & self._targets)))]
        # A closing is judged once: when the jaws have had time to meet, or open before that.
        missed = self._closing_ticks == _CLOSING_TICKS or (
            not squeezing and 0 < self._closing_ticks < _CLOSING_TICKS
        )
        if not self._squeezed_ticks:
            self._closing_ticks = self._closing_ticks + 1 if squeezing else 0
            if missed:
                self._misses += 1
                if self._misses < EMPTY_CLOSINGS:
                    text = wording.missed(self._book, EMPTY_CLOSINGS - self._misses)
                    return [Event(kind="missed", text=text)]
                self._end(Ending.MISSED)
        return []

    def _watch_fouls(self, held: set[str]) -> list[Event]:
        """End the attempt and let go if another piece has moved while a target could still be won."""
        in_play = self._withdrawal is None or self._withdrawal.squeezes
        if not (self._fouls and in_play and not self._removed and (moved := self._fouls.moved(held))):
            return []
        self._end(Ending.FOUL)
        return [Event(kind="foul", text=wording.foul(self._book, moved), pieces=tuple(moved))]

    def _watch_falls(self, fallen: Collection[str], holding: bool) -> list[Event]:
        """Note pieces that have newly fallen, which ends the attempt."""
        fresh = sorted(set(fallen).difference(self._fallen))
        if not fresh:
            return []
        self._fallen += fresh
        self._last_fall = self._tick
        if not self.ending:
            self._end(Ending.FALL, keep_hold=holding)
        return [Event(kind="fell", text=wording.fell(self._book, self._fallen), pieces=tuple(fresh))]

    def _take_load(self) -> list[Event]:
        """Take what the pincher carries out of the world, which ends the attempt."""
        load = self._load.pieces.difference(self._fallen)
        taken, riders = sorted(load & self._targets), sorted(load - self._targets)
        self._removed += taken
        self._load.forget()
        self._world.remove(*taken, *riders, wake=False)
        self._end(self.ending or (Ending.REMOVAL if taken else Ending.FALL))
        falls = self._watch_falls(riders, holding=False)  # House rule: a rider that is taken off has fallen.
        if riders:
            text = wording.carried_off(self._book, riders, taken)
        else:
            text = wording.removed(self._book, taken, self._fallen)
        removals = [Event(kind="removed", text=text, pieces=tuple(taken))] if taken else []
        return removals + [fall.replace(text=text) for fall in falls]

    def _end(self, ending: Ending, keep_hold: bool = False) -> None:
        """Take the pincher from the player and withdraw it, holding on or letting go."""
        self.ending = ending
        self._ended_at = self._tick
        rise_mm, open_by_mm = (_LIFT_MM, None) if keep_hold else (_WITHDRAW_MM, 4)
        self._withdrawal = Withdrawal(self._world, self._pincher.state.z + rise_mm, _LIFT_MM_S, open_by_mm)

    def _watch_rest(self, ending: Ending, withdrawal: Withdrawal, contacts: Contacts) -> list[Event]:
        """Set `attempt` once the pincher has withdrawn and the pile is at rest, or the wait runs out."""
        raised = withdrawal.done and (ending is Ending.FOUL or not self._load.is_well_clear)
        if withdrawal.squeezes:
            if raised:  # The load never came well clear.
                self._end(ending)
            return []
        if self._removed and self._world.at_rest():
            self._world.sleep()  # All that is left to happen is the empty pincher's rise.
        shown = self._tick - self._last_fall >= _SHOW_FALL_TICKS
        settled = raised and shown and self._world.at_rest(ignoring=self._fallen)
        is_over = settled or self._tick - self._ended_at >= MAX_WAIT_TICKS
        return self._conclude(ending, contacts) if is_over else []

    def _conclude(self, ending: Ending, contacts: Contacts) -> list[Event]:
        """Set `attempt`, and return any last events."""
        recovered = contacts.recovered(self._fallen)
        self._report(ending, [name for name in self._fallen if name not in recovered])
        return []

    def _report(self, ending: Ending, fallen: Collection[str]) -> None:
        removed, touched = tuple(self._removed), tuple(sorted(self._touched))
        self.attempt = Attempt(ending=ending, removed=removed, fallen=tuple(fallen), touched=touched)


class FoulWatch:
    """Notices when a piece other than the player's own has moved too far since the pincher came near.

    The player's own piece is the first target that they grip alone, and until then the one that has moved
    most. A piece is followed by the ends of its limbs, so a rod or a ball may spin where it lies.
    """

    def __init__(self, book: Rulebook, world: World) -> None:
        self._world, self._targets = world, book.targets
        self._limit_mm = book.keys.foul_moved_mm or math.inf
        ends = [
            (name, end)
            for name in world.present
            for limb in limbs_of(world.layout.shape_of(name))
            for end in (limb.a, limb.b)
        ]
        self._names = np.array([name for name, _ in ends])
        self._rows = np.array([world.layout.rows[name] for name, _ in ends], dtype=int)
        self._ends = np.array([end for _, end in ends]).reshape(-1, 3)
        self._start: Array | None = None
        self._own: str | None = None

    def moved(self, held: Collection[str]) -> list[str]:
        """Return the other pieces that have moved too far, given those that the jaws squeeze."""
        points = transform(self._world.poses[self._rows], self._ends)
        if self._start is None:
            self._start = points
        travel_mm = np.linalg.norm(points - self._start, axis=1)
        too_far = np.flatnonzero(travel_mm > self._limit_mm)
        moved = self._names[too_far[np.argsort(-travel_mm[too_far])]].tolist()
        if self._own is None and len(held) == 1:
            self._own = next((name for name in held if name in self._targets), None)
        own = self._own or next((name for name in moved if name in self._targets), None)
        return sorted(set(moved) - {own})


class Load:
    """What the pincher has lifted clear of the pile, and whether it is time to take that away."""

    def __init__(self, book: Rulebook, world: World) -> None:
        assert world.pincher, "a turn has a pincher"
        self._world, self._pincher = world, world.pincher
        self._book, self._others = book, set(book.others)
        self._start = world.poses
        self._height_mm = self._pincher.state.z
        # A swinging piece loses touch for a tick now and then, and still hangs on.
        self._lately_carried: deque[set[str]] = deque(maxlen=3)
        self._clear_ticks = 0
        self._riderless_ticks = 0  # This counts the latest clear ticks with no rider in the load.
        self._spent_ticks = 0  # This much of the time allowed for setting a rider down has been used.
        self._riding_ticks = self._resting_ticks = 0
        self._warning: Event | None = None
        self._warned_ticks = 0
        self._is_counting = False  # Once a warning has a count, it keeps one until the rider is off.
        self.is_well_clear = False  # A load is well clear once it has been lifted far enough to be won.

    @property
    def pieces(self) -> set[str]:
        """The pieces that hang from the jaws."""
        return set().union(*self._lately_carried)

    @property
    def is_clear(self) -> bool:
        """Whether something hangs from the jaws and touches neither the pile nor its base."""
        return self._clear_ticks > 0

    def is_due(self, in_hand: bool) -> bool:
        """Say whether the load is to be taken away. One with a rider waits while it is in hand."""
        if not self.is_well_clear:
            return False
        if not in_hand:
            return self._clear_ticks >= CLEAR_TICKS
        return self._riderless_ticks >= CLEAR_TICKS or self._spent_ticks >= ticks(SET_DOWN_S)

    def watch(self, contacts: Contacts) -> None:
        """Take in one tick's contacts."""
        carried = contacts.carried()
        self._lately_carried.append(carried)
        was_mm, self._height_mm = self._height_mm, self._pincher.state.z
        self.is_well_clear = bool(carried) and all(map(self._is_well_clear, self.pieces))
        if not carried:
            self._clear_ticks = self._riderless_ticks = self._spent_ticks = 0
            return
        self._clear_ticks += 1
        if self._others.isdisjoint(self.pieces):
            self._riderless_ticks += 1
        else:
            self._riderless_ticks = 0
            lowering = (was_mm - self._height_mm) * TICKS_PER_SECOND >= _LOWERING_MM_S
            self._spent_ticks += self.is_well_clear and not lowering

    def warnings(self, contacts: Contacts, held: set[str]) -> list[Event]:
        """Return an event if a rider has come up, has a second less to be set down, or is off again."""
        aloft = self._others & self.pieces
        riding = aloft or {
            each for name in held for each in contacts.touching(name) if self._is_riding_up(each)
        }
        self._riding_ticks = self._riding_ticks + 1 if riding else 0
        self._resting_ticks = 0 if riding else self._resting_ticks + 1
        self._warned_ticks += 1
        is_read = not self._warning or self._warned_ticks >= _READING_TICKS
        if self._riding_ticks >= _RIDING_TICKS and is_read:
            self._is_counting |= bool(aloft)
            spent_s = self._spent_ticks / TICKS_PER_SECOND
            left_s = math.ceil(SET_DOWN_S - spent_s) if self._is_counting else None
            warning = Event(
                kind="riding", text=wording.riding(self._book, riding, left_s), pieces=tuple(sorted(riding))
            )
            if warning != self._warning:
                self._warning, self._warned_ticks = warning, 0
                return [warning]
        if self._warning and self._resting_ticks >= _SET_DOWN_TICKS:
            self._warning, self._is_counting = None, False
            return [Event(kind="unloaded", text=wording.unloaded(self._book))]
        return []

    def forget(self) -> None:
        """Start afresh, since the load has been taken away."""
        self._lately_carried.clear()
        self.is_well_clear = False
        self._clear_ticks = self._riderless_ticks = self._spent_ticks = 0

    def _is_well_clear(self, name: str) -> bool:
        """Say whether a piece is `CLEAR_MM` from all but the load and, if a target, has risen that far."""
        has_risen = name in self._others or self._rise_mm(name) >= CLEAR_MM
        return has_risen and self._world.pieces_within(name, CLEAR_MM) <= self.pieces

    def _is_riding_up(self, name: str) -> bool:
        return name in self._others and self._rise_mm(name) > _RIDDEN_MM

    def _rise_mm(self, name: str) -> float:
        row = self._world.layout.rows[name]
        return float(self._world.poses[row, 2] - self._start[row, 2])
