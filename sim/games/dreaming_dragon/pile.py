"""Builds the pile by simulation, and brings it to a rest that survives being rebuilt."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from sim.engine.layout import Layout, Snapshot, ticks
from sim.engine.world import REST_TICKS, World
from sim.errors import PileError
from sim.games.dreaming_dragon.contacts import Contacts
from sim.games.dreaming_dragon.spots import Spots
from sim.games.game import Watcher
from sim.scene.resolve import EGG, LIZARD

_BETWEEN_DROPS = ticks(0.07)
_MAX_SETTLING = ticks(3)
_ROUNDS = 12  # of putting fallen pieces back
_SEATING_STEPS = 12
_REBUILDS = 8
_PROOF_TICKS = ticks(1.0)  # a new pile must be still for this long


class PileBuilder:
    def __init__(self, layout: Layout, rng: np.random.Generator, watch: Watcher | None = None) -> None:
        self._layout = layout
        self._rng = rng
        self._watch = watch

    def build(self) -> Snapshot:
        """Lay the lizards on the dragon, then the eggs on the lizards.

        Raises:
            PileError: saying how many fitted, when pieces go on falling off.
        """
        with World(self._layout, {}) as world:
            self._lay(world, self._layout.names(LIZARD), REST_TICKS)
            self._lay(world, self._layout.names(EGG), _PROOF_TICKS)
            return world.snapshot()

    def steady(self, snapshot: Snapshot) -> tuple[Snapshot, World]:
        """A snapshot like this one whose rebuilt world stays at rest, and that world.

        Whatever a rebuild shakes off is put back, so that no player is charged for it.
        """
        for rebuilds_left in reversed(range(_REBUILDS)):
            with ExitStack() as cleanup:
                world = cleanup.enter_context(World(self._layout, snapshot))
                if ease_in(world) or not rebuilds_left:
                    cleanup.pop_all()
                    break
                self._lay(world, (), REST_TICKS, insist=False)
                snapshot = world.snapshot()
        return snapshot, world

    def _lay(self, world: World, names: Sequence[str], still_for: int, insist: bool = True) -> None:
        spots = Spots(world, self._rng)
        for _ in range(_ROUNDS):
            for name in names:
                world.place(name, spots.for_piece(name))
                for _ in range(_BETWEEN_DROPS):
                    self._tick(world)
            fallen = self._settle(world, still_for)
            if not fallen:
                return
            names = sorted(fallen, key=self._layout.rows.__getitem__)
            if insist:
                for name in names:
                    world.remove(name)
        if insist:
            raise PileError(self._shortfall(world))

    def _settle(self, world: World, still_for: int) -> set[str]:
        """Run until the pile is still or the wait is up, and return the pieces that are off the back."""
        fallen: set[str] = set()
        for _ in range(_MAX_SETTLING):
            self._tick(world)
            fallen |= self._astray(world)
            if world.at_rest(fallen, REST_TICKS if fallen else still_for):
                break
        return fallen

    def _astray(self, world: World) -> set[str]:
        return Contacts(world).fallen()

    def _tick(self, world: World) -> None:
        world.tick()
        if self._watch:
            self._watch(world.poses)

    def _shortfall(self, world: World) -> str:
        def fitted(kind: str) -> str:
            names = self._layout.names(kind)
            return f"{len(set(names) & set(world.present))} of {len(names)} {kind}s"

        return (
            f"The dragon cannot hold this pile: {fitted(LIZARD)} and {fitted(EGG)} fitted. "
            "Raise dragon.back_width_mm, dragon.back_depth_mm or the friction, "
            "or lower lizards.count or eggs.count (--eggs)."
        )


def ease_in(world: World) -> bool:
    """Let a newly built pile take its own weight, and put it to sleep. Says whether it stayed at rest."""
    world.seat(_SEATING_STEPS)
    for _ in range(2 * REST_TICKS):
        world.tick()
        if world.at_rest():
            break
    stayed = world.at_rest() and not Contacts(world).fallen()
    world.sleep()
    return stayed
