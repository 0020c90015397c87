"""Setting the eggs on the pile by hand, before the first turn. What falls goes back, and costs nothing."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from sim.core.inputs import Choice, Input
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import pose, rotate
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TABLE, Layout, Snapshot, ticks
from sim.engine.limbs import limbs_of
from sim.engine.pincher import REACH_MM, USUAL_GAP_MM
from sim.engine.world import World
from sim.errors import InputError
from sim.games.dexterity.drop_planner import DropPlanner
from sim.games.dexterity.turn import hand_over_the_pincher
from sim.games.dexterity.wording import PIECE, counted, some
from sim.games.dreaming_dragon.pile import EGGS, DragonArena, DragonContacts
from sim.games.dreaming_dragon.schema import BACK, DRAGON, EGG, LIZARD
from sim.games.dreaming_dragon.state import DragonState, checkpoint_of, with_eggs_to_lay, without
from sim.pincher.motion import Withdrawal
from sim.spelling import listed

THE_REST = Choice(option=0)  # This input lays all the eggs that are still waiting.

_IN_A_ROW = 8
_ROOM_MM = 12.0  # The jaws need this much room round each waiting egg.
_SPARE_GAP_MM = 3.0
_MOVED_MM = 3.0
_RISE_MM_S = 120.0
LET_GO_MM = 3  # The jaws open by this much to release an egg.
_CLEAR_MM = 60.0
_BETWEEN_DROPS = ticks(0.12)
_MAX_WAIT_TICKS = ticks(4)
_SHOW_STRAYS_TICKS = ticks(1.5)
_ROUNDS = 10  # Strays are put back this many times at most.


def waiting_poses(layout: Layout) -> Snapshot:
    """Return where each egg waits: in rows on the table, in front of the dragon.

    Raises:
        InputError: if the pincher could not take them from there.
    """
    egg, names = layout.shapes[EGG], layout.names(EGG)
    if names and 2 * max(limb.radius for limb in limbs_of(egg)) > USUAL_GAP_MM - _SPARE_GAP_MM:
        raise InputError(
            "These eggs are too wide for the pincher. Lower eggs.scale, or do not place them by hand."
        )
    length, width, _ = np.ptp(rotate(egg.lying, egg.corners()), axis=0) + _ROOM_MM
    edge = min(layout.shapes[part].corners()[:, 1].min() for part in (DRAGON, BACK))
    places = {
        name: (
            length * (number % _IN_A_ROW - (_IN_A_ROW - 1) / 2),
            edge - width * (0.8 + number // _IN_A_ROW),
            egg.below(egg.lying),
        )
        for number, name in enumerate(names)
    }
    limits = np.minimum(layout.shape_of(TABLE).corners().max(axis=0)[:2], REACH_MM) - _ROOM_MM
    if any((np.abs(place[:2]) > limits).any() for place in places.values()):
        raise InputError(
            "There is no room for eggs by the dragon. Raise table.size_mm, or do not place them by hand."
        )
    return {name: pose(place, egg.lying) for name, place in places.items()}


class Placed(NamedTuple):
    """The result of one move of placing eggs."""

    pile: Snapshot
    waiting: tuple[str, ...]
    boxed: tuple[str, ...]  # These pieces would not stay on, however they were laid.
    reason: str  # If any eggs have been sent back to wait, this tells the player why.


class EggMove:
    """One try at setting an egg on the pile. It counts as a move, but not as a turn."""

    def __init__(self, moves: int, state: DragonState, world: World, rng: np.random.Generator) -> None:
        assert state.laying, "there are eggs to lay"
        self.world = world
        self.result: Checkpoint | None = None
        self._moves, self._state, self._waiting = moves, state, state.laying.waiting
        hand_over_the_pincher(DragonArena(world.layout), state, world)
        self._placing = EggPlacement(world, self._waiting, rng)

    @property
    def accepts_input(self) -> bool:
        """Whether the player still has the pincher."""
        return self._placing.accepts_input

    @property
    def under_way(self) -> bool:
        """Whether the pincher has touched anything, or the remaining eggs are being laid."""
        return self.world.touched or not self.accepts_input

    def tick(self, given: Input | None) -> list[Event]:
        """Advance the placing by one tick. The last tick sets `result`, and says what was laid."""
        events = self._placing.tick(given)
        if placed := self._placing.placed:
            after = with_eggs_to_lay(without(self._state, placed.boxed), placed.waiting)
            self.result = checkpoint_of(self._moves + 1, after, placed.pile)
            events.append(Event(kind="laid", text=self._told(placed, after)))
        return events

    def _told(self, placed: Placed, after: DragonState) -> str:
        boxed = len(placed.boxed)
        note = f"{counted(boxed, PIECE)} would not stay on, and went to the box. " * bool(boxed)
        if not after.laying:
            return f"{note}The eggs are laid. {after.seats[after.mover].name} starts."
        if placed.reason:
            return f"{note}{placed.reason} No harm done."
        stays = len(placed.waiting) < len(self._waiting)
        return note + ("It stays." if stays else "No egg was set on the dragon. Have another go.")


def _strayed(on_the_table: int, outside: int) -> str:
    """Return why eggs must be laid again: so many fell to the table, and so many lie outside the line."""
    places = ((on_the_table, "on the table"), (outside, "outside the dotted line"))
    what = listed([f"{some(eggs, EGGS)} ended up {place}" for eggs, place in places if eggs])
    return f"{what.capitalize()}, and will wait for another go."


class EggPlacement:
    """Passes commands to the pincher until it has moved something and let go, then puts strays back."""

    def __init__(self, world: World, waiting: Collection[str], rng: np.random.Generator) -> None:
        assert world.pincher, "eggs are placed with the pincher"
        self.placed: Placed | None = None
        self._world, self._pincher = world, world.pincher
        arena = DragonArena(world.layout)
        self._back = arena.oval
        self._planner = DropPlanner(arena, world, rng)
        self._pieces = sorted({*world.present, *waiting})
        for name, at in waiting_poses(world.layout).items():
            if name in waiting:
                world.place(name, at)
        world.sleep()
        self._start = world.poses
        self._by_hand = True
        self._gripped = False
        self._withdrawal: Withdrawal | None = None
        self._hover_mm = self._pincher.state.z
        self._reason = ""
        self._showing_ticks = 0
        self._to_lay: list[str] = []
        self._rounds = self._waited = 0

    @property
    def accepts_input(self) -> bool:
        """Whether the player still has the pincher."""
        return self._withdrawal is None

    def tick(self, given: Input | None) -> list[Event]:
        """Advance by one tick, and return its events. `placed` is set when the move is over."""
        if self.accepts_input and given == THE_REST:
            self._by_hand = False
            self._take_the_pincher()
        if self._withdrawal is None:
            return self._follow_player(given if isinstance(given, PincherCommand) else None)
        self._world.tick(next(self._withdrawal))
        self._waited += 1
        self._showing_ticks -= 1
        return self._put_strays_back(self._withdrawal) if self._showing_ticks <= 0 else []

    def _follow_player(self, command: PincherCommand | None) -> list[Event]:
        self._world.tick(command)
        if not self._world.touched:
            return []
        squeezing = command is not None and command.squeezes
        held = DragonContacts(self._world).squeezed if squeezing else set()
        if held and not self._gripped:
            self._gripped = True
            return [Event(kind="gripped", pieces=tuple(sorted(held)))]
        if not squeezing:
            self._gripped = False
            if any(map(self._has_moved, self._pieces)):
                self._take_the_pincher()
        return []

    def _take_the_pincher(self) -> None:
        self._withdrawal = Withdrawal(self._world, self._hover_mm + _CLEAR_MM, _RISE_MM_S, LET_GO_MM)

    def _put_strays_back(self, withdrawal: Withdrawal) -> list[Event]:
        """Lay strays on the pile again, one at a time, and set `placed` once all is at rest.

        Eggs that are to wait again are first pointed out where they lie.
        """
        world = self._world
        if self._to_lay:
            if self._waited >= _BETWEEN_DROPS and withdrawal.done:
                name = self._to_lay.pop(0)
                world.remove(name)
                world.place(name, self._planner.for_piece(name))
                self._waited = 0
            return []
        strays = self._strays()
        # A stray that is still on the dragon may yet roll onto its back.
        grounded = [name for name in strays if self._is_grounded(name)]
        rising = self._pincher.state.z < self._hover_mm and not withdrawal.done
        if rising or (not world.at_rest(grounded) and self._waited < _MAX_WAIT_TICKS):
            return []
        lizards = [name for name in strays if world.layout.by_name[name].kind == LIZARD]
        eggs = [name for name in strays if name not in lizards]
        again, waiting = (lizards, eggs) if self._by_hand else (lizards + eggs, [])
        if not self._reason and (refused := tuple(filter(self._has_moved, waiting))):
            fallen = len(set(refused).intersection(grounded))
            self._reason = _strayed(fallen, len(refused) - fallen)
            self._showing_ticks = _SHOW_STRAYS_TICKS
            return [Event(kind="strayed", text=self._reason, pieces=refused)]
        if again and self._rounds < _ROUNDS:
            self._to_lay, self._rounds = again, self._rounds + 1
        else:
            self.placed = Placed(world.snapshot(without=strays), tuple(waiting), tuple(again), self._reason)
        return []

    def _has_moved(self, name: str) -> bool:
        start = self._start[self._world.layout.rows[name], :3]
        return math.dist(self._world.pose_of(name)[:3], start) > _MOVED_MM

    def _is_grounded(self, name: str) -> bool:
        return self._world.pose_of(name)[2] < 1.5 * self._world.layout.shape_of(name).reach()

    def _strays(self) -> list[str]:
        places = self._world.poses[[self._world.layout.rows[name] for name in self._pieces]]
        on_the_back = self._back.outwardness(places) <= 1
        return [name for name, on in zip(self._pieces, on_the_back, strict=True) if not on]
