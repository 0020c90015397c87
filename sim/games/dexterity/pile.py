"""The pile: where it lies, its geometry, what has fallen off it, and rebuilding it between moves."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.core.metrics import TravelGauge
from sim.engine.geometry import Array, transform
from sim.engine.layout import TABLE, Layout, Snapshot, ticks
from sim.engine.limbs import beads_of
from sim.engine.world import World
from sim.games.dexterity.rules import Rulebook
from sim.games.dexterity.schema import Dealing
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.pile_geometry import PileGeometry
from sim.pincher.tower import Tower

_BELOW_TABLE_MM = -15.0
_OVER_THE_EDGE = 1.05  # In the lab, a piece has spilt once it is this many times as far out as the oval.

EVENLY = Dealing()

SETTLING_MM = 1.0  # No piece may move farther than this unseen.
MAX_RESETTLINGS = 4  # A pile that shifts whenever it is rebuilt is settled this many times at most.

# A pile that goes less far than this between two glances, rotation included, is at rest.
_GLANCE_TICKS, _UNMOVED_MM = 3, 0.05
_MAX_SETTLING_TICKS = ticks(3)


class Oval(NamedTuple):
    """The oval within which a pile lies, seen from above."""

    centre: Array
    half_axes: Array

    def outwardness(self, points: Array) -> Array:
        """Return how far out each point is: 0 in the middle and 1 at the edge."""
        fraction: Array = np.linalg.norm((points[..., :2] - self.centre) / self.half_axes, axis=-1)
        return fraction


class Deal(NamedTuple):
    """The pieces of one kind that are dealt into the heap."""

    pieces: tuple[str, ...]
    is_round: bool  # A round piece is laid in a hollow, and any other as `dealing` says.
    dealing: Dealing = EVENLY


class Contacts(ContactGraph):
    """What touches what at one tick, and so what has fallen."""

    def __init__(self, world: World, fallen_below_mm: float | None = None) -> None:
        super().__init__(world)
        self._fallen_below_mm = fallen_below_mm

    def fallen(self, held: Collection[str] = ()) -> set[str]:
        """Return the pieces that have left the table, or have landed too low and are not in hand."""
        fallen = self.off_the_table()
        if self._fallen_below_mm and (low := self._below(self._fallen_below_mm) - fallen):
            fallen |= set(filter(self.touching, low.difference(held, self.carried())))
        return fallen

    def off_the_table(self) -> set[str]:
        """Return the pieces that have gone over the table's edge."""
        return self._below(_BELOW_TABLE_MM)

    def recovered(self, fallen: Collection[str]) -> set[str]:
        """Return those of some fallen pieces that have bounced or rolled back up."""
        if not self._fallen_below_mm:
            return set()
        return set(fallen).intersection(self._world.present) - self._below(self._fallen_below_mm)

    def _below(self, height_mm: float) -> set[str]:
        world, moving = self._world, self._world.layout.moving
        return {moving[row].name for row in (world.poses[: len(moving), 2] < height_mm).nonzero()[0]}


class Arena(ABC):
    """A game's pieces and rules, with the place where its pile lies. Each way of writing a scene has one."""

    def __init__(self, layout: Layout, book: Rulebook, oval: Oval, deals: tuple[Deal, ...]) -> None:
        self.layout = layout
        self.book = book
        self.oval = oval
        self.deals = deals

    @cached_property
    def base(self) -> frozenset[str]:
        """The fixed pieces on which the pile may lie."""
        return self.layout.fixed_names

    @cached_property
    def base_corners(self) -> Array:
        """Points whose bounding box is that of the base, apart from the table."""
        pieces = (self.layout.by_name[name] for name in sorted(self.base - {TABLE}))
        corners = (
            transform(each.fixed_at, self.layout.shapes[each.shape].corners())
            for each in pieces
            if each.fixed_at
        )
        return np.vstack([[*self.oval.centre, 0], *corners])

    @cached_property
    def crest_mm(self) -> float:
        """The height of the top of the base."""
        return float(self.base_corners[:, 2].max())

    @cached_property
    def dealing_half_axes(self) -> Array:
        """How far from the oval's middle any part of a piece may be when it is dealt."""
        reach = max(self.layout.shape_of(deal.pieces[0]).reach() for deal in self.deals)
        half_axes: Array = np.maximum(self.oval.half_axes, reach) + self._thickest_mm
        return half_axes

    @cached_property
    def _thickest_mm(self) -> float:
        return max(float(beads_of(self.layout.shape_of(deal.pieces[0])).radii.max()) for deal in self.deals)

    def placed(self, rng: np.random.Generator | None = None) -> Snapshot:
        """Return the poses of the loose pieces that are not dealt into a heap. `rng` shuffles a tower."""
        return {}

    @abstractmethod
    def no_room(self, fitted: str) -> str:
        """Return why the heap cannot be built and which keys to change, given how many pieces fitted."""

    def survey(self, world: World) -> "Pile":
        """Return the geometry of the pile as it lies."""
        return Pile(world, self)

    def contacts(self, world: World) -> Contacts:
        """Return what touches what in a world, and so what has fallen."""
        return Contacts(world, self.book.keys.fallen_below_mm)

    def ground_map(self, world: World, cells: Array, cell_mm: float) -> Array:
        """Return, for each cell of a grid, a height above which a dealt piece is clear of the base."""
        heights = self.survey(world).ground(cells.reshape(-1, 2)).reshape(cells.shape[:2])
        # A piece is as wide as its thickest bead, so a wall that near counts too.
        span = math.ceil(self._thickest_mm / cell_mm)
        for axis in (0, 1):
            padded = np.pad(heights, [(span * (axis == each),) * 2 for each in (0, 1)], mode="edge")
            heights = np.lib.stride_tricks.sliding_window_view(padded, 2 * span + 1, axis).max(axis=-1)
        return heights

    def fall_gauge(self, start: Array) -> Callable[[Array], Array]:
        """Return a function that gives each piece's progress towards falling, from 0 at the start to 1.

        With no `fallen_below_mm`, a piece has fallen once it has spilt out of the oval.
        """
        count, outwardness = len(self.layout.moving), self.oval.outwardness
        if level_mm := self.book.keys.fallen_below_mm:
            heights = start[:count, 2]
            return lambda poses: (heights - poses[:count, 2]) / np.maximum(heights - level_mm, 1)
        before = outwardness(start[:count])
        room = _OVER_THE_EDGE * np.maximum(before, 1) - before
        return lambda poses: (outwardness(poses[:count]) - before) / room


class Pile(PileGeometry):
    """The loose pieces of a game, at one tick."""

    def __init__(self, world: World, arena: Arena) -> None:
        kinds = [kind.key for kind in arena.book.kinds if kind.take is not None]
        super().__init__(world, kinds, arena.crest_mm)
        self.arena = arena
        self.oval = arena.oval
        if arena.book.is_tower and self.names:
            self.is_target &= np.isin(self.names, Tower(world).takeable())


class Rebuilder:
    """Makes the world that a move starts in.

    A new world has none of the old one's contact forces, so a pile on the edge of slipping may shift in it.
    Whoever ends a move asks `stands` first, and lets such a pile shift in view.
    """

    def __init__(self, arena: Arena, layout: Layout | None = None) -> None:
        self.arena = arena
        self.layout = layout or arena.layout
        self._gauge = TravelGauge(self.layout)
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
        world = World(self.layout, snapshot)
        world.take_weight()
        return world

    def steadied(self, snapshot: Snapshot) -> Snapshot:
        """Return a pile once it has shifted until it stands, without whatever fell off it meanwhile."""
        for _attempt in range(MAX_RESETTLINGS):
            if self.stands(snapshot):
                break
            with World(self.layout, {}) as world:
                *_, fallen = self.resettle(world, snapshot)
                snapshot = world.snapshot(without=fallen)
        return snapshot

    def resettle(self, world: World, snapshot: Snapshot) -> Iterator[set[str]]:
        """Rebuild a world in place and run it until it rests. Yield all that has fallen, after each tick."""
        world.rebuild(snapshot)
        world.take_weight()
        for _ in range(_MAX_SETTLING_TICKS):
            world.tick()
            yield (fallen := self.arena.contacts(world).fallen())
            if world.at_rest(ignoring=fallen):
                return

    def _settled(self, snapshot: Snapshot) -> World | None:
        world = World(self.layout, snapshot)
        start = world.poses
        world.take_weight()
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
