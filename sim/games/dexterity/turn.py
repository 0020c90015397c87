"""One player's turn, from handing over the pincher to the next checkpoint."""

import math
from collections.abc import Callable, Iterator

from sim.core.inputs import Input
from sim.core.records import Checkpoint, Event
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Snapshot
from sim.engine.pincher import LEVEL_DEG
from sim.engine.world import World
from sim.games.dexterity import rules, wording
from sim.games.dexterity.pile import MAX_RESETTLINGS, Arena, Rebuilder
from sim.games.dexterity.referee import Referee
from sim.games.dexterity.rules import Attempt, State
from sim.games.dexterity.tower_referee import TowerReferee
from sim.pincher.motion import backed

# These are the bearings of the seats, anticlockwise from the X axis, for 1 to 4 players.
SEAT_BEARINGS_DEG = {1: (190,), 2: (190, 350), 3: (140, 40, 340), 4: (140, 40, 340, 200)}
_START_OUT_MM = 110.0
_START_ABOVE_MM = 25.0


def hand_over_the_pincher(arena: Arena, state: State, world: World) -> None:
    """Add the pincher to the world, above the pile or beside the tower, on the mover's side."""
    bearing = math.radians(SEAT_BEARINGS_DEG[len(state.seats)][state.mover])
    x, y = arena.oval.centre.tolist()
    x, y = x + _START_OUT_MM * math.cos(bearing), y + _START_OUT_MM * math.sin(bearing)
    top_mm = arena.survey(world).top_mm
    start = PincherCommand(x, y, top_mm + _START_ABOVE_MM, 90, 10)
    if arena.book.is_tower:
        start = PincherCommand(x, y, top_mm / 2, math.degrees(bearing), 0, LEVEL_DEG)
        start = backed(start, max(arena.oval.half_axes.max() + _START_ABOVE_MM - _START_OUT_MM, 0))
    world.add_pincher(start.rounded())


class Turn:
    """An attempt to lift a target, watched by the referee. `conclude` makes the next checkpoint."""

    def __init__(
        self,
        state: State,
        world: World,
        rebuilder: Rebuilder,
        conclude: Callable[[State, Snapshot], Checkpoint],
    ) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self._state, self._arena, self._book = state, rebuilder.arena, rebuilder.arena.book
        hand_over_the_pincher(self._arena, state, world)
        self._referee = (TowerReferee if self._book.is_tower else Referee)(self._arena, world)
        self._rebuilder, self._conclude = rebuilder, conclude
        self._aftermath: Iterator[list[Event]] | None = None

    @property
    def accepts_input(self) -> bool:
        """Whether the attempt is still going on."""
        return self._referee.ending is None

    @property
    def under_way(self) -> bool:
        """Whether the pincher has touched anything but the table."""
        return self.world.touched or not self.accepts_input

    def tick(self, given: Input | None) -> list[Event]:
        """Advance the attempt by one tick. Once the pile is at rest again, score it and set `result`."""
        if self._aftermath:
            return next(self._aftermath)
        events = self._referee.tick(given if isinstance(given, PincherCommand) else None)
        if self._referee.attempt:
            self._aftermath = self._settle(self._referee.attempt)
            events += next(self._aftermath)
        return events

    def _settle(self, attempt: Attempt) -> Iterator[list[Event]]:
        """Yield each tick's events until the turn is scored, which is at once unless the pile is teetering.

        What falls from a teetering pile counts against the player who left it so, and not the next one.
        """
        for _ in range(MAX_RESETTLINGS):
            after, pile = self._outcome(attempt)
            if after.over or self._rebuilder.stands(pile):
                break
            yield []
            for fallen in self._rebuilder.resettle(self.world, pile):
                fresh = tuple(sorted(fallen.intersection(pile).difference(attempt.fallen)))
                attempt = attempt.replace(fallen=attempt.fallen + fresh)
                text = wording.fell(self._book, attempt.fallen) if fresh else ""
                yield [Event(kind="fell", text=text, pieces=fresh)] if fresh else []
        yield self._finish(attempt)

    def _outcome(self, attempt: Attempt) -> tuple[State, Snapshot]:
        after = rules.apply(self._book, self._state, attempt)
        if after.loser is not None:  # The wreck stays on the table for all to see.
            return after, self.world.snapshot(without=self._arena.contacts(self.world).off_the_table())
        return after, self.world.snapshot(without=attempt.fallen + self._book.targets * after.over)

    def _finish(self, attempt: Attempt) -> list[Event]:
        after, pile = self._outcome(attempt)
        self.result = self._conclude(after, pile)
        mover = self._state.seats[self._state.mover]
        events = [Event(kind="turn", text=wording.outcome(self._book, mover.name, attempt))]
        if after.over:
            events.append(Event(kind="over", text=wording.verdict(after)))
        return events
