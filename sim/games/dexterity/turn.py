"""The two kinds of move: a turn, and a try at setting an egg on the pile."""

import math
from collections.abc import Iterator

import numpy as np

from sim.core.inputs import Input
from sim.core.records import Checkpoint, Event
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Snapshot
from sim.engine.world import World
from sim.games.dreaming_dragon import rules, wording
from sim.games.dreaming_dragon.egg_placement import EggPlacement, Placed
from sim.games.dreaming_dragon.pile import MAX_RESETTLINGS, DragonPile, Rebuilder, resettle
from sim.games.dreaming_dragon.referee import Referee
from sim.games.dreaming_dragon.rules import Attempt, State
from sim.games.dreaming_dragon.schema import EGG, LIZARD

# These are the bearings of the seats, anticlockwise from the X axis, for 1 to 4 players.
SEAT_BEARINGS_DEG = {1: (190,), 2: (190, 350), 3: (140, 40, 340), 4: (140, 40, 340, 200)}
_START_OUT_MM = 110.0
_START_ABOVE_MM = 25.0


def state_of(checkpoint: Checkpoint) -> State:
    """Return the rules' state that a checkpoint holds."""
    return State.model_validate(checkpoint.state)


def checkpoint_of(moves: int, state: State, pieces: Snapshot) -> Checkpoint:
    """Return the checkpoint for this state and these pieces, after so many moves."""
    # Older recordings have no `laying` key, and their turns must still end in the state on record.
    written = state.model_dump(mode="json", exclude=None if state.laying else {"laying"})
    return Checkpoint(moves=moves, turns=state.turns, pieces=pieces, state=written)


def _hand_over_the_pincher(state: State, world: World) -> None:
    """Add the pincher to the world, above the pile on the mover's side."""
    bearing = math.radians(SEAT_BEARINGS_DEG[len(state.seats)][state.mover])
    x, y = _START_OUT_MM * math.cos(bearing), _START_OUT_MM * math.sin(bearing)
    world.add_pincher(PincherCommand(x, y, DragonPile(world).top_mm + _START_ABOVE_MM, 90, 10).rounded())


class EggMove:
    """One try at setting an egg on the pile. It counts as a move, but not as a turn."""

    def __init__(self, moves: int, state: State, world: World, rng: np.random.Generator) -> None:
        assert state.laying, "there are eggs to lay"
        self.world = world
        self.result: Checkpoint | None = None
        self._moves, self._state = moves, state
        _hand_over_the_pincher(state, world)
        self._placing = EggPlacement(world, state.laying.waiting, rng)

    @property
    def accepts_input(self) -> bool:
        """Whether the player still has the pincher."""
        return self._placing.accepts_input

    @property
    def under_way(self) -> bool:
        """Whether the pincher has touched anything, or the remaining eggs are being laid."""
        return self.world.touched or not self.accepts_input

    def tick(self, given: Input | None) -> list[Event]:
        """Advance the placing by one tick. The last tick sets `result`, and says what was laid."""
        events = self._placing.tick(given)
        return events + self._finish(self._placing.placed) if self._placing.placed else events

    def _finish(self, placed: Placed) -> list[Event]:
        eggs = len(set(self.world.layout.names(EGG)).intersection(placed.boxed))
        after = rules.without(self._state, len(placed.boxed) - eggs, eggs)
        after = rules.with_eggs_to_lay(after, placed.waiting)
        self.result = checkpoint_of(self._moves + 1, after, placed.pile)
        return [Event(kind="laid", text=wording.laid(self._state, after, placed.reason))]


class DragonTurn:
    """One player's turn: an attempt to lift a lizard, watched by the referee."""

    def __init__(self, moves: int, state: State, world: World, rebuilder: Rebuilder) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self._moves, self._state = moves, state
        _hand_over_the_pincher(state, world)
        self._referee = Referee(world)
        self._rebuilder = rebuilder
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
            self._aftermath = self._conclude(self._referee.attempt)
            events += next(self._aftermath)
        return events

    def _conclude(self, attempt: Attempt) -> Iterator[list[Event]]:
        """Yield each tick's events until the turn is scored, which is at once unless the pile is teetering.

        What falls from a teetering pile counts against the player who left it so, and not the next one.
        """
        eggs = set(self.world.layout.names(EGG))
        for _ in range(MAX_RESETTLINGS):
            after, pile = self._outcome(attempt)
            if after.over or self._rebuilder.stands(pile):
                break
            yield []
            for fallen in resettle(self.world, pile):
                fresh = sorted(
                    fallen.intersection(pile).difference(attempt.fallen_eggs, attempt.fallen_lizards)
                )
                attempt = rules.with_falls(attempt, fresh, eggs)
                text = wording.fell(len(attempt.fallen_eggs), len(attempt.fallen_lizards)) if fresh else ""
                yield [Event(kind="fell", text=text, pieces=tuple(fresh))] if fresh else []
        yield self._finish(attempt)

    def _outcome(self, attempt: Attempt) -> tuple[State, Snapshot]:
        after = rules.apply(self._state, attempt)
        gone = (*attempt.fallen_eggs, *attempt.fallen_lizards)
        if after.over:
            gone += self.world.layout.names(LIZARD)
        return after, self.world.snapshot(without=gone)

    def _finish(self, attempt: Attempt) -> list[Event]:
        after, pile = self._outcome(attempt)
        self.result = checkpoint_of(self._moves + 1, after, pile)
        mover = self._state.seats[self._state.mover]
        events = [Event(kind="turn", text=wording.outcome(mover.name, attempt))]
        if after.over:
            events.append(Event(kind="over", text=wording.verdict(after)))
        return events
