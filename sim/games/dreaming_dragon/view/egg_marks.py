"""Marks that explain the referee: rings on the eggs that it names, and the line that eggs are laid within."""

import numpy as np

from sim.core.records import Event
from sim.engine.geometry import Array
from sim.games.dreaming_dragon.pile.geometry import Back
from sim.games.dreaming_dragon.schema import BACK, EGG
from sim.view.render.marks import Halo, dots, on_top
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import ALERT, DARK, INK

_DOTS = 64
_DOT_MM = 1.1
_NEAR_THE_EDGE = 0.9  # of the way out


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
