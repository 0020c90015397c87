"""Reads from the contacts what the pincher grips and what it carries."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sim.engine.layout import JAWS
from sim.engine.world import World


class ContactGraph:
    """What touches what at one tick. A piece's contacts are fetched when first needed."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._fixed = world.layout.fixed_names
        self._not_pieces = self._fixed.union(JAWS)
        self._neighbours: dict[str, set[str]] = {}
        pressed_by: dict[str, set[str]] = defaultdict(set)
        self.at_jaws: set[str] = set()
        for contact in world.jaw_contacts():
            if contact.b not in self._fixed:
                self.at_jaws.add(contact.b)
                if contact.pressed:
                    pressed_by[contact.a].add(contact.b)
        # Two pieces side by side are both gripped, though each touches only one jaw.
        self.squeezed = set.union(*pressed_by.values()) if len(pressed_by) == len(JAWS) else set()

    def touching(self, name: str) -> set[str]:
        """Return the names of everything that touches a moving piece or the table."""
        if name not in self._neighbours:
            self._neighbours[name] = self._world.touching(name)
        return self._neighbours[name]

    def carried(self) -> set[str]:
        """Return the pieces that hang from the jaws, or none if contacts link them to a fixed piece."""
        return self._chained(self.at_jaws, unless_touching=self._fixed)

    def _chained(self, start: Iterable[str], unless_touching: Collection[str]) -> set[str]:
        """Return the pieces linked to `start` by contacts, or none if one touches `unless_touching`."""
        found = set(start)
        waiting = list(found)
        while waiting:
            neighbours = self.touching(waiting.pop())
            if not neighbours.isdisjoint(unless_touching):
                return set()
            fresh = neighbours - self._not_pieces - found
            found |= fresh
            waiting += fresh
        return found
