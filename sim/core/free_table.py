"""A table with no referee, where any piece may be picked up. A move ends when all is at rest again."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.core.game import Move, SetupObserver
from sim.core.inputs import Edit, Input
from sim.core.pointer import PointerController
from sim.core.records import Checkpoint, Event, Player
from sim.core.table_edits import TableEditor, TableState, traded
from sim.engine.fingers import Fingers
from sim.engine.geometry import pose
from sim.engine.inputs import Hold
from sim.engine.layout import Layout, Snapshot
from sim.engine.world import World

_DROP_MM = 5.0


def off_the_table(world: World) -> set[str]:
    """Return the moving pieces whose centres are below the table top."""
    return {piece.name for piece in world.layout.moving if world.pose_of(piece.name)[2] < 0}


class FreeFingers(Fingers):
    """Fingers that carry groups, and carry on when a piece in hand trades places with another."""

    def __init__(self, world: World) -> None:
        super().__init__(world, takes_groups=True)
        self._former_names: set[str] = set()

    def steer(self, hold: Hold | None) -> str | None:
        """Follow a hold, which may have been sent before its player heard of a trade."""
        if not self.held:
            self._former_names.clear()
        elif hold and hold.piece in self._former_names:
            hold = hold.replace(piece=self.held)
        return super().steer(hold)

    def trade(self, pair: tuple[str, str]) -> None:
        """Carry whichever of two pieces has taken the place of one in hand."""
        if self._hold:
            self._former_names.add(self._hold.piece)
            self._hold = self._hold.replace(piece=traded(self._hold.piece, pair))
            self._in_hand = [traded(name, pair) for name in self._in_hand]
            self._taken_from = {traded(name, pair): at for name, at in self._taken_from.items()}


class FreeMove:
    """A move with no rules: it lasts from an edit or a piece's lifting until all is at rest again."""

    accepts_input = True

    def __init__(self, world: World, start: Checkpoint) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self.under_way = False
        self._start = start
        self.fingers = FreeFingers(world)
        self._editor = TableEditor(world, TableState.of(start))
        self._put_back: set[str] = set()
        self._hold: Hold | None = None
        self._given: Input | None = None

    def tick(self, given: Input | None) -> list[Event]:
        """Make an edit or carry what the input holds, and advance by one tick. Each edit has one event."""
        events = []
        if not isinstance(given, Edit):
            self._hold = given if isinstance(given, Hold) else None
        elif given != self._given:  # an input lasts until the next, but an edit is made once
            events = self._edit(given)
        self._given = given
        if self._hold and not (self._hold.letting_go or self.fingers.held):
            self._editor.bring_in(self._hold)
        self.fingers.steer(self._hold)
        self.under_way |= self.fingers.held is not None or self._editor.has_edited
        self.world.tick()
        if (
            self.under_way
            and not self.fingers.held
            and self.world.at_rest()
            and not self._put_back_a_lost_piece()
        ):
            done, state = self._start.moves + 1, self._editor.state().to_json()
            self.result = Checkpoint(moves=done, turns=done, pieces=self.world.snapshot(), state=state)
        return events

    def _edit(self, edit: Edit) -> list[Event]:
        return [self._editor.apply(edit)]

    def _put_back_a_lost_piece(self) -> bool:
        """Put back one piece that has left the table, above where it was, and say whether there was one."""
        world, layout = self.world, self.world.layout
        accounted_for = {*world.present, *world.locked, *self._editor.deleted, *self._put_back}
        lost = min(self._start.pieces.keys() - accounted_for, default=None)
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

    def __init__(self, layout: Layout, laid: Snapshot, state: TableState | None = None) -> None:
        self.layout = layout
        self._laid = laid
        self._state = state or TableState()

    def set_up(self, players: Sequence[Player], watch: SetupObserver | None = None) -> Checkpoint:
        """Return a checkpoint with the pieces as they were laid. The players are ignored."""
        return Checkpoint(pieces=self._laid, state=self._state.to_json())

    def begin(self, checkpoint: Checkpoint) -> FreeMove:
        """Build a new world from the checkpoint, and return a move in which any piece may be picked up."""
        return FreeMove(World(self.layout, checkpoint.pieces), checkpoint)

    def bot(
        self, checkpoint: Checkpoint, world: World, stand_in: str | None = None
    ) -> Iterator[Input] | None:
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
        state = TableState.of(checkpoint)
        if not {*state.locked, *state.life} <= checkpoint.pieces.keys():
            raise ValueError("a lock or a life counter is on no piece")
        if not set(state.undecided) <= checkpoint.pieces.keys():
            raise ValueError("an undecided card is not on the table")
