"""Joins the rules, the table and the bots into a game."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from sim.core.free_table import off_the_table
from sim.core.game import Game, Move, SetupObserver
from sim.core.inputs import Choice, Input
from sim.core.records import Action, Checkpoint, Player
from sim.engine.inputs import Hold
from sim.engine.layout import Layout
from sim.engine.world import World
from sim.games.conan import answers, seats
from sim.games.conan.bots import played_by
from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, OVERLORD, ConanAction, Rules, State, to_json
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.decision import Decision
from sim.games.conan.table.pieces import MODEL, named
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
    """Play a whole game between bots by the rules alone, and return its summary and state hash.

    Seeded dice stand in for thrown ones, so it is another game than the one that would be recorded.
    """
    rules = Rules(scene)
    position = Position(tuple(bots), rules.start())

    def policy(rules: Rules, state: State, rng: np.random.Generator) -> ConanAction:
        nonlocal position
        position, action = position._replace(state=state), None
        while not action:  # A hero's bot that is done leaves the decision to the next.
            kind = str(bots[seats.deciders(rules, position)[0]].bot)
            position, action = seats.chosen(rules, position, seats.bots_choice(kind, rules, position, rng))
        return action

    state = deque(played_by(rules, (policy, policy), seed), maxlen=1)[0][1]
    digest = hashlib.sha256(json.dumps(to_json(state), sort_keys=True).encode()).hexdigest()
    return {"seed": seed, "state_hash": digest[:16], **summary(rules, state)}


def described_actions(rules: Rules, state: State, actions: Sequence[ConanAction]) -> list[Action]:
    """Return some legal actions as a program sees them."""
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
        for action in actions
    ]


def legal_actions(game: Game, checkpoint: Checkpoint) -> list[Action]:
    """Return the mover's legal actions at a checkpoint, of which a table with no referee has none."""
    if not isinstance(game, Conan):
        return []
    position, mover = Position.of(checkpoint), game.mover(checkpoint)
    own = (does for seat, does in seats.options(game.rules, position) if seat == mover)
    return described_actions(game.rules, position.state, [a for a in own if isinstance(a, ConanAction)])


class Conan:
    """A refereed game of Conan. The last seat is the Overlord's, and the others are the heroes'."""

    bot_pause_s = 0.1  # The animations leave their own time to see what has happened.

    def __init__(self, scene: ConanScene, layout: Layout, seed: int) -> None:
        self.layout = layout
        self.rules = Rules(scene)
        self._seed = seed
        self._places = Places(self.rules, layout)

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Return the scenario's starting position. A lone player takes both seats."""
        state = self.rules.start()
        position = Position((*(players[:-1] or players), players[-1]), state).after(state)
        return position.checkpoint(0, self._places.homes(state, {}))

    def begin(self, checkpoint: Checkpoint) -> Decision:
        """Build a world from the checkpoint, and return the next decision to be played in it."""
        rng = np.random.default_rng([self._seed, _CHANCE_STREAM, checkpoint.moves])
        return Decision(self.rules, self._places, World(self.layout, checkpoint.pieces), checkpoint, rng)

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Choice] | None:
        """Return a bot's or the referee's choice, repeated for each tick, or None if people decide."""
        rules, position, mover = self.rules, Position.of(checkpoint), self.mover(checkpoint)
        if mover is None:
            return None
        if kind := stand_in or position.seats[mover].bot:
            rng = np.random.default_rng([self._seed, _BOT_STREAM, checkpoint.moves])
            option = seats.bots_choice(kind, rules, position, rng)
        elif answer := answers.automatic(rules, position):
            option = seats.Option(mover, answer)
        else:
            return None
        return repeat(Choice(option=seats.options(rules, position).index(option)))

    def controller(self, move: Move) -> PointerController | None:
        """Return None, since the view sends choices and holds as inputs itself."""
        return None

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return the heroes' players, then the Overlord's."""
        return Position.of(checkpoint).seats

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return the first seat that may decide, which may be a defender out of turn; None if none may."""
        return next(iter(seats.deciders(self.rules, Position.of(checkpoint))), None)

    def people_asked(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return the seats whose people may decide. There are none if a bot or the referee answers."""
        position = Position.of(checkpoint)
        people = tuple(seat for seat in seats.deciders(self.rules, position) if not position.seats[seat].bot)
        return () if answers.automatic(self.rules, position) else people

    def allows(self, checkpoint: Checkpoint, seat: int, given: Input) -> bool:
        """Say whether an input is one of a seat's own options, or a hold on one of its own models."""
        position = Position.of(checkpoint)
        if isinstance(given, Choice):
            return [each.seat for each in seats.options(self.rules, position)[given.option :][:1]] == [seat]
        own = (named(MODEL, model) for model in self.rules.profiles if position.seat_of(model) == seat)
        return isinstance(given, Hold) and given.piece in own

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return 1 for each seat of the side that has won, and otherwise 0."""
        position = Position.of(checkpoint)
        sides = (*[HEROES] * (len(position.seats) - 1), OVERLORD)
        return tuple(int(side == position.state.winner) for side in sides)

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
        (*heroes, overlord), state, *_ = Position.of(checkpoint)
        names = ", ".join(dict.fromkeys(hero.name for hero in heroes))
        lines = [f"{names} v {overlord.name}", f"round {state.round}"]
        if state.winner:
            return [*lines, "the heroes won" if state.winner == HEROES else "the Overlord won"]
        return [*lines, f"Dragon {state.model(self.rules.dragon).life}"]

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError unless the state is possible, awaits no chance event and fits the pieces."""
        position = Position.of(checkpoint)
        self.rules.check(position.state)
        seats.check(self.rules, position)
        if self.rules.chance(position.state):
            raise ValueError("a move starts with nobody to make it")
        if self._places.homes(position.state, {}).keys() != checkpoint.pieces.keys():
            raise ValueError("the pieces on the table do not fit the game")
