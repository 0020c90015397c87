"""A table with no referee, where any piece may be picked up. A move ends when all is at rest again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.core.game import Move, SetupObserver
from sim.core.inputs import Input
from sim.core.records import Checkpoint, Event, Player
from sim.engine.fingers import Fingers
from sim.engine.inputs import Hold
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World

_DROP_MM = 5.0


def off_the_table(world: World) -> set[str]:
    return {piece.name for piece in world.layout.moving if world.pose_of(piece.name)[2] < 0}


class FreeMove:
    accepts_input = True

    def __init__(self, world: World, start: Checkpoint) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self.under_way = False
        self._start = start
        self.fingers = Fingers(world)
        self._fetched: set[str] = set()

    def tick(self, given: Input | None) -> list[Event]:
        self.fingers.steer(given if isinstance(given, Hold) else None)
        self.under_way |= self.fingers.held is not None
        self.world.tick()
        if self.under_way and not self.fingers.held and self.world.at_rest() and not self._fetch():
            done = self._start.moves + 1
            self.result = Checkpoint(moves=done, turns=done, pieces=self.world.snapshot())
        return []

    def _fetch(self) -> bool:
        """Put back a piece that has left the table, above where it was. Says whether there was one."""
        world, layout = self.world, self.world.layout
        lost = min(self._start.pieces.keys() - set(world.present) - self._fetched, default=None)
        if lost is None:
            return False
        self._fetched.add(lost)  # once only, in case it lay where nothing can stay
        x, y, z, *turned = self._start.pieces[lost]
        reach = layout.shape_of(lost).reach()
        for other, at in world.snapshot().items():
            apart = reach + layout.shape_of(other).reach()
            if np.hypot(at[0] - x, at[1] - y) < apart:
                z = max(z, at[2] + apart)
        world.place(lost, (x, y, z + _DROP_MM, turned[0], turned[1], turned[2], turned[3]))
        return True


class FreeTable:
    bot_pause_s = 0.0

    def __init__(self, layout: Layout, laid: Snapshot) -> None:
        self.layout = layout
        self._laid = laid

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        return Checkpoint(pieces=self._laid)

    def begin(self, checkpoint: Checkpoint) -> FreeMove:
        return FreeMove(World(self.layout, checkpoint.pieces), checkpoint)

    def bot(self, checkpoint: Checkpoint, world: World) -> None:
        return None

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        return ()

    def controller(self, move: Move) -> None:
        return None

    def mover(self, checkpoint: Checkpoint) -> None:
        return None

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        return ()

    def is_over(self, checkpoint: Checkpoint) -> bool:
        return False

    def fallen(self, world: World) -> set[str]:
        return off_the_table(world)

    def summary(self, checkpoint: Checkpoint) -> dict[str, Any]:
        return {}

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        return []

    def validate(self, checkpoint: Checkpoint) -> None:
        if not checkpoint.pieces.keys() <= {piece.name for piece in self.layout.moving}:
            raise ValueError("the pieces are not the scene's")
