"""Builds one seed's pile, and measures it. docs/lab.md defines each metric."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sim.core.metrics import REST_METRICS, Metric, creep_mm, never_sleeping, overlap_mm
from sim.core.records import Checkpoint, Player
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, Snapshot
from sim.engine.world import World, state_hash
from sim.games.dexterity.game import Dexterity
from sim.games.dexterity.pile import Pile, Rebuilder
from sim.session.headless import ONLOOKER

_HOOK_RISE_MM = 10.0
_BEARING_STREAM = 3  # The game itself uses the random streams with lower numbers.

SHARED_METRICS = {
    **REST_METRICS,
    "hooked_pairs": Metric("Hooked pairs", margin=2, resolution=1, is_count=True),
}
METRICS = {"pieces": Metric("Pieces on", resolution=1, untested="an input"), **SHARED_METRICS}


class PileSpecimen:
    """The `Specimen` of a dexterity game: the pile that `play` sets up for a seed."""

    def __init__(self, game: Dexterity, counted: Mapping[str, Collection[str]]) -> None:
        """Take, in `counted`, the pieces of each metric that counts those which stay on the pile."""
        self.layout = game.layout
        # The first bearing is random, so that the mean over many piles favours no side of the base.
        self.first_bearing_deg = float(np.random.default_rng([game.seed, _BEARING_STREAM]).integers(360))
        self._game, self._counted = game, counted
        self._builder = game.builder()

    def build(self) -> Snapshot:
        """Build the pile, or raise PileError if it does not stand."""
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
        """Return a function that gives each piece's progress towards falling."""
        return self._game.arena.fall_gauge(start)

    def measure(self, pile: Snapshot, wanted: Collection[str]) -> dict[str, Any]:
        """Return the pile's figures at rest and, if they are wanted, those after 3 s with sleeping off."""
        with self._game.begin(self.checkpoint(pile, ONLOOKER)).world as world:
            found = _at_rest(self._game.arena.survey(world)) | {
                "settle_s": self._builder.settling_ticks / TICKS_PER_SECOND
            }
        if {"creep_mm", *self._counted}.intersection(wanted):
            with Rebuilder(self._game.arena, never_sleeping(self.layout)).world_for(pile) as world:
                found["creep_mm"] = creep_mm(world)
                stayed = set(world.present) - self._game.fallen(world)
            found |= {metric: len(stayed.intersection(names)) for metric, names in self._counted.items()}
        return found


def _at_rest(geometry: Pile) -> dict[str, Any]:
    """Return what can be read from the pile without advancing it."""
    world, targets = geometry.world, geometry.is_target
    blocks = np.array([geometry.in_the_way(name, _HOOK_RISE_MM)[targets] for name in geometry.targets])
    return {
        "state_hash": state_hash(world.poses),
        "height_mm": _height_mm(geometry),
        "overlap_mm": overlap_mm(world),
        "hooked_pairs": int((blocks & blocks.T).sum()) // 2,
    }


def _height_mm(geometry: Pile) -> float:
    """Return the pile's greatest height above the part of its base that is directly beneath."""
    # A limb that hangs over a rim has the table beneath it, so it is measured from the base too.
    base_mm = np.maximum(geometry.ground(geometry.centres), geometry.ground(geometry.places).min())
    return float((geometry.centres[:, 2] + geometry.radii - base_mm).max())
