"""Rebuilds the pile between moves, so that nothing but settling happens out of sight."""

from collections.abc import Iterator

import numpy as np

from sim.engine.layout import Layout, Snapshot, ticks
from sim.engine.world import World
from sim.games.dreaming_dragon.pile.contacts import DragonContacts

SETTLING_MM = 1.0  # the farthest that a piece may move unseen
MAX_RESETTLINGS = 4  # in a row, of a pile that goes on shifting whenever it is rebuilt

_MAX_SETTLING_TICKS = ticks(3)


class Rebuilder:
    """Makes the world that a move starts in.

    A new world has none of the old one's contact forces, so a pile on the edge of slipping may shift in it.
    Whoever ends a move asks `stands` first, and lets such a pile shift in view.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._ready: tuple[Snapshot, World] | None = None  # kept only to save building it twice

    def stands(self, snapshot: Snapshot) -> bool:
        """Say whether a pile comes to rest in a new world with no more than settling."""
        world = self._settled(snapshot)
        self._ready = (snapshot, world) if world else None
        return world is not None

    def world_for(self, snapshot: Snapshot) -> World:
        """Return a new world of the pile, at rest and asleep, or else as it was left and awake."""
        ready, self._ready = self._ready, None
        if world := ready[1] if ready and ready[0] == snapshot else self._settled(snapshot):
            world.sleep()
            return world
        return _preloaded(World(self.layout, snapshot))

    def _settled(self, snapshot: Snapshot) -> World | None:
        world = World(self.layout, snapshot)
        start = world.poses
        _preloaded(world)
        for _ in range(_MAX_SETTLING_TICKS):
            world.tick()
            moved_mm = np.fmax.reduce(np.linalg.norm((world.poses - start)[:, :3], axis=1), initial=0)
            if moved_mm > SETTLING_MM:
                break
            if world.at_rest():
                return world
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
