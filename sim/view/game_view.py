"""What a game tells the registry about how it is shown and played in the window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sim.session.match import Match
from sim.view.input.play_controls import PlayControls
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer


@dataclass(frozen=True)
class GameView:
    """Everything that the window needs from a game. Each function is given a scene of that game."""

    controls: Callable[[Any], type[PlayControls]]
    overlay: Callable[[PieceRenderer, Any], GameOverlay] = lambda renderer, scene: GameOverlay(renderer)
    lesson: Callable[[], Match] | None = None  # a guided first game
