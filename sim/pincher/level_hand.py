"""Scripts a level pincher round a tower: tapping, pushing, pulling out, and setting on top."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from sim.engine.geometry import Array, clamped
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND
from sim.engine.pincher import LEVEL_DEG
from sim.engine.world import World
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.motion import Hand, backed
from sim.pincher.tower import Block, Tower, block_of, slipped_mm, strayed_mm

TAP_MM = 2.5  # A tap aims this far into a block, so that a hand which is a spring presses only lightly.
LOOSE_MM = 1.2  # A tap moves a loose block at least this much farther than any other.
BITE_MM = 17.0  # The jaws take this much of a block's end.
GRIPPABLE_MM = BITE_MM + 1  # An end must stick out this far to be gripped.
PUSHED_OUT_MM = GRIPPABLE_MM + 6
PULLED_CLEAR_MM = 16.0  # A block is pulled until its far end is this far from the tower.

_STAND_OFF_MM = 12.0
_SIDE_ROOM_MM = 2.5  # Each open jaw stands this far from the block.
_TRAVEL_MM_S, _CARRY_MM_S, _TAP_MM_S = 260.0, 150.0, 30.0
# A block is set down with its end this far out, so that the jaws miss a neighbour. If it were much farther
# out, its other end would fall short of the last block beneath, and could catch on that block's edge.
_LEFT_OUT_MM = BITE_MM + 2
_CAUGHT_MM = 3.0  # A block that is being pushed home has caught on another once that has moved this far.
_HOVER_MM = 10.0  # A block is carried over the top with this much room.
_CLOSING_S = 0.3


def pointing_at(block: Block, depth_mm: float, gap_mm: float = 0) -> PincherCommand:
    """Return the command that puts the tips a distance past the middle of a block's end face."""
    x, y, z = (block.end - block.along * depth_mm).tolist()
    return PincherCommand(x, y, z, block.yaw_deg, gap_mm, LEVEL_DEG)


def astride(block: Block) -> PincherCommand:
    """Return the command that puts the open jaws either side of a block's end."""
    return pointing_at(block, BITE_MM, block.width_mm + 2 * _SIDE_ROOM_MM)


class LevelHand(Hand):
    """A hand that works from the side. `speed_mm_s` is how fast it moves a block that touches the tower."""

    def __init__(self, world: World, speed_mm_s: float, tremor_mm: float, rng: np.random.Generator) -> None:
        super().__init__(world, speed_mm_s, tremor_mm, rng)
        self._speed_mm_s = speed_mm_s

    def stand_off(self, tower: Tower, block: Block, to_grip: bool) -> Iterator[PincherCommand]:
        """Go round the tower, and stop just short of a block's end with the jaws open or closed."""
        goal = pointing_at(block, -_STAND_OFF_MM, astride(block).gap_mm * to_grip)
        return self._go_round(tower, goal, 0, _TRAVEL_MM_S)

    def tap(self, block: Block) -> Generator[PincherCommand, None, float]:
        """Press lightly on a block's end, from where `stand_off` stops. Return how far it went by itself."""
        start = self._world.poses
        yield from self._reach(pointing_at(block, -1), 3 * _TAP_MM_S)
        yield from self._move(pointing_at(block, TAP_MM), _TAP_MM_S)
        yield from self.wait(0.15)
        return slipped_mm(self._world, start, block.name)

    def push_out(self, block: Block) -> Iterator[PincherCommand]:
        """Push a block by this end, as hard as it takes, until one end can be gripped."""
        tower = Tower(self._world)
        if tower.sticks_out_mm(tower.farther_out(block.name)) >= GRIPPABLE_MM:
            return
        distance_mm = PUSHED_OUT_MM - tower.sticks_out_mm(block.facing(-block.along))
        if self._pincher.distance_mm(pointing_at(block, 0)) > _STAND_OFF_MM:
            yield from self.stand_off(tower, block, to_grip=False)
        yield from self._reach(pointing_at(block, 0), max(self._speed_mm_s, 2 * _TAP_MM_S))
        for command in self._move(pointing_at(block, distance_mm + block.length_mm / 2), self._speed_mm_s):
            if (block.centre - block_of(self._world, block.name).centre) @ block.along >= distance_mm:
                break
            yield command
        self._relax()

    def pull_out(self, name: str) -> Iterator[PincherCommand]:
        """Take a block by the end that sticks out more, and pull it clear."""
        tower = Tower(self._world)
        block = tower.farther_out(name)
        yield from self.stand_off(tower, block, to_grip=True)
        yield from self.take_hold(block_of(self._world, name).facing(block.along))
        yield from self.pull(block.length_mm - tower.sticks_out_mm(block) + PULLED_CLEAR_MM)

    def put_on_top(self, name: str) -> Iterator[PincherCommand]:
        """Set the block in the jaws in the first free place, or let go if it is not there."""
        if name in self._world.present and ContactGraph(self._world).at_jaws == {name}:
            tower = Tower(self._world, without=[name])
            place = tower.free_places(block_of(self._world, name))[0]
            yield from self.carry(tower, name, place)
            yield from self.set_on_top(name, place)
        yield from self.back_off()

    def back_off(self) -> Iterator[PincherCommand]:
        """Let go of whatever is held, and draw back."""
        here = self._relax()
        if here.gap_mm > 1:
            here = here._replace(gap_mm=here.gap_mm + 2 * _SIDE_ROOM_MM)
            yield from self._move(here, _TAP_MM_S)
            yield from self.wait(0.1)
        yield from self._reach(backed(here, PUSHED_OUT_MM + _STAND_OFF_MM), _CARRY_MM_S)

    def take_hold(self, block: Block) -> Iterator[PincherCommand]:
        """Close the jaws on a block's end, from where `stand_off` stops."""
        yield from self._reach(astride(block), 3 * _TAP_MM_S)
        yield from self._move(astride(block)._replace(gap_mm=0), _TAP_MM_S)
        yield from self.wait(_CLOSING_S)

    def pull(self, distance_mm: float) -> Iterator[PincherCommand]:
        """Draw the pincher back along its axis."""
        return self._reach(backed(PincherCommand(*self._aim), distance_mm), self._speed_mm_s)

    def follow(self, goal: PincherCommand) -> PincherCommand:
        """Aim straight at a goal, as a person does who drags."""
        self._aim = goal
        return self._trembling()

    def carry(self, tower: Tower, name: str, place: Block) -> Iterator[PincherCommand]:
        """Carry the held block round the tower and hold it over a place, with its end sticking out."""
        speed = max(_CARRY_MM_S, self._speed_mm_s)
        hover_mm = tower.top_mm + place.height_mm / 2 + _HOVER_MM
        beside = backed(self._holding_at(name, place, hover_mm), place.length_mm)
        yield from self._go_round(tower, beside, place.length_mm, speed)
        # The block may have shifted in the jaws on the way.
        yield from self._reach(self._holding_at(name, place, hover_mm), speed)

    def set_on_top(self, name: str, place: Block) -> Iterator[PincherCommand]:
        """Lower the block that `carry` has brought, let go, and push it home."""
        place = place.facing(np.array(self._pincher.state.axis))
        down = self._holding_at(name, place, place.centre[2] - 1)
        yield from self._reach(down, self._speed_mm_s)
        opened = self._relax()._replace(gap_mm=astride(place).gap_mm)
        yield from self._move(opened, _TAP_MM_S)
        yield from self.wait(0.15)
        yield from self._reach(backed(opened, BITE_MM + 4), 3 * _TAP_MM_S)
        yield from self._move(backed(opened, BITE_MM + 4)._replace(gap_mm=0), _TAP_MM_S)
        yield from self.wait(0.4)
        block = block_of(self._world, name).facing(place.along)
        if math.dist(block.centre, place.centre) > place.length_mm / 2:
            return
        yield from self._reach(pointing_at(block, 0), 3 * _TAP_MM_S)
        start, home = (
            self._world.poses,
            pointing_at(block, float((block.centre - place.centre) @ place.along)),
        )
        for command in self._reach(home, self._speed_mm_s):
            if strayed_mm(self._world, start, name) > _CAUGHT_MM:
                break
            yield command

    def _holding_at(self, name: str, place: Block, height_mm: float) -> PincherCommand:
        """Return the command that holds a block at a height over a place, given how it lies in the jaws.

        A neighbour would be in the jaws' way, so the block's end is left sticking out.
        """
        now = self._pincher.state
        held, place = (each.facing(np.array(now.axis)) for each in (block_of(self._world, name), place))
        ahead, aside = np.array([held.along, held.across]) @ (now.tip - held.centre)
        x, y, _ = (place.centre + place.along * (ahead + _LEFT_OUT_MM) + place.across * aside).tolist()
        yaw_deg = now.yaw_deg + math.remainder(place.yaw_deg - held.yaw_deg, 360)
        return PincherCommand(x, y, float(height_mm + now.z - held.centre[2]), yaw_deg, 0, LEVEL_DEG)

    def _go_round(
        self, tower: Tower, goal: PincherCommand, load_mm: float, speed_mm_s: float
    ) -> Iterator[PincherCommand]:
        """Back away from the tower, circle it until the pincher points at a goal, and go straight in."""
        start = PincherCommand(*self._aim)
        (out, side), (goal_out, goal_side) = _stance(start, tower.middle), _stance(goal, tower.middle)
        turn_deg = math.remainder(goal.yaw_deg - start.yaw_deg, 360)
        # Along one face there is no corner to clear.
        is_one_face = abs(turn_deg) < 5 and not load_mm
        faces = (each.reach_mm(np.array(goal.axis)) for each in tower.blocks.values())
        clear = max(faces) - tower.middle @ goal.axis if is_one_face else tower.radius_mm + load_mm
        clear = float(clear) + _STAND_OFF_MM / 2
        if out < clear:
            yield from self._reach(backed(start, clear - out), speed_mm_s)
        out = max(out, clear)
        wide = clamped(out, clear, max(goal_out, clear))
        way_mm = math.hypot(math.radians(turn_deg) * wide, goal_side - side, goal.z - start.z, out - wide)
        steps = math.ceil(way_mm / min(speed_mm_s, self._top_speed_mm_s) * TICKS_PER_SECOND)
        stances = np.linspace(
            (start.yaw_deg, out, side, start.z),
            (start.yaw_deg + turn_deg, wide, goal_side, goal.z),
            steps + 2,
        )
        for yaw_deg, out, side, z in stances[1:].tolist():
            cosine, sine = math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))
            x, y = tower.middle[0] + out * cosine - side * sine, tower.middle[1] + out * sine + side * cosine
            yield self.follow(PincherCommand(float(x), float(y), z, yaw_deg, goal.gap_mm, LEVEL_DEG))
        yield from self._reach(PincherCommand(*self._aim), speed_mm_s)
        yield from self._reach(goal, min(speed_mm_s, _CARRY_MM_S))


def transfer_commands(world: World, block: Block, speed_mm_s: float) -> Iterator[PincherCommand]:
    """Script a program's whole attempt: push a block by this end, pull it out, and set it on top.

    The hand has no tremor. It tries again until the referee ends the attempt.
    """
    hand = LevelHand(world, speed_mm_s, 0, np.random.default_rng(0))
    while True:
        yield from hand.push_out(block_of(world, block.name).facing(block.along))
        yield from hand.pull_out(block.name)
        yield from hand.put_on_top(block.name)


def _stance(command: PincherCommand, middle: Array) -> tuple[float, float]:
    """Return how far the tips are from a point: along the pincher's axis, and to the left of it."""
    (x, y, _), (east, north) = command.axis, np.subtract(command.tip, middle)[:2].tolist()
    return east * x + north * y, north * x - east * y
