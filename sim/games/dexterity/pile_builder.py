"""Builds the pile by simulation, and brings it to a rest that survives being rebuilt."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.core.game import SetupObserver
from sim.engine.geometry import Array, Pose, compose, from_degrees, pose, rotate
from sim.engine.layout import Layout, Snapshot, ticks
from sim.engine.limbs import Beads, beads_of
from sim.engine.rest import REST_TICKS
from sim.engine.world import World
from sim.errors import PileError
from sim.games.dreaming_dragon.pile import (
    MAX_RESETTLINGS,
    Back,
    DragonContacts,
    DragonPile,
    Rebuilder,
    resettle,
)
from sim.games.dreaming_dragon.schema import BACK, EGG, LIZARD

_BETWEEN_DROPS = 1  # A piece is dropped at every tick.
_PAUSE_TICKS = ticks(0.1)  # After the pile has been still for this long, more pieces may be laid on it.
_MAX_SETTLING = ticks(3)
_MOST_DROPS = 12  # The builder gives up once one piece has fallen off this many times.
# A pile that comes to rest at full friction is on the edge of slipping, and creeps. Built with this
# fraction of it, as if patted down, every contact is left with some grip in hand.
_BUILDING_FRICTION = 0.6
# Eggs that slip through to the bare back are laid again, but there may be too few lizards to hold them.
_EGG_ROUNDS = 6


_DROP_MM = 0.3
_LIZARD_TRIES = 16  # The lowest of these tries is taken, so more of them make a flatter pile.
# A lizard is rolled and pitched by up to these angles, so that its legs and tail dip into the hooks below.
_TILT_DEG = (50, 25)
_OUTERMOST = 0.95  # Pieces are laid within this fraction of the back's radius.
_EGG_HEADINGS = 6
_SIFTING = 6  # A first, rough test of a try uses one bead in this many.
_CELL_MM = 2.0
_UNMOVED_MM = 0.3  # A piece's heights are mapped again once any part of it has moved farther than this.
_SAFE_NEST_MM = 2.5  # A hollow is safe if an egg must climb this far to get out.


class PileBuilder:
    """Drops lizards and eggs onto the dragon one by one, and puts back any that fall off."""

    def __init__(
        self, rebuilder: Rebuilder, rng: np.random.Generator, watch: SetupObserver | None = None
    ) -> None:
        self._rebuilder = rebuilder
        self._layout = layout = rebuilder.layout
        self._rng = rng
        self._watch = watch
        self.settling_ticks = 0  # This counts the ticks spent in waiting for the pile to come to rest.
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
            world.wake()  # Pieces that slept while others were laid on them must take up the load.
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

    def _lay(self, world: World, planner: "DropPlanner", names: Collection[str]) -> None:
        """Set pieces down and let the pile settle. Each piece that leaves the back is set down again."""
        still_ticks = _PAUSE_TICKS if names else REST_TICKS
        world.remove(*names, wake=False)
        waiting, drops = deque(names), Counter[str]()
        since_a_drop = _BETWEEN_DROPS
        while True:
            # Strays are caught at the edge, since a fall would force short substeps on the whole pile.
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


class DropPlanner:
    """Plans where to release each piece: a lizard low on the pile, an egg in a hollow."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self._world = world
        self._rng = rng
        self._back = Back.of(world.layout.shapes[BACK])
        # These are the hollows that each egg has been laid in.
        self._nests: defaultdict[str, list[Array]] = defaultdict(list)
        # For each piece and size of ball, these are the piece's beads and the ball's heights on them.
        self._maps: dict[tuple[str, float], tuple[Array, Array]] = {}

    def for_piece(self, name: str) -> Pose:
        """Return the pose from which to drop a piece, just above the pile as it lies."""
        geometry = DragonPile(self._world)
        shape = self._world.layout.shape_of(name)
        beads = beads_of(shape)
        beads = beads._replace(centres=rotate(shape.lying, beads.centres))
        if self._world.layout.by_name[name].kind == EGG:
            nest = self._nest(geometry, float(beads.radii.max()), failed=self._nests[name])
            self._nests[name].append(nest)
            headings = self._rng.uniform(0, 180) + np.linspace(0, 180, _EGG_HEADINGS, endpoint=False)
            rotations = [from_degrees(0, 0, heading) for heading in headings]
            places = np.tile(nest, (_EGG_HEADINGS, 1))
            centres = rotate(np.array(rotations)[:, None], beads.centres)
        else:
            angles = self._rng.uniform(-1, 1, size=(_LIZARD_TRIES, 3)) * (*_TILT_DEG, 180)
            rotations = [from_degrees(*each) for each in angles.tolist()]
            centres = rotate(np.array(rotations)[:, None], beads.centres)
            places = self._within_the_rim(centres)
        centres[..., :2] += places[:, None]
        best, height = self._lowest(geometry, centres, beads.radii)
        return pose((*places[best], height + _DROP_MM), compose(rotations[best], shape.lying))

    @cached_property
    def _cells(self) -> Array:
        """The middle of each cell of a grid over the back."""
        return _cells_over(self._back)

    @cached_property
    def _outwardness(self) -> Array:
        return self._back.outwardness(self._cells)

    @cached_property
    def _ground(self) -> Array:
        layout = self._world.layout
        fixed = tuple(
            (layout.shape_of(name), layout.by_name[name].fixed_at) for name in sorted(layout.fixed_names)
        )
        return _ground_of(_Terrain((layout.physics.engine, fixed), layout))

    def _cell_of(self, points: Array) -> NDArray[np.intp]:
        cell = np.rint((points[..., :2] + self._back.half_axes) / _CELL_MM)
        return np.asarray(np.clip(cell, 0, np.array(self._ground.shape) - 1), dtype=np.intp)

    def _lowest(self, geometry: DragonPile, tries: Array, radii: Array) -> tuple[int, float]:
        """Return which of several placings of some beads can be lowered the farthest, and to what height."""
        cells = self._cell_of(tries)
        # The margin covers the slope of the rim across a cell and under a bead.
        on_dragon = (self._ground[cells[..., 0], cells[..., 1]] + 1.25 * radii - tries[..., 2]).max(axis=1)
        best, lowest = 0, math.inf
        for index in np.argsort(on_dragon).tolist():
            if on_dragon[index] >= lowest:
                break
            # A few beads are enough to rule most tries out, and are quicker to place.
            if geometry.lift_to_clear(Beads(tries[index, ::_SIFTING], radii[::_SIFTING])) < lowest:
                height = max(float(on_dragon[index]), geometry.lift_to_clear(Beads(tries[index], radii)))
                if height < lowest:
                    best, lowest = index, height
        return best, lowest

    def _within_the_rim(self, tries: Array) -> Array:
        """Return a random place for each try's beads, drawn inwards until they lie inside the rim."""
        bearings, fractions = self._rng.uniform(size=(2, len(tries), 1)) * [[[math.tau]], [[1]]]
        outermost = (
            self._back.half_axes * np.sqrt(fractions) * np.hstack([np.cos(bearings), np.sin(bearings)])
        )
        # How far each bead can go that way, as a root of the quadratic for its distance from the middle.
        way, own = outermost[:, None] / self._back.half_axes, tries[..., :2] / self._back.half_axes
        a, b, c = np.vecdot(way, way), np.vecdot(way, own), np.vecdot(own, own) - _OUTERMOST**2
        room = (np.sqrt(np.maximum(b * b - a * c, 0)) - b) / a
        places: Array = outermost * np.clip(room.min(axis=1, keepdims=True), 0, 1)
        return places

    def _nest(self, geometry: DragonPile, radius: float, failed: list[Array]) -> Array:
        """Return the bottom of a hollow among the lizards: any that is safe, or else the deepest."""
        on_lizards, on_eggs = (self._resting_heights(geometry, radius, eggs) for eggs in (False, True))
        on_others = np.maximum(on_eggs, self._ground + radius)
        height = np.maximum(on_lizards, on_others)
        depth = _flooded(height) - height
        bottom = (height <= _lowest_neighbour(height)) & (self._outwardness < _OUTERMOST)
        merit = np.minimum(depth, _SAFE_NEST_MM) + self._rng.uniform(0, 0.5, size=depth.shape)
        merit += 10 * (bottom & (depth > 0)) + _SAFE_NEST_MM * (on_lizards >= on_others)
        for nest in failed:  # A hollow that has failed looks as good as before, and would fail again.
            merit[np.linalg.norm(self._cells - nest, axis=-1) < radius] = -np.inf
        best: Array = self._cells.reshape(-1, 2)[np.argmax(merit)]
        return best

    def _resting_heights(self, geometry: DragonPile, radius: float, eggs: bool) -> Array:
        """Return, for each cell, the height at which a ball would rest on the eggs, or on the lizards."""
        height = np.full(self._ground.shape, -np.inf)
        starts = geometry.owner.searchsorted(np.arange(len(geometry.names) + 1))
        for index in np.flatnonzero(geometry.is_egg == eggs):
            own, key = slice(starts[index], starts[index + 1]), (geometry.names[index], radius)
            centres, known = geometry.centres[own], self._maps.get(key)
            if known is None or np.abs(known[0] - centres).max() > _UNMOVED_MM:
                known = self._maps[key] = centres, self._domes(centres, geometry.radii[own] + radius)
            np.maximum(height, known[1], out=height)
        return height

    def _domes(self, centres: Array, reach: Array) -> Array:
        """Return, for each cell, the top of the highest of some spheres."""
        span = math.ceil(reach.max(initial=0) / _CELL_MM)
        # Each bead raises a dome over the square of cells round it.
        cells = self._cell_of(centres[:, None, :2] + np.arange(-span, span + 1)[:, None] * _CELL_MM)
        away = (cells * _CELL_MM - self._back.half_axes - centres[:, None, :2]) ** 2
        room = reach[:, None, None] ** 2 - away[:, :, None, 0] - away[:, None, :, 1]
        dome = np.where(room > 0, centres[:, None, None, 2] + np.sqrt(np.abs(room)), -np.inf)
        under = cells[:, :, None, 0] * self._ground.shape[1] + cells[:, None, :, 1]
        height = np.full(self._ground.size, -np.inf)
        np.maximum.at(height, under.ravel(), dome.ravel())  # This is ten times as fast on flat arrays.
        return height.reshape(self._ground.shape)


@dataclass(frozen=True)
class _Terrain:
    """A layout as a key that is equal to any other with the same fixed pieces and engine."""

    identity: Hashable
    layout: Layout = field(compare=False)


def _cells_over(back: Back) -> Array:
    x, y = (np.arange(-half, half + _CELL_MM, _CELL_MM) for half in back.half_axes)
    return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)


@lru_cache(maxsize=4)
def _ground_of(terrain: _Terrain) -> Array:
    """Return the height of the back in each cell. It takes thousands of rays, so all piles share it."""
    shape = terrain.layout.shapes[BACK]
    back, underside_mm = Back.of(shape), -shape.below()
    cells = _cells_over(back)
    # Rays that stop under the back are spared the dragon's many other parts.
    heights, on_the_back = np.full(cells.shape[:2], underside_mm), back.outwardness(cells) < 1
    with World(terrain.layout, {}) as world:
        heights[on_the_back] = DragonPile(world).ground(cells[on_the_back], underside_mm)
    return heights


def _lowest_neighbour(level: Array) -> Array:
    """Return the least of each cell and the eight round it. Beyond the grid is a sheer drop."""
    padded = np.full((level.shape[0] + 2, level.shape[1] + 2), -np.inf)
    padded[1:-1, 1:-1] = level
    rows = np.minimum(np.minimum(padded[:-2], padded[1:-1]), padded[2:])
    lowest: Array = np.minimum(np.minimum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return lowest


def _flooded(height: Array) -> Array:
    """Return the level at which water would stand in each cell, which a ball must climb to escape."""
    # Water stands no higher than it must climb on a straight way out, which leaves few rounds to do.
    level: Array = np.minimum.reduce(
        [np.maximum.accumulate(height, axis) for axis in (0, 1)]
        + [np.flip(np.maximum.accumulate(np.flip(height, axis), axis), axis) for axis in (0, 1)]
    )
    for _ in range(sum(height.shape)):
        level, before = np.maximum(height, _lowest_neighbour(level)), level
        if np.array_equal(level, before):
            break
    return level
