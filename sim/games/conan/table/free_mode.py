"""The Conan table with its referee off."""

from collections.abc import Iterator

import numpy as np

from sim.core.free_table import FreeMove, FreeTable
from sim.core.inputs import Edit, Input, Throw
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import pose
from sim.engine.layout import Layout, Snapshot
from sim.engine.sparse_world import SparseWorld
from sim.games.conan.rules.roster import Roster, plural
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.table import dice
from sim.games.conan.table.floor_plan import ITEM_MM, RACK, TOKEN_MM, TRAY
from sim.games.conan.table.pieces import CHEST, DIE, DIE_COLOURS, ITEM, MODEL, TOKEN, die, key_of, named
from sim.games.conan.table.places import Places
from sim.games.conan.table.spares import REINFORCEMENT_TOKEN, original

DICE_OF_A_COLOUR = 7  # a row of the rack


class FreeConanMove(FreeMove):
    """A move in free mode, in which the player may move any piece or throw dice."""

    def __init__(
        self, scene: ConanScene, world: SparseWorld, start: Checkpoint, rng: np.random.Generator
    ) -> None:
        super().__init__(world, start)
        self._faces, self._sparse_world, self._rng = scene.dice.by_letter, world, rng
        self._throwing: Iterator[list[Event]] | None = None
        self._has_thrown = False

    def tick(self, given: Input | None) -> list[Event]:
        """Advance by one tick, playing out a throw of dice if one is asked for or under way.

        Once dice are thrown, edits are left unanswered until the next move, so that none upsets the throw.
        """
        if isinstance(given, Throw) and not (self._throwing or self.fingers.held):
            there = set(self.world.layout.names(DIE)).intersection(self.world.present, given.dice)
            self._throwing = self._throw(sorted(there)) if there else None
        if self._throwing and (events := next(self._throwing, None)) is not None:
            self.under_way = self._has_thrown = True
            self.world.tick()
            return events
        self._throwing = None
        return super().tick(None if self._has_thrown and isinstance(given, Edit) else given)

    def _throw(self, names: list[str]) -> Iterator[list[Event]]:
        for name in self.world.layout.names(DIE):  # clear the tray, as a player would
            at = self.world.pose_of(name)
            if name in names:
                self._sparse_world.remove(name, wake=False)
            elif name in self.world.present and TRAY.holds(at[0], at[1]) and (home := _rack().get(name)):
                self._sparse_world.set_down(name, home)
        faces = yield from dice.throw(self._sparse_world, names, self._rng)
        shown = [self._faces[key_of(name)[0]][face] for name, face in zip(names, faces, strict=True)]
        sums = f"{' + '.join(map(str, shown))} = " * (len(shown) > 1)
        yield [Event(kind="rolled", text=f"{sums}{plural(sum(shown), 'success')}", pieces=tuple(names))]


class FreeConan(FreeTable):
    """The Conan table laid for the scenario, with a shuffled deck and a rack of dice, and no rules."""

    def __init__(self, scene: ConanScene, layout: Layout, seed: int) -> None:
        roster = Roster(scene)
        state = roster.start()
        deck = [named(ITEM, card.id) for card in state.cards if card.place == "deck"]
        np.random.default_rng(seed).shuffle(deck)
        face_down = {
            name: (RACK.middle[0], RACK.near - 30, ITEM_MM[2] * (layer + 0.5), 0.0, 1.0, 0.0, 0.0)
            for layer, name in enumerate(deck)
        }
        laid = Places(roster, layout).homes(state, {}) | _rack() | face_down
        units = (unit for units in roster.units.values() for unit in units)
        life = {named(MODEL, unit): roster.profiles[unit].life for unit in units}
        counted = {name: count for name, count in life.items() if count > 1}
        super().__init__(layout, laid | _reinforcements(scene, layout, laid), counted)
        self._scene, self._seed = scene, seed

    def begin(self, checkpoint: Checkpoint) -> FreeConanMove:
        """Build a world from the checkpoint, and return a free move to be played in it."""
        rng = np.random.default_rng([self._seed, checkpoint.moves])
        return FreeConanMove(self._scene, SparseWorld(self.layout, checkpoint.pieces), checkpoint, rng)


def _reinforcements(scene: ConanScene, layout: Layout, laid: Snapshot) -> Snapshot:
    """Return a token's pose in each area where reinforcements enter, on top of any chest there."""
    tokens = (name for name in layout.names(TOKEN) if original(name) == REINFORCEMENT_TOKEN)
    poses = {}
    for token, area in zip(tokens, dict.fromkeys(scene.setup.reinforcements), strict=False):
        chest = named(CHEST, area)
        on = laid[chest][2] + layout.shape_of(chest).corners()[:, 2].max() if chest in laid else 0
        poses[token] = pose((*scene.board.areas[area].cache_mm, on + TOKEN_MM[1] / 2))
    return poses


def _rack() -> Snapshot:
    names = [die(colour, number) for colour in DIE_COLOURS for number in range(DICE_OF_A_COLOUR)]
    return {name: dice.racked(place, 5) for place, name in enumerate(names)}
