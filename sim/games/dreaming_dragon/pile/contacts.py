"""Reads from the contacts what has fallen off the dragon."""

from collections.abc import Collection

from sim.core.pincher.contact_graph import ContactGraph
from sim.engine.layout import TABLE
from sim.games.dreaming_dragon.schema import BACK, DRAGON

_BELOW_TABLE_MM = -15.0


class DragonContacts(ContactGraph):
    """What touches what at one tick, and so what has fallen."""

    def fallen(self, held: Collection[str] = ()) -> set[str]:
        """Return the pieces off the table, or on it and not linked by contacts to the back or grip."""
        world = self._world
        fallen = {
            piece.name
            for piece, height in zip(world.layout.moving, world.poses[:, 2].tolist(), strict=False)
            if height < _BELOW_TABLE_MM
        }
        grounded = self.touching(TABLE) - self._not_pieces
        for name in grounded.difference(held):
            heap = self._chained([name], unless_touching={BACK, *held})
            fallen |= heap & grounded
            # One that is lodged on the dragon is still on it, though it touches the fallen.
            for other in heap - grounded:
                fallen |= self._chained([other], unless_touching={DRAGON}, stopping_at=grounded)
        return fallen
