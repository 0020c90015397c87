"""Joins the rules, the pile, the referee and the bots into a game."""

import math
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from sim.core.definition import WHOLE, Hint, Share
from sim.core.game import Move, SetupObserver
from sim.core.inputs import Input
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World
from sim.games.dreaming_dragon import rules
from sim.games.dreaming_dragon.bots import BOTS, EXPERT, Bot, Lookahead
from sim.games.dreaming_dragon.egg_placement import THE_REST, EggController, waiting_poses
from sim.games.dreaming_dragon.moves import DragonTurn, EggMove, checkpoint_of, state_of
from sim.games.dreaming_dragon.pile import DragonContacts, DragonPile, Rebuilder
from sim.games.dreaming_dragon.pile_builder import PileBuilder
from sim.games.dreaming_dragon.schema import BACK, DRAGON, EGG, LIZARD
from sim.pincher.controller import PincherController
from sim.pincher.pointer import PointerController

_PILE_STREAM, _BOT_STREAM, _LAYING_STREAM = range(3)


class DreamingDragon:
    """The `Game` in which players take turns to lift lizards off a pile without dropping eggs."""

    bot_pause_s = 0.9

    def __init__(self, layout: Layout, seed: int, eggs_by_hand: bool = False) -> None:
        self.layout = layout
        self._eggs_by_hand = eggs_by_hand
        self._seed = seed
        self._rebuilder = Rebuilder(layout)

    def builder(self, watch: SetupObserver | None = None) -> PileBuilder:
        """Return the builder of this seed's pile."""
        return PileBuilder(self._rebuilder, np.random.default_rng([self._seed, _PILE_STREAM]), watch)

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Build the pile, and return the first checkpoint.

        Where eggs are placed by hand, the people's eggs wait, and the bots' are laid with the lizards.
        """
        people = sum(not player.bot for player in players)
        eggs = list(waiting_poses(self.layout)) if self._eggs_by_hand and people else []
        waiting = eggs[: math.ceil(len(eggs) * people / max(len(players), 1))]
        return self.first_checkpoint(players, self.builder(watch).build(without=waiting), waiting)

    def first_checkpoint(
        self, players: Sequence[Player], pile: Snapshot, waiting: Sequence[str] = ()
    ) -> Checkpoint:
        """Return the checkpoint that starts a game on a built pile, with any eggs still to be laid."""
        state = rules.start(players, len(self.layout.names(LIZARD)), len(self.layout.names(EGG)))
        return checkpoint_of(0, rules.with_eggs_to_lay(state, waiting), pile)

    def begin(self, checkpoint: Checkpoint) -> DragonTurn | EggMove:
        """Rebuild the pile at rest, and return a move that lays an egg if any waits, or else a turn."""
        moves, state = checkpoint.moves, state_of(checkpoint)
        world = self._rebuilder.world_for(checkpoint.pieces)
        if state.laying:
            return EggMove(moves, state, world, np.random.default_rng([self._seed, _LAYING_STREAM, moves]))
        return DragonTurn(moves, state, world, self._rebuilder)

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Input] | None:
        """Return the inputs of the bot that is to move, or None if no bot is."""
        state = state_of(checkpoint)
        kind = stand_in or state.seats[state.mover].bot
        if kind is None or state.over:
            return None
        if state.laying:
            return repeat(THE_REST)
        if kind == EXPERT:
            return self.lookahead(checkpoint).expert(world)
        return Bot(BOTS[kind], world, np.random.default_rng(self._bot_seed(checkpoint))).play(state.resisted)

    def lookahead(self, checkpoint: Checkpoint) -> Lookahead:
        """Return a look-ahead that tries grips in copies of this checkpoint's world."""
        resisted = state_of(checkpoint).resisted
        return Lookahead(lambda: self.begin(checkpoint).world, self._bot_seed(checkpoint), resisted)

    def hints(self, checkpoint: Checkpoint, share: Share = WHOLE) -> Iterator[Hint]:
        """Yield what comes of trying for each lizard that the jaws can reach, the likeliest first.

        The pile may come from another engine, so it settles first, and no lizard is blamed for that.
        """
        checkpoint = checkpoint.replace(pieces=self._rebuilder.steadied(checkpoint.pieces))
        with self.begin(checkpoint).world as world:
            yield from self.lookahead(checkpoint).hints(world, share)

    def _bot_seed(self, checkpoint: Checkpoint) -> list[int]:
        return [self._seed, _BOT_STREAM, checkpoint.turns]

    def controller(self, move: Move) -> PointerController:
        """Return the mouse's controller for carrying an egg or for gripping a lizard, as the move needs."""
        return (
            EggController(move.world)
            if isinstance(move, EggMove)
            else PincherController(move.world, DragonPile)
        )

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return the players, in the order in which they take turns."""
        return state_of(checkpoint).seats

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return the seat that takes the next turn or lays the next egg, or None if the game is over."""
        state = state_of(checkpoint)
        return None if state.over else state.mover

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return each seat's lizards less its eggs, never below zero."""
        return tuple(seat.score for seat in state_of(checkpoint).seats)

    def is_over(self, checkpoint: Checkpoint) -> bool:
        """Say whether no lizard is left on the dragon."""
        return state_of(checkpoint).over

    def fallen(self, world: World) -> set[str]:
        """Return the lizards and eggs that have fallen off the dragon."""
        return DragonContacts(world).fallen()

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return the turns, winners, each player's lizards and eggs, and other totals, ready for JSON."""
        states = [state_of(checkpoint) for checkpoint in history]
        state = states[-1]
        return {
            "turns": state.turns,
            "winners": [seat.name for seat in state.winners],
            "players": [
                {"name": seat.name, "lizards": len(seat.lizards), "eggs": len(seat.eggs), "score": seat.score}
                for seat in state.seats
            ],
            "boxed_lizards": state.boxed_lizards,
            "eggs_left": state.eggs_left,
            "eggs_by_third": rules.eggs_by_third(states),
            "hooked_attempts": state.hooked_attempts,
            "stalled": state.stalled,
        }

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        """Return each player's name and score, as in "Ann 3", or "Player 1: 3" if a name ends in a digit."""
        seats = state_of(checkpoint).seats
        between = ": " if any(seat.name[-1:].isdigit() for seat in seats) else " "
        return [f"{seat.name}{between}{seat.score}" for seat in seats]

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if the checkpoint's pieces, counts, bots or waiting eggs do not fit the game."""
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
