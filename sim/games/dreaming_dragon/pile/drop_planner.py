"""Chooses where a careful hand would set each piece down on the pile."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sim.core.pincher.limbs import Beads, beads_of
from sim.engine.geometry import Array, Pose, Quaternion, compose, from_degrees, pose, rotate
from sim.engine.world import World
from sim.games.dreaming_dragon.pile.geometry import Back, DragonPile
from sim.games.dreaming_dragon.schema import BACK, EGG

_DROP_MM = 0.3
_LIZARD_TRIES = 16  # the lowest wins, so more tries make a flatter pile
_TILT_DEG = (50, 25)  # at most, in roll and pitch: tilted, legs and tails dip into the hooks below
_OUTERMOST = 0.95  # the fraction of the back that a lizard is laid within
_EGG_HEADINGS = 6
_CELL_MM = 2.0
_SAFE_NEST_MM = 2.5  # how far an egg should have to climb to get out


class DropPlanner:
    """Plans where to release each piece: a lizard low on the pile, an egg in a hollow."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self._world = world
        self._rng = rng
        self._back = Back.of(world.layout.shapes[BACK])

    def for_piece(self, name: str) -> Pose:
        """Return the pose from which to drop a piece, just above the pile as it lies."""
        geometry = DragonPile(self._world)
        shape = self._world.layout.shape_of(name)
        beads = Beads(rotate(shape.lying, beads_of(shape).centres), beads_of(shape).radii)
        if self._world.layout.by_name[name].kind == EGG:
            nest = self._nest(geometry, float(beads.radii.max()))
            first = self._rng.uniform(0, 180)
            tries = [
                (nest, from_degrees(0, 0, first + 180 * step / _EGG_HEADINGS))
                for step in range(_EGG_HEADINGS)
            ]
        else:
            tries = [self._within_the_rim(beads) for _ in range(_LIZARD_TRIES)]
        lowest = min((self._lowered(geometry, beads, *where) for where in tries), key=lambda at: at[2])
        return pose(lowest[:3], compose(lowest[3:], shape.lying))

    @cached_property
    def _cells(self) -> Array:
        """The middle of each cell of a grid over the back."""
        x, y = (np.arange(-half, half + _CELL_MM, _CELL_MM) for half in self._back.half_axes)
        return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)

    @cached_property
    def _ground(self) -> Array:
        return DragonPile(self._world).ground(self._cells.reshape(-1, 2)).reshape(self._cells.shape[:2])

    def _cell_of(self, points: Array) -> NDArray[np.intp]:
        cell = np.rint((points[..., :2] + self._back.half_axes) / _CELL_MM)
        return np.asarray(np.clip(cell, 0, np.array(self._ground.shape) - 1), dtype=np.intp)

    def _lowered(self, geometry: DragonPile, beads: Beads, place: Array, rotation: Quaternion) -> Pose:
        """Return the pose in which a piece, lowered at this place, is just clear of what is below."""
        centres = rotate(rotation, beads.centres) + np.array([*place, 0])
        x, y = self._cell_of(centres).T
        # The margin covers the slope of the rim across a cell and under a bead.
        on_dragon = float((self._ground[x, y] + 1.25 * beads.radii - centres[:, 2]).max())
        on_pieces = geometry.lift_to_clear(Beads(centres, beads.radii))
        return pose((*place, max(on_dragon, on_pieces) + _DROP_MM), rotation)

    def _within_the_rim(self, beads: Beads) -> tuple[Array, Quaternion]:
        """Return a random place and rotation, drawn inwards until the lizard lies inside the rim."""
        bearing, fraction, heading = self._rng.uniform(size=3)
        place = (
            self._back.half_axes
            * math.sqrt(fraction)
            * (math.cos(math.tau * bearing), math.sin(math.tau * bearing))
        )
        places = np.linspace(place, (0, 0), 24)
        roll, pitch = self._rng.uniform(-1, 1, size=2) * _TILT_DEG
        rotation = from_degrees(roll, pitch, 360 * heading)
        outline = rotate(rotation, beads.centres)[:, :2]
        inside = self._back.outwardness(places[:, None] + outline).max(axis=1) < _OUTERMOST
        return places[np.argmax(inside) if inside.any() else -1], rotation

    def _nest(self, geometry: DragonPile, radius: float) -> Array:
        """Return the bottom of a hollow among the lizards: any that is safe, or else the deepest."""
        on_lizards, on_eggs = (self._resting_heights(geometry, radius, eggs) for eggs in (False, True))
        on_others = np.maximum(on_eggs, self._ground + radius)
        height = np.maximum(on_lizards, on_others)
        depth = _flooded(height) - height
        bottom = (height <= _lowest_neighbour(height)) & (self._back.outwardness(self._cells) < _OUTERMOST)
        merit = np.minimum(depth, _SAFE_NEST_MM) + self._rng.uniform(0, 0.5, size=depth.shape)
        merit += 10 * (bottom & (depth > 0)) + _SAFE_NEST_MM * (on_lizards >= on_others)
        nest: Array = self._cells.reshape(-1, 2)[np.argmax(merit)]
        return nest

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
