"""Watches which round pieces roll or fall, and rings the pieces that the referee names."""

import math
from collections.abc import Mapping
from itertools import zip_longest

import numpy as np

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.engine.limbs import limbs_of
from sim.engine.shapes import Shape
from sim.games.dexterity.pile import Arena
from sim.view.render.marks import Halo, Outline
from sim.view.render.pieces import PieceRenderer, set_pose
from sim.view.ui.widgets import ALERT

_SPAN_S = 0.12  # motion is judged over this long, since a resting piece trembles from tick to tick
_ROLLING_MM_S = 6.0  # A piece is rolling if its surface turns faster than this.
_FADE_S = 0.5
_LARGEST_RING_MM = 16.0
_FOUL_S = 3.0  # The turn ends too soon after a foul for its marks to be read, so they outlast it.


class RollWatch:
    """Follows each round piece whose fall is costly, from frame to frame."""

    def __init__(self, arena: Arena) -> None:
        layout, costly = arena.layout, set(arena.book.costly)
        self.names = [name for deal in arena.deals if deal.is_round for name in deal.pieces if name in costly]
        self.rows = [layout.rows[name] for name in self.names]
        self.radii_mm = np.array([layout.shape_of(name).reach() for name in self.names])
        self._down_mm = arena.book.keys.fallen_below_mm or 1.5 * self.radii_mm
        self.rolling: Array = np.zeros(len(self.names))  # 1 while it rolls, fading to 0 afterwards
        self._checkpoint: Checkpoint | None = None
        self._on_the_pile = np.zeros(len(self.names), dtype=bool)
        self._rotations: Array = np.zeros((len(self.names), 4))
        self._waited = 0.0

    def watch(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> bool:
        """Update `rolling` from new poses, and say whether a piece has fallen since the last call."""
        pieces = poses[self.rows]
        if checkpoint is not self._checkpoint:
            self._checkpoint, self._rotations, self._waited = checkpoint, pieces[:, 3:], 0.0
            self._on_the_pile = np.array([name in checkpoint.pieces for name in self.names], dtype=bool)
        down = ~(pieces[:, 2] > self._down_mm)  # A piece that is out of play has NaN, and counts too.
        fell = bool((self._on_the_pile & down).any())
        self._on_the_pile &= ~down
        self.rolling = np.maximum(self.rolling - seconds / _FADE_S, 0) * self._on_the_pile
        self._waited += seconds
        if self._waited >= _SPAN_S:
            angles = 2 * np.arccos(np.minimum(np.abs((pieces[:, 3:] * self._rotations).sum(axis=1)), 1))
            self.rolling[self._on_the_pile & (angles * self.radii_mm > _ROLLING_MM_S * self._waited)] = 1
            self._rotations, self._waited = pieces[:, 3:], 0.0
        return fell


class Rings:
    """Rings each piece that rides up, has strayed, has moved in a foul, or is in the jaws' way.

    A stick is outlined instead, since a ring round its middle would take in all those that cross it.
    """

    def __init__(self, renderer: PieceRenderer) -> None:
        self.ringed: tuple[str, ...] = ()
        self._renderer = renderer
        self._halos = [Halo(renderer, ALERT)]
        self._outlines: dict[str, Outline] = {}
        self._fouled: tuple[str, ...] = ()
        self._foul_left_s = 0.0

    def hear(self, event: Event) -> None:
        """Note which pieces an event warns of, or that the warning is over."""
        named = tuple(name for name in event.pieces if name in self._renderer.layout.rows)
        if event.kind == "foul":
            self._fouled, self._foul_left_s = named, _FOUL_S
        if event.kind in ("riding", "strayed"):
            self.ringed = named
        elif event.kind in ("unloaded", "fell", "foul"):
            self.ringed = ()

    def show(self, poses: Array | None, pushed: tuple[str, ...] = (), seconds: float = 0) -> None:
        """Mark those pieces, and any that the aim would push, `seconds` later. With None, hide every mark."""
        self._foul_left_s -= seconds
        layout, fouled = self._renderer.layout, self._fouled if self._foul_left_s > 0 else ()
        names = (*self.ringed, *fouled, *pushed)
        marked = {} if poses is None else {name: poses[layout.rows[name]] for name in names}
        sticks = {name: at for name, at in marked.items() if _is_a_stick(layout.shape_of(name))}
        self._outline({name: at for name, at in sticks.items() if not np.isnan(at).any()})
        others = [name for name in marked if name not in sticks]
        self._halos += [Halo(self._renderer, ALERT) for _ in others[len(self._halos) :]]
        for halo, name in zip_longest(self._halos, others):
            if name is None:
                halo.show(None)
            else:
                halo.show(marked[name][:3], min(1.7 * layout.shape_of(name).reach(), _LARGEST_RING_MM))

    def _outline(self, sticks: Mapping[str, Array]) -> None:
        for name in self._outlines.keys() - sticks.keys():
            self._outlines.pop(name).node.remove_node()
        for name, at in sticks.items():
            if name not in self._outlines:
                (limb,) = limbs_of(self._renderer.layout.shape_of(name))
                self._outlines[name] = Outline(self._renderer, ALERT, limb)
            set_pose(self._outlines[name].node, at.tolist())


def _is_a_stick(shape: Shape) -> bool:
    """Say whether a shape is one straight limb that is too long for a ring."""
    limb, *others = limbs_of(shape)
    return not others and math.dist(limb.a, limb.b) > 2 * _LARGEST_RING_MM
