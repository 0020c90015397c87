"""Joins the rules, the physics and the bot into a game."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from sim.core.free_table import off_the_table
from sim.core.game import Move, SetupObserver
from sim.core.inputs import Input
from sim.core.records import Checkpoint, Event, Player
from sim.engine.geometry import from_degrees, pose
from sim.engine.inputs import PincherCommand
from sim.engine.layout import Layout, ticks
from sim.engine.world import World
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.controller import PincherController
from sim.pincher.pile_geometry import PileGeometry
from sticks import bot
from sticks.layout import STICK, THICKNESS_MM
from sticks.rules import State


class Turn:
    """One squeeze of the pincher. It ends when its load has hung clear for half a second, or it opens."""

    accepts_input = True

    def __init__(self, world: World, start: Checkpoint) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self.under_way = False
        self._start = start
        self._clear_ticks = 0
        world.add_pincher(PincherCommand(0, 0, PileGeometry(world, STICK).top_mm + 25, 0, 10))

    def tick(self, given: Input | None) -> list[Event]:
        """Move the pincher, and score what it has lifted."""
        command = given if isinstance(given, PincherCommand) else None
        self.world.tick(command)
        squeezes = command is not None and command.squeezes
        self.under_way |= squeezes
        load = ContactGraph(self.world).carried() if squeezes else set()
        self._clear_ticks = self._clear_ticks + 1 if load else 0
        if self._clear_ticks < ticks(0.5) and (squeezes or not self.under_way):
            return []
        state, turns = _state(self._start), self._start.turns + 1
        after = state.replace(won=(*state.won, len(load))).model_dump(mode="json")
        self.result = Checkpoint(
            moves=turns, turns=turns, pieces=self.world.snapshot(without=load), state=after
        )
        return [Event(kind="turn", text=f"Sticks won: {len(load)}.", pieces=tuple(sorted(load)))]


class Sticks:
    """One heap, from one seed."""

    bot_pause_s = 0.5

    def __init__(self, layout: Layout, seed: int) -> None:
        self.layout = layout
        self._seed = seed

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Drop the sticks on each other, and let them settle."""
        rng, names = np.random.default_rng(self._seed), self.layout.names(STICK)
        falling = {
            name: pose(
                (*rng.uniform(-20, 20, 2), 1.2 * THICKNESS_MM * layer),
                from_degrees(0, 0, rng.uniform(0, 180)),
            )
            for layer, name in enumerate(names, 1)
        }
        with World(self.layout, falling) as world:
            for _ in range(ticks(2)):
                world.tick()
            state = State(players=tuple(players), sticks=len(names))
            return Checkpoint(pieces=world.snapshot(), state=state.model_dump(mode="json"))

    def begin(self, checkpoint: Checkpoint) -> Turn:
        """Build the heap, and hand over the pincher."""
        return Turn(World(self.layout, checkpoint.pieces), checkpoint)

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Input] | None:
        """Return the bot's commands, if it is a bot's turn."""
        mover = self.mover(checkpoint)
        if mover is None or not (stand_in or self.players(checkpoint)[mover].bot):
            return None
        return bot.play(world, np.random.default_rng([self._seed, checkpoint.moves]))

    def controller(self, move: Move) -> PincherController:
        """Let the mouse aim the pincher at sticks."""
        return PincherController(move.world, partial(PileGeometry, target_kind=STICK))

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return who has each seat."""
        return _state(checkpoint).players

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return the seat whose turn it is."""
        return _state(checkpoint).mover if checkpoint.pieces else None

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return the sticks that each seat has won."""
        return _state(checkpoint).scores

    def is_over(self, checkpoint: Checkpoint) -> bool:
        """Say whether the sticks or the turns have run out."""
        return self.mover(checkpoint) is None

    def fallen(self, world: World) -> set[str]:
        """Return the sticks that have left the table."""
        return off_the_table(world)

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return the scores."""
        return {"scores": list(self.scores(history[-1]))}

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        """Return each player's name and score."""
        state = _state(checkpoint)
        return [f"{player.name} {score}" for player, score in zip(state.players, state.scores, strict=True)]

    def validate(self, checkpoint: Checkpoint) -> None:
        """Refuse a checkpoint whose state or pieces are not this game's."""
        if len(_state(checkpoint).won) != checkpoint.turns or checkpoint.pieces.keys() - self.layout.names(
            STICK
        ):
            raise ValueError("the score or the sticks do not fit the game")


def _state(checkpoint: Checkpoint) -> State:
    return State.model_validate(checkpoint.state)
