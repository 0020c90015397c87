"""What a player can see of a tower: its layers, the ends that stick out, and the free places on top."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array, Pose, clamped, rotate
from sim.engine.shapes import Shape
from sim.engine.world import World

SPACING_MM = 1.5  # Blocks of one layer are set this far apart.


class Block(NamedTuple):
    """A piece as the box round it, seen from one of its two ends."""

    name: str
    centre: Array
    along: Array  # This is the level unit vector from the centre towards that end.
    length_mm: float
    width_mm: float
    height_mm: float

    @classmethod
    def of(cls, name: str, shape: Shape, at: Pose) -> "Block":
        """Measure a piece, whose length is the longer of its two most level sides."""
        low, high = np.array(shape.bounds)
        axes, sides = rotate(at[3:], np.eye(3)), high - low
        upright = int(np.abs(axes[:, 2]).argmax())
        short, long = sorted({0, 1, 2} - {upright}, key=sides.__getitem__)
        x, y, _ = axes[long]
        along = np.array([x, y, 0]) / math.hypot(x, y)
        return cls(name, at[:3] + (low + high) / 2 @ axes, along, *sides[[long, short, upright]].tolist())

    @property
    def end(self) -> Array:
        """The middle of the end face."""
        return self.centre + self.along * self.length_mm / 2

    @property
    def across(self) -> Array:
        """The level unit vector to the left of `along`."""
        return np.array([-self.along[1], self.along[0], 0])

    @property
    def yaw_deg(self) -> float:
        """The heading of a level pincher that points at the end face."""
        return math.degrees(math.atan2(self.along[1], self.along[0]))

    @property
    def per_layer(self) -> int:
        """The number of blocks like this one that make a square layer."""
        return max(round(self.length_mm / (self.width_mm + SPACING_MM)), 1)

    def facing(self, direction: Array) -> "Block":
        """Return the block as seen from the end that lies more nearly in a direction."""
        return self if self.along @ direction >= 0 else self._replace(along=-self.along)

    def reach_mm(self, direction: Array) -> float:
        """Return how far the block extends from the origin in a level direction."""
        sides = abs(self.along @ direction) * self.length_mm + abs(self.across @ direction) * self.width_mm
        return float(self.centre @ direction + sides / 2)


def block_of(world: World, name: str) -> Block:
    """Return a piece as it lies."""
    return Block.of(name, world.layout.shape_of(name), world.pose_of(name))


def slipped_mm(world: World, before: Array, name: str) -> float:
    """Return how much farther a piece has gone since some poses than any other piece has."""
    row = world.layout.rows[name]
    return math.dist(world.poses[row, :3], before[row, :3]) - strayed_mm(world, before, name)


def strayed_mm(world: World, before: Array, but: str) -> float:
    """Return the farthest that any piece but one has gone since some poses."""
    shifts = (world.poses - before)[: len(world.layout.moving), :3]
    shifts[world.layout.rows[but]] = 0
    return math.sqrt(np.fmax.reduce(np.vecdot(shifts, shifts)))


class Tower:
    """The moving pieces of a world at one tick, as layers of blocks."""

    def __init__(self, world: World, without: Collection[str] = ()) -> None:
        self.blocks = {name: block_of(world, name) for name in world.present if name not in without}
        self.layers: list[list[Block]] = []  # They go from the bottom up.
        for block in sorted(self.blocks.values(), key=lambda block: block.centre[2]):
            if not self.layers or block.centre[2] - self.layers[-1][0].centre[2] > block.height_mm / 2:
                self.layers.append([])
            self.layers[-1].append(block)
        self._levels = {block.name: level for level, layer in enumerate(self.layers) for block in layer}

    @cached_property
    def middle(self) -> Array:
        """The point on the table under the tower's middle."""
        middle: Array = np.median([block.centre for block in self.blocks.values()], axis=0) * (1, 1, 0)
        return middle

    @cached_property
    def radius_mm(self) -> float:
        """No block reaches farther than this from the middle."""
        return max(
            math.dist(block.centre[:2], self.middle[:2]) + math.hypot(block.length_mm, block.width_mm) / 2
            for block in self.blocks.values()
        )

    @property
    def top_mm(self) -> float:
        """The height of the highest block's top."""
        return max(float(block.centre[2]) + block.height_mm / 2 for block in self.layers[-1])

    def takeable(self) -> list[str]:
        """Return the blocks that may be taken: all but the top layer and, until that is full, the next."""
        barred = 1 if len(self.layers) < 3 or self._is_full(-1) else 2
        return [block.name for layer in self.layers[:-barred] for block in layer]

    def layer_of(self, name: str) -> int:
        """Return the number of a block's layer, from 0 at the bottom."""
        return self._levels[name]

    def is_on_top(self, name: str) -> bool:
        """Say whether a block lies in the top layer."""
        return self._levels[name] == len(self.layers) - 1

    def is_spare(self, name: str) -> bool:
        """Say whether the rest of a block's layer would still lie under the middle of the next layer."""
        block, level = self.blocks[name], self._levels[name]
        others = [each for each in self.layers[level] if each.name != name]
        above = [each.centre for layer in self.layers[level + 1 : level + 2] for each in layer]
        middle = np.mean(above or [block.centre], axis=0)
        return all(
            any(each.reach_mm(way) > middle @ way + block.width_mm / 8 for each in others)
            for way in (block.across, -block.across)
        )

    def sticks_out_mm(self, block: Block) -> float:
        """Return how far a block's end reaches past the others in its layer and the two beside it."""
        level = self._levels[block.name]
        near = (each for layer in self.layers[max(level - 1, 0) : level + 2] for each in layer)
        others = (each.reach_mm(block.along) for each in near if each.name != block.name)
        return block.reach_mm(block.along) - max(others, default=-math.inf)

    def farther_out(self, name: str) -> Block:
        """Return a block as seen from the end that sticks out more."""
        block = self.blocks[name]
        return max(block, block.facing(-block.along), key=self.sticks_out_mm)

    def free_places(self, block: Block) -> list[Block]:
        """Return a block as it would lie in each free place on top, which is a new layer if that is full."""
        top = self.layers[-1]
        base, begun = (top, []) if len(self.layers) < 2 or self._is_full(-1) else (self.layers[-2], top)
        first, count = base[0], base[0].per_layer
        middle = np.mean([each.centre for each in base], axis=0)
        middle[2] = max(each.centre[2] + each.height_mm / 2 for each in base) + block.height_mm / 2
        way, pitch_mm = first.along, block.width_mm + SPACING_MM
        taken_mm = np.array([(each.centre - middle) @ way for each in begun])
        free_mm = [pitch_mm * (place - (count - 1) / 2) for place in range(count)]
        for offset_mm in taken_mm:
            free_mm.remove(min(free_mm, key=lambda free: abs(free - offset_mm)))
        places = []
        for offset_mm in free_mm:  # A place gives way to a neighbour that was not set true.
            least = taken_mm[taken_mm < offset_mm].max(initial=-np.inf) + pitch_mm
            most = taken_mm[taken_mm > offset_mm].min(initial=np.inf) - pitch_mm
            offset_mm = clamped(offset_mm, least, most) if least <= most else (least + most) / 2
            places.append(block._replace(centre=middle + way * offset_mm, along=first.across))
        # A place beside the others comes first, since one between two of them is a tight fit.
        return sorted(places, key=lambda place: sum(math.dist(place.centre, each.centre) for each in begun))

    def sighted(self, eye: Array, direction: Array) -> Block | None:
        """Return the first block on a line of sight, as seen from its end that is nearer to the eye."""
        blocks = list(self.blocks.values())
        frames = np.array([(block.along, block.across, (0, 0, 1)) for block in blocks])
        starts = np.vecdot(frames, (eye - np.array([block.centre for block in blocks]))[:, None])
        halves, ways = np.array([block[3:] for block in blocks]) / 2, frames @ direction
        ways[ways == 0] = 1e-9
        first, last = np.sort([(-halves - starts) / ways, (halves - starts) / ways], axis=0)
        depths = np.where(first.max(axis=1) < last.min(axis=1), first.max(axis=1), np.inf)
        nearest = blocks[depths.argmin()]
        return nearest.facing(eye - nearest.centre) if 0 < depths.min() < np.inf else None

    def _is_full(self, level: int) -> bool:
        return len(self.layers[level]) >= self.layers[level][0].per_layer
