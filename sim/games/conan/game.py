"""Joins the rules, the table and the bots into a game."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from sim.core.free_table import off_the_table
from sim.core.game import Game, Move, SetupObserver
from sim.core.inputs import Choice
from sim.core.records import Action, Checkpoint, Player
from sim.engine.layout import Layout
from sim.engine.world import World
from sim.games.conan.bots import BOTS, choose, play_out
from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, OVERLORD, Rules, State, to_json
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.decision import Decision
from sim.games.conan.table.places import Places
from sim.games.conan.wording import label
from sim.pincher.pointer import PointerController

_CHANCE_STREAM, _BOT_STREAM = range(2)
SIDES = (HEROES, OVERLORD)  # by seat


def summary(rules: Rules, state: State) -> dict[str, Any]:
    """Return the winner, the round and the life of the Dragon and each hero, ready for JSON."""
    return {
        "winner": state.winner,
        "rounds": state.round,
        "dragon_life": state.model(rules.dragon).life,
        "hero_life": {hero.id: hero.gems.alive for hero in state.heroes},
    }


def play_without_physics(scene: ConanScene, bots: Sequence[Player], seed: int) -> dict[str, Any]:
    """Play a whole game between two bots by the rules alone, and return its summary and state hash.

    Seeded dice stand in for thrown ones, so it is another game than the one that would be recorded.
    """
    rules = Rules(scene)
    state = play_out(rules, (str(bots[0].bot), str(bots[1].bot)), seed)
    digest = hashlib.sha256(json.dumps(to_json(state), sort_keys=True).encode()).hexdigest()
    return {"seed": seed, "state_hash": digest[:16], **summary(rules, state)}


def described_actions(rules: Rules, state: State) -> list[Action]:
    """Return the legal actions as a program sees them, in the rules' order."""
    return [
        Action(
            action.kind.value,
            label(rules, state, action),
            action.actor,
            action.target,
            action.area,
            action.path,
            action.cards,
            action.spell,
            action.tile,
            action.die,
            action.gems,
        )
        for action in rules.legal(state)
    ]


def legal_actions(game: Game, checkpoint: Checkpoint) -> list[Action]:
    """Return the legal actions at a checkpoint, of which a table with no referee has none."""
    return described_actions(game.rules, Position.of(checkpoint).state) if isinstance(game, Conan) else []


class Conan:
    """A refereed game of Conan. Seat 0 plays the heroes, and seat 1 the Overlord."""

    bot_pause_s = 0.5

    def __init__(self, scene: ConanScene, layout: Layout, seed: int) -> None:
        self.layout = layout
        self.rules = Rules(scene)
        self._seed = seed
        self._places = Places(self.rules, layout)

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Return the scenario's starting position. A lone player takes both seats."""
        state = self.rules.start()
        position = Position((players[0], players[-1]), state).after(state)
        return position.checkpoint(0, self._places.homes(state, {}))

    def begin(self, checkpoint: Checkpoint) -> Decision:
        """Build a world from the checkpoint, and return the next decision to be played in it."""
        rng = np.random.default_rng([self._seed, _CHANCE_STREAM, checkpoint.moves])
        return Decision(self.rules, self._places, World(self.layout, checkpoint.pieces), checkpoint, rng)

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Choice] | None:
        """Return the bot's choice, repeated for each tick, or None if no bot is to decide."""
        position = Position.of(checkpoint)
        side = self.rules.decider(position.state)
        if not (side and (kind := stand_in or position.seat(side).bot)):
            return None
        rng = np.random.default_rng([self._seed, _BOT_STREAM, checkpoint.moves])
        action = choose(kind, self.rules, position.state, rng)
        return repeat(Choice(option=self.rules.legal(position.state).index(action)))

    def controller(self, move: Move) -> PointerController | None:
        """Return None, since the view sends choices and holds as inputs itself."""
        return None

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return the heroes' player, then the Overlord's."""
        return Position.of(checkpoint).seats

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return the seat that must decide, which may be a defender out of turn; None if none must."""
        side = self.rules.decider(Position.of(checkpoint).state)
        return None if side is None else SIDES.index(side)

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return 1 for the side that has won, and otherwise 0."""
        winner = Position.of(checkpoint).state.winner
        return tuple(int(side == winner) for side in SIDES)

    def is_over(self, checkpoint: Checkpoint) -> bool:
        """Say whether either side has won."""
        return Position.of(checkpoint).state.winner is not None

    def fallen(self, world: World) -> set[str]:
        """Return the pieces that are off the table."""
        return off_the_table(world)

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return the winner, the round and the life of the Dragon and each hero."""
        return summary(self.rules, Position.of(history[-1]).state)

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        """Return the players' names, the round, and the winner or else the Dragon's life."""
        (heroes, overlord), state, _ = Position.of(checkpoint)
        lines = [f"{heroes.name} v {overlord.name}", f"round {state.round}"]
        if state.winner:
            return [*lines, "the heroes won" if state.winner == HEROES else "the Overlord won"]
        return [*lines, f"Dragon {state.model(self.rules.dragon).life}"]

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError unless the state is possible, awaits no chance event and fits the pieces."""
        position = Position.of(checkpoint)
        self.rules.check(position.state)
        if self.rules.chance(position.state) or any(seat.bot not in (None, *BOTS) for seat in position.seats):
            raise ValueError("a move starts with nobody to make it")
        if self._places.homes(position.state, {}).keys() != checkpoint.pieces.keys():
            raise ValueError("the pieces on the table do not fit the game")
