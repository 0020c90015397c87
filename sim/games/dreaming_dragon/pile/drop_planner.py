"""Chooses where a careful hand would set each piece down on the pile."""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sim.engine.geometry import Array, Pose, compose, from_degrees, pose, rotate
from sim.engine.limbs import Beads, beads_of
from sim.engine.world import World
from sim.games.dreaming_dragon.pile.geometry import Back, DragonPile
from sim.games.dreaming_dragon.schema import BACK, EGG

_DROP_MM = 0.3
_LIZARD_TRIES = 16  # the lowest wins, so more tries make a flatter pile
_TILT_DEG = (50, 25)  # at most, in roll and pitch: tilted, legs and tails dip into the hooks below
_OUTERMOST = 0.95  # the fraction of the back that a lizard is laid within
_EGG_HEADINGS = 6
_SIFTING = 6  # one bead in so many
_CELL_MM = 2.0
_SAFE_NEST_MM = 2.5  # how far an egg should have to climb to get out


class DropPlanner:
    """Plans where to release each piece: a lizard low on the pile, an egg in a hollow."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self._world = world
        self._rng = rng
        self._back = Back.of(world.layout.shapes[BACK])
        self._nests: defaultdict[str, list[Array]] = defaultdict(list)  # that each egg has been laid in

    def for_piece(self, name: str) -> Pose:
        """Return the pose from which to drop a piece, just above the pile as it lies."""
        geometry = DragonPile(self._world)
        shape = self._world.layout.shape_of(name)
        beads = Beads(rotate(shape.lying, beads_of(shape).centres), beads_of(shape).radii)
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
        x, y = (np.arange(-half, half + _CELL_MM, _CELL_MM) for half in self._back.half_axes)
        return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)

    @cached_property
    def _outwardness(self) -> Array:
        return self._back.outwardness(self._cells)

    @cached_property
    def _ground(self) -> Array:
        # Rays that stop under the back are spared the dragon's many other parts.
        underside_mm = -self._world.layout.shapes[BACK].below()
        heights, on_the_back = np.full(self._cells.shape[:2], underside_mm), self._outwardness < 1
        heights[on_the_back] = DragonPile(self._world).ground(self._cells[on_the_back], underside_mm)
        return heights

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
        for nest in failed:  # it looks as good as before, and would fail as before
            merit[np.linalg.norm(self._cells - nest, axis=-1) < radius] = -np.inf
        best: Array = self._cells.reshape(-1, 2)[np.argmax(merit)]
        return best

    def _resting_heights(self, geometry: DragonPile, radius: float, eggs: bool) -> Array:
        """Return, for each cell, the height at which a ball would rest on the eggs, or on the lizards."""
        chosen = geometry.is_egg[geometry.owner] == eggs
        centres, reach = geometry.centres[chosen], geometry.radii[chosen] + radius
        span = math.ceil(reach.max(initial=0) / _CELL_MM)
        # Each bead raises a dome over the square of cells round it.
        cells = self._cell_of(centres[:, None, :2] + np.arange(-span, span + 1)[:, None] * _CELL_MM)
        away = (cells * _CELL_MM - self._back.half_axes - centres[:, None, :2]) ** 2
        room = reach[:, None, None] ** 2 - away[:, :, None, 0] - away[:, None, :, 1]
        dome = np.where(room > 0, centres[:, None, None, 2] + np.sqrt(np.abs(room)), -np.inf)
        under = cells[:, :, None, 0] * self._ground.shape[1] + cells[:, None, :, 1]
        height = np.full(self._ground.size, -np.inf)
        np.maximum.at(height, under.ravel(), dome.ravel())  # ten times as fast on flat arrays
        return height.reshape(self._ground.shape)


def _lowest_neighbour(level: Array) -> Array:
    """Return the least of each cell and the eight round it. Beyond the grid is a sheer drop."""
    padded = np.full((level.shape[0] + 2, level.shape[1] + 2), -np.inf)
    padded[1:-1, 1:-1] = level
    rows = np.minimum(np.minimum(padded[:-2], padded[1:-1]), padded[2:])
    lowest: Array = np.minimum(np.minimum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return lowest


def _flooded(height: Array) -> Array:
    """Return the level at which water would stand in each cell, which a ball must climb to escape."""
    level = np.full_like(height, np.inf)
    for _ in range(sum(height.shape)):
        level, before = np.maximum(height, _lowest_neighbour(level)), level
        if np.array_equal(level, before):
            break
    return level
