"""Changes a free table in other ways than by carrying: adds, deletes and locks pieces, and counts life."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field

from sim.core.inputs import Delete, Edit, Life, Lock, SetLife, SetSnapping
from sim.core.records import Checkpoint, Event
from sim.engine.fingers import keeping_place
from sim.engine.geometry import IDENTITY, Pose, pose
from sim.engine.inputs import Hold
from sim.engine.layout import TABLE
from sim.engine.world import World
from sim.frozen import Frozen

EDITED = "edited"  # the kind of the event that answers an edit, whether or not it changed anything
TRADED = "traded"  # the kind of the event that names two pieces which have traded places


class TableState(Frozen):
    """What a free table's checkpoint holds besides poses."""

    locked: tuple[str, ...] = ()
    life: dict[str, Life] = Field(default_factory=dict)  # of each piece that has a counter
    snapping: bool = True
    undecided: tuple[str, ...] = ()  # cards that nobody has seen, each of which may turn out to be any other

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
    """Makes one move's edits in its world. Whatever in an edit makes no sense is passed over."""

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
        """If a hold is on a piece that is out of play, put it there with any copies that go along."""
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
        by_shape = {key: shape.reach() for key, shape in layout.shapes.items()}
        reach = {name: by_shape[layout.by_name[name].shape] for name in world.present}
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
