"""Builds one seed's pile, and measures it. docs/lab.md defines each metric."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from sim.core.metrics import REST_METRICS, Metric, creep_mm, never_sleeping, overlap_mm
from sim.core.records import Checkpoint, Player
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Layout, Snapshot
from sim.engine.world import World, state_hash
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.pile import Back, DragonPile, Rebuilder
from sim.games.dreaming_dragon.schema import BACK, EGG, LIZARD
from sim.session.headless import ONLOOKER

_HOOK_RISE_MM = 10.0
# A piece has fallen once its centre is this many times as far from the back's middle as the rim is.
_OVER_THE_EDGE = 1.05
_BEARING_STREAM = 3  # The game itself uses the random streams with lower numbers.

METRICS = {
    "lizards": Metric("Lizards on", resolution=1, untested="an input"),
    "eggs": Metric("Eggs on", resolution=1, untested="an input"),
    **REST_METRICS,
    "hooked_pairs": Metric("Hooked pairs", margin=2, resolution=1),
}


class DragonSpecimen:
    """The `Specimen` of Dreaming Dragon: the pile that `play` deals for a seed."""

    def __init__(self, layout: Layout, seed: int) -> None:
        self.layout = layout
        # The first bearing is random, so that the mean over many piles favours no side of the dragon.
        self.first_bearing_deg = float(np.random.default_rng([seed, _BEARING_STREAM]).integers(360))
        self._game = DreamingDragon(layout, seed)
        self._builder = self._game.builder()
        self._back = Back.of(layout.shapes[BACK])

    def build(self) -> Snapshot:
        """Build the pile, or raise PileError if the dragon cannot hold it."""
        return self._builder.build()

    def checkpoint(self, pile: Snapshot, players: Sequence[Player]) -> Checkpoint:
        """Return the checkpoint that starts a game on the pile."""
        return self._game.first_checkpoint(players, pile)

    def world(self, pile: Snapshot, refinement: int = 1) -> World:
        """Return a new world of the pile, with no pincher, in which its contacts have taken their load."""
        world = World(self.layout, pile)
        world.backend.refine(refinement)
        world.take_weight()
        return world

    def fall_gauge(self, start: Array) -> Callable[[Array], Array]:
        """Return a function that gives each piece's progress from its start to just past the rim."""
        count, outwardness = len(self.layout.moving), self._back.outwardness
        before = np.minimum(outwardness(start[:count]), 1)
        return lambda poses: (outwardness(poses[:count]) - before) / (_OVER_THE_EDGE - before)

    def measure(self, pile: Snapshot, wanted: Collection[str]) -> dict[str, Any]:
        """Return the pile's figures at rest and, if they are wanted, those after 3 s with sleeping off."""
        with self._game.begin(self.checkpoint(pile, ONLOOKER)).world as world:
            found = _at_rest(world) | {"settle_s": self._builder.settling_ticks / TICKS_PER_SECOND}
        if {"creep_mm", "lizards", "eggs"}.intersection(wanted):
            with Rebuilder(never_sleeping(self.layout)).world_for(pile) as world:
                found["creep_mm"] = creep_mm(world)
                stayed = set(world.present) - self._game.fallen(world)
            found |= {f"{kind}s": len(stayed.intersection(self.layout.names(kind))) for kind in (LIZARD, EGG)}
        return found


def _at_rest(world: World) -> dict[str, Any]:
    """Return what can be read from the pile without advancing it."""
    geometry = DragonPile(world)
    lizards = ~geometry.is_egg
    blocks = np.array([geometry.in_the_way(name, _HOOK_RISE_MM)[lizards] for name in geometry.targets])
    return {
        "state_hash": state_hash(world.poses),
        "height_mm": _height_mm(geometry),
        "overlap_mm": overlap_mm(world),
        "hooked_pairs": int((blocks & blocks.T).sum()) // 2,
    }


def _height_mm(geometry: DragonPile) -> float:
    """Return the pile's greatest height above the part of the dragon's back that is directly beneath."""
    # A tail that hangs over the rim has the table beneath it, so it is measured from the back too.
    back_mm = np.maximum(geometry.ground(geometry.centres), geometry.ground(geometry.places).min())
    return float((geometry.centres[:, 2] + geometry.radii - back_mm).max())
