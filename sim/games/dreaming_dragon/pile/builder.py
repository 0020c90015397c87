"""Builds the pile by simulation, and brings it to a rest that survives being rebuilt."""

from collections import Counter, deque
from collections.abc import Collection

import numpy as np

from sim.core.game import SetupObserver
from sim.engine.layout import Snapshot, ticks
from sim.engine.rest import REST_TICKS
from sim.engine.world import World
from sim.errors import PileError
from sim.games.dreaming_dragon.pile.contacts import DragonContacts
from sim.games.dreaming_dragon.pile.drop_planner import DropPlanner
from sim.games.dreaming_dragon.pile.geometry import Back
from sim.games.dreaming_dragon.pile.rebuilding import MAX_RESETTLINGS, Rebuilder, resettle
from sim.games.dreaming_dragon.schema import BACK, EGG, LIZARD

_BETWEEN_DROPS = 1  # tick
_PAUSE_TICKS = ticks(0.1)  # of stillness, after which more pieces may be laid on the last
_MAX_SETTLING = ticks(3)
_MOST_DROPS = 12  # of one piece that goes on falling off
# A pile that comes to rest at full friction is on the edge of slipping, and creeps. Built with this
# fraction of it, as if patted down, every contact is left with some grip in hand.
_BUILDING_FRICTION = 0.6
_EGG_ROUNDS = 6  # of lifting eggs from the bare back onto lizards; there may be too few of those


class PileBuilder:
    """Drops lizards and eggs onto the dragon one by one, and puts back any that fall off."""

    def __init__(
        self, rebuilder: Rebuilder, rng: np.random.Generator, watch: SetupObserver | None = None
    ) -> None:
        self._rebuilder = rebuilder
        self._layout = layout = rebuilder.layout
        self._rng = rng
        self._watch = watch
        self.settling_ticks = 0  # spent so far in waiting for the pile to come to rest
        self._back = Back.of(layout.shapes[BACK])

    def build(self, without: Collection[str] = ()) -> Snapshot:
        """Lay the lizards on the dragon, then the eggs on the lizards, except any that are named.

        Raises:
            PileError: saying how many fitted, when pieces go on falling off.
        """
        slippery = {
            name: material.replace(friction=material.friction * _BUILDING_FRICTION)
            for name, material in self._layout.materials.items()
        }
        with World(self._layout.replace(materials=slippery), {}) as world:
            planner = DropPlanner(world, self._rng)
            self._lay(world, planner, self._layout.names(LIZARD))
            eggs = waiting = [egg for egg in self._layout.names(EGG) if egg not in without]
            for _ in range(_EGG_ROUNDS):
                self._lay(world, planner, waiting)
                if not (waiting := [egg for egg in eggs if self._slipped_through(world, egg)]):
                    break
            world.wake()  # so that pieces which slept while others were laid on them take up the load
            self._lay(world, planner, ())
            pile = world.snapshot()
        return self._steadied(pile)

    def _steadied(self, pile: Snapshot) -> Snapshot:
        """Return the pile once it stands being rebuilt at its full friction, putting back what falls."""
        for _ in range(MAX_RESETTLINGS):
            if self._rebuilder.stands(pile):
                break
            with World(self._layout, {}) as world:
                for _ in resettle(world, pile):
                    if self._watch:
                        self._watch(world.poses)
                self._lay(world, DropPlanner(world, self._rng), ())
                pile = world.snapshot()
        return pile

    def _slipped_through(self, world: World, egg: str) -> bool:
        return BACK in DragonContacts(world).touching(egg)

    def _lay(self, world: World, planner: DropPlanner, names: Collection[str]) -> None:
        """Set pieces down and let the pile settle. Each piece that leaves the back is set down again."""
        still_ticks = _PAUSE_TICKS if names else REST_TICKS
        world.remove(*names, wake=False)
        waiting, drops = deque(names), Counter[str]()
        since_a_drop = _BETWEEN_DROPS
        while True:
            # They are caught at the edge, since a fall would need short substeps of the whole pile.
            strays = self._off_the_back(world)
            world.remove(*strays, wake=False)
            waiting += strays
            if waiting and since_a_drop >= _BETWEEN_DROPS:
                name, since_a_drop = waiting.popleft(), 0
                if drops[name] == _MOST_DROPS:
                    raise PileError(self._shortfall(set(world.present)))
                drops[name] += 1
                world.place(name, planner.for_piece(name))
            elif not waiting and (world.at_rest(for_ticks=still_ticks) or since_a_drop > _MAX_SETTLING):
                return
            self._tick(world)
            since_a_drop += 1
            self.settling_ticks += not waiting

    def _off_the_back(self, world: World) -> list[str]:
        outside = self._back.outwardness(world.poses[: len(self._layout.moving)]) > 1
        return [self._layout.moving[row].name for row in np.flatnonzero(outside)]

    def _tick(self, world: World) -> None:
        world.tick()
        if self._watch:
            self._watch(world.poses)

    def _shortfall(self, on_the_back: set[str]) -> str:
        def fitted(kind: str) -> str:
            names = self._layout.names(kind)
            return f"{len(on_the_back.intersection(names))} of {len(names)} {kind}s"

        return (
            f"The dragon cannot hold this pile: {fitted(LIZARD)} and {fitted(EGG)} fitted. "
            "Raise dragon.back_width_mm, dragon.back_depth_mm or the friction, "
            "or lower dragon.crown_mm, lizards.count or eggs.count (--eggs)."
        )
