"""Joins the rules, the table and the bots into a game."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from sim.core.free_table import off_the_table
from sim.core.game import Move, SetupObserver
from sim.core.inputs import Choice
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Layout
from sim.engine.sparse_world import SparseWorld
from sim.engine.world import World
from sim.games.conan.bots import BOTS, choose
from sim.games.conan.bots.playout import play_out
from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, OVERLORD, Rules, State, to_json
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.table.decision import Decision
from sim.games.conan.table.places import Places

_CHANCE_STREAM, _BOT_STREAM = range(2)
_SIDES = (HEROES, OVERLORD)  # by seat


def summary(rules: Rules, state: State) -> dict[str, Any]:
    return {
        "winner": state.winner,
        "rounds": state.round,
        "dragon_life": state.model(rules.dragon).life,
        "hero_life": {hero.id: hero.gems.alive for hero in state.heroes},
    }


def play_without_physics(scene: ConanScene, bots: Sequence[Player], seed: int) -> dict[str, Any]:
    """With seeded dice in place of thrown ones, so it is another game than the one that would be recorded."""
    rules = Rules(scene)
    state = play_out(rules, (str(bots[0].bot), str(bots[1].bot)), seed)
    digest = hashlib.sha256(json.dumps(to_json(state), sort_keys=True).encode()).hexdigest()
    return {"seed": seed, "state_hash": digest[:16], **summary(rules, state)}


class Conan:
    bot_pause_s = 0.5

    def __init__(self, scene: ConanScene, layout: Layout, seed: int) -> None:
        self.layout = layout
        self.rules = Rules(scene)
        self._seed = seed
        self._places = Places(self.rules, layout)

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        state = self.rules.start()
        position = Position((players[0], players[-1]), state).after(state)
        return position.checkpoint(0, self._places.homes(state, {}))

    def begin(self, checkpoint: Checkpoint) -> Decision:
        rng = np.random.default_rng([self._seed, _CHANCE_STREAM, checkpoint.moves])
        return Decision(
            self.rules, self._places, SparseWorld(self.layout, checkpoint.pieces), checkpoint, rng
        )

    def bot(self, checkpoint: Checkpoint, world: World) -> Iterator[Choice] | None:
        position = Position.of(checkpoint)
        side = self.rules.decider(position.state)
        if not (side and (kind := position.seat(side).bot)):
            return None
        rng = np.random.default_rng([self._seed, _BOT_STREAM, checkpoint.moves])
        action = choose(kind, self.rules, position.state, rng)
        return repeat(Choice(option=self.rules.legal(position.state).index(action)))

    def controller(self, move: Move) -> None:
        return None

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        return Position.of(checkpoint).seats

    def mover(self, checkpoint: Checkpoint) -> int | None:
        side = self.rules.decider(Position.of(checkpoint).state)
        return None if side is None else _SIDES.index(side)

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return 1 for the side that has won, and otherwise 0."""
        winner = Position.of(checkpoint).state.winner
        return tuple(int(side == winner) for side in _SIDES)

    def is_over(self, checkpoint: Checkpoint) -> bool:
        return Position.of(checkpoint).state.winner is not None

    def fallen(self, world: World) -> set[str]:
        return off_the_table(world)

    def summary(self, checkpoint: Checkpoint) -> dict[str, Any]:
        return summary(self.rules, Position.of(checkpoint).state)

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        (heroes, overlord), state, _ = Position.of(checkpoint)
        lines = [f"{heroes.name} v {overlord.name}", f"round {state.round}"]
        if state.winner:
            return [*lines, "the heroes won" if state.winner == HEROES else "the Overlord won"]
        return [*lines, f"Dragon {state.model(self.rules.dragon).life}"]

    def validate(self, checkpoint: Checkpoint) -> None:
        position = Position.of(checkpoint)
        self.rules.check(position.state)
        if self.rules.chance(position.state) or any(seat.bot not in (None, *BOTS) for seat in position.seats):
            raise ValueError("a move starts with nobody to make it")
        if self._places.homes(position.state, {}).keys() != checkpoint.pieces.keys():
            raise ValueError("the pieces on the table do not fit the game")
