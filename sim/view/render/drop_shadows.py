"""Draws a line and a shadow straight under the pincher's tips and under each piece in its load."""

from collections.abc import Sequence

import numpy as np

from sim.live.drop_lines import DropLine
from sim.view.render.marks import Rod, Spot
from sim.view.render.pieces import PieceRenderer

_TIPS, _LOAD = "#ffffff", "#ffe9a8"
_MOST = 5  # lines; a larger load is a tangle, whose first pieces show where it is
_SHORTEST_MM = 4.0  # a piece that is no higher lies on what is under it


class DropShadows:
    """The drop lines and their shadows, which look the same in both qualities."""

    def __init__(self, renderer: PieceRenderer) -> None:
        colours = [_TIPS] + [_LOAD] * (_MOST - 1)
        self._marks = [(Rod(renderer, colour, 0.42), Spot(renderer, colour)) for colour in colours]

    def show(self, lines: Sequence[DropLine]) -> None:
        """Draw these lines, of which the first is the tips', and no others."""
        for number, (rod, spot) in enumerate(self._marks):
            line = lines[number] if number < len(lines) else None
            if line is None or line.top[2] - line.foot_mm < _SHORTEST_MM * (2 if number else 1):
                rod.hide()
                spot.show(None)
                continue
            foot = np.array([*line.top[:2], line.foot_mm])
            rod.show(foot, np.array(line.top))
            spot.show(foot, line.radius_mm)
