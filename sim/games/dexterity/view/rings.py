"""Watches which round pieces roll or fall, and rings the pieces that the referee names."""

from itertools import zip_longest

import numpy as np

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.games.dexterity.pile import Arena
from sim.view.render.marks import Halo
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import ALERT

_SPAN_S = 0.12  # motion is judged over this long, since a resting piece trembles from tick to tick
_ROLLING_MM_S = 6.0  # A piece is rolling if its surface turns faster than this.
_FADE_S = 0.5
_LARGEST_RING_MM = 16.0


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
    """Rings each piece that rides up, has strayed, has moved in a foul, or is in the jaws' way."""

    def __init__(self, renderer: PieceRenderer) -> None:
        self.ringed: tuple[str, ...] = ()
        self._renderer = renderer
        self._halos = [Halo(renderer, ALERT)]

    def hear(self, event: Event) -> None:
        """Note which pieces an event warns of, or that the warning is over."""
        if event.kind in ("riding", "strayed", "foul"):
            self.ringed = tuple(name for name in event.pieces if name in self._renderer.layout.rows)
        elif event.kind in ("unloaded", "fell"):
            self.ringed = ()

    def show(self, poses: Array | None, pushed: tuple[str, ...] = ()) -> None:
        """Move the rings to their pieces and to those that the aim would push, or hide them all for None."""
        layout, names = self._renderer.layout, self.ringed + pushed
        self._halos += [Halo(self._renderer, ALERT) for _ in names[len(self._halos) :]]
        for halo, name in zip_longest(self._halos, names):
            if name is None or poses is None:
                halo.show(None)
            else:
                radius_mm = min(1.7 * layout.shape_of(name).reach(), _LARGEST_RING_MM)
                halo.show(poses[layout.rows[name], :3], radius_mm)
