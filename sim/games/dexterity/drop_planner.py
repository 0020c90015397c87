"""Chooses where each piece is released as a heap is dealt."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, Pose, compose, from_degrees, pose, rotate
from sim.engine.limbs import Beads, beads_of
from sim.engine.world import World
from sim.games.dexterity.pile import Arena, Pile

_DROP_MM = 0.3
_OUTERMOST = 0.95  # Round pieces are laid within this fraction of the oval's radius.
_HEADINGS = 6
_SIFTING = 6  # A first, rough test of a try uses one bead in this many.
_CELL_MM = 2.0
_UNMOVED_MM = 0.3  # A piece's heights are mapped again once any part of it has moved farther than this.
_SAFE_NEST_MM = 2.5  # A hollow is safe if a ball must climb this far to get out.


class DropPlanner:
    """Plans where to release each piece: a round one in a hollow, and any other low on the pile."""

    def __init__(self, arena: Arena, world: World, rng: np.random.Generator) -> None:
        self._arena, self._oval = arena, arena.oval
        self._world = world
        self._rng = rng
        self._round = {name for deal in arena.deals if deal.is_round for name in deal.pieces}
        self._dealings = {name: deal.dealing for deal in arena.deals for name in deal.pieces}
        # These are the hollows that each round piece has been laid in.
        self._nests: defaultdict[str, list[Array]] = defaultdict(list)
        # For each piece and size of ball, these are the piece's beads and the ball's heights on them.
        self._maps: dict[tuple[str, float], tuple[Array, Array]] = {}

    def for_piece(self, name: str) -> Pose:
        """Return the pose from which to drop a piece, just above the pile as it lies."""
        geometry = self._arena.survey(self._world)
        shape = self._world.layout.shape_of(name)
        beads = beads_of(shape)
        beads = beads._replace(centres=rotate(shape.lying, beads.centres))
        if name in self._round:
            nest = self._nest(geometry, float(beads.radii.max()), failed=self._nests[name])
            self._nests[name].append(nest)
            headings = self._rng.uniform(0, 180) + np.linspace(0, 180, _HEADINGS, endpoint=False)
            rotations = [from_degrees(0, 0, heading) for heading in headings]
            places = np.tile(nest, (_HEADINGS, 1))
            centres = rotate(np.array(rotations)[:, None], beads.centres)
        else:
            how = self._dealings[name]
            angles = self._rng.uniform(-1, 1, size=(how.tries, 3)) * (how.lean_deg, how.lean_deg / 2, 180)
            rotations = [from_degrees(*each) for each in angles.tolist()]
            centres = rotate(np.array(rotations)[:, None], beads.centres)
            places = self._oval.centre + self._within(how.spread, centres)
        centres[..., :2] += places[:, None]
        best, height = self._lowest(geometry, centres, beads.radii)
        return pose((*places[best], height + _DROP_MM), compose(rotations[best], shape.lying))

    @cached_property
    def _cells(self) -> Array:
        """The middle of each cell of a grid over the oval."""
        return _cells_over(self._arena)

    @cached_property
    def _outwardness(self) -> Array:
        return self._oval.outwardness(self._cells)

    @cached_property
    def _ground(self) -> Array:
        layout = self._world.layout
        fixed = tuple(
            (layout.shape_of(name), layout.by_name[name].fixed_at) for name in sorted(layout.fixed_names)
        )
        heap = [layout.shape_of(deal.pieces[0]) for deal in self._arena.deals if deal.pieces]
        grid = (*self._corner.tolist(), *self._cells.shape)
        return _ground_of(
            _Terrain((type(self._arena), layout.physics.engine, fixed, grid, *heap), self._arena)
        )

    @cached_property
    def _corner(self) -> Array:
        """The middle of the grid's first cell."""
        corner: Array = self._cells[0, 0]
        return corner

    def _cell_of(self, points: Array) -> NDArray[np.intp]:
        cell = np.rint((points[..., :2] - self._corner) / _CELL_MM)
        return np.asarray(np.clip(cell, 0, np.array(self._ground.shape) - 1), dtype=np.intp)

    def _lowest(self, geometry: Pile, tries: Array, radii: Array) -> tuple[int, float]:
        """Return which of several placings of some beads can be lowered the farthest, and to what height."""
        cells = self._cell_of(tries)
        # The margin covers the slope of the rim across a cell and under a bead.
        on_base = (self._ground[cells[..., 0], cells[..., 1]] + 1.25 * radii - tries[..., 2]).max(axis=1)
        best, lowest = 0, math.inf
        for index in np.argsort(on_base).tolist():
            if on_base[index] >= lowest:
                break
            # A few beads are enough to rule most tries out, and are quicker to place.
            if geometry.lift_to_clear(Beads(tries[index, ::_SIFTING], radii[::_SIFTING])) < lowest:
                height = max(float(on_base[index]), geometry.lift_to_clear(Beads(tries[index], radii)))
                if height < lowest:
                    best, lowest = index, height
        return best, lowest

    def _within(self, spread: float, tries: Array) -> Array:
        """Return a random offset for each try's beads, at which they lie within a fraction of the oval."""
        bearings, fractions = self._rng.uniform(size=(2, len(tries), 1)) * [[[math.tau]], [[1]]]
        outermost = (
            self._oval.half_axes * np.sqrt(fractions) * np.hstack([np.cos(bearings), np.sin(bearings)])
        )
        # How far each bead can go that way, as a root of the quadratic for its distance from the middle.
        way, own = outermost[:, None] / self._oval.half_axes, tries[..., :2] / self._oval.half_axes
        a, b, c = np.vecdot(way, way), np.vecdot(way, own), np.vecdot(own, own) - spread**2
        room = (np.sqrt(np.maximum(b * b - a * c, 0)) - b) / a
        places: Array = outermost * np.clip(room.min(axis=1, keepdims=True), 0, 1)
        return places

    def _nest(self, geometry: Pile, radius: float, failed: list[Array]) -> Array:
        """Return the bottom of a hollow in the pile: any that is safe, or else the deepest."""
        on_heap, on_balls = (self._resting_heights(geometry, radius, balls) for balls in (False, True))
        on_others = np.maximum(on_balls, self._ground + radius)
        height = np.maximum(on_heap, on_others)
        depth = _flooded(height) - height
        bottom = (height <= _lowest_neighbour(height)) & (self._outwardness < _OUTERMOST)
        merit = np.minimum(depth, _SAFE_NEST_MM) + self._rng.uniform(0, 0.5, size=depth.shape)
        merit += 10 * (bottom & (depth > 0)) + _SAFE_NEST_MM * (on_heap >= on_others)
        for nest in failed:  # A hollow that has failed looks as good as before, and would fail again.
            merit[np.linalg.norm(self._cells - nest, axis=-1) < radius] = -np.inf
        best: Array = self._cells.reshape(-1, 2)[np.argmax(merit)]
        return best

    def _resting_heights(self, geometry: Pile, radius: float, balls: bool) -> Array:
        """Return, for each cell, the height at which a ball would rest on the balls, or on the rest."""
        height = np.full(self._ground.shape, -np.inf)
        starts = geometry.owner.searchsorted(np.arange(len(geometry.names) + 1))
        for index in (at for at, name in enumerate(geometry.names) if (name in self._round) == balls):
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
        away = (cells * _CELL_MM + self._corner - centres[:, None, :2]) ** 2
        room = reach[:, None, None] ** 2 - away[:, :, None, 0] - away[:, None, :, 1]
        dome = np.where(room > 0, centres[:, None, None, 2] + np.sqrt(np.abs(room)), -np.inf)
        under = cells[:, :, None, 0] * self._ground.shape[1] + cells[:, None, :, 1]
        height = np.full(self._ground.size, -np.inf)
        np.maximum.at(height, under.ravel(), dome.ravel())  # This is ten times as fast on flat arrays.
        return height.reshape(self._ground.shape)


@dataclass(frozen=True)
class _Terrain:
    """An arena as a key that is equal to any other with the same map of the ground."""

    identity: Hashable
    arena: Arena = field(compare=False)


def _cells_over(arena: Arena) -> Array:
    x, y = (np.arange(-half, half + _CELL_MM, _CELL_MM) for half in arena.dealing_half_axes)
    cells: Array = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1) + arena.oval.centre
    return cells


@lru_cache(maxsize=4)
def _ground_of(terrain: _Terrain) -> Array:
    """Return the height of the base in each cell. It takes thousands of rays, so all piles share it."""
    with World(terrain.arena.layout, {}) as world:
        return terrain.arena.ground_map(world, _cells_over(terrain.arena), _CELL_MM)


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
