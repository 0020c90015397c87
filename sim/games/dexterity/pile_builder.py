"""Builds the pile by simulation, and brings it to a rest that survives being rebuilt."""

import math
from collections import Counter, deque
from collections.abc import Collection, Mapping

import numpy as np

from sim.core.game import SetupObserver
from sim.core.metrics import TravelGauge
from sim.engine.geometry import Pose
from sim.engine.layout import Snapshot, ticks
from sim.engine.rest import REST_TICKS
from sim.engine.world import World
from sim.errors import PileError
from sim.games.dexterity import wording
from sim.games.dexterity.drop_planner import DropPlanner
from sim.games.dexterity.pile import MAX_RESETTLINGS, Rebuilder
from sim.spelling import listed

_PAUSE_TICKS = ticks(0.1)  # After the pile has been still for this long, more pieces may be laid on it.
_MAX_SETTLING_TICKS = ticks(3)
_MOST_DROPS = 12  # The builder gives up once one piece has fallen off this many times.
# A pile that comes to rest at full friction is on the edge of slipping, and creeps. Built with this
# fraction of it, as if patted down, every contact is left with some grip in hand.
_BUILDING_FRICTION = 0.6
# Round pieces that slip through to the base are laid again, but there may be too few others to hold them.
_NESTING_ROUNDS = 6

_UPSET_MM = 20.0  # A placed piece that the dealing has moved this far has been knocked over.


class PileBuilder:
    """Puts the placed pieces down, deals the rest one by one, and puts back any that fall off."""

    def __init__(
        self, rebuilder: Rebuilder, rng: np.random.Generator, watch: SetupObserver | None = None
    ) -> None:
        self._rebuilder = rebuilder
        self._arena, self._layout = rebuilder.arena, rebuilder.layout
        self._rng = rng
        self._watch = watch
        self.settling_ticks = 0  # This counts the ticks spent in waiting for the pile to come to rest.
        self._dealt = [name for deal in self._arena.deals for name in deal.pieces]
        self._dealt_rows = np.array([self._layout.rows[name] for name in self._dealt], dtype=int)

    def build(self, without: Collection[str] = ()) -> Snapshot:
        """Return the pile at rest, with all its pieces but any dealt ones that are named.

        Raises:
            PileError: if dealt pieces go on falling off, or a placed one falls.
        """
        placed = self._arena.placed(self._rng)
        self._refuse_fallen(placed, "start below")
        pile = self._steadied(self._heaped(placed, without) if self._dealt else placed)
        self._refuse_fallen({name: pile.get(name) for name in placed}, "come to rest below")
        return pile

    def _refuse_fallen(self, placed: Mapping[str, Pose | None], how: str) -> None:
        level_mm = self._arena.book.keys.fallen_below_mm
        heights = {name: at[2] if at else -math.inf for name, at in placed.items()}
        if gone := [name for name, height in heights.items() if height < 0]:
            raise PileError(
                f"Pieces start off the table, or fall off it: {wording.few(gone)}. Change position_mm."
            )
        if level_mm and (low := [name for name, height in heights.items() if height < level_mm]):
            raise PileError(
                f"Pieces {how} rules.fallen_below_mm, and so have fallen already: {wording.few(low)}. Lower "
                f"that key under {min(heights.values()):.3g}, or raise their position_mm or their base."
            )

    def _heaped(self, placed: Snapshot, without: Collection[str]) -> Snapshot:
        """Return the placed pieces with each kind dealt on to them in turn."""
        slippery = {
            name: material.replace(friction=material.friction * _BUILDING_FRICTION)
            for name, material in self._layout.materials.items()
        }
        with World(self._layout.replace(materials=slippery), placed) as world:
            planner = DropPlanner(self._arena, world, self._rng)
            for deal in self._arena.deals:
                pieces = waiting = [name for name in deal.pieces if name not in without]
                for _ in range(_NESTING_ROUNDS if deal.is_round and world.present else 1):
                    self._lay(world, planner, waiting)
                    if not (waiting := [name for name in pieces if self._is_on_the_base(world, name)]):
                        break
            world.wake()  # Pieces that slept while others were laid on them must take up the load.
            self._lay(world, planner, ())
            return world.snapshot()

    def _steadied(self, pile: Snapshot) -> Snapshot:
        """Return the pile once it stands being rebuilt at its full friction, putting back what falls."""
        for _ in range(MAX_RESETTLINGS):
            if self._rebuilder.stands(pile):
                break
            with World(self._layout, {}) as world:
                for _ in self._rebuilder.resettle(world, pile):
                    if self._watch:
                        self._watch(world.poses)
                self._lay(world, DropPlanner(self._arena, world, self._rng), ())
                pile = world.snapshot()
        return pile

    def _is_on_the_base(self, world: World, name: str) -> bool:
        return not self._arena.base.isdisjoint(world.touching(name))

    def _lay(self, world: World, planner: DropPlanner, names: Collection[str]) -> None:
        """Set a piece down at each tick, and let the pile settle. A piece that strays is set down again."""
        still_ticks = _PAUSE_TICKS if names else REST_TICKS
        world.remove(*names, wake=False)
        waiting, drops = deque(names), Counter[str]()
        ticks_since_drop = 1
        while True:
            # Strays are caught at the edge, since a fall would force short substeps on the whole pile.
            strays = self._strays(world)
            world.remove(*strays, wake=False)
            waiting += strays
            if waiting:
                name, ticks_since_drop = waiting.popleft(), 0
                if drops[name] == _MOST_DROPS:
                    raise PileError(self._shortfall(world))
                drops[name] += 1
                world.place(name, planner.for_piece(name))
            elif world.at_rest(for_ticks=still_ticks) or ticks_since_drop > _MAX_SETTLING_TICKS:
                return
            self._tick(world)
            ticks_since_drop += 1
            self.settling_ticks += not waiting

    def _strays(self, world: World) -> list[str]:
        """Return the dealt pieces that are outside the oval, or low enough to have fallen."""
        poses = world.poses[self._dealt_rows]
        astray = self._arena.oval.outwardness(poses) > 1
        astray |= poses[:, 2] < (self._arena.book.keys.fallen_below_mm or 0)
        return [self._dealt[index] for index in np.flatnonzero(astray)]

    def _tick(self, world: World) -> None:
        world.tick()
        if self._watch:
            self._watch(world.poses)

    def _shortfall(self, world: World) -> str:
        """Return why the heap cannot be built: it upsets a placed piece, or it does not fit."""
        present, placed = set(world.present), self._arena.placed()
        start = world.poses.copy()
        for name, at in placed.items():
            start[self._layout.rows[name]] = at
        travels_mm = TravelGauge(self._layout).travel_mm(start, world.poses)
        if upset := [name for name in placed if travels_mm[self._layout.rows[name]] > _UPSET_MM]:
            return (
                f"Dealing the heap upsets placed pieces: {wording.few(upset)}. Set fixed = true on them, "
                "lower heap.size_mm, or place every piece yourself."
            )
        kinds, deals = self._arena.book.kind_of, (deal.pieces for deal in self._arena.deals if deal.pieces)
        fitted = [f"{len(present & {*each})} of {len(each)} {kinds[each[0]].noun.many}" for each in deals]
        return self._arena.no_room(listed(fitted))
