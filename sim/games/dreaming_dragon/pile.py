"""The dragon as an arena: its kinds and rules, its back, and what has fallen off it."""

from collections.abc import Collection

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import JAWS, TABLE, Layout
from sim.engine.world import World
from sim.games.dexterity.pile import EVENLY, Arena, Contacts, Deal, Oval, Pile
from sim.games.dexterity.rules import Kind, Noun, Rulebook, RuleKeys
from sim.games.dexterity.schema import Dealing
from sim.games.dreaming_dragon.schema import BACK, DRAGON, EGG, LIZARD

EGGS = Noun("egg", "eggs")


def rulebook(lizards: tuple[str, ...], eggs: tuple[str, ...]) -> Rulebook:
    """Return the dragon's rules for these pieces: each egg sends a lizard back, while there are any."""
    kinds = Kind(LIZARD, Noun("lizard", "lizards"), lizards, take=1), Kind(EGG, EGGS, eggs, fall=-1)
    return Rulebook(kinds, RuleKeys(lowest_score=0), place="the dragon")


def _outline_of_the_back(layout: Layout) -> Oval:
    low, high = layout.shapes[BACK].bounds
    return Oval(np.zeros(2), np.abs([low[:2], high[:2]]).max(axis=0))


class DragonArena(Arena):
    """The dragon's back, on which the lizards are laid, and then the eggs. Its oval is the rim's outside."""

    def __init__(self, layout: Layout, dealing: Dealing = EVENLY) -> None:
        if not (layout.pincher and {LIZARD, EGG, BACK} <= layout.shapes.keys() and DRAGON in layout.by_name):
            raise ValueError("the scene lacks a part of the game")
        lizards, eggs = layout.names(LIZARD), layout.names(EGG)
        oval, (_, high) = _outline_of_the_back(layout), layout.shapes[BACK].bounds
        deals = Deal(lizards, False, dealing), Deal(eggs, True)
        super().__init__(layout, rulebook(lizards, eggs), oval, deals)
        self.base, self.crest_mm, self.dealing_half_axes = frozenset([BACK]), high[2], oval.half_axes

    def no_room(self, fitted: str) -> str:
        """Return why the pile cannot be built, and which keys to change."""
        is_built_in = DRAGON not in self.layout.surfaces  # A user's model takes no key that reshapes it.
        deeper, flatter = (", dragon.back_depth_mm", "dragon.crown_mm, ") if is_built_in else ("", "")
        return (
            f"The dragon cannot hold this pile: {fitted} fitted. "
            f"Raise dragon.back_width_mm{deeper} or the friction, "
            f"or lower {flatter}lizards.count or eggs.count (--eggs)."
        )

    def contacts(self, world: World) -> "DragonContacts":
        """Return what touches what in a world, and so what has fallen off the dragon."""
        return DragonContacts(world)

    def ground_map(self, world: World, cells: Array, cell_mm: float) -> Array:
        """Return the height of the back in each cell of a grid."""
        # Rays that stop under the back are spared the dragon's many other parts.
        underside_mm = -self.layout.shapes[BACK].below()
        heights, on_the_back = np.full(cells.shape[:2], underside_mm), self.oval.outwardness(cells) < 1
        heights[on_the_back] = self.survey(world).ground(cells[on_the_back], underside_mm)
        return heights


def dragon_pile(world: World) -> Pile:
    """Return the geometry of the lizards and eggs on a world's dragon."""
    return DragonArena(world.layout).survey(world)


class DragonContacts(Contacts):
    """What touches what at one tick. A piece has fallen once it is off the back, however high it lies."""

    def fallen(self, held: Collection[str] = ()) -> set[str]:
        """Return the pieces that have left the table, or have landed with no link to the back or the jaws."""
        fallen = self.off_the_table()
        for name in (self.touching(TABLE) - self._not_pieces).difference(held):
            fallen |= self._chained([name], unless_touching={BACK, *held})
        for name in self._beside_the_back() - fallen:
            if DRAGON in self.touching(name):
                fallen |= self._chained([name], unless_touching={BACK, *JAWS})
        return fallen

    def recovered(self, fallen: Collection[str]) -> set[str]:
        """Return those of some fallen pieces that have bounced from the dragon's body onto its back again."""
        above = set(fallen).intersection(self._world.present) - self._beside_the_back()
        return {name for name in above if not self._chained([name], unless_touching={BACK})}

    def _beside_the_back(self) -> set[str]:
        layout = self._world.layout
        outwardness = _outline_of_the_back(layout).outwardness(self._world.poses[: len(layout.moving)])
        return {layout.moving[row].name for row in (outwardness > 1).nonzero()[0]}
