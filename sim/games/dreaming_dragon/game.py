"""Joins the rules, the pile, the referee and the bots into a game."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.engine.layout import Layout, Snapshot
from sim.engine.pincher import Command
from sim.engine.world import World
from sim.games.dreaming_dragon import messages, rules
from sim.games.dreaming_dragon.bots import BOTS, EXPERT, Bot
from sim.games.dreaming_dragon.contacts import Contacts
from sim.games.dreaming_dragon.pile import PileBuilder
from sim.games.dreaming_dragon.placing import Placed, Placing, clutch
from sim.games.dreaming_dragon.referee import Referee
from sim.games.dreaming_dragon.rehearsal import Rehearsals
from sim.games.dreaming_dragon.rules import Attempt, State
from sim.games.dreaming_dragon.survey import Survey
from sim.games.game import Checkpoint, Event, Input, Player, Watcher
from sim.scene.resolve import BACK, DRAGON, EGG, LIZARD

# Where each seat is round the table, anticlockwise from the X axis, for 1 to 4 players.
SEAT_BEARINGS_DEG = {1: (190,), 2: (190, 350), 3: (140, 40, 340), 4: (140, 40, 340, 200)}

_PILE_STREAM, _BOT_STREAM, _STEADYING_STREAM, _LAYING_STREAM = range(4)
_START_OUT_MM = 110.0
_START_ABOVE_MM = 25.0


def state_of(checkpoint: Checkpoint) -> State:
    return State.model_validate(checkpoint.state)


def _checkpoint(moves: int, state: State, pieces: Snapshot) -> Checkpoint:
    # A turn of a recording from before eggs were laid by hand must still end in the state on record.
    written = state.model_dump(mode="json", exclude=None if state.laying else {"laying"})
    return Checkpoint(moves=moves, turns=state.turns, pieces=pieces, state=written)


def _hand_over_the_pincher(state: State, world: World) -> None:
    bearing = math.radians(SEAT_BEARINGS_DEG[len(state.seats)][state.mover])
    x, y = _START_OUT_MM * math.cos(bearing), _START_OUT_MM * math.sin(bearing)
    world.add_pincher(Command(x, y, Survey(world).top_mm + _START_ABOVE_MM, 90, 10).rounded())


class EggMove:
    """One go at setting an egg on the pile. It is a move, and no turn."""

    def __init__(self, moves: int, state: State, world: World, rng: np.random.Generator) -> None:
        assert state.laying, "there are eggs to lay"
        self.world = world
        self.result: Checkpoint | None = None
        self._moves, self._state = moves, state
        _hand_over_the_pincher(state, world)
        self._placing = Placing(world, state.laying.waiting, rng)

    @property
    def listening(self) -> bool:
        return self._placing.listening

    @property
    def under_way(self) -> bool:
        return self.world.touched or not self.listening

    def tick(self, command: Input | None) -> list[Event]:
        events = self._placing.tick(command)
        return events + self._finish(self._placing.placed) if self._placing.placed else events

    def _finish(self, placed: Placed) -> list[Event]:
        eggs = len(set(self.world.layout.names(EGG)).intersection(placed.boxed))
        after = rules.without(self._state, len(placed.boxed) - eggs, eggs)
        after = rules.with_eggs_to_lay(after, placed.waiting)
        self.result = _checkpoint(self._moves + 1, after, placed.pile)
        return [Event(kind="laid", text=messages.laid(self._state, after))]


class DragonTurn:
    def __init__(self, moves: int, state: State, world: World) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self._moves, self._state = moves, state
        _hand_over_the_pincher(state, world)
        self._referee = Referee(world)

    @property
    def listening(self) -> bool:
        return self._referee.ending is None

    @property
    def under_way(self) -> bool:
        return self.world.touched

    def tick(self, command: Input | None) -> list[Event]:
        events = self._referee.tick(command if isinstance(command, Command) else None)
        if attempt := self._referee.attempt:
            events += self._finish(attempt)
        return events

    def _finish(self, attempt: Attempt) -> list[Event]:
        after = rules.apply(self._state, attempt)
        gone = (*attempt.fallen_eggs, *attempt.fallen_lizards)
        if after.over:
            gone += self.world.layout.names(LIZARD)
        self.result = _checkpoint(self._moves + 1, after, self.world.snapshot(without=gone))
        mover = self._state.seats[self._state.mover]
        events = [Event(kind="turn", text=messages.outcome(mover.name, attempt))]
        if after.over:
            events.append(Event(kind="over", text=messages.verdict(after)))
        return events


class DreamingDragon:
    bot_pause_s = 0.9

    def __init__(self, layout: Layout, seed: int, eggs_by_hand: bool = False) -> None:
        self.layout = layout
        self._eggs_by_hand = eggs_by_hand
        self._seed = seed

    def builder(self, watch: Watcher | None = None) -> PileBuilder:
        return PileBuilder(self.layout, np.random.default_rng([self._seed, _PILE_STREAM]), watch)

    def set_up(self, players: Sequence[Player], watch: Watcher | None = None) -> Checkpoint:
        """Where eggs are placed by hand, the bots' share of them is laid with the lizards."""
        people = sum(not player.bot for player in players)
        eggs = list(clutch(self.layout)) if self._eggs_by_hand and people else []
        waiting = eggs[: math.ceil(len(eggs) * people / max(len(players), 1))]
        return self.first_checkpoint(players, self.builder(watch).build(without=waiting), waiting)

    def first_checkpoint(
        self, players: Sequence[Player], pile: Snapshot, waiting: Sequence[str] = ()
    ) -> Checkpoint:
        state = rules.start(players, len(self.layout.names(LIZARD)), len(self.layout.names(EGG)))
        return _checkpoint(0, rules.with_eggs_to_lay(state, waiting), pile)

    def begin(self, checkpoint: Checkpoint) -> DragonTurn | EggMove:
        moves, state = checkpoint.moves, state_of(checkpoint)
        rng = np.random.default_rng([self._seed, _STEADYING_STREAM, moves])
        world = PileBuilder(self.layout, rng).steady(checkpoint.pieces)
        if state.laying:
            return EggMove(moves, state, world, np.random.default_rng([self._seed, _LAYING_STREAM, moves]))
        return DragonTurn(moves, state, world)

    def bot(self, checkpoint: Checkpoint, world: World) -> Iterator[Command] | None:
        state = state_of(checkpoint)
        kind = state.seats[state.mover].bot
        if kind is None or state.over:
            return None
        if kind == EXPERT:
            return self.rehearsals(checkpoint).expert(world)
        return Bot(BOTS[kind], world, np.random.default_rng(self._bot_seed(checkpoint))).play(state.resisted)

    def rehearsals(self, checkpoint: Checkpoint) -> Rehearsals:
        resisted = state_of(checkpoint).resisted
        return Rehearsals(lambda: self.begin(checkpoint).world, self._bot_seed(checkpoint), resisted)

    def _bot_seed(self, checkpoint: Checkpoint) -> list[int]:
        return [self._seed, _BOT_STREAM, checkpoint.turns]

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        return state_of(checkpoint).seats

    def waits_for_a_person(self, checkpoint: Checkpoint) -> bool:
        state = state_of(checkpoint)
        return state.seats[state.mover].bot is None

    def is_over(self, checkpoint: Checkpoint) -> bool:
        return state_of(checkpoint).over

    def fallen(self, world: World) -> set[str]:
        return Contacts(world).fallen()

    def summary(self, checkpoint: Checkpoint) -> dict[str, Any]:
        state = state_of(checkpoint)
        return {
            "turns": state.turns,
            "winners": [seat.name for seat in state.winners],
            "players": [
                {"name": seat.name, "lizards": len(seat.lizards), "eggs": len(seat.eggs), "score": seat.score}
                for seat in state.seats
            ],
            "boxed_lizards": state.boxed_lizards,
            "eggs_left": state.eggs_left,
            "hooked_attempts": state.hooked_attempts,
            "stalled": state.stalled,
        }

    def standing(self, checkpoint: Checkpoint) -> list[str]:
        return [f"{seat.name} {seat.score}" for seat in state_of(checkpoint).seats]

    def check(self, checkpoint: Checkpoint) -> None:
        state, layout = state_of(checkpoint), self.layout
        if not (layout.pincher and {LIZARD, EGG, BACK} <= layout.shapes.keys() and DRAGON in layout.by_name):
            raise ValueError("the scene lacks a part of the game")
        lizards, eggs = set(layout.names(LIZARD)), set(layout.names(EGG))
        won = {name for seat in state.seats for name in (*seat.lizards, *seat.eggs)}
        waiting = set(state.laying.waiting if state.laying else ())
        if waiting and (
            not self._eggs_by_hand
            or state.turns
            or state.seats[state.mover].bot
            or not waiting <= eggs.difference(checkpoint.pieces)
        ):
            raise ValueError("the eggs that wait to be laid do not fit the game")
        if (
            not {*checkpoint.pieces, *won} <= lizards | eggs
            or len(lizards.intersection(checkpoint.pieces)) != state.lizards_left
            or not state.turns == checkpoint.turns <= checkpoint.moves
            or (checkpoint.turns != checkpoint.moves and not self._eggs_by_hand)
            or any(seat.bot not in (None, *BOTS) for seat in state.seats)
        ):
            raise ValueError("a turn's score does not fit its pieces or players")
