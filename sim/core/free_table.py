"""A table with no referee, where any piece may be carried, added, deleted or locked."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field

from sim.core.game import Move, SetupObserver
from sim.core.inputs import Delete, Edit, Input, Life, Lock, SetLife, SetSnapping
from sim.core.records import Checkpoint, Event, Player
from sim.engine.fingers import Fingers, keeping_place
from sim.engine.geometry import IDENTITY, Pose, pose
from sim.engine.inputs import Hold
from sim.engine.layout import MAX_PIECES, TABLE, Layout, Piece, Snapshot
from sim.engine.world import World
from sim.frozen import Frozen
from sim.pincher.pointer import PointerController

EDITED = "edited"  # An event of this kind answers every edit, even one that changes nothing.
TRADED = "traded"  # An event of this kind names two pieces that have traded places.

_DROP_MM = 5.0  # A lost piece is put back this far above whatever is in its place.
MAX_SPARES = 200
MAX_OF_A_SORT = 20


class TableState(Frozen):
    """What a free table's checkpoint holds besides poses."""

    locked: tuple[str, ...] = ()
    life: dict[str, Life] = Field(default_factory=dict)  # Only pieces that have a life counter are listed.
    snapping: bool = True
    # Nobody has seen these cards, so each may turn out to be any of the others.
    undecided: tuple[str, ...] = ()

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        """Return a checkpoint's state, or raise ValueError if it is not a free table's."""
        return cls.model_validate(checkpoint.state)

    def to_json(self) -> dict[str, Any]:
        """Return the state for a checkpoint, without the keys that are at their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


def traded(name: str, pair: Sequence[str]) -> str:
    """Return the piece that is in a piece's place once a pair have traded places."""
    return dict(zip(pair, reversed(pair), strict=True)).get(name, name)


class TableEditor:
    """Makes one move's edits in its world. Any part of an edit that cannot be made is ignored."""

    def __init__(self, world: World, start: TableState) -> None:
        """Lock the pieces that are locked as the move starts."""
        self.has_edited = False
        self.deleted: set[str] = set()
        self.undecided = set(start.undecided)
        self._world = world
        self._life, self._snapping = dict(start.life), start.snapping
        for name in dict.fromkeys(start.locked):
            world.lock(name)

    def state(self) -> TableState:
        """Return the state as it is now."""
        life = {name: self._life[name] for name in sorted(self._life.keys() & self._in_play())}
        locked, undecided = sorted(self._world.locked), sorted(self.undecided & self._in_play())
        return TableState(
            locked=tuple(locked), life=life, snapping=self._snapping, undecided=tuple(undecided)
        )

    def trade(self, pair: tuple[str, str]) -> None:
        """Make two pieces trade places. A lock or a life counter stays in its place."""
        world = self._world
        locked = [name for name in pair if name in world.locked]
        for name in locked:
            world.unlock(name)
        for name, at in [(traded(name, pair), world.pose_of(name)) for name in pair]:
            world.place(name, at)
        for name in locked:
            world.lock(traded(name, pair))
        self._life = {traded(name, pair): life for name, life in self._life.items()}

    def apply(self, edit: Edit) -> Event:
        """Make an edit, and return an event that names the pieces and says what changed, if anything did."""
        world, names, text = self._world, list[str](), ""
        match edit:
            case Delete(delete=rows) if names := self._among(rows, world.present):
                self._delete(names)
                text = f"Deleted {_counted(names)}."
            case Lock(lock=rows, on=on) if names := self._among(rows, world.present if on else world.locked):
                change = world.lock if on else world.unlock
                for name in names:
                    change(name)
                text = f"{'Locked' if on else 'Unlocked'} {_counted(names)}."
            case SetLife(row=row, life=life) if names := self._among([row], self._in_play()):
                text = self._set_life(names[0], life)
            case SetSnapping(snapping=on) if on != self._snapping:
                self._snapping, text = on, f"Snapping is {'on' if on else 'off'}."
        self.has_edited |= bool(text)
        return Event(kind=EDITED, text=text, pieces=tuple(names))

    def bring_in(self, hold: Hold) -> None:
        """If a hold names a piece that is out of play, put it in the hand, with any copies held along."""
        world, moving, in_play = self._world, self._world.layout.moving, self._in_play()
        if hold.piece in in_play or world.layout.rows.get(hold.piece, math.inf) >= len(moving):
            return
        at = self._over_the_table(hold.at)
        world.place(hold.piece, at)
        self._life.pop(hold.piece, None)
        rows = (world.layout.rows[hold.piece], *hold.along)
        pairs = [pair for pair in zip(rows, hold.copy_of, strict=False) if max(pair) < len(moving)]
        sources = {moving[copy].name: moving[source].name for copy, source in pairs}
        if (leader := sources.get(hold.piece)) is None or leader not in in_play:
            return
        for copy, source in sources.items():
            if copy in in_play or source not in in_play:
                continue
            if copy != hold.piece:
                world.place(copy, keeping_place(world.pose_of(source), world.pose_of(leader), at))
            self._set_life(copy, self._life.get(source))

    def _in_play(self) -> set[str]:
        return self._world.locked.union(self._world.present)

    def _among(self, rows: Iterable[int], allowed: Iterable[str]) -> list[str]:
        """Return the names of those allowed pieces that have these rows."""
        wanted = set(rows)
        return sorted(name for name in allowed if self._world.layout.rows[name] in wanted)

    def _set_life(self, name: str, life: int | None) -> str:
        was = self._life.pop(name, None)
        if life is not None:
            self._life[name] = life
        return "" if life == was else "Removed a life counter." if life is None else f"Life is now {life}."

    def _delete(self, names: list[str]) -> None:
        world, layout = self._world, self._world.layout
        reach = {name: layout.shape_of(name).reach() for name in world.present}
        places = {name: world.pose_of(name)[:3] for name in world.present}
        world.remove(*names)
        world.wake(  # These may have lain on the deleted pieces.
            other
            for other in world.present
            if any(math.dist(places[name], places[other]) < reach[name] + reach[other] for name in names)
        )
        self.deleted.update(names)

    def _over_the_table(self, at: Pose) -> Pose:
        """Return the nearest pose that is above the table, with a true rotation."""
        x, y, _ = self._world.layout.shape_of(TABLE).corners().max(axis=0)
        size = math.hypot(*at[3:])
        rotation = np.divide(at[3:], size) if size > 1e-6 else IDENTITY
        return pose(np.clip(at[:3], (-x, -y, 0), (x, y, math.inf)), rotation)


def _counted(names: list[str]) -> str:
    return "a piece" if len(names) == 1 else f"{len(names)} pieces"


def off_the_table(world: World) -> set[str]:
    """Return the moving pieces whose centres are below the table top."""
    return {piece.name for piece in world.layout.moving if world.pose_of(piece.name)[2] < 0}


class FreeFingers(Fingers):
    """Fingers that carry groups, and carry on when a piece in hand trades places with another."""

    def __init__(self, world: World) -> None:
        super().__init__(world, takes_groups=True)
        self._former_names: set[str] = set()

    def steer(self, hold: Hold | None) -> str | None:
        """Follow a hold, even one that names a piece which has since traded places with another."""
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
        elif given != self._given:  # An input lasts until the next, but an edit is made once.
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
        self._put_back.add(lost)  # A piece is put back only once, in case it lay where nothing can stay.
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


def grouped(pieces: Iterable[Piece], sort_key: Callable[[Piece], Hashable]) -> list[list[Piece]]:
    """Return lists of the pieces that share a key, each in the order given."""
    sorts: dict[Hashable, list[Piece]] = {}
    for piece in pieces:
        sorts.setdefault(sort_key(piece), []).append(piece)
    return list(sorts.values())


def with_spares(layout: Layout, originals: Sequence[Piece], name: Callable[[str, int], str]) -> Layout:
    """Return a layout with as many spare copies of each original as the limits allow, shared out evenly.

    A layout never changes in play, so it must hold the spares from the start.
    `name` is given the original's name and the copy's number, from 1.
    """
    room = min(MAX_SPARES - sum(piece.spare for piece in layout.pieces), MAX_PIECES + 1 - len(layout.pieces))
    wanted = [(piece, number) for number in range(1, MAX_OF_A_SORT + 1) for piece in originals]
    spares = (piece.replace(name=name(piece.name, number), spare=True) for piece, number in wanted[:room])
    return layout.replace(pieces=(*layout.pieces, *spares))
