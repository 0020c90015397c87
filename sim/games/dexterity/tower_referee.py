"""Referees a turn that is played on a tower with a level pincher."""

from collections.abc import Collection

import numpy as np

from sim.core.records import Event
from sim.engine.layout import TABLE, ticks
from sim.engine.world import World
from sim.games.dexterity import wording
from sim.games.dexterity.pile import Arena, Contacts
from sim.games.dexterity.referee import Referee
from sim.games.dexterity.rules import TOWER_TURN_S, Ending
from sim.pincher.level_hand import LOOSE_MM, PULLED_CLEAR_MM
from sim.pincher.tower import Tower, block_of, slipped_mm

_FELT_TICKS = ticks(0.2)  # The tips have pressed on a block for long enough to tell whether it is loose.
_LEFT_MM = 20.0  # A block has been left once the tips are this far from its end.
_DROPPED = 1.5  # A block has fallen once it has dropped by this many times its height.


class TowerReferee(Referee):
    """Lets the player tap, push and let go as they like, until a block is out and has been put down."""

    def __init__(self, arena: Arena, world: World) -> None:
        super().__init__(arena, world)
        tower = Tower(world)
        self._may_take = set(arena.survey(world).targets)
        self._floors_mm = np.full(len(world.layout.moving), -np.inf)
        for name, block in tower.blocks.items():
            self._floors_mm[world.layout.rows[name]] = block.centre[2] - _DROPPED * block.height_mm
        self._out: str | None = None  # This block has come clear of the tower.
        self._felt: str | None = None
        self._felt_ticks = 0
        self._before_feeling = world.poses
        self._played_ticks = 0
        if not self._may_take:
            world.touched = True  # There is nothing to wait for.
            self._end(Ending.MISSED)

    def _watch_play(self, squeezing: bool, held: set[str], contacts: Contacts) -> list[Event]:
        events = self._watch_fouls(held) + self._watch_falls(self._fallen_now(held, contacts), holding=False)
        if self.ending:
            return events
        self._played_ticks += 1
        if self._played_ticks > ticks(TOWER_TURN_S):
            self._end(Ending.MISSED)
        elif self._out is None:
            events += self._feel(contacts) + self._watch_for_a_block(contacts)
        elif self._book.keys.then == "keep":
            events += self._take_away(self._out, contacts)
        elif self._has_left(self._out) and not contacts.at_jaws:
            self._end(Ending.LET_GO)
        return events

    def _warnings(self, contacts: Contacts, held: set[str]) -> list[Event]:
        return []

    def _feel(self, contacts: Contacts) -> list[Event]:
        """Say whether the block that the tips are pressing is loose, once in each press."""
        if contacts.at_jaws and self._felt not in contacts.at_jaws:
            self._felt, self._felt_ticks, self._before_feeling = min(contacts.at_jaws), 0, self._world.poses
        self._felt_ticks += 1
        if self._felt and self._felt_ticks == _FELT_TICKS and self._pincher.state.gap_mm < LOOSE_MM:
            is_loose = slipped_mm(self._world, self._before_feeling, self._felt) > LOOSE_MM
            kind = "loose" if is_loose else "tight"
            return [
                Event(kind=kind, text=wording.felt(self._book, self._felt, is_loose), pieces=(self._felt,))
            ]
        if self._felt and self._felt_ticks > _FELT_TICKS and self._has_left(self._felt, PULLED_CLEAR_MM / 2):
            self._felt = None
        return []

    def _watch_for_a_block(self, contacts: Contacts) -> list[Event]:
        if len(carried := contacts.carried() & contacts.squeezed) != 1:
            return []
        (self._out,) = carried
        self._floors_mm[self._world.layout.rows[self._out]] = -np.inf
        return [Event(kind="gripped", pieces=(self._out,))]

    def _take_away(self, name: str, contacts: Contacts) -> list[Event]:
        """Take a block out of the world once it is well clear, if it may be taken."""
        if name in self._may_take and name in contacts.squeezed:
            if self._world.pieces_within(name, PULLED_CLEAR_MM / 2):
                return []
            self._removed.append(name)
            self._world.remove(name, wake=False)
            self._end(Ending.REMOVAL)
            return [Event(kind="removed", text=wording.removed(self._book, [name], ()), pieces=(name,))]
        if self._has_left(name):
            self._end(Ending.LET_GO)
        return []

    def _has_left(self, name: str, distance_mm: float = _LEFT_MM) -> bool:
        block = block_of(self._world, name)
        beyond = np.abs(
            np.array([block.along, block.across, (0, 0, 1)]) @ (self._pincher.state.tip - block.centre)
        )
        return bool((beyond - np.array(block[3:]) / 2).max() > distance_mm)

    def _fallen_now(self, held: Collection[str], contacts: Contacts) -> set[str]:
        moving = self._world.layout.moving
        dropped = {
            moving[row].name for row in np.flatnonzero(self._world.poses[: len(moving), 2] < self._floors_mm)
        }
        if self._out in self._world.present and self._out and TABLE in contacts.touching(self._out):
            dropped.add(self._out)
        return contacts.fallen(held) | dropped.difference(held)

    def _conclude(self, ending: Ending, contacts: Contacts) -> list[Event]:
        """Score the block that came out if it now lies on top, and nothing has fallen."""
        self._fallen = sorted(self._fallen_now((), contacts))
        out, events = self._out, []
        was_put_down = ending is Ending.LET_GO and not self._fallen and self._book.keys.then == "stack"
        if was_put_down and out and out in self._may_take and Tower(self._world).is_on_top(out):
            self._removed, ending = [out], Ending.REMOVAL
            events = [Event(kind="removed", text=wording.STACKED, pieces=(out,))]
        self._report(ending, self._fallen)
        return events
