"""Watches which eggs roll or fall, and marks those that the referee names."""

import numpy as np

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.pile import Back
from sim.games.dreaming_dragon.schema import BACK, EGG
from sim.view.render.marks import Halo, dots, on_top
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import ALERT, DARK, INK

_SPAN_S = 0.12  # motion is judged over this long, since a resting egg trembles from tick to tick
_ROLLING_MM_S = 6.0  # An egg is rolling if its surface turns faster than this.
_FADE_S = 0.5

_DOTS = 64
_DOT_MM = 1.1
_NEAR_THE_EDGE = 0.9  # This is a share of the distance from the back's middle to its edge.


class EggWatch:
    """Follows each egg from frame to frame."""

    def __init__(self, layout: Layout) -> None:
        self.names = layout.names(EGG)
        self.rows = [layout.rows[name] for name in self.names]
        self.radius_mm = layout.shapes[EGG].reach()
        self.rolling: Array = np.zeros(len(self.names))  # 1 while it rolls, fading to 0 afterwards
        self._checkpoint: Checkpoint | None = None
        self._on_the_pile = np.zeros(len(self.names), dtype=bool)
        self._rotations: Array = np.zeros((len(self.names), 4))
        self._waited = 0.0

    def watch(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> bool:
        """Update `rolling` from new poses, and say whether an egg has fallen since the last call."""
        eggs = poses[self.rows]
        if checkpoint is not self._checkpoint:
            self._checkpoint, self._rotations, self._waited = checkpoint, eggs[:, 3:], 0.0
            self._on_the_pile = np.array([name in checkpoint.pieces for name in self.names], dtype=bool)
        down = ~(eggs[:, 2] > 1.5 * self.radius_mm)  # An egg that is out of play has NaN, and counts too.
        fell = bool((self._on_the_pile & down).any())
        self._on_the_pile &= ~down
        self.rolling = np.maximum(self.rolling - seconds / _FADE_S, 0) * self._on_the_pile
        self._waited += seconds
        if self._waited >= _SPAN_S:
            angles = 2 * np.arccos(np.minimum(np.abs((eggs[:, 3:] * self._rotations).sum(axis=1)), 1))
            self.rolling[self._on_the_pile & (angles * self.radius_mm > _ROLLING_MM_S * self._waited)] = 1
            self._rotations, self._waited = eggs[:, 3:], 0.0
        return fell


class EggMarks:
    """Rings each egg that rides on a lizard or has strayed, and outlines the back while eggs are placed."""

    def __init__(self, renderer: PieceRenderer) -> None:
        layout = renderer.layout
        self.ringed: tuple[str, ...] = ()
        self._rows, self._radius_mm = layout.rows, 1.7 * layout.shapes[EGG].reach()
        self._halos = {name: Halo(renderer, ALERT) for name in layout.names(EGG)}
        back, corners = Back.of(layout.shapes[BACK]), layout.shapes[BACK].corners()
        outwardness = back.outwardness(corners)
        edge_mm = corners[outwardness >= _NEAR_THE_EDGE * outwardness.max(), 2].max()
        angles = np.linspace(0, 2 * np.pi, _DOTS, endpoint=False)
        oval = np.column_stack([np.cos(angles), np.sin(angles)]) * back.half_axes
        places = np.column_stack([oval, np.full(_DOTS, edge_mm)])
        self._line = renderer.root.attach_new_node("edge of the back")
        for layer, (colour, radius) in enumerate(((DARK, _DOT_MM + 0.6), (INK, _DOT_MM))):
            dotted = on_top(dots(places, radius), layer)
            dotted.reparent_to(self._line)
            dotted.set_color_scale(renderer.lighting.flat(colour))
        self._line.hide()

    def hear(self, event: Event) -> None:
        """Note which eggs an event warns of, or that the warning is over."""
        if event.kind in ("riding", "strayed"):
            self.ringed = event.pieces
        elif event.kind in ("unloaded", "fell"):
            self.ringed = ()

    def show(self, poses: Array | None, laying: bool = False) -> None:
        """Move the rings to their eggs, or hide all the marks for None."""
        for name, halo in self._halos.items():
            at = poses[self._rows[name], :3] if poses is not None and name in self.ringed else None
            halo.show(at, self._radius_mm)
        self._line.show() if laying else self._line.hide()
