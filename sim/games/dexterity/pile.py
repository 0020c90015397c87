"""The pile on the dragon's back: its geometry, what has fallen off it, and rebuilding it between moves."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from sim.core.metrics import TravelGauge
from sim.engine.geometry import Array
from sim.engine.layout import TABLE, Layout, Snapshot, ticks
from sim.engine.shapes import Shape
from sim.engine.world import World
from sim.games.dreaming_dragon.schema import BACK, DRAGON, LIZARD
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.pile_geometry import PileGeometry

_BELOW_TABLE_MM = -15.0


SETTLING_MM = 1.0  # No piece may move farther than this unseen.
MAX_RESETTLINGS = 4  # A pile that shifts whenever it is rebuilt is settled this many times at most.

# A pile that goes less far than this between two glances, rotation included, is at rest.
_GLANCE_TICKS, _UNMOVED_MM = 3, 0.05
_MAX_SETTLING_TICKS = ticks(3)


class Back(NamedTuple):
    """The oval of the dragon's back, by the outside of its rim."""

    half_axes: Array
    crest_mm: float

    @classmethod
    def of(cls, shape: Shape) -> "Back":
        """Measure the back from its collider."""
        low, high = shape.bounds
        return cls(np.abs([low[:2], high[:2]]).max(axis=0), high[2])

    def outwardness(self, points: Array) -> Array:
        """Return how far out each point is, seen from above: 0 in the middle and 1 at the edge."""
        fraction: Array = np.linalg.norm(points[..., :2] / self.half_axes, axis=-1)
        return fraction


class DragonPile(PileGeometry):
    """The lizards and eggs on the dragon's back, at one tick."""

    def __init__(self, world: World) -> None:
        self.back = Back.of(world.layout.shapes[BACK])
        super().__init__(world, LIZARD, self.back.crest_mm)
        self.is_egg = ~self.is_target


class DragonContacts(ContactGraph):
    """What touches what at one tick, and so what has fallen."""

    def fallen(self, held: Collection[str] = ()) -> set[str]:
        """Return the pieces that have left the table, or lie on it with no link to the back or the jaws."""
        world = self._world
        moving = world.layout.moving
        fallen = {moving[row].name for row in (world.poses[: len(moving), 2] < _BELOW_TABLE_MM).nonzero()[0]}
        grounded = self.touching(TABLE) - self._not_pieces
        for name in grounded.difference(held):
            heap = self._chained([name], unless_touching={BACK, *held})
            fallen |= heap & grounded
            # One that is lodged on the dragon is still on it, though it touches the fallen.
            for other in heap - grounded:
                fallen |= self._chained([other], unless_touching={DRAGON}, stopping_at=grounded)
        return fallen


class Rebuilder:
    """Makes the world that a move starts in.

    A new world has none of the old one's contact forces, so a pile on the edge of slipping may shift in it.
    Whoever ends a move asks `stands` first, and lets such a pile shift in view.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._gauge = TravelGauge(layout)
        # The world that `stands` has built is kept, to save building it twice.
        self._ready: tuple[Snapshot, World] | None = None

    def stands(self, snapshot: Snapshot) -> bool:
        """Say whether a pile comes to rest in a new world without any piece moving over SETTLING_MM."""
        world = self._settled(snapshot)
        self._ready = (snapshot, world) if world else None
        return world is not None

    def world_for(self, snapshot: Snapshot) -> World:
        """Return a new world of the pile. It is asleep if the pile stands, and otherwise awake."""
        ready, self._ready = self._ready, None
        if world := ready[1] if ready and ready[0] == snapshot else self._settled(snapshot):
            world.sleep()
            return world
        return _preloaded(World(self.layout, snapshot))

    def steadied(self, snapshot: Snapshot) -> Snapshot:
        """Return a pile once it has shifted until it stands, without whatever fell off it meanwhile."""
        for _attempt in range(MAX_RESETTLINGS):
            if self.stands(snapshot):
                break
            with World(self.layout, {}) as world:
                *_, fallen = resettle(world, snapshot)
                snapshot = world.snapshot(without=fallen)
        return snapshot

    def _settled(self, snapshot: Snapshot) -> World | None:
        world = World(self.layout, snapshot)
        start = world.poses
        _preloaded(world)
        glanced = world.poses
        for tick in range(1, _MAX_SETTLING_TICKS + 1):
            world.tick()
            moved_mm = np.fmax.reduce(np.linalg.norm((world.poses - start)[:, :3], axis=1), initial=0)
            if moved_mm > SETTLING_MM:
                break
            if world.at_rest():
                return world
            if tick % _GLANCE_TICKS == 0:
                if (
                    tick > _GLANCE_TICKS
                    and np.nanmax(self._gauge.travel_mm(glanced, world.poses), initial=0) < _UNMOVED_MM
                ):
                    return world
                glanced = world.poses
        world.close()
        return None


def resettle(world: World, snapshot: Snapshot) -> Iterator[set[str]]:
    """Rebuild a world in place and run it until it rests. Yield all that has fallen, after each tick."""
    world.rebuild(snapshot)
    _preloaded(world)
    for _ in range(_MAX_SETTLING_TICKS):
        world.tick()
        yield (fallen := DragonContacts(world).fallen())
        if world.at_rest(ignoring=fallen):
            return


def _preloaded(world: World) -> World:
    world.take_weight()
    return world
