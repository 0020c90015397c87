"""Turns what the mouse does into commands for a level pincher."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from sim.engine.inputs import PincherCommand
from sim.engine.world import World
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.controller import Drag
from sim.pincher.level_hand import GRIPPABLE_MM, PULLED_CLEAR_MM, TAP_MM, LevelHand, astride, pointing_at
from sim.pincher.motion import backed
from sim.pincher.pointer import Aim, GripPhase, Pointer
from sim.pincher.tower import Block, Tower, block_of

_SETTING_MM_S = 45.0
_DEEPEST = 0.5  # The tips follow a block into the tower by this share of its length.


class LevelController:
    """A `PointerController` for a tower.

    A press taps the block that is pointed at, and a drag in any direction pushes it. If an end sticks out,
    a press grips that and the drag pulls. Once the block is clear, the pointer chooses its place on top.
    """

    def __init__(self, world: World, may_take: Callable[[str], bool]) -> None:
        assert world.pincher, "a turn has a pincher"
        self.phase = GripPhase.HOVERING
        self.aim: Aim | None = None
        self._world, self._may_take = world, may_take
        self._hand = LevelHand(world, _SETTING_MM_S, 0, np.random.default_rng(0))
        self._command = world.pincher.state
        self._pointer = Pointer((0, 0, 0), (0, 0, -1))
        self._drag = Drag()
        self._script = self._play()

    def command(self, pointer: Pointer | None) -> PincherCommand:
        """Advance by one tick of the pointer, and return the pincher's command."""
        if pointer is not None:
            self._pointer = pointer
            self._command = next(self._script)
        return self._command

    def _play(self) -> Iterator[PincherCommand]:
        while self._pointer.pressed:  # A button still down from the last turn does not count as a press.
            yield self._command
        while True:
            self.phase = GripPhase.HOVERING
            yield from self._hover()
            self.phase = GripPhase.DESCENDING
            yield from self._act()
            self.aim = None
            yield from self._hand.back_off()
            while self._pointer.pressed:
                yield self._command

    def _hover(self) -> Iterator[PincherCommand]:
        """Keep the pincher at the block under the pointer, until a press on one that may be taken."""
        route: Iterator[PincherCommand] = iter(())
        tower, seen, going_to = Tower(self._world), None, None
        while True:
            if not self._world.asleep:
                tower, seen = Tower(self._world), None
            if self._pointer[:2] != seen:
                seen, self.aim = self._pointer[:2], self._aim_at(tower)
            if self.aim and self.aim.clear:
                if (goal := (self.aim.piece, round(self.aim.landing.yaw_deg / 45) % 8)) != going_to:
                    going_to, route = goal, self._hand.stand_off(tower, self._block(), self._grips)
                if self._pointer.pressed:
                    self._drag, self.phase = Drag(), GripPhase.DESCENDING
                    yield from self._while_dragging(route)
                    return
            yield next(route, self._command)

    def _aim_at(self, tower: Tower) -> Aim | None:
        block = tower.sighted(np.array(self._pointer.eye), np.array(self._pointer.direction))
        if block is None:
            return None
        out = tower.farther_out(block.name)
        landing = astride(out) if tower.sticks_out_mm(out) >= GRIPPABLE_MM else pointing_at(block, 0)
        return Aim(landing, block.name, self._may_take(block.name))

    @property
    def _grips(self) -> bool:
        return bool(self.aim and self.aim.landing.gap_mm)

    def _block(self) -> Block:
        assert self.aim and self.aim.piece, "the pincher is aimed at a block"
        return block_of(self._world, self.aim.piece).facing(np.array(self.aim.landing.axis))

    def _while_dragging(self, script: Iterator[PincherCommand]) -> Iterator[PincherCommand]:
        """Follow a script, and note the drag that the pincher cannot yet follow."""
        for command in script:
            self._drag.wait(self._pointer.drag_mm)
            yield command

    def _dragged_mm(self) -> float:
        return math.hypot(*self._drag.follow(self._pointer.drag_mm))

    def _act(self) -> Iterator[PincherCommand]:
        block, hand = self._block(), self._hand
        if not self._grips:
            yield from self._while_dragging(hand.tap(block))
            self.phase = GripPhase.BRUSHING
            while self._pointer.pressed:
                depth_mm = min(TAP_MM + self._dragged_mm(), _DEEPEST * block.length_mm)
                yield hand.follow(pointing_at(block, depth_mm))
            return
        if not self._pointer.pressed:
            return
        self.phase = GripPhase.CLOSING
        yield from self._while_dragging(hand.take_hold(block))
        self.phase = GripPhase.HOLDING
        way_mm = block.length_mm - Tower(self._world).sticks_out_mm(block) + PULLED_CLEAR_MM
        held, pulled_mm = astride(block)._replace(gap_mm=0), 0.0
        while self._pointer.pressed and pulled_mm < way_mm:
            pulled_mm = min(self._dragged_mm(), way_mm)
            yield hand.follow(backed(held, pulled_mm))
        # A block that is over half way out would fall if it were let go, so the hand finishes the pull.
        if way_mm - pulled_mm < block.length_mm / 2 + PULLED_CLEAR_MM:
            yield from hand.pull(way_mm - pulled_mm)
            if ContactGraph(self._world).carried() == {block.name}:
                yield from self._stack(block)

    def _stack(self, block: Block) -> Iterator[PincherCommand]:
        """Carry a block to the free place nearest to the pointer, and set it there on release."""
        self.phase = GripPhase.CARRYING
        tower = Tower(self._world, without=[block.name])
        places, chosen = tower.free_places(block), -1
        route: Iterator[PincherCommand] = iter(())
        while self._pointer.pressed or chosen < 0:
            eye, direction = np.array(self._pointer[:2])
            misses = [np.linalg.norm(np.cross(place.centre - eye, direction)) for place in places]
            if (nearest := int(np.argmin(misses))) != chosen:
                chosen, route = nearest, self._hand.carry(tower, block.name, places[nearest])
                self.aim = Aim(
                    pointing_at(places[chosen], block.length_mm / 2, block.width_mm), block.name, True
                )
            yield next(route, self._command)
        self.phase = GripPhase.LOWERING
        yield from route
        yield from self._hand.set_on_top(block.name, places[chosen])
