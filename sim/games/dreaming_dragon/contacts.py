"""Reads from the contacts what has fallen and what the pincher carries."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sim.engine.layout import JAWS, TABLE
from sim.engine.world import World
from sim.scene.resolve import BACK, DRAGON

_FIXTURES = frozenset({TABLE, DRAGON, BACK})
_NOT_PIECES = _FIXTURES | set(JAWS)
_BELOW_TABLE_MM = -15.0


class Contacts:
    """What touches what at one tick. A piece's contacts are fetched when first needed."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._neighbours: dict[str, set[str]] = {}
        pressed_by: dict[str, set[str]] = defaultdict(set)
        self.at_jaws: set[str] = set()
        for contact in world.jaw_contacts():
            if contact.b not in _FIXTURES:
                self.at_jaws.add(contact.b)
                if contact.pressed:
                    pressed_by[contact.a].add(contact.b)
        # Two lizards side by side are both gripped, though each touches only one jaw.
        self.squeezed = set.union(*pressed_by.values()) if len(pressed_by) == len(JAWS) else set()

    def touching(self, name: str) -> set[str]:
        if name not in self._neighbours:
            self._neighbours[name] = {contact.b for contact in self._world.contacts(name)}
        return self._neighbours[name]

    def carried(self) -> set[str]:
        """All that hangs from the jaws, provided that it is clear of the pile and the dragon."""
        return self._chained(self.at_jaws, unless_touching=_FIXTURES)

    def fallen(self, held: Collection[str] = ()) -> set[str]:
        """The pieces off the table, or down on it with no chain of contacts to the back or the grip."""
        world = self._world
        fallen = {
            piece.name
            for piece, height in zip(world.layout.moving, world.poses[:, 2].tolist(), strict=False)
            if height < _BELOW_TABLE_MM
        }
        grounded = self.touching(TABLE) - _NOT_PIECES
        for name in grounded.difference(held):
            heap = self._chained([name], unless_touching={BACK, *held})
            fallen |= heap & grounded
            # One that is lodged on the dragon is still on it, though it touches the fallen.
            for other in heap - grounded:
                fallen |= self._chained([other], unless_touching={DRAGON}, stopping_at=grounded)
        return fallen

    def _chained(
        self, start: Iterable[str], unless_touching: Collection[str], stopping_at: Collection[str] = ()
    ) -> set[str]:
        """The pieces linked to `start` by contacts, or none if any of them touches one of those named."""
        found = set(start)
        waiting = list(found)
        while waiting:
            neighbours = self.touching(waiting.pop())
            if not neighbours.isdisjoint(unless_touching):
                return set()
            fresh = (neighbours - _NOT_PIECES - found).difference(stopping_at)
            found |= fresh
            waiting += fresh
        return found
