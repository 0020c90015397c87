"""Dreaming Dragon as a dexterity game, with its eggs laid by hand and its own names in JSON."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from sim.core.game import Move, SetupObserver
from sim.core.inputs import Input
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World
from sim.games.dexterity.game import Dexterity
from sim.games.dexterity.pile import EVENLY
from sim.games.dexterity.rules import Attempt, State
from sim.games.dexterity.schema import Dealing
from sim.games.dreaming_dragon.egg_controller import EggController
from sim.games.dreaming_dragon.egg_placement import THE_REST, EggMove, waiting_poses
from sim.games.dreaming_dragon.pile import DragonArena
from sim.games.dreaming_dragon.state import (
    DragonState,
    checkpoint_of,
    eggs_among,
    state_of,
    with_eggs_to_lay,
)
from sim.pincher.pointer import PointerController

_LAYING_STREAM = 2  # Every dexterity game uses the random streams with lower numbers.


class DreamingDragon(Dexterity):
    """The `Game` in which players take turns to lift lizards off a pile without dropping eggs."""

    def __init__(
        self, layout: Layout, seed: int, dealing: Dealing = EVENLY, eggs_by_hand: bool = False
    ) -> None:
        super().__init__(DragonArena(layout, dealing), seed)
        self._eggs_by_hand = eggs_by_hand

    def state_of(self, checkpoint: Checkpoint) -> DragonState:
        """Return the rules' state that a checkpoint holds."""
        return state_of(checkpoint)

    def checkpoint_of(self, moves: int, state: State, pieces: Snapshot) -> Checkpoint:
        """Return the checkpoint for this state and these pieces, after so many moves."""
        return checkpoint_of(moves, state, pieces)

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Build the pile, and return the first checkpoint.

        Where eggs are placed by hand, the people's eggs wait, and the bots' are laid with the lizards.
        """
        people = sum(not player.bot for player in players)
        eggs = list(waiting_poses(self.layout)) if self._eggs_by_hand and people else []
        waiting = eggs[: math.ceil(len(eggs) * people / max(len(players), 1))]
        first = self.first_checkpoint(players, self.builder(watch).build(without=waiting))
        return checkpoint_of(0, with_eggs_to_lay(state_of(first), waiting), first.pieces)

    def begin(self, checkpoint: Checkpoint) -> Move:
        """Rebuild the pile at rest, and return a move that lays an egg if any waits, or else a turn."""
        moves, state = checkpoint.moves, state_of(checkpoint)
        if not state.laying:
            return super().begin(checkpoint)
        world = self._rebuilder.world_for(checkpoint.pieces)
        return EggMove(moves, state, world, np.random.default_rng([self.seed, _LAYING_STREAM, moves]))

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Input] | None:
        """Return the inputs of the bot that is to move, or None if no bot is. Only people lay eggs."""
        if state_of(checkpoint).laying:
            return repeat(THE_REST) if stand_in else None
        return super().bot(checkpoint, world, stand_in)

    def controller(self, move: Move) -> PointerController:
        """Return the mouse's controller for carrying an egg or for gripping a lizard, as the move needs."""
        return EggController(move.world) if isinstance(move, EggMove) else super().controller(move)

    def tally(self, attempt: Attempt) -> dict[str, int]:
        """Return the lizards that an attempt took and the eggs that it dropped."""
        return {"lizards": len(attempt.removed), "eggs": len(eggs_among(attempt.fallen))}

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return the turns, winners, each player's lizards and eggs, and other totals, ready for JSON."""
        general, states = super().summary(history), [state_of(checkpoint) for checkpoint in history]
        state = states[-1]
        return {
            "turns": state.turns,
            "winners": general["winners"],
            "players": [
                {
                    "name": seat.name,
                    "lizards": len(seat.taken),
                    "eggs": len(seat.dropped),
                    "score": seat.score,
                }
                for seat in state.seats
            ],
            "boxed_lizards": state.boxed,
            "eggs_left": state.others_left,
            "eggs_by_third": _eggs_by_third(states),
            **{key: general[key] for key in ("failed_attempts", "hooked_attempts", "stalled")},
        }

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if the checkpoint's pieces, counts, bots or waiting eggs do not fit the game."""
        super().validate(checkpoint)
        state = state_of(checkpoint)
        if checkpoint.turns != checkpoint.moves and not self._eggs_by_hand:
            raise ValueError("a turn's score does not fit its pieces or players")
        if state.laying and (
            not self._eggs_by_hand
            or state.turns
            or state.seats[state.mover].bot
            or not set(state.laying.waiting) <= set(self.book.others).difference(checkpoint.pieces)
        ):
            raise ValueError("the eggs that wait to be laid do not fit the game")


def _eggs_by_third(states: Sequence[State]) -> list[int]:
    """Return the eggs that fell while the first, second and last third of the lizards went.

    `states` are those of a game, in order. A turn counts in the third in which it began.
    """
    lizards, eggs = states[0].targets_left, [0, 0, 0]
    for before, after in pairwise(states):
        if after.last and after.turns > before.turns:
            eggs[3 * (lizards - before.targets_left) // lizards] += len(eggs_among(after.last.fallen))
    return eggs
