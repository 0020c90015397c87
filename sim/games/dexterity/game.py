"""Joins the rules, the pile, the referee and the bots into a game."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from sim.core.definition import WHOLE, Hint, Share
from sim.core.game import Move, SetupObserver
from sim.core.inputs import Input
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Snapshot
from sim.engine.world import World
from sim.games.dexterity import rules
from sim.games.dexterity.bots import BOTS, EXPERT, Bot, Lookahead
from sim.games.dexterity.pile import Arena, Rebuilder
from sim.games.dexterity.pile_builder import PileBuilder
from sim.games.dexterity.rules import Attempt, Ending, State
from sim.games.dexterity.tower_bots import TowerBot, TowerLookahead
from sim.games.dexterity.turn import Turn
from sim.pincher.controller import PincherController
from sim.pincher.level_controller import LevelController
from sim.pincher.pointer import PointerController

_PILE_STREAM, _BOT_STREAM = range(2)


def state_of(checkpoint: Checkpoint) -> State:
    """Return the rules' state that a checkpoint of a dexterity scene holds."""
    return State.model_validate(checkpoint.state)


class Dexterity:
    """The `Game` in which players take turns to lift pieces off a pile with the pincher."""

    bot_pause_s = 0.9

    def __init__(self, arena: Arena, seed: int) -> None:
        self.arena, self.layout, self.book = arena, arena.layout, arena.book
        self.seed = seed
        self._rebuilder = Rebuilder(arena)

    def state_of(self, checkpoint: Checkpoint) -> State:
        """Return the rules' state that a checkpoint holds."""
        return state_of(checkpoint)

    def checkpoint_of(self, moves: int, state: State, pieces: Snapshot) -> Checkpoint:
        """Return the checkpoint for this state and these pieces, after so many moves."""
        return Checkpoint(moves=moves, turns=state.turns, pieces=pieces, state=state.model_dump(mode="json"))

    def builder(self, watch: SetupObserver | None = None) -> PileBuilder:
        """Return the builder of this seed's pile."""
        return PileBuilder(self._rebuilder, np.random.default_rng([self.seed, _PILE_STREAM]), watch)

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Build the pile, and return the first checkpoint."""
        return self.first_checkpoint(players, self.builder(watch).build())

    def first_checkpoint(self, players: Sequence[Player], pile: Snapshot) -> Checkpoint:
        """Return the checkpoint that starts a game on a built pile."""
        return self.checkpoint_of(0, rules.start(self.book, players), pile)

    def begin(self, checkpoint: Checkpoint) -> Move:
        """Rebuild the pile at rest, and return the turn to be played on it."""
        world = self._rebuilder.world_for(checkpoint.pieces)
        conclude = partial(self.checkpoint_of, checkpoint.moves + 1)
        return Turn(self.state_of(checkpoint), world, self._rebuilder, conclude)

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Input] | None:
        """Return the inputs of the bot that is to move, or None if no bot is."""
        state = self.state_of(checkpoint)
        kind = stand_in or state.seats[state.mover].bot
        if kind is None or state.over:
            return None
        if kind == EXPERT:
            return self.lookahead(checkpoint).expert(world)
        rng = np.random.default_rng(self._bot_seed(checkpoint))
        return (TowerBot if self.book.is_tower else Bot)(BOTS[kind], self.arena, world, rng).play(
            state.resisted
        )

    def lookahead(self, checkpoint: Checkpoint) -> Lookahead | TowerLookahead:
        """Return a look-ahead that tries grips in copies of this checkpoint's world."""
        seed, resisted = self._bot_seed(checkpoint), self.state_of(checkpoint).resisted
        kind = TowerLookahead if self.book.is_tower else Lookahead
        return kind(self.arena, lambda: self.begin(checkpoint).world, seed, resisted)

    def hints(self, checkpoint: Checkpoint, share: Share = WHOLE) -> Iterator[Hint]:
        """Yield what comes of trying for each target, the likeliest first.

        The pile may come from another engine, so it settles first, and no target is blamed for that.
        """
        checkpoint = checkpoint.replace(pieces=self._rebuilder.steadied(checkpoint.pieces))
        with self.begin(checkpoint).world as world:
            yield from self.lookahead(checkpoint).hints(world, share)

    def _bot_seed(self, checkpoint: Checkpoint) -> list[int]:
        return [self.seed, _BOT_STREAM, checkpoint.turns]

    def controller(self, move: Move) -> PointerController:
        """Return the mouse's controller for gripping a target."""
        if self.book.is_tower:
            return LevelController(move.world, self.arena.survey(move.world).targets.__contains__)
        return PincherController(move.world, self.arena.survey)

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return the players, in the order in which they take turns."""
        return self.state_of(checkpoint).seats

    def with_player(self, checkpoint: Checkpoint, seat: int, player: Player) -> Checkpoint:
        """Return a checkpoint in which another player has a seat, with all that it has won and lost."""
        state = self.state_of(checkpoint)
        seats = list(state.seats)
        seats[seat] = seats[seat].replace(name=player.name, bot=player.bot)
        return self.checkpoint_of(checkpoint.moves, state.replace(seats=tuple(seats)), checkpoint.pieces)

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return the seat that is to move, or None if the game is over."""
        state = self.state_of(checkpoint)
        return None if state.over else state.mover

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return each seat's points for what it has taken and dropped."""
        return tuple(seat.score for seat in self.state_of(checkpoint).seats)

    def is_over(self, checkpoint: Checkpoint) -> bool:
        """Say whether no target is left, or somebody has lost."""
        return self.state_of(checkpoint).over

    def fallen(self, world: World) -> set[str]:
        """Return the pieces that have fallen off the pile."""
        return self.arena.contacts(world).fallen()

    def attempts(self, history: Sequence[Checkpoint]) -> list[Attempt]:
        """Return the attempt of each turn, given the start of each move."""
        ends = (self.state_of(after) for before, after in pairwise(history) if after.turns > before.turns)
        return [state.last for state in ends if state.last]

    def tally(self, attempt: Attempt) -> dict[str, int]:
        """Return how many pieces an attempt took and dropped, as an environment's `info`."""
        return {"taken": len(attempt.removed), "dropped": len(attempt.fallen)}

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return the turns, winners, what each player took and dropped, and other totals, ready for JSON."""
        state, attempts = self.state_of(history[-1]), self.attempts(history)
        return {
            "turns": state.turns,
            "winners": [seat.name for seat in state.winners],
            "loser": None if state.loser is None else state.seats[state.loser].name,
            "players": [
                {
                    "name": seat.name,
                    "score": seat.score,
                    "taken": self._by_kind(seat.taken),
                    "dropped": self._by_kind(seat.dropped),
                }
                for seat in state.seats
            ],
            "fouls": sum(attempt.ending is Ending.FOUL for attempt in attempts),
            "failed_attempts": sum(not attempt.removed for attempt in attempts),
            "hooked_attempts": state.hooked_attempts,
            "stalled": state.stalled,
        }

    def _by_kind(self, pieces: Iterable[str]) -> dict[str, int]:
        counts = Counter(self.book.kind_of[name].key for name in pieces)
        return {kind.key: counts[kind.key] for kind in self.book.kinds}

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        """Return each player's name and score, as in "Ann 3", or "Player 1: 3" if a name ends in a digit."""
        state = self.state_of(checkpoint)
        between = ": " if any(seat.name[-1:].isdigit() for seat in state.seats) else " "
        return [
            f"{seat.name}{between}{seat.score}" + " (lost)" * (number == state.loser)
            for number, seat in enumerate(state.seats)
        ]

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if the checkpoint's pieces, counts, seats or bots do not fit the game."""
        state, targets = self.state_of(checkpoint), set(self.book.targets)
        last = state.last or Attempt(ending=Ending.MISSED)
        taken = {*last.removed, *(name for seat in state.seats for name in seat.taken)}
        dropped = {*last.fallen, *(name for seat in state.seats for name in seat.dropped)}
        if (
            not ({*checkpoint.pieces, *dropped} <= self.book.kind_of.keys() and taken <= targets)
            or (state.loser is None and len(targets.intersection(checkpoint.pieces)) != state.targets_left)
            or not state.turns == checkpoint.turns <= checkpoint.moves
            or max(state.mover, state.loser or 0) >= len(state.seats)
            or any(seat.score != self.book.score(seat.taken, seat.dropped) for seat in state.seats)
            or any(seat.bot not in (None, *BOTS) for seat in state.seats)
        ):
            raise ValueError("a turn's score does not fit its pieces or players")
