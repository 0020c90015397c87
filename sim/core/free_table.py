"""A table with no referee, where any piece may be picked up. A move ends when all is at rest again."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.core.game import Move, SetupObserver
from sim.core.inputs import Input
from sim.core.pointer import PointerController
from sim.core.records import Checkpoint, Event, Player
from sim.engine.fingers import Fingers
from sim.engine.geometry import pose
from sim.engine.inputs import Hold
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World

_DROP_MM = 5.0


def off_the_table(world: World) -> set[str]:
    """Return the moving pieces whose centres are below the table top."""
    return {piece.name for piece in world.layout.moving if world.pose_of(piece.name)[2] < 0}


class FreeMove:
    """A move with no rules: it lasts from picking a piece up until everything is at rest again."""

    accepts_input = True

    def __init__(self, world: World, start: Checkpoint) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self.under_way = False
        self._start = start
        self.fingers = Fingers(world)
        self._put_back: set[str] = set()

    def tick(self, given: Input | None) -> list[Event]:
        """Carry whatever piece the input holds, and advance by one tick. There are never any events."""
        self.fingers.steer(given if isinstance(given, Hold) else None)
        self.under_way |= self.fingers.held is not None
        self.world.tick()
        if (
            self.under_way
            and not self.fingers.held
            and self.world.at_rest()
            and not self._put_back_a_lost_piece()
        ):
            done = self._start.moves + 1
            self.result = Checkpoint(moves=done, turns=done, pieces=self.world.snapshot())
        return []

    def _put_back_a_lost_piece(self) -> bool:
        """Put back one piece that has left the table, above where it was, and say whether there was one."""
        world, layout = self.world, self.world.layout
        lost = min(self._start.pieces.keys() - set(world.present) - self._put_back, default=None)
        if lost is None:
            return False
        self._put_back.add(lost)  # once only, in case it lay where nothing can stay
        x, y, z, *rotation = self._start.pieces[lost]
        reach = layout.shape_of(lost).reach()
        for other, at in world.snapshot().items():
            apart = reach + layout.shape_of(other).reach()
            if np.hypot(at[0] - x, at[1] - y) < apart:
                z = max(z, at[2] + apart)
        world.place(lost, pose((x, y, z + _DROP_MM), rotation))
        return True


class FreeTable:
    """A `Game` with no seats, scores or end, in which pieces are only moved about."""

    bot_pause_s = 0.0

    def __init__(self, layout: Layout, laid: Snapshot) -> None:
        self.layout = layout
        self._laid = laid

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Return a checkpoint with the pieces as they were laid. The players are ignored."""
        return Checkpoint(pieces=self._laid)

    def begin(self, checkpoint: Checkpoint) -> FreeMove:
        """Build a new world from the checkpoint, and return a move in which any piece may be picked up."""
        return FreeMove(World(self.layout, checkpoint.pieces), checkpoint)

    def bot(self, checkpoint: Checkpoint, world: World) -> Iterator[Input] | None:
        """Return None, since no bot plays here."""
        return None

    def players(self, checkpoint: Checkpoint) -> tuple[Player, ...]:
        """Return no players, since there are no seats."""
        return ()

    def controller(self, move: Move) -> PointerController | None:
        """Return None, since pieces are carried by `Hold` inputs and there is no pincher to aim."""
        return None

    def mover(self, checkpoint: Checkpoint) -> int | None:
        """Return None, since nobody takes turns."""
        return None

    def scores(self, checkpoint: Checkpoint) -> tuple[int, ...]:
        """Return no scores, since there are no seats."""
        return ()

    def is_over(self, checkpoint: Checkpoint) -> bool:
        """Return False, since free play never ends."""
        return False

    def fallen(self, world: World) -> set[str]:
        """Return the pieces that have dropped off the table."""
        return off_the_table(world)

    def summary(self, history: Sequence[Checkpoint]) -> dict[str, Any]:
        """Return an empty summary, since nothing is scored."""
        return {}

    def score_lines(self, checkpoint: Checkpoint) -> list[str]:
        """Return no lines, since nothing is scored."""
        return []

    def validate(self, checkpoint: Checkpoint) -> None:
        """Raise ValueError if the checkpoint names anything but the layout's moving pieces."""
        if not checkpoint.pieces.keys() <= {piece.name for piece in self.layout.moving}:
            raise ValueError("the pieces are not the scene's")
